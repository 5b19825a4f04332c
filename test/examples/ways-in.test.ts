import { expect, it } from "vitest";
import { runScript } from "../support/run-script.js";

it("embeds a conductor with its own store, condenser and tool", async () => {
  expect(await runScript("examples/embed/main.ts")).toEqual({
    stdout: "Resumed with 4 messages.\nThe model now sees 2.\nThe transcript keeps all 6.\n",
    stderr: "",
    exitCode: 0,
  });
});

it("unit-tests a host against a scripted agent", async () => {
  const stdout = expect.stringMatching(/pass 2\b/);
  expect(await runScript("examples/unit-test/main.ts")).toMatchObject({ stdout, exitCode: 0 });
});
