import xterm from "@xterm/headless";
import { createConductor, toolBox } from "continuo";
import { rules } from "continuo/capabilities";
import type { ConductorDeps } from "continuo/conductor";
import { scriptedModel } from "continuo/testing";
import {
  type InteractiveOptions,
  mountInteractive,
  type TerminalHost,
  type TerminalListener,
} from "continuo/tui";
import { onTestFinished, vi } from "vitest";
import { tempDir } from "../support/temp-dir.js";

export const [ENTER, ESC, UP, DOWN] = ["\r", "\x1b", "\x1b[A", "\x1b[B"];

/** A host whose frames go to a terminal emulator. */
export function emulator({ columns = 60, rows = 20, colors = true } = {}) {
  const term = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  const frames: string[] = [];
  const state: { listener?: TerminalListener } = {};
  const host: TerminalHost = {
    colors,
    size: () => ({ columns: term.cols, rows: term.rows }),
    write(frame) {
      frames.push(frame);
      term.write(frame);
    },
    open(listener) {
      state.listener = listener;
      return () => delete state.listener;
    },
  };
  const drained = () => new Promise<void>((resolve) => term.write("", resolve));
  async function history() {
    await drained();
    const { active } = term.buffer;
    const line = (_: unknown, at: number) => active.getLine(at)?.translateToString(true).trimEnd();
    return Array.from({ length: active.length }, line).join("\n").trimEnd();
  }
  function sees(wanted: string | RegExp) {
    const check = async () => {
      const text = await history();
      if (typeof wanted === "string" ? text.includes(wanted) : wanted.test(text)) return text;
      throw new Error(`${wanted} is not on the screen:\n${text}`);
    };
    return vi.waitFor(check, { timeout: 30_000, interval: 10 });
  }
  function type(...chunks: string[]) {
    for (const chunk of chunks) state.listener?.input(chunk);
  }
  async function resize(newColumns: number) {
    await drained();
    term.resize(newColumns, rows);
    state.listener?.resize();
  }
  return { host, frames, state, history, sees, type, resize };
}

type Setup = Parameters<typeof emulator>[0] & {
  options?: InteractiveOptions;
  deps?: ConductorDeps;
};

/** The interface on a real conductor, with real tools that ask before they change anything. */
export async function mounted(script: Parameters<typeof scriptedModel>[0], setup: Setup = {}) {
  const [workspace, screen, model] = [tempDir(), emulator(setup), scriptedModel(script)];
  const session = createConductor(
    { modelId: "test/fake", workspace, tools: toolBox("coding"), policy: rules({}) },
    { invokeModel: model, approve: "manual", sleep: async () => undefined, ...setup.deps },
  );
  const ui = await mountInteractive(session, { host: screen.host, workspace, ...setup.options });
  onTestFinished(() => {
    ui.unmount();
    return session.dispose();
  });
  const prompts = () =>
    session.branch().flatMap(({ role, content }) => (role === "user" ? [content.content] : []));
  async function turn(prompt: string, reply: string) {
    screen.type(prompt, ENTER);
    const text = await screen.sees(reply);
    await session.whenIdle();
    return text;
  }
  return { ...screen, ui, session, model, workspace, prompts, turn };
}

export function gate() {
  let open: (value?: unknown) => void = () => undefined;
  const until = new Promise((resolve) => {
    open = resolve;
  });
  return { until, open };
}

export function call(name: string, args: Record<string, unknown>) {
  return { toolCalls: [{ name, arguments: args }] };
}
