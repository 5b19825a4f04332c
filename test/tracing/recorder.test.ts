import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SpanKind, SpanStatusCode } from "@opentelemetry/api";
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-base";
import * as conventions from "@opentelemetry/semantic-conventions/incubating";
import { createConductor } from "continuo";
import { scriptedModel } from "continuo/testing";
import {
  consoleSink,
  createRecorder,
  memorySink,
  ndjsonSink,
  otelSink,
  type Recorder,
  type RecorderOptions,
  traceSession,
  waterfall,
} from "continuo/tracing";
import { describe, expect, it } from "vitest";
import { tempDir } from "../support/temp-dir.js";

const cost = { input: 0.01, output: 0.02, cacheRead: 0, cacheWrite: 0, total: 0.03 };
const usage = { input: 10, output: 5, cacheRead: 100, cacheWrite: 20, totalTokens: 135, cost };

function recording(options: Partial<RecorderOptions> = {}) {
  const sink = memorySink();
  return { sink, recorder: createRecorder({ sinks: [sink], ...options }) };
}

function recorded(input: string, options: Partial<RecorderOptions> = {}) {
  const { sink, recorder } = recording({ content: true, ...options });
  recorder.start({ name: "work" }).end({ content: { input } });
  return sink.segments()[0]?.content?.input;
}

function sampleTrace(recorder: Recorder) {
  const root = recorder.start({ kind: "turn", name: "turn", at: 0 });
  root
    .child({ kind: "model", name: "a/b", at: 0 })
    .end({ at: 1200, usage, attributes: { firstTokenMs: 400 } });
  root
    .child({ kind: "tool", name: "ls\x1b[2J", at: 1200 })
    .end({ at: 2000, error: { code: "tool_error", message: "" } });
  root.end({ at: 2000 });
}

describe("a recorder", () => {
  it("freezes segments, ends each once, and ends the root last", () => {
    const { sink, recorder } = recording();
    const root = recorder.start({ name: "root" });
    const child = root.child({ name: "child" });
    root.end({ usage });
    child.end();
    root.child({ name: "late" }).end();

    const [first, last, ...rest] = sink.segments();
    expect(rest).toEqual([]);
    expect(first).toMatchObject({
      parentId: last?.id,
      traceId: last?.traceId,
      error: { code: "aborted" },
    });
    const parts = [last, last?.attributes, last?.usage, last?.usage?.cost, first?.error];
    expect(parts.every((part) => part && Object.isFrozen(part))).toBe(true);
  });

  it("samples whole traces, by share or by a test", () => {
    const draws = [0.1, 0.9];
    const byShare = recording({ sample: 0.5, random: () => draws.shift() ?? 1 });
    sampleTrace(byShare.recorder);
    sampleTrace(byShare.recorder);
    expect(byShare.sink.segments()).toHaveLength(3);

    const byTest = recording({ sample: ({ name }) => name === "kept" });
    for (const name of ["kept", "dropped"]) byTest.recorder.start({ name }).end();
    expect(byTest.sink.segments().map(({ name }) => name)).toEqual(["kept"]);
  });

  it("names a bad option", () => {
    expect(() => recording({ sample: 10 })).toThrow("from 0 to 1");
    expect(() => recording({ sinks: [otelSink() as never] })).toThrow("Await otelSink()");
    expect(() => memorySink({ limit: 0 })).toThrow("at least 1");
    expect(() => waterfall([], { width: 0 })).toThrow("width");
  });

  it("drops segments for a sink that is far behind, and says so", () => {
    const errors: unknown[] = [];
    const sinks = [{ write: () => new Promise<void>(() => undefined) }];
    const recorder = createRecorder({ sinks, onError: (error) => errors.push(error) });
    for (let count = 0; count <= 10_000; count++) recorder.start({ name: "" }).end();

    expect(errors.map(String)).toEqual([expect.stringContaining("10000 writes behind")]);
  });
});

describe("redaction", () => {
  const filler = "a1".repeat(12);

  it.each([
    [`key sk-ant-${filler} end`, "key [secret] end"],
    [JSON.stringify(`line\nghp_${filler}`), '"line\\n[secret]"'],
    [`AKIA${"A".repeat(16)}`, "[secret]"],
    [`eyJ${filler}.${filler}.${filler}`, "[secret]"],
    ["postgres://app:hunter2@db/main", "postgres://app:[secret]@db/main"],
    ["DB_PASSWORD=hunter2 npm start", "DB_PASSWORD=[secret] npm start"],
    ['{"apiKey":"two \\" words","n":1}', '{"apiKey":"[secret]","n":1}'],
    [JSON.stringify('TOKEN="two words" ls'), '"TOKEN=\\"[secret]\\" ls"'],
    [`Authorization: Bearer ${filler}`, "Authorization: Bearer [secret]"],
    [`a\n-----BEGIN RSA ${"PRIVATE"} KEY-----\ncut short`, "a\n[secret]"],
    [
      "the task-list-for-the-whole-team has max_tokens: 5",
      "the task-list-for-the-whole-team has max_tokens: 5",
    ],
  ])("turns %j into %j", (text, masked) => {
    expect(recorded(text)).toBe(masked);
  });

  it("masks the host's secrets everywhere, also inside JSON, before any sink", () => {
    const { sink, recorder } = recording({ content: true, secrets: ['p"w', /ID-\d+/, ""] });
    const attributes = { note: "ID-1 ID-2", accessToken: "plain" };
    const error = { code: "x", message: 'bad p"w' };
    recorder
      .start({ name: "ID-3", attributes })
      .end({ error, content: { input: JSON.stringify('p"w') } });

    expect(sink.segments()[0]).toMatchObject({
      name: "[secret]",
      attributes: { note: "[secret] [secret]", accessToken: "[secret]" },
      error: { message: "bad [secret]" },
      content: { input: '"[secret]"' },
    });
  });

  it("masks before it clips, and masks everything if the host's redactor throws", () => {
    const clipped = recorded(`${" ".repeat(8185)}sk-${filler}${" eyJ-sk://".repeat(100_000)}`);
    expect(clipped).not.toContain("sk-a1");
    expect(clipped?.length).toBeLessThan(16_500);
    expect(recorded("text", { redact: (text) => JSON.parse(text) })).toBe("[secret]");
  });

  it("drops content by default", () => {
    expect(recorded("text", { content: undefined })).toBeUndefined();
  });
});

