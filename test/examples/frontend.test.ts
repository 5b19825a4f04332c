import { expect, test } from "vitest";
import { runScript } from "../support/run-script.js";

test("the small frontend prints a turn from its signals, retry included", async () => {
  const lines = [
    "> Is main green?",
    "Let me look.",
    "  build_status … done",
    "Yes: all [cut off, retrying]",
    "Yes: all 212 tests passed.",
    "(idle)\n",
  ];
  expect(await runScript("examples/frontend/main.ts")).toEqual({
    stdout: lines.join("\n"),
    stderr: "",
    exitCode: 0,
  });
});
