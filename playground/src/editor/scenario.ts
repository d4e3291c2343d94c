import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import { StreamLanguage, type StringStream } from "@codemirror/language";
import type { Extension } from "@codemirror/state";

import type { Engine } from "../engine/api.js";

type Complete = (before: string) => Promise<ReturnType<Engine["complete"]>>;

/** Colours go by a word's place in its line, and completions come from the runner, so no list of commands is here. */
export function scenarioLanguage(complete: Complete): Extension {
  const source = async ({ state, pos, explicit }: CompletionContext): Promise<CompletionResult | null> => {
    const before = state.sliceDoc(0, pos);
    const { typed, candidates } = await complete(before);
    const isWanted = explicit || typed !== "" || before.endsWith(".");
    // A word that is whole needs no list, which would swallow the Enter that ends the line.
    if (!isWanted || candidates.includes(typed)) return null;
    return { from: pos - typed.length, options: candidates.map((label) => ({ label })), filter: false };
  };
  return [
    StreamLanguage.define({ token, languageData: { commentTokens: { line: "#" } } }),
    autocompletion({ override: [source], icons: false }),
  ];
}

function token(stream: StringStream): string | null {
  const isFirst = /^\s*(at\s+\S+\s+)?$/.test(stream.string.slice(0, stream.pos));
  if (stream.eatSpace()) return null;
  if (stream.match(/^#.*/)) return "comment";
  if (stream.match(/^"[^"]*"?/)) return "string";
  if (stream.match(/^-?\d[\d.]*/)) return "number";
  if (stream.match("=>")) return "keyword";
  if (!stream.match(/^[\p{L}\p{N}_]+/u)) {
    stream.next();
    return null;
  }
  if (isFirst || /^(as|and|or|not)$/.test(stream.current())) return "keyword";
  return /^\p{Lu}/u.test(stream.current()) ? "typeName" : null;
}
