import fc from "fast-check";
import { expect, test } from "vitest";
import { neutralise, showControls } from "../../src/internal/index.js";

test("drops colour, screen and clipboard sequences and keeps the text between them", () => {
  const text = "\x1b[31mred\x1b[0m\x1b[?1049h\x1b]52;c;aGk=\x07\t日本語 👩‍👩‍👧\r\n50%\r100%";
  expect(neutralise(text)).toBe("red\t日本語 👩‍👩‍👧\n50%\n100%");
});

test("shows all of a command that tries to hide a part of itself", () => {
  expect(showControls("ls \x1b]; rm x\x07\r\u202e\x9b")).toBe("ls ␛]; rm x␇␍<U+202E><U+009B>");
});

test("leaves no control in a stream, wherever it is cut", () => {
  const unit = fc.constantFrom(..."\x1b[]\\\x07\x9b\x9d\r\n0;?hmc\b\x7f");
  fc.assert(
    fc.property(fc.array(fc.string({ unit })), (pieces) => {
      expect(pieces.map(neutralise).join("")).not.toMatch(/(?!\n)\p{Cc}/u);
    }),
    { seed: 1 },
  );
});
