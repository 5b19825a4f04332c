export {
  type BraveSearchOptions,
  braveSearch,
  type SearxngSearchOptions,
  searxngSearch,
} from "./search-backends.js";
export { createWebFetchTool, type WebFetchToolOptions } from "./web-fetch-tool.js";
export { createWebSearchTool, type SearchBackend, type SearchResult } from "./web-search-tool.js";
