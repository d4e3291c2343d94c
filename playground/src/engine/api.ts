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

/** Rules that load. */
export interface Ruleset {
  /** Every layer, as one file. */
  toml: string;
  /** By the name of their table. */
  names: Record<string, string[]>;
}

export type Engine = {
  /** `used` are names that the gym uses, which are no cause for a warning. */
  check(request: Texts & { used: string[] }): { problems: Problem[]; ruleset: Ruleset | null };
  run(request: Texts): { problems: Problem[]; html: string };
  /** `typed` is the end of `before` that a candidate replaces. */
  complete(request: { before: string; toml: string }): { typed: string; candidates: string[] };
  /** The JSON Schema of a rule file. */
  schema(request: null): string;
};
