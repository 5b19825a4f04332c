import { expect, it } from "vitest";
import { runScript } from "../support/run-script.js";

it("draws a turn whose cost is what the session spent", async () => {
  const { stdout, stderr, exitCode } = await runScript("examples/tracing/main.ts");

  expect({ stderr, exitCode }).toEqual({ stderr: "", exitCode: 0 });
  expect(stdout).toMatch(
    /^turn.*\n {2}model.*✗ overload\n {2}retry.*\n {2}model.*\n {2}tool ls.*\n {2}model/,
  );
  expect(stdout).toContain(`The session spent ${/\$0\.0*[1-9]\d*/.exec(stdout)?.[0]}.`);
});
