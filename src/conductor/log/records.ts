import {
  type Adjustment,
  type AgentMessage,
  type Attachment,
  type CacheTtl,
  type ImageBlock,
  type JsonSchema,
  THINKING_LEVELS,
  type ThinkingLevel,
  type ToolCall,
  type Usage,
} from "../../gateway/index.js";
import { isAdjustment, isAttachmentList, isUsage } from "../../gateway/internal.js";
import { isRecord } from "../../internal/index.js";
import { ConductorError } from "../conductor-error.js";
import {
  type ApprovalRequest,
  type Decision,
  QUEUE_MODES,
  type QueueMode,
} from "../contract/inputs.js";
import { type ConductorFault, FAULT_KINDS } from "../contract/state.js";
import {
  TRANSCRIPT_ROLES,
  TRANSCRIPT_SCHEMA,
  type TranscriptEntry,
} from "../contract/transcript.js";
import type { Wait } from "../contract/waits.js";
import { isDecision, isImage, isListOf, isMessage, isOneOf, isText } from "../shapes.js";

export type StoredSettings = {
  readonly modelId: string;
  readonly thinking: ThinkingLevel;
  readonly name?: string;
};

/** An input's `id` becomes its entry's, so that one record takes it off the queue and into history. */
export type Input = {
  readonly id: string;
  readonly mode: QueueMode;
  readonly text: string;
  readonly images?: readonly ImageBlock[];
  readonly files?: readonly Attachment[];
  readonly requestId?: string;
  readonly metadata?: unknown;
  readonly output?: OutputSpec;
  readonly rewritten?: true;
  readonly clientTools?: readonly ClientTool[];
};

/** A tool that an input's sender declares, and runs itself. It is offered for that input's turn. */
export type ClientTool = {
  readonly name: string;
  readonly description: string;
  readonly parameters: JsonSchema;
};

export function isClientTool(it: unknown): it is ClientTool {
  return isRecord(it) && isText(it.name) && isText(it.description) && isRecord(it.parameters);
}

/** The JSON Schema of a typed answer. One that is not an object's is `wrapped` as `{ value }` for the model. */
export type OutputSpec = { readonly schema: JsonSchema; readonly wrapped: boolean };

/** How an input's turn ended: with a fault, by giving way to a steer, or else with its answer. */
export type Outcome = {
  readonly input: string;
  readonly fault?: Omit<ConductorFault, "cause">;
  readonly steered?: true;
  readonly output?: unknown;
};

/** How a durable step or a wait ended: with an error, at its deadline, or else with its value. */
export type Ending = {
  readonly value?: unknown;
  readonly error?: { readonly message: string; readonly code?: string | undefined };
  readonly expired?: true;
};

/** Background work, with what it takes to carry it on in another process. */
export type StoredWork = {
  readonly id: string;
  /** The `idempotencyKey` of its call. */
  readonly key: string;
  readonly call: ToolCall;
  readonly label: string;
  /** The input whose turn began it. */
  readonly input?: string | undefined;
  /** Present if it can be carried on: the model and the tools' names of its call's step. */
  readonly step?: { readonly modelId: string; readonly tools: readonly string[] };
};

/** Whose sub-agent a stored one is: a running call's, or else that of the `background` work. */
export type SubAgentPlace = {
  readonly sessionId: string;
  readonly callId: string;
  readonly background?: string | undefined;
  readonly origin: string;
};

/** A message that waits for a step boundary. Its `id` becomes its entry's. */
export type Note = {
  readonly id: string;
  readonly content: AgentMessage;
  /** The background work that it reports, and thereby closes. */
  readonly background?: string;
  /** It starts a turn unless one comes first, under the limits and metadata of this input. */
  readonly wakes?: string;
};

/** The workspace of the session's turns from here on, and its coding prompt's first block there. */
export type Place = { readonly workspace: string; readonly start?: string };

/** What comes before the history in requests from here on. The numbers are fingerprints. */
export type Prefix = {
  readonly tools: number;
  readonly system: number;
  readonly thinking: ThinkingLevel;
  readonly cacheTtl: CacheTtl;
  /** A hook or a `toolChoice` may have shaped them, so they cannot be made again from the log. */
  readonly shaped?: true | undefined;
};

