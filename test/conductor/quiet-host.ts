// Prints what importing and running the library changed. It must end by itself, in mid-backoff.
const traces = () => ({
  listeners: process.eventNames().map((name) => [String(name), process.listenerCount(name)]),
  globals: Reflect.ownKeys(globalThis).map(String),
  fetch: Object.getOwnPropertyDescriptor(globalThis, "fetch")?.value?.toString(),
});
const [baseUrl, sessionsDir] = process.argv.slice(2);
// Opening standard output may add a listener of Node's own.
process.stdout.write("");
const before = traces();

const { createConductor, toolBox } = await import("continuo");
const session = createConductor({
  modelId: "mock/model",
  providers: { mock: { api: "openai-chat", baseUrl } },
  tools: toolBox("coding"),
  workspace: sessionsDir,
  sessionsDir,
});
await new Promise((resolve) => {
  session.subscribe((signal) => signal.kind === "retry" && setImmediate(resolve), { detail: true });
  void session.submit("Go");
});
const during = traces();
await session.dispose();
console.log(JSON.stringify({ before, during, after: traces() }));

export {};
