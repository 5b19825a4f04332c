import type { ReactNode } from "react";

const PATHS = {
  loop: "M8 8C6.9 6.3 5.8 5.3 4.5 5.3a2.7 2.7 0 0 0 0 5.4C7.2 10.7 8.8 5.3 11.5 5.3a2.7 2.7 0 0 1 0 5.4c-.8 0-1.5-.4-2.2-1",
  plus: "M8 3v10M3 8h10",
  send: "M8 13V3M3.5 7.5 8 3l4.5 4.5",
  stop: "M4.5 4.5h7v7h-7z",
  check: "m3.5 8.5 3 3 6-7",
  cross: "m4.5 4.5 7 7m0-7-7 7",
  chevron: "m6 4 4 4-4 4",
  pencil: "m2.5 13.5 .7-3.2 7.6-7.6 2.5 2.5-7.6 7.6zM9.3 4.2l2.5 2.5",
  file: "M4 2h5l3.5 3.5V14H4zM9 2v3.5h3.5",
  search: "M11 7a4 4 0 1 1-8 0 4 4 0 0 1 8 0m-1 3 3.5 3.5",
  terminal: "m3 4.5 3.5 3.5L3 11.5M8.5 11.5H13",
  shield: "M8 2 3 4v4c0 3 2.2 5 5 6 2.8-1 5-3 5-6V4z",
} as const;

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): ReactNode {
  return (
    <svg className={`icon ${name}-icon`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
