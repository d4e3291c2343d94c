import { StreamLanguage, type StringStream } from "@codemirror/language";

/** Colours go by a word's place in its line, so no list of commands is here. */
export const scenarioLanguage = StreamLanguage.define({ token, languageData: { commentTokens: { line: "#" } } });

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
