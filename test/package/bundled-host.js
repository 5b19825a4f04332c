// A host that is bundled into one file. It keeps its session in a store of its own.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createConductor, toolBox } from "continuo";
import { codingPrompt } from "continuo/capabilities";

const load = () =>
  existsSync("log.json") ? JSON.parse(readFileSync("log.json", "utf8")) : undefined;
const store = {
  read: async () => load(),
  append: async (_id, records) =>
    writeFileSync("log.json", JSON.stringify([...(load() ?? []), ...records])),
};

async function main(baseUrl) {
  writeFileSync("notes.txt", "café\n", "latin1");
  const providers = { mock: { api: "openai-chat", baseUrl } };
  const session = createConductor(
    {
      modelId: "mock/model",
      providers,
      system: await codingPrompt({ workspace: "." }),
      tools: toolBox("coding"),
    },
    { store },
  );
  await session.resume("bundled", { create: true });
  const { fault } = await session.submit("Go");
  console.log(fault?.message ?? `${session.messages().length} messages`);
}

main(process.argv[2]);
