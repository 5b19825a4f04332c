import { OutputWindow } from "./output-window.js";

const INTERVAL_MS = 100;
const REPORT_CHARS = 8000;
const TOTAL_CHARS = 1_000_000;

/** Takes output as it comes, until it is closed. */
export type Progress = { add(text: string): void; close(): void };

/** Passes output on at a bounded rate and up to a bounded total, since frontends keep all of it. */
export function boundedProgress(report: (text: string) => void): Progress {
  const waiting = new OutputWindow(REPORT_CHARS);
  let allowance = TOTAL_CHARS;
  let pause: ReturnType<typeof setTimeout> | undefined;

  function flush(): void {
    pause = undefined;
    if (waiting.isEmpty) return;
    const text = waiting.take();
    allowance -= text.length;
    pause = setTimeout(flush, INTERVAL_MS);
    try {
      report(allowance > 0 ? text : `${text}\n[… no more live output is shown …]\n`);
    } catch {
      // This runs in timers and pipe events, where a listener's throw would end the host.
    }
  }

  return {
    add(text) {
      if (allowance <= 0) return;
      waiting.add(text);
      if (pause === undefined) flush();
    },
    close() {
      clearTimeout(pause);
      flush();
      clearTimeout(pause);
    },
  };
}
