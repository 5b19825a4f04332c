// The floor with Continuo's file store and no conductor. A turn takes the lock and appends its
// prompt and its reply. A resume parses the log, and neither checks nor folds it.
import { fileStore } from "../../dist/conductor.js";
import { API, toMessage } from "./continuo.mjs";
import { open as openFloor } from "./floor.mjs";

const idAt = (position) => String(position).padStart(26, "0");
const toPlain = ({ role, content: { content } }) => ({ role, text: content[0].text ?? content });
let sessions = 0;

export async function open(setup) {
  const { dialect, dir, history, resume } = setup;
  const store = fileStore(dir);
  const sessionId = resume || history.length > 0 ? "seeded" : `s${sessions++}`;
  const records = resume ? await store.read(sessionId) : [];
  let floor;

  async function append(messages) {
    const stored = records.length;
    for (const message of messages) {
      records.push({
        schema: "indus/transcript@1",
        kind: "entry",
        id: idAt(records.length + 1),
        parent: idAt(records.length),
        role: message.role,
        content: toMessage(API[dialect])(message),
        createdAt: new Date().toISOString(),
      });
    }
    await store.append(sessionId, records.slice(stored), stored);
  }

  if (history.length > 0) await append(history);
  return {
    async send(prompt, onDelta) {
      floor ??= await openFloor({ ...setup, resume: false, history: records.map(toPlain) });
      const lock = await store.acquire(sessionId);
      await append([{ role: "user", text: prompt }]);
      const text = await floor.send(prompt, onDelta);
      await append([{ role: "assistant", text }]);
      await lock.release();
      return text;
    },
    close() {},
  };
}
