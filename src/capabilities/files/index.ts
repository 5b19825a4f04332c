export type {
  DirectoryEntry,
  FileChangeDetails,
  FileStat,
  FileToolOptions,
  FindQuery,
  Fs,
  SearchMatch,
  SearchQuery,
} from "./contract.js";
export {
  createEditTool,
  createFindTool,
  createGrepTool,
  createLsTool,
  createReadTool,
  createWriteTool,
} from "./file-tools.js";
export { localFs } from "./local-fs.js";
export { memoryFs } from "./memory-fs.js";