/** `failed` is a turn that ended in a `model` fault, and so may be retried. */
export type TurnStatus = "running" | "settled" | "failed";

/** A record of the log, less its schema. Every prefix of a log is a valid session. */
export type Fact =
  | ({ readonly kind: "entry" } & TranscriptEntry)
  | { readonly kind: "head"; readonly sessionId: string; readonly leaf: string | null }
  | ({ readonly kind: "settings" } & StoredSettings)
  | ({ readonly kind: "place" } & Place)
  | ({ readonly kind: "enqueue" } & Input)
  | { readonly kind: "dequeue"; readonly ids: readonly string[] }
  | ({ readonly kind: "note" } & Note)
  | {
      readonly kind: "spend";
      readonly usage: Usage;
      readonly origin?: string;
      /** It is that of a keep-alive, which was sent at this time. */
      readonly keptAliveAt?: number;
    }
  | ({ readonly kind: "prefix" } & Prefix)
  | { readonly kind: "adjustment"; readonly adjustment: Adjustment }
  | {
      readonly kind: "call";
      readonly callId: string;
      readonly started: boolean;
      /** What `beforeTool` made of the arguments. */
      readonly arguments?: Readonly<Record<string, unknown>>;
      /** The call is durable, and the ids of its waits are made from this. */
      readonly secret?: string;
      /** A person approved the durable call, for this target or else for "". */
      readonly approvedFor?: string;
    }
  | {
      readonly kind: "step";
      readonly callId: string;
      readonly name: string;
      /** `false` takes a start back. */
      readonly started?: boolean;
      readonly end?: Ending;
    }
  | {
      readonly kind: "wait";
      readonly callId: string;
      readonly wait: Wait;
      /** The JSON Schema of its answer. */
      readonly shape?: JsonSchema | undefined;
      /** It takes the answer that came early. Without this, any such answer is dropped. */
      readonly answered?: true;
    }
  | {
      readonly kind: "answer";
      readonly callId: string;
      readonly id: string;
      readonly end: Ending;
      /** Names an answer that was posted elsewhere. */
      readonly key?: string;
    }
  | { readonly kind: "park"; readonly callId: string }
  | ({ readonly kind: "sub_agent"; readonly records: readonly unknown[] } & SubAgentPlace)
  | ({ readonly kind: "background" } & StoredWork)
  | { readonly kind: "approval"; readonly request: ApprovalRequest }
  | { readonly kind: "decision"; readonly id: string; readonly decision: Decision }
  | {
      readonly kind: "turn";
      readonly status: TurnStatus;
      readonly outcome?: Outcome;
      /** The latest reply is being put to `beforeStop`. */
      readonly unchecked?: true;
    }
  | {
      readonly kind: "snapshot";
      readonly id: string;
      /** A side effect is under way, so what changes until the next snapshot is the session's doing. */
      readonly running: boolean;
      /** Other workers cannot restore it. */
      readonly unshared?: true;
    }
  | { readonly kind: "fallback"; readonly modelId: string }
  | { readonly kind: "damaged" }
  | { readonly kind: "salvaged" };

type Fields = Record<string, unknown>;

const isLink = (id: unknown): boolean => id === null || isText(id);
const isReplacement = (list: unknown): boolean =>
  isListOf(list, (item) => isText(item) || isMessage(item));

export function isOutputSpec(value: unknown): value is OutputSpec {
  return isRecord(value) && isRecord(value.schema);
}

function isOutcome(value: unknown): boolean {
  if (!isRecord(value) || !isText(value.input)) return false;
  const { fault } = value;
  return (
    fault === undefined ||
    (isRecord(fault) && isOneOf(fault.kind, FAULT_KINDS) && isText(fault.message))
  );
}

function isEnding(value: unknown): boolean {
  if (!isRecord(value)) return false;
  return value.error === undefined || (isRecord(value.error) && isText(value.error.message));
}

