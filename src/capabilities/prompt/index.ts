export { type CodingPromptOptions, codingPrompt } from "./coding-prompt.js";
