// What `crates/statblock-playground` answers.

export interface Texts {
  rules: string;
  scenario: string;
}

export interface Problem {
  editor: keyof Texts;
  severity: "error" | "warning";
  /** From 1. */
  line: number;
  /** In code points from 1. */
  column: number;
  /** In code points, if it is known. */
  length: number | null;
  message: string;
  help: string | null;
}

/** One editor's text on each side of its cursor, and the other editor's text. */
export interface Cursor {
  editor: keyof Texts;
  before: string;
  after: string;
  other: string;
}

/** A candidate replaces `typed`, which lies before the cursor, and `rest`, which lies after it. */
export interface Completions {
  typed: string;
  rest: string;
  candidates: { label: string; text: string; detail: string }[];
}

export type Engine = {
  /**
   * `used` are names that the gym uses, which are no cause for a warning. If the rules load, `toml` is every layer as
   * one file.
   */
  check(request: Texts & { used: string[] }): { problems: Problem[]; toml: string | null };
  run(request: Texts): { problems: Problem[]; html: string };
  complete(request: Cursor): Completions;
};
