import type { Model, ThinkingLevel } from "../../gateway/index.js";
import type { AgentLike } from "../../runtime/index.js";
import type { Settings } from "../transcript/facts.js";
import { chooseModel, type ModelChoice, standInModel } from "./choose-model.js";
import type { Config } from "./config.js";

/** The model, thinking level and name in force, with the agent kept bound to them. */
export class Preferences {
  name: string | undefined;
  #thinking: ThinkingLevel;

  constructor(
    private readonly config: Config,
    private readonly agent: AgentLike,
    private choice: ModelChoice,
  ) {
    this.#thinking = config.options.thinking ?? "off";
    if (choice.model) agent.setModel(choice.model);
    else this.choice = { ...choice, model: agent.state.model };
    agent.setThinkingLevel?.(this.#thinking);
  }

  get model(): Model | undefined {
    return this.choice.model;
  }

  get settings(): Settings {
    return { modelId: this.choice.modelId, thinking: this.#thinking, name: this.name };
  }

  selectModel(name: string): void {
    this.choice = chooseModel(this.config, name);
    this.agent.setModel(this.choice.model ?? standInModel(this.choice.modelId));
    this.agent.setThinkingLevel?.(this.#thinking);
  }

  setThinking(level: ThinkingLevel): void {
    this.#thinking = level;
    this.agent.setThinkingLevel?.(level);
  }

  restore(stored: Settings | undefined): void {
    this.name = stored?.name;
    if (!stored) return;
    this.setThinking(stored.thinking);
    try {
      if (stored.modelId !== this.choice.modelId) this.selectModel(stored.modelId);
    } catch (error) {
      // A provider that this host no longer has must not lock the session away.
      this.config.onError(error);
    }
  }
}
