import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { sign } from "../../../src/testing/mock-provider/signatures.js";
import { validateRequest } from "../../../src/testing/mock-provider/validate.js";
import { APIS, bodyOf, READ, type Step } from "./bodies.js";

const hi = { user: "Hi" };
const loop = [hi, { call: "a" }, { result: "a" }];

describe.each(APIS)("validateRequest for %s", (api) => {
  it("accepts a conversation with a tool loop", () => {
    expect(validateRequest(api, bodyOf(api, [...loop, { say: "Done" }, hi]))).toBeUndefined();
  });

  it.each<[string, Step[], RegExp]>([
    ["no message", [], /at least one message/],
    ["an unanswered call", [hi, { call: "a" }, hi], /"a" has no result/],
    ["an orphan result", [hi, { say: "Yes" }, { result: "a" }], /answers no open call/],
    ["a result for another call", [hi, { call: "a" }, { result: "b" }], /answers no open call/],
    ["a repeated result", [...loop, { result: "a" }], /answers no open call|must alternate/],
    ["a reused id", [...loop, { call: "a" }, { result: "a" }], /duplicate tool call id/],
    ["an empty id", [hi, { call: "" }, { result: "" }], /must match|blank/],
    ["an illegal name", [hi, { call: "a", name: "a b" }, { result: "a" }], /must match/],
    ["blank text", [hi, { say: " \n" }, hi], /blank/],
    ["an empty prompt", [{ user: "" }], /blank/],
    ["a lone surrogate", [{ user: "\ud83d" }], /lone surrogate/],
  ])("refuses %s", (_, steps, reason) => {
    expect(validateRequest(api, bodyOf(api, steps))).toMatch(reason);
  });

  it("refuses a message with no content", () => {
    const raw = api === "google-generate" ? { parts: [] } : { content: [] };
    const body = bodyOf(api, [{ raw: { role: "user", ...raw } }]);

    expect(validateRequest(api, body)).toMatch(/must not be empty/);
  });

  it("refuses two tools of one name, and a schema keyword that it lacks", () => {
    const schema = { type: "object", anyOf: [{ $ref: "#" }] };

    expect(validateRequest(api, bodyOf(api, [hi], [READ, READ]))).toMatch(/duplicate tool name/);
    expect(validateRequest(api, bodyOf(api, [hi], [{ ...READ, schema }]))).toMatch(/anyOf/);
  });

  it("gives a reason, and never throws, whatever a message is", () => {
    const refusesJunk = fc.property(fc.jsonValue(), (raw) => {
      expect(validateRequest(api, bodyOf(api, [{ raw: raw as object }]))).toBeTypeOf("string");
    });
    fc.assert(refusesJunk, { seed: 1, numRuns: 50 });
  });
});

describe("Anthropic's own rules", () => {
  const api = "anthropic-messages";
  const thought = (signature: string, thinking = "Hm") => ({
    raw: { role: "assistant", content: [{ type: "thinking", thinking, signature }] },
  });
  const check = (steps: Parameters<typeof bodyOf>[1], fields = {}) =>
    validateRequest(api, { ...bodyOf(api, steps), ...fields });
  const signed = sign({ api, model: "m", text: "Hm" });

  it("takes back its own signature, and one that it cannot check", () => {
    expect(check([hi, thought(signed), hi])).toBeUndefined();
    expect(check([hi, thought("EqQBCkgIBxAB"), hi])).toBeUndefined();
  });

  it("refuses a missing, foreign or mismatched signature", () => {
    const foreign = sign({ api: "bedrock-converse", model: "m", text: "Hm" });

    expect(check([hi, thought(""), hi])).toMatch(/signature: must not be blank/);
    expect(check([hi, thought(foreign), hi])).toMatch(/another model's/);
    expect(check([hi, thought(signed), hi], { model: "other" })).toMatch(/another model's/);
    expect(check([hi, thought(signed, "Edited"), hi])).toMatch(/has changed/);
  });

  it("refuses thinking from another conversation, on models that bind it", () => {
    const model = "claude-opus-5-5";
    const steps = [hi, thought(sign({ api, model, text: "Hm", prefix: "other" })), hi];
    const thinking = {
      type: "adaptive",
      block_binding: { prefix_mismatch_behavior: "drop_block" },
    };

    expect(check(steps, { model })).toMatch(/bound to a different conversation/);
    expect(check(steps, { model, thinking })).toBeUndefined();
  });

  it("refuses bad limits, too many cache marks and a trailing reply", () => {
    const marked = { type: "text", text: "x", cache_control: { type: "ephemeral" } };

    expect(check([hi], { max_tokens: undefined })).toMatch(/^max_tokens/);
    expect(check([hi], { thinking: { type: "enabled", budget_tokens: 2000 } })).toMatch(
      /less than/,
    );
    expect(check([hi], { system: Array(5).fill(marked) })).toMatch(/at most 4/);
    expect(check([hi, { say: "Yes" }])).toMatch(/must end with a user turn/);
  });

  it("refuses text before a result", () => {
    const result = { type: "tool_result", tool_use_id: "a", content: "ok" };
    const raw = { role: "user", content: [{ type: "text", text: "Also" }, result] };

    expect(check([hi, { call: "a" }, { raw }])).toMatch(/must come before/);
  });
});

describe("the other dialects' own rules", () => {
  it("refuses, in Chat, a long id, a call at the end, and max_tokens for a reasoning model", () => {
    const api = "openai-chat";
    const long = "a".repeat(41);
    const capped = { ...bodyOf(api, [hi]), model: "gpt-5", max_tokens: 9 };

    expect(validateRequest(api, bodyOf(api, [hi, { call: long }, { result: long }]))).toMatch(/40/);
    expect(validateRequest(api, bodyOf(api, [hi, { call: "a" }]))).toMatch(/has no result/);
    expect(validateRequest(api, capped)).toMatch(/max_completion_tokens/);
  });

  it("refuses, in Responses, reasoning and the item after it when either comes alone", () => {
    const api = "openai-responses";
    const reasoning = {
      raw: { type: "reasoning", id: "rs_mock1", summary: [], encrypted_content: "x" },
    };
    const reply = { raw: { id: "msg_rs_mock1", role: "assistant", content: "Yes" } };

    expect(validateRequest(api, bodyOf(api, [hi, reasoning, reply, hi]))).toBeUndefined();
    expect(validateRequest(api, bodyOf(api, [hi, reasoning, hi]))).toMatch(/following item/);
    expect(validateRequest(api, bodyOf(api, [hi, reply, hi]))).toMatch(/reasoning item/);
  });

  it("demands, from Gemini 3, a signature on the calls of the current turn only", () => {
    const api = "google-generate";
    const past = bodyOf(api, [...loop, { say: "Done" }, hi]);

    expect(validateRequest(api, bodyOf(api, loop), "gemini-3-pro")).toMatch(/thought_signature/);
    expect(validateRequest(api, bodyOf(api, loop), "gemini-2.5-pro")).toBeUndefined();
    expect(validateRequest(api, past, "gemini-3-pro")).toBeUndefined();
  });

  it("refuses, in Bedrock, roles that do not alternate and tool blocks without tools", () => {
    const api = "bedrock-converse";

    expect(validateRequest(api, bodyOf(api, [hi, hi]))).toMatch(/must alternate/);
    expect(validateRequest(api, { ...bodyOf(api, loop), toolConfig: undefined })).toMatch(
      /^toolConfig/,
    );
  });
});
