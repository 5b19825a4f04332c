import { THINKING_LEVELS, type ThinkingLevel } from "../../gateway/index.js";
import type { ModelCardRef } from "../contract/ports.js";
import { checkValue, oneOf } from "../session/check-options.js";
import type { Session } from "../session/session.js";
import { isText } from "../transcript/shapes.js";
import { requireSettledSession } from "./guards.js";

export function availableModels({ config }: Session): readonly ModelCardRef[] {
  return config.matcher?.list() ?? [];
}

export function selectModel(session: Session, id: string): void {
  change(session, "selectModel", () => {
    checkValue("The model id", id);
    session.preferences.selectModel(id);
  });
}

export function cycleModel(session: Session, id?: string): void {
  requireSettledSession(session, "cycleModel");
  const ids = id === undefined ? availableModels(session).map((card) => card.id) : [id];
  if (ids.length > 0) selectModel(session, after(session.preferences.settings.modelId, ids));
}

export function setThinkingLevel(session: Session, level: ThinkingLevel): void {
  change(session, "setThinkingLevel", () => {
    checkValue("The thinking level", level, oneOf(THINKING_LEVELS));
    session.preferences.setThinking(level);
  });
}

export function cycleThinkingLevel(session: Session): ThinkingLevel {
  const level = after(session.preferences.settings.thinking, THINKING_LEVELS);
  setThinkingLevel(session, level);
  return level;
}

export function setSessionName(session: Session, name: string): void {
  change(session, "setSessionName", () => {
    checkValue("The session name", name, ["a string", isText]);
    session.preferences.name = name.trim() || undefined;
  });
}

function after<T>(current: T, cycle: readonly T[]): T {
  return cycle[(cycle.indexOf(current) + 1) % cycle.length] as T;
}

function change(session: Session, method: string, apply: () => void): void {
  const { scribe, announcer } = session;
  requireSettledSession(session, method);
  apply();
  if (scribe.blank) announcer.publish();
  else void scribe.offer(() => scribe.recordSettings());
}
