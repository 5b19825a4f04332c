import { type KeyboardEvent, type ReactNode, useState } from "react";
import type { Act } from "./chat.js";
import { Icon } from "./icon.js";

/** Enter, unless it makes a new line or picks a word in an input method. */
export function isSendKey({ key, shiftKey, nativeEvent }: KeyboardEvent): boolean {
  return key === "Enter" && !shiftKey && !nativeEvent.isComposing;
}

/** A ref that puts the caret at the end of a text area as it appears. */
export function focus(area: HTMLTextAreaElement | null): void {
  area?.focus();
  area?.setSelectionRange(area.value.length, area.value.length);
}

export function Composer({
  busy,
  modelId,
  act,
}: {
  busy: boolean;
  modelId: string;
  act: Act;
}): ReactNode {
  const [text, setText] = useState("");
  const stop = (): Promise<boolean> => act((session) => session.abort());

  async function send(how: "steer" | "submit"): Promise<void> {
    if (!text.trim()) return;
    setText("");
    const sent = await act((session) => session[how](text));
    if (!sent) setText((since) => (since ? `${text}\n${since}` : text));
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === "Escape" && busy) void stop();
    if (!isSendKey(event)) return;
    event.preventDefault();
    void send(event.altKey ? "submit" : "steer");
  }

  return (
    <div className="composer">
      <textarea
        ref={focus}
        aria-label="Message"
        rows={1}
        placeholder={
          busy ? "Steer the agent while it works…" : "Ask for a change, or about the code…"
        }
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <div className="controls">
        <span className="model">{modelId}</span>
        <span className="hint">
          {busy
            ? "Enter steers · Alt+Enter queues · Esc stops"
            : "Enter sends · Shift+Enter adds a line"}
        </span>
        {busy && (
          <button type="button" className="button square" aria-label="Stop" onClick={stop}>
            <Icon name="stop" />
          </button>
        )}
        <button
          type="button"
          className="button primary square"
          aria-label={busy ? "Steer" : "Send"}
          disabled={!text.trim()}
          onClick={() => send("steer")}
        >
          <Icon name="send" />
        </button>
      </div>
    </div>
  );
}
