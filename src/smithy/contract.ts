import type { PermissionRules, ToolBoxOptions, ToolCollection } from "../capabilities/index.js";
import type { GatewayOptions, Usage } from "../gateway/index.js";
import type { AgentTool, InvokeModel } from "../runtime/index.js";

/** The ready-made agents that a blueprint may start from. */
export type ProfileName = "coder" | "researcher" | "reviewer";

/** A collection of `toolBox`, or no built-in tools. */
export type BlueprintTools = ToolCollection | "none";

/** Patterns for `rules()`. */
export type BlueprintPermissions = {
  readonly allow: readonly string[];
  readonly ask: readonly string[];
  readonly deny: readonly string[];
};

/** An agent as plain, validated data. */
export type Blueprint = {
  /** Up to 64 letters, digits, `-` and `_`, so it is safe as a file name. */
  readonly name: string;
  /** One line that says what the agent is for. */
  readonly description: string;
  readonly system: string;
  readonly tools: BlueprintTools;
  /** `provider/model`, or an alias. Without it, the host chooses. */
  readonly model?: string;
  readonly permissions: BlueprintPermissions;
};

/** What `defineAgent` takes. A field replaces the profile's, but permissions add to it. */
export type AgentSpec = Partial<Omit<Blueprint, "permissions">> & {
  /** Without one, `name`, `description` and `system` are needed, and `tools` is `read-only`. */
  readonly profile?: ProfileName;
  readonly permissions?: Partial<BlueprintPermissions>;
};

/** One thing wrong with a blueprint. */
export type BlueprintProblem = {
  /** Such as `tools` or `permissions.allow`. Absent if the whole file is at fault. */
  readonly key?: string;
  readonly message: string;
};

/** What the host adds to a blueprint to run it. */
export type BlueprintRunOptions = {
  /** Wins over the blueprint's `model`. One of the two is needed. */
  readonly modelId?: string;
  /** For the built-in tools. */
  readonly toolBox?: ToolBoxOptions;
  /** Further tools. One with a built-in tool's name takes its place. */
  readonly tools?: readonly AgentTool[];
  /** Added to the blueprint's rules. Deny beats allow, whoever wrote either. */
  readonly permissions?: PermissionRules;
};

/** A short guide on one side of writing an agent. */
export type Guide = { readonly id: string; readonly title: string; readonly text: string };

/** Answers as a person would type them. `allow` and `deny` are patterns separated by commas. */
export type ForgeAnswers = {
  readonly [Key in "profile" | "name" | "description" | "tools" | "model" | "system"]?: string;
} & { readonly [Key in "allow" | "deny"]?: string | readonly string[] };

/** One question of the interview. */
export type ForgeQuestion = {
  readonly key: keyof ForgeAnswers;
  readonly prompt: string;
  readonly choices?: readonly string[];
  /** What a blank answer means, if that is short enough to show. */
  readonly default?: string;
  /** Why the last answer was refused, when the question is asked again. */
  readonly problem?: string;
};

/** How a `Forge` reaches a person and a model. Gateway options go with every request. */
export type ForgeOptions = GatewayOptions & {
  /** Puts a question to a person. Without it, what was not answered up front takes its default. */
  readonly ask?: (question: ForgeQuestion) => string | Promise<string>;
  /** The model that writes drafts, which need not be the one that runs the agent. */
  readonly modelId?: string;
  /** Default: the gateway's `stream`. */
  readonly invokeModel?: InvokeModel;
  /** Tries for one draft, or for one answer. Default 3. */
  readonly maxAttempts?: number;
  readonly signal?: AbortSignal;
};

/** A valid blueprint that a model wrote, and what it took. */
export type ForgeDraft = {
  readonly blueprint: Blueprint;
  readonly attempts: number;
  readonly usage: Usage;
};
