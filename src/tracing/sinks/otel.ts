import type { Context, Tracer } from "@opentelemetry/api";
import { importPeer, VERSION } from "../../internal/index.js";
import type { Segment, Sink } from "../contract.js";
import { byTrace, type SegmentTree, treesOf } from "../tree.js";
import { genAiSpan } from "./gen-ai.js";

/** Where an OpenTelemetry sink sends its spans. */
export type OtelSinkOptions = {
  /** An OpenTelemetry `TracerProvider`. Default: the one that is registered globally. */
  readonly provider?: { getTracer(name: string, version?: string): unknown };
};

/**
 * Forwards each finished trace to OpenTelemetry under the GenAI conventions, with its own times.
 * Needs the optional package `@opentelemetry/api`.
 */
export async function otelSink({ provider }: OtelSinkOptions = {}): Promise<Sink> {
  const { context, trace, SpanKind, SpanStatusCode } = await importPeer(
    "otelSink",
    "@opentelemetry/api",
    () => import("@opentelemetry/api"),
  );
  const tracer = (provider ?? trace).getTracer("continuo", VERSION) as Tracer;

  function forward({ segment, children }: SegmentTree, root: Segment, parent: Context): void {
    const { name, attributes } = genAiSpan(segment, root);
    const kind = segment.kind === "model" ? SpanKind.CLIENT : SpanKind.INTERNAL;
    const startTime = new Date(segment.startedAt);
    const span = tracer.startSpan(name, { kind, attributes, startTime }, parent);
    for (const child of children) forward(child, root, trace.setSpan(parent, span));
    const { error } = segment;
    if (error) span.setStatus({ code: SpanStatusCode.ERROR, message: error.message });
    span.end(new Date(segment.endedAt));
  }

  return {
    write: byTrace((segments) => {
      for (const tree of treesOf(segments)) forward(tree, tree.segment, context.active());
    }),
  };
}
