/** Why a conductor refused a call. */
export type ConductorErrorCode =
  | "invalid_option"
  | "invalid_input"
  | "unknown_model"
  | "unknown_entry"
  | "unknown_session"
  | "unreadable_session"
  | "unsupported"
  | "rewind_refused"
  | "persistence"
  | "conflict"
  | "busy"
  | "disposed";

/** A call that was refused and changed nothing. A turn's failures are faults, never this. */
export class ConductorError extends Error {
  override readonly name = "ConductorError";
  readonly code: ConductorErrorCode;

  constructor(code: ConductorErrorCode, message: string, options?: { readonly cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}
