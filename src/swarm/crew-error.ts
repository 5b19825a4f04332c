/** Why a crew refused a call. */
export type CrewErrorCode =
  | "invalid_option"
  | "invalid_input"
  | "unreadable_crew"
  | "persistence"
  | "conflict"
  | "git"
  | "disposed";

/** A call that a crew refused or could not finish. What goes wrong for a member is never this. */
export class CrewError extends Error {
  override readonly name = "CrewError";
  readonly code: CrewErrorCode;

  constructor(code: CrewErrorCode, message: string, options?: { readonly cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}
