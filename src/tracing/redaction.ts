import { clipMiddle } from "../internal/index.js";
import type { RecorderOptions, Segment } from "./contract.js";

const MASK = "[secret]";
const TEXT_LIMIT = 16_384;
const SECRET_WORD =
  "(?:api[_-]?key|(?:access|private|secret)[_-]?key|secret|token|passw(?:or)?d|credentials?|authorization|cookie)";
const SECRET_NAME = new RegExp(`${SECRET_WORD}$`, "i");

/** Each match is masked, but for its first group. None rescans, so the time is linear. */
const SHAPES: readonly RegExp[] = [
  /()-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]{0,20}PRIVATE KEY-----|$)/g,
  /(\\[nrt]|(?<![\w-]))(?:sk-|[sr]k_(?:live|test)_|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|xai-|gsk_|hf_|npm_|AIza)[\w-]{16,}/g,
  /()(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  /(\\[nrt]|(?<![\w-]))eyJ[\w-]{8,}\.[\w-]+\.[\w-]*/g,
  /(\bBearer )[\w.~+/=-]{8,}/gi,
  /(:\/\/[^\s/:@]{0,256}:)[^\s/@]{1,256}(?=@)/g,
  new RegExp(`(${SECRET_WORD}["']? ?[:=] ?")(?:[^"\\\\\\n]|\\\\.){1,4096}`, "gi"),
  new RegExp(`(${SECRET_WORD}["']? ?[:=] ?')[^'\\n]+`, "gi"),
  new RegExp(`(${SECRET_WORD}\\\\?"? ?[:=] ?\\\\")[^"\\\\\\n]+`, "gi"),
  new RegExp(`(${SECRET_WORD}(?: ?= ?|: ?)(?:Basic |Bearer )?)[^\\s"'\\\\&]+`, "gi"),
];

type Rewrite = (text: string) => string;

function masker(secret: string | RegExp): Rewrite {
  if (secret instanceof RegExp) {
    const everywhere = new RegExp(secret, `${secret.flags.replace(/[gy]/g, "")}g`);
    return (text) => text.replace(everywhere, MASK);
  }
  // A call's arguments are JSON, where quotes and backslashes are escaped.
  const inJson = JSON.stringify(secret).slice(1, -1);
  return (text) => text.replaceAll(inJson, MASK).replaceAll(secret, MASK);
}

function mapText<T extends object>(record: T, rewrite: (text: string, key: string) => string): T {
  const entries = Object.entries(record).flatMap(([key, value]) =>
    value === undefined ? [] : [[key, typeof value === "string" ? rewrite(value, key) : value]],
  );
  return Object.freeze(Object.fromEntries(entries));
}

/** Makes the copy of a segment that sinks may see: masked, clipped and frozen. */
export function redactor(
  { secrets = [], redact = (text) => text, content: keepsContent }: RecorderOptions,
  report: (error: unknown) => void,
): (segment: Segment) => Segment {
  // Longest first, so that masking one secret does not leave the rest of a longer one.
  const maskers = secrets
    .filter(Boolean)
    .sort((a, b) => String(b).length - String(a).length)
    .map(masker);

  function clean(text: string): string {
    try {
      const known = maskers.reduce((rest, mask) => mask(rest), text);
      const masked = SHAPES.reduce((rest, shape) => rest.replace(shape, `$1${MASK}`), known);
      // Clipped last: a key that was cut in two would no longer be recognised.
      return clipMiddle(redact(masked), TEXT_LIMIT);
    } catch (error) {
      report(error);
      return MASK;
    }
  }

  return ({ usage, error, content, ...segment }) =>
    Object.freeze({
      ...segment,
      name: clean(segment.name),
      attributes: mapText(segment.attributes, (text, key) =>
        SECRET_NAME.test(key) ? MASK : clean(text),
      ),
      ...(usage && { usage: Object.freeze({ ...usage, cost: Object.freeze({ ...usage.cost }) }) }),
      ...(error && { error: mapText(error, clean) }),
      ...(content && keepsContent && { content: mapText(content, clean) }),
    });
}
