import type { ModelRequest, Reply } from "continuo/testing";

const call = (name: string, args: Record<string, unknown>): Reply => ({
  toolCalls: [{ name, arguments: args }],
});

const PLAN = call("create_tickets", {
  tickets: [
    { id: "slug", title: "Add slug(title) in slug.js", assignee: "bo" },
    { id: "date-path", title: "Add datePath(date) in date-path.js", assignee: "cy" },
    {
      id: "permalink",
      title: "Add permalink(post), and pass the test",
      dependsOn: ["slug", "date-path"],
    },
  ],
});

const SLUG = `export function slug(title) {
  const plain = title.normalize("NFD").replace(/\\p{M}/gu, "").toLowerCase();
  return (plain.match(/[a-z0-9]+/g) ?? []).join("-");
}
`;

const DATE_PATH = `export function datePath(date) {
  return date.toISOString().slice(0, 10).replaceAll("-", "/");
}
`;

const PERMALINK = `import { datePath } from "./date-path.js";
import { slug } from "./slug.js";

export function permalink({ title, published }) {
  return \`/\${datePath(published)}/\${slug(title)}\`;
}
`;

const WORK: Readonly<Record<string, readonly Reply[]>> = {
  slug: [call("write", { path: "slug.js", content: SLUG }), "slug.js exports slug(title)."],
  "date-path": [
    call("write", { path: "date-path.js", content: DATE_PATH }),
    "date-path.js exports datePath(date).",
  ],
  permalink: [
    call("write", { path: "permalink.js", content: PERMALINK }),
    call("bash", { command: "node --test" }),
    "permalink.js joins the two.",
  ],
};

/** Members ask in no fixed order, so each reply follows from the conversation that asks for it. */
export function script({ conversation: { messages } }: ModelRequest): Reply {
  const heard = JSON.stringify(messages.filter(({ role }) => role === "user"));
  const step = messages.filter(({ role }) => role === "assistant").length;
  const ticket = /"Ticket ([\w-]+):/.exec(heard)?.[1];
  if (ticket) return WORK[ticket]?.[step] ?? "Done.";
  if (step === 0) return PLAN;
  return heard.includes("Ticket permalink is done")
    ? "permalink(post) is built from slug() and datePath()."
    : "Waiting for the rest.";
}
