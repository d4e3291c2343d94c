// The page's state, in the part of the address that no server sees. docs/playground.md has the format.

import type { Texts } from "./engine/api.js";

export type View = "gym" | "timeline";

export interface EditorContents extends Texts {
  /** The example that it began as. */
  example: string;
  view: View;
}

const VERSION = "v1.";
/** Browsers cut longer addresses, and a short link must not inflate without end. */
const MOST_BYTES = 1_000_000;

export function isEncoded(hash: string): boolean {
  return /^v\d+\./.test(hash);
}

export async function encode(sheet: EditorContents): Promise<string> {
  const json = new Blob([JSON.stringify(sheet)]);
  if (json.size > MOST_BYTES)
    throw new Error("A link holds at most 1 MB of text, so these edits are not in the address.");
  const bytes = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join(""));
  return VERSION + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export async function decode(hash: string): Promise<EditorContents> {
  if (!hash.startsWith(VERSION)) throw new Error("This link is from a later version of the playground.");
  let size = 0;
  const limited = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, out) {
      if ((size += chunk.length) > MOST_BYTES) out.error();
      else out.enqueue(chunk);
    },
  });
  try {
    const base64 = hash.slice(VERSION.length).replaceAll("-", "+").replaceAll("_", "/");
    const bytes = new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]);
    const inflated = bytes.stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limited);
    return contentsFrom(await new Response(inflated).json());
  } catch (cause) {
    const reason = size > MOST_BYTES ? "holds over 1 MB of text" : "is damaged; perhaps its end was cut off";
    throw new Error(`This link ${reason}.`, { cause });
  }
}

/** Throws if the object lacks a text. */
export function contentsFrom({ example, view, rules, scenario }: Record<string, unknown>): EditorContents {
  if (typeof rules !== "string" || typeof scenario !== "string") throw new TypeError("no texts");
  return { example: String(example), view: view === "gym" ? "gym" : "timeline", rules, scenario };
}