describe("sinks", () => {
  it("keeps the latest segments in memory", () => {
    const sink = memorySink({ limit: 2 });
    const recorder = createRecorder({ sinks: [sink] });
    for (const name of "abcde") recorder.start({ name }).end();

    expect(sink.segments().map(({ name }) => name)).toEqual(["d", "e"]);
  });

  it("prints one waterfall for each trace, with no control character", () => {
    const printed: string[] = [];
    sampleTrace(
      createRecorder({ sinks: [consoleSink({ width: 10, log: (text) => printed.push(text) })] }),
    );

    expect(printed.map((text) => text.split("\n"))).toEqual([
      [
        "turn           ██████████   2.0s  130 in  5 out  $0.0300  100 cached",
        "  model a/b    ░░████       1.2s  130 in  5 out  $0.0300  first token 400ms, 100 cached",
        "  tool ls [2J        ████  800ms                          ✗ tool_error",
      ],
    ]);
  });

  it("appends versioned lines to a private file, also after a torn one", async () => {
    const file = join(tempDir(), "new", "trace.ndjson");
    const sink = memorySink();
    const recorder = createRecorder({ sinks: [ndjsonSink(file), sink] });
    sampleTrace(recorder);
    await recorder.flush();
    const lines = () => readFileSync(file, "utf8").trimEnd().split("\n");

    expect(lines().map((line) => JSON.parse(line))).toEqual(
      sink.segments().map((segment) => ({ schema: "continuo/segment@1", ...segment })),
    );
    if (process.platform !== "win32") expect(statSync(file).mode & 0o777).toBe(0o600);

    writeFileSync(file, '{"sche');
    recorder.start({ name: "next" }).end();
    await recorder.flush();
    expect(JSON.parse(lines()[1] ?? "").name).toBe("next");
  });

  it("rejects one flush for a file that cannot be written", async () => {
    const recorder = createRecorder({ sinks: [ndjsonSink(tempDir())] });
    sampleTrace(recorder);

    await expect(recorder.flush()).rejects.toThrow(/EISDIR|EPERM/);
    await expect(recorder.flush()).resolves.toBeUndefined();
  });

  it("gives OpenTelemetry's SDK nested spans under the GenAI conventions", async () => {
    const exporter = new InMemorySpanExporter();
    const provider = new BasicTracerProvider({
      spanProcessors: [new SimpleSpanProcessor(exporter)],
    });
    let at = 1_700_000_000_000;
    const recorder = createRecorder({
      sinks: [await otelSink({ provider })],
      content: true,
      now: () => at,
    });
    const invokeModel = scriptedModel((_, index) => {
      at += 500;
      return index === 0 ? { text: "Hm", toolCalls: [{ name: "missing" }], usage } : "Done";
    });
    const session = createConductor(
      { modelId: "google/gemini-x", sessionId: "s" },
      { invokeModel },
    );
    traceSession(session, recorder, { attributes: { "user.id": "ada" } });
    await session.submit("Go");
    await recorder.flush();
    await provider.forceFlush();

    const spans = exporter.getFinishedSpans();
    const [chat, tool, , turn] = spans;
    expect(spans.map(({ name }) => name)).toEqual([
      "chat gemini-x",
      "execute_tool missing",
      "chat gemini-x",
      "invoke_agent",
    ]);
    expect(chat).toMatchObject({
      kind: SpanKind.CLIENT,
      parentSpanContext: turn?.spanContext(),
      startTime: [1_700_000_000, 0],
      duration: [0, 500_000_000],
      attributes: {
        "gen_ai.provider.name": conventions.GEN_AI_PROVIDER_NAME_VALUE_GCP_GEMINI,
        "gen_ai.conversation.id": "s",
        "gen_ai.usage.input_tokens": 130,
        "gen_ai.usage.cache_read.input_tokens": 100,
        "gen_ai.response.time_to_first_chunk": 0.5,
        "gen_ai.response.finish_reasons": ["tool_call"],
        "continuo.cost": 0.03,
      },
    });
    expect(tool).toMatchObject({
      status: { code: SpanStatusCode.ERROR },
      attributes: { "error.type": "tool_error" },
    });
    expect(turn?.attributes["user.id"]).toBe("ada");
    expect(JSON.parse(String(turn?.attributes["gen_ai.input.messages"]))).toEqual([
      { role: "user", parts: [{ type: "text", content: "Go" }] },
    ]);
    const keys = spans.flatMap(({ attributes }) => Object.keys(attributes));
    const defined = new Set<unknown>(Object.values(conventions));
    expect(keys.filter((key) => !key.startsWith("continuo.") && !defined.has(key))).toEqual([]);
  });
});
