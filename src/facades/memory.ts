export {
  type CompactHistoryOptions,
  type CompactionOptions,
  type Compactor,
  type CompactorContext,
  compactHistory,
  estimateContext,
  estimateTokens,
  type SummaryCompactorOptions,
  summaryCompactor,
} from "../runtime/index.js";
