import { sleep } from "../../internal/index.js";
import { OutputWindow } from "./output-window.js";
import { type CommandStream, streamCommand } from "./stream-command.js";

/** One background command, and the output that has not been read yet. */
export class Job {
  /** Settles when the command has ended. It never rejects. */
  readonly ended: Promise<void>;
  readonly unread: OutputWindow;
  exitCode: number | undefined;
  readonly #stop = new AbortController();
  #onNews = (): void => {};

  constructor(
    readonly id: string,
    readonly command: string,
    stream: Omit<CommandStream, "onText">,
    maxOutputChars: number,
  ) {
    this.unread = new OutputWindow(maxOutputChars);
    const signal = AbortSignal.any([stream.signal, this.#stop.signal]);
    const onText = (text: string): void => {
      this.unread.add(text);
      if (text !== "") this.#onNews();
    };
    this.ended = streamCommand(command, { ...stream, signal, onText }).then((exitCode) => {
      this.exitCode = exitCode;
      this.#onNews();
    });
  }

  get isRunning(): boolean {
    return this.exitCode === undefined;
  }

  /** Resolves once there is unread output, the job has ended, time is up or `signal` aborts. */
  async news(waitMs: number, signal: AbortSignal): Promise<void> {
    if (waitMs === 0 || !this.isRunning || !this.unread.isEmpty) return;
    const heard = new AbortController();
    this.#onNews = () => heard.abort();
    await sleep(waitMs, AbortSignal.any([signal, heard.signal])).catch(() => {});
  }

  stop(): Promise<void> {
    this.#stop.abort();
    return this.ended;
  }
}
