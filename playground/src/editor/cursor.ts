/** Where the end of some TOML lies in its tree. */
export interface Cursor {
  /** The keys that lead to it; lists add none. */
  path: string[];
  within: "key" | "string" | "value" | "comment";
}

const TOKEN = /#.*|"""[^]*?(?:"""|$)|"(?:[^"\\\n]|\\.)*"?|'[^'\n]*'?|[\p{L}\p{N}_-]+|[^ \t]/gu;

/** It takes text that is half typed, which a real parser would not. */
export function cursorAfter(text: string): Cursor {
  let table: string[] = [];
  let keys: string[] = [];
  let isKey = true;
  let isHeader = false;
  /** The inline tables and lists that are open, each with the keys that led to it. */
  const open: { bracket: string; keys: string[] }[] = [];
  let last = "";

  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    last = index + token.length === text.length ? token : "";
    if (token === "\n" && open.length === 0) {
      if (isHeader) table = keys;
      [keys, isKey, isHeader] = [[], true, false];
    } else if (token === "[" && isKey && open.length === 0) isHeader = true;
    else if (token === "[" || token === "{") {
      open.push({ bracket: token, keys });
      [keys, isKey] = [[], token === "{"];
    } else if ((token === "]" || token === "}") && !isHeader) [keys, isKey] = [open.pop()?.keys ?? [], false];
    else if (token === ",") [keys, isKey] = [[], open.at(-1)?.bracket === "{"];
    else if (token === "=") isKey = false;
    else if (isKey && !last && /^["'\p{L}\p{N}_-]/u.test(token)) keys.push(token.replace(/^["']|["']$/g, ""));
  }

  const path = [...(isHeader ? [] : table), ...open.flatMap((each) => each.keys), ...keys];
  if (last.startsWith("#")) return { path, within: "comment" };
  const isString = /^("[^"]*|'[^']*)$/.test(last);
  return { path, within: isKey ? "key" : isString ? "string" : "value" };
}
