/**
 * Why a request failed. After `unavailable`, nobody knows whether it took effect; after any other
 * kind, it did not.
 */
export type SaasErrorKind = "config" | "auth" | "rate_limit" | "refused" | "unavailable";

/** A failure of a SaaS backend, or a request that the gateway would not pass on. */
export class SaasError extends Error {
  override readonly name = "SaasError";
  readonly kind: SaasErrorKind;
  /** How long the backend asked to be left alone. */
  readonly retryAfterMs: number | undefined;

  constructor(
    kind: SaasErrorKind,
    message: string,
    { retryAfterMs, ...options }: { readonly retryAfterMs?: number; readonly cause?: unknown } = {},
  ) {
    super(message, options);
    this.kind = kind;
    this.retryAfterMs = retryAfterMs;
  }
}

export function kindOf(error: unknown): SaasErrorKind {
  return error instanceof SaasError ? error.kind : "unavailable";
}
