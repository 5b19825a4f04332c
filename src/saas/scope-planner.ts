import type { SaasScope, SaasTool } from "./contract.js";

/** A test for any of `patterns`, where `*` stands for any text and case does not matter. */
function anyOf(patterns: readonly string[]): (slug: string) => boolean {
  const expressions = patterns.map((pattern) => {
    if (typeof pattern !== "string" || !/^[\w*.-]+$/.test(pattern)) {
      const rule = 'Pass each as its own argument, of letters, digits, "_", "-", "." and "*".';
      throw new TypeError(`${JSON.stringify(pattern)} is not a slug or a pattern. ${rule}`);
    }
    return new RegExp(`^${pattern.replaceAll(".", "\\.").replace(/\*+/g, ".*")}$`, "is");
  });
  return (slug) => expressions.some((expression) => expression.test(slug));
}

/**
 * Builds a scope. A new planner allows everything, and each step returns a narrower one, so a
 * user's scope that is built on the app's can never exceed it.
 *
 * @example
 * ```ts
 * const scope = new ScopePlanner()
 *   .toolkits("github", "slack")
 *   .only("slack", "SLACK_SEND_MESSAGE")
 *   .except("*_DELETE_*");
 * ```
 */
export class ScopePlanner implements SaasScope {
  #toolkitRules: readonly ((toolkit: string) => boolean)[] = [];
  #toolRules: readonly ((tool: SaasTool) => boolean)[] = [];

  /** Only these toolkits. With none, nothing is allowed. */
  toolkits(...patterns: readonly string[]): ScopePlanner {
    const next = this.#narrowed();
    next.#toolkitRules = [...this.#toolkitRules, anyOf(patterns)];
    return next;
  }

  /** Of this toolkit, only these tools. Other toolkits stay as they are. */
  only(toolkit: string, ...patterns: readonly string[]): ScopePlanner {
    const [concerns, allows] = [anyOf([toolkit]), anyOf(patterns)];
    return this.#narrowed((tool) => !concerns(tool.toolkit) || allows(tool.slug));
  }

  /** None of these tools, in any toolkit. */
  except(...patterns: readonly string[]): ScopePlanner {
    const denies = anyOf(patterns);
    return this.#narrowed((tool) => !denies(tool.slug));
  }

  /** Only tools that the backend calls read-only. */
  readOnly(): ScopePlanner {
    return this.#narrowed((tool) => tool.readOnly === true);
  }

  allowsToolkit(toolkit: string): boolean {
    return this.#toolkitRules.every((allows) => allows(toolkit));
  }

  allowsTool(tool: SaasTool): boolean {
    return this.allowsToolkit(tool.toolkit) && this.#toolRules.every((allows) => allows(tool));
  }

  #narrowed(...rules: ((tool: SaasTool) => boolean)[]): ScopePlanner {
    const next = new ScopePlanner();
    next.#toolkitRules = this.#toolkitRules;
    next.#toolRules = [...this.#toolRules, ...rules];
    return next;
  }
}
