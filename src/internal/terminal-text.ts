/** Every control but tab and line feed, and the marks that reorder the text around them. */
const CONTROL = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches whole CSI and OSC sequences.
const SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))/g;
const CONTROL_PICTURES = 0x2400;

function pictureOf(control: string): string {
  const code = control.charCodeAt(0);
  if (code < 0x20) return String.fromCharCode(CONTROL_PICTURES + code);
  return `<U+${code.toString(16).toUpperCase().padStart(4, "0")}>`;
}

/** Makes every control visible and hides nothing: for text that a person is asked to approve. */
export function showControls(text: string): string {
  return text.replace(CONTROL, pictureOf);
}

/**
 * Makes text safe to print. Whole escape sequences are dropped and stray controls are shown, so it
 * is also safe on a stream's pieces, wherever they are cut.
 */
export function neutralise(text: string): string {
  const plain = text.replace(SEQUENCE, "").replace(/\r(?=\n|$)/g, "");
  return showControls(plain.replaceAll("\r", "\n"));
}
