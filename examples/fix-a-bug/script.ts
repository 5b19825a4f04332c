import type { Reply, ScriptedCall } from "continuo/testing";

function say(text: string, ...toolCalls: ScriptedCall[]): Reply {
  return { text: text.split(/(?<= )/), toolCalls };
}

const runTests: ScriptedCall = {
  name: "bash",
  arguments: { command: "node --test --test-reporter=tap" },
};

/** What the scripted provider says in place of a model. */
export const script: readonly Reply[] = [
  say("I'll run the tests to see what fails.", runTests),
  say(
    "One test fails. I'll read it and the code that it covers.",
    { name: "read", arguments: { path: "median.test.js" } },
    { name: "read", arguments: { path: "median.js" } },
  ),
  say("Without a comparator, numbers sort as strings, so 120 comes before 35.", {
    name: "edit",
    arguments: {
      path: "median.js",
      oldText: "values.toSorted()",
      newText: "values.toSorted((a, b) => a - b)",
    },
  }),
  say("Now the tests again.", runTests),
  say("Both tests pass: median() now sorts its values as numbers."),
];
