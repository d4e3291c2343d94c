import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";

import type { Completions } from "../engine/api.js";

/** The candidates are those that `statblock lsp` gives. */
export function completion(complete: (before: string, after: string) => Promise<Completions>): Extension {
  const source = async ({ state, pos, explicit }: CompletionContext): Promise<CompletionResult | null> => {
    const before = state.sliceDoc(0, pos);
    const { typed, rest, candidates } = await complete(before, state.sliceDoc(pos));
    const isWanted = typed !== "" || before.endsWith(".");
    // A word that is whole needs no list, which would swallow the Enter that ends the line.
    const isWhole = candidates.some(({ text }) => text === typed + rest);
    if (!explicit && (!isWanted || isWhole)) return null;
    const options = candidates.map(({ label, text, detail }) => ({ label, apply: text, info: detail }));
    return { from: pos - typed.length, to: pos + rest.length, options, filter: false };
  };
  return autocompletion({ override: [source], icons: false });
}
