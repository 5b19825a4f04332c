/** Every session's reply, one delta for each word. */
export const WORDS = Array.from({ length: 200 }, (_, index) => `word${index} `);

export const FLOOD_LINE = `${"x".repeat(9999)}\n`;
export const FLOOD_CHUNKS = 5000;
