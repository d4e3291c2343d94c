// What `crates/statblock-playground` answers.

export interface Texts {
  rules: string;
  scenario: string;
}

export interface Problem {
  editor: keyof Texts;
  /** `info` is a result that differs from what the scenario expects. */
  severity: "error" | "warning" | "info";
  /** From 1. */
  line: number;
  /** In code points from 1. */
  column: number;
  /** In code points, if it is known. */
  length: number | null;
  message: string;
  help: string | null;
  /** Explanations of the values involved. Each may have several lines. */
  notes: string[];
}

export interface Checked {
  problems: Problem[];
  /** If the rules load, every layer as one file. */
  toml: string | null;
  usesPacks: boolean;
}

export interface Playback {
  problems: Problem[];
  html: string;
  /** The lines of the scenario at which the drawing can end. A `repeat` block has one, at its `end`. */
  steps: number[];
  /** The line whose mistake ended the run early. */
  stoppedAt: number | null;
  /** Each effect that ever has several stacks, with its count where the drawing ends. */
  stacks: { entity: string; effect: string; count: number }[];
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
  /** `used` are names that the gym uses, which are no cause for a warning. */
  check(request: Texts & { used: string[] }): Checked;
  /** The whole scenario runs. With a `line`, the drawing ends after that line. */
  run(request: Texts & { line: number | null }): Playback;
  complete(request: Cursor): Completions;
};