/** Whether a record must outlast a power cut: it starts a side effect, or is an answer that was acknowledged. */
export function needsSync(record: unknown): boolean {
  if (!isRecord(record)) return false;
  const { kind, started, records } = record;
  if (kind === "sub_agent") return Array.isArray(records) && records.some(needsSync);
  return kind === "answer" || ((kind === "call" || kind === "step") && started === true);
}

// Written by hand because resuming must neither load a validator nor copy each record.
const IS_WHOLE: Readonly<Record<Fact["kind"], (record: Fields) => boolean>> = {
  entry: ({ id, parent, role, content, meta }) =>
    isText(id) &&
    isLink(parent) &&
    isOneOf(role, TRANSCRIPT_ROLES) &&
    isMessage(content) &&
    (role !== "condense" || !isRecord(meta) || isReplacement(meta.messages ?? [])),
  head: ({ leaf }) => isLink(leaf),
  settings: ({ modelId, thinking, name = "" }) =>
    isText(modelId) && isOneOf(thinking, THINKING_LEVELS) && isText(name),
  place: ({ workspace, start = "" }) => isText(workspace) && isText(start),
  enqueue: ({ id, mode, text, images = [], files = [] }) =>
    isText(id) &&
    isOneOf(mode, QUEUE_MODES) &&
    isText(text) &&
    isListOf(images, isImage) &&
    isAttachmentList(files),
  dequeue: ({ ids }) => isListOf(ids, isText),
  note: ({ id, content }) => isText(id) && isMessage(content),
  spend: ({ usage }) => isUsage(usage),
  prefix: ({ cacheTtl }) => isText(cacheTtl),
  adjustment: ({ adjustment }) => isAdjustment(adjustment),
  call: ({ callId, started }) => isText(callId) && typeof started === "boolean",
  step: ({ callId, name, end = {} }) => isText(callId) && isText(name) && isEnding(end),
  wait: ({ callId, wait }) =>
    isText(callId) && isRecord(wait) && isText(wait.id) && isText(wait.name),
  answer: ({ callId, id, end }) => isText(callId) && isText(id) && isEnding(end),
  park: ({ callId }) => isText(callId),
  sub_agent: ({ sessionId, callId, origin, records }) =>
    [sessionId, callId, origin].every(isText) && Array.isArray(records),
  background: ({ id, key, label, call, step }) =>
    [id, key, label].every(isText) &&
    isRecord(call) &&
    isText(call.id) &&
    isText(call.name) &&
    (step === undefined ||
      (isRecord(step) && isText(step.modelId) && isListOf(step.tools, isText))),
  approval: ({ request }) => isRecord(request) && isText(request.id) && isText(request.callId),
  decision: ({ id, decision }) => isText(id) && isDecision(decision),
  turn: ({ status, outcome }) =>
    isOneOf(status, ["running", "settled", "failed"]) &&
    (outcome === undefined || isOutcome(outcome)),
  snapshot: ({ id }) => isText(id),
  fallback: ({ modelId }) => isText(modelId),
  damaged: () => true,
  salvaged: () => true,
};

const DAMAGED: Fact = { kind: "damaged" };

/** The fact in a stored record. An unknown kind holds none, and a broken record counts as damage. */
export function readFact(sessionId: string, record: unknown): Fact | undefined {
  if (!isRecord(record) || !isText(record.kind)) return DAMAGED;
  if (record.schema !== TRANSCRIPT_SCHEMA) return foreign(sessionId, record.schema);
  if (!Object.hasOwn(IS_WHOLE, record.kind)) return undefined;
  return IS_WHOLE[record.kind as Fact["kind"]](record) ? (record as Fact) : DAMAGED;
}

function foreign(sessionId: string, schema: unknown): Fact {
  if (!isText(schema) || !/^indus\/transcript@\d+$/.test(schema)) return DAMAGED;
  throw unreadable(
    sessionId,
    `its schema is ${schema}, and this version reads ${TRANSCRIPT_SCHEMA}. Upgrade continuo`,
  );
}

export function unreadable(sessionId: string, reason: string, cause?: unknown): ConductorError {
  const message = `Session "${sessionId}" cannot be read: ${reason}.`;
  return new ConductorError("unreadable_session", message, { cause });
}
