// Resumes a session, says so, and submits when its standard input closes.
import { once } from "node:events";
import { createConductor } from "continuo";
import { scriptedModel } from "continuo/testing";

const [sessionsDir, name = ""] = process.argv.slice(2);
const invokeModel = scriptedModel([`Reply to ${name}`]);
const session = createConductor({ modelId: "test/fake", sessionsDir }, { invokeModel });
await session.resume("one", { create: true });
console.error("ready");
await once(process.stdin.resume(), "end");
const { fault } = await session.submit(name);
console.log(JSON.stringify({ code: fault?.code ?? "won", requests: invokeModel.requests.length }));
