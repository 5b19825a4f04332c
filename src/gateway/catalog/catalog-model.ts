import type { Api, Model, PerTokenKind } from "../contract.js";

/** Every named amount of thinking that some provider accepts, from least to most. */
export const EFFORTS = ["minimal", "low", "medium", "high", "xhigh", "max"] as const;

/** An amount of thinking, as providers spell it. */
export type Effort = (typeof EFFORTS)[number];

/**
 * How a request steers a model's thinking.
 *
 * - `budget`: a number of tokens (Claude up to 4.5, Gemini 2.5).
 * - `adaptive`: Claude's adaptive thinking, with an effort.
 * - `effort`: a named effort (`reasoning_effort`, `reasoning.effort`, Gemini's `thinkingLevel`).
 * - `toggle`: on or off, and nothing finer.
 * - `fixed`: the model thinks, and no control is known.
 */
export type ThinkingStyle = "budget" | "adaptive" | "effort" | "toggle" | "fixed";

/** The controls of a model that thinks. */
export type ThinkingControls = {
  readonly style: ThinkingStyle;
  /** What the model accepts, least first. Empty unless the style is `adaptive` or `effort`. */
  readonly efforts: readonly Effort[];
  /** Whether thinking can be turned off. */
  readonly canDisable: boolean;
  /** Whether earlier thinking is refused once anything before it has been edited. */
  readonly prefixBound: boolean;
};

/** Prices for a whole request whose input, cache included, is more than `above` tokens. */
export type PriceTier = PerTokenKind & { readonly above: number };

/** What the catalog knows of a model. Its provider supplies the rest of a {@link Model}. */
export type CatalogModel = Omit<Model, "provider" | "api" | "baseUrl"> & {
  /** Present only where the model does not speak its provider's usual dialect. */
  readonly api?: Api;
  /** Long-context prices, lowest threshold first. */
  readonly tiers?: readonly PriceTier[];
  /** Present exactly when `reasoning` is true. */
  readonly thinking?: ThinkingControls;
};
