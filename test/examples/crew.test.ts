import { readdirSync } from "node:fs";
import { expect, it } from "vitest";
import { runScript } from "../support/run-script.js";
import { tempDir } from "../support/temp-dir.js";

it("has three members take the sample's test to green on the crew branch alone", async () => {
  const temp = tempDir();
  const env = { TMPDIR: temp, TEMP: temp };
  const { stdout, stderr, exitCode } = await runScript("examples/crew/main.ts", [], env);

  expect({ stderr, exitCode }).toEqual({ stderr: "", exitCode: 0 });
  expect(stdout).toMatch(/^No model is used/);
  expect(stdout).toMatch(/Started slug \(bo\).*Merged slug.*Started permalink/s);
  expect(stdout).toMatch(/Started date-path \(cy\).*Merged date-path.*Started permalink/s);
  expect(stdout).toMatch(/^Outcome +done\nTests +pass on crew\/permalinks$/m);
  const checkout = /^Project +(.+)$/m.exec(stdout)?.[1] ?? "";
  expect(readdirSync(checkout).sort()).toEqual([".git", "package.json", "permalink.test.js"]);
});
