/** Why a world refused. Later releases may add more. */
export type RefusalKind =
  | "stale"
  | "foreign"
  | "invalid"
  | "immune"
  | "requirements"
  | "denied"
  | "unpaid"
  | "no_vital"
  | "dead"
  | "unaffected"
  | "not_granted"
  | "busy"
  | "gated"
  | "cooldown"
  | "calculation_failed"
  | "limit_reached"
  | "not_authority";

/** A command or a read that the world refused. Nothing changed, except that an immunity raises an event. */
export interface Refusal {
  readonly kind: RefusalKind;
  readonly message: string;
  /** The tag, vital, effect, area or ability that stood in the way. */
  readonly subject: string | null;
  /** For `cooldown`, the seconds until the next charge returns. */
  readonly wait: number | null;
  /** In a batch, the position of the command, if one is to blame. */
  readonly index: number | null;
}

/** A {@link Refusal} as an exception. `World.attempt` gives it as a value instead. */
export class RefusalError extends Error implements Refusal {
  override readonly name = "RefusalError";
  readonly kind: RefusalKind;
  readonly subject: string | null;
  readonly wait: number | null;
  readonly index: number | null;

  /** @internal */
  constructor(refusal: Refusal) {
    super(refusal.message);
    this.kind = refusal.kind;
    this.subject = refusal.subject;
    this.wait = refusal.wait;
    this.index = refusal.index;
  }
}

/** The rules define nothing of that kind and name. */
export class UnknownNameError extends Error {
  override readonly name = "UnknownNameError";
  /** The nearest name that does exist. */
  readonly suggestion: string | null;

  /** @internal */
  constructor(message: string, suggestion: string | null) {
    super(message);
    this.suggestion = suggestion;
  }
}

/** One finding about a ruleset. */
export interface Diagnostic {
  readonly severity: "error" | "warning" | "note";
  /** The word that silences a warning in the comment `# allow: CODE`. */
  readonly code: string | null;
  readonly file: string;
  /** From 1, or 0 where there is no text to point at. */
  readonly line: number;
  /** In code points from 1, or 0. */
  readonly column: number;
  readonly message: string;
  /** What to do about it. */
  readonly help: string | null;
  /** All of it as a compiler would print it, with the line quoted. */
  readonly text: string;
}

/** Rules did not load. The message has every diagnostic. */
export class RulesError extends Error {
  override readonly name = "RulesError";
  readonly diagnostics: readonly Diagnostic[];

  /** @internal */
  constructor(diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map((diagnostic) => diagnostic.text).join("\n\n"));
    this.diagnostics = diagnostics;
  }
}

/** Why stored data was refused. Later releases may add more. */
export type SaveErrorKind =
  "wrong_format" | "newer" | "truncated" | "corrupted" | "too_large" | "contradictory" | "incompatible";

/** Stored data cannot be used, or the state does not fit new rules. The world is as it was. */
export class SaveError extends Error {
  override readonly name = "SaveError";
  readonly kind: SaveErrorKind;

  /** @internal */
  constructor(message: string, kind: SaveErrorKind) {
    super(message);
    this.kind = kind;
  }
}

/** @internal */
export type Fault =
  | ({ class: "refusal" } & Refusal)
  | { class: "name"; message: string; suggestion: string | null }
  | { class: "save"; message: string; kind: SaveErrorKind }
  | { class: "misuse"; message: string };

/** @internal */
export function exceptionOf(fault: Fault): Error {
  switch (fault.class) {
    case "refusal":
      return new RefusalError(fault);
    case "name":
      return new UnknownNameError(fault.message, fault.suggestion);
    case "save":
      return new SaveError(fault.message, fault.kind);
    case "misuse":
      return new TypeError(fault.message);
  }
}
