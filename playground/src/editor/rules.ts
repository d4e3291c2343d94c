import {
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import { StreamLanguage } from "@codemirror/language";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import type { Extension } from "@codemirror/state";

import type { Ruleset } from "../engine/api.js";
import { cursorAfter } from "./cursor.js";

type Names = Ruleset["names"];

/** As much of JSON Schema as the library writes. */
interface Schema {
  $ref?: string;
  definitions?: Record<string, Schema>;
  description?: string;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | false;
  items?: Schema;
  anyOf?: Schema[];
  allOf?: Schema[];
  enum?: string[];
}

/** The keys whose names are of one kind, but that are not called after it. Any other text may name anything. */
const KINDS = new Map([
  ["attribute", "attributes"],
  ["base", "attributes"],
  ["vital", "vitals"],
  ["costs", "vitals"],
  ["effect", "effects"],
  ["apply", "effects"],
  ["type", "damage_types"],
  ["types", "damage_types"],
  ["grants", "tags"],
]);

/** Keys are completed from the library's schema, and names from the last rules that loaded. */
export function rulesLanguage(schemaText: () => Promise<string>, names: () => Names): Extension {
  const source = async (context: CompletionContext): Promise<CompletionResult | null> => {
    const { path, within } = cursorAfter(context.state.sliceDoc(0, context.pos));
    const word = context.matchBefore(within === "key" ? /[\p{L}\p{N}_]*/u : /[\p{L}\p{N}_.]*/u);
    if (!word || within === "comment" || within === "value" || (!word.text && !context.explicit)) return null;

    const shapes = shapesAt(JSON.parse(await schemaText()), path);
    const key = path.at(-1) ?? "";
    const ofKind = new Map(Object.entries(names())).get(KINDS.get(key) ?? key);
    if (within === "key") {
      const isNamed = shapes.some((shape) => shape.additionalProperties);
      return { from: word.from, options: [...keysOf(shapes), ...labelled(isNamed ? (ofKind ?? []) : [])] };
    }
    if (["name", "description", "icon"].includes(key)) return null;
    const words = shapes.flatMap((shape) => shape.enum ?? []);
    const options = words.length ? words : (ofKind ?? Object.values(names()).flat());
    // In a formula a name follows whose it is; a tag has dots of its own.
    const owner = /^(source|target|other|applier|params|event\.params)\./.exec(word.text)?.[0] ?? "";
    return /^\d/.test(word.text) ? null : { from: word.from + owner.length, options: labelled(options) };
  };
  return [StreamLanguage.define(toml), autocompletion({ override: [source], icons: false })];
}

function labelled(names: string[]): Completion[] {
  return [...new Set(names)].map((label) => ({ label }));
}

function keysOf(shapes: Schema[]): Completion[] {
  const keys = new Map(shapes.flatMap((shape) => Object.entries(shape.properties ?? {})));
  return [...keys].map(([label, key]) => ({ label, info: key.description }));
}

/** Every shape that the value at a path may have, with those of its items. */
function shapesAt(root: Schema, path: string[]): Schema[] {
  const expand = (shape: Schema | false | undefined): Schema[] => {
    if (!shape) return [];
    const referred = root.definitions?.[shape.$ref?.split("/").at(-1) ?? ""];
    return [shape, ...[referred, shape.items, ...(shape.anyOf ?? []), ...(shape.allOf ?? [])].flatMap(expand)];
  };
  const step = (shapes: Schema[], key: string): Schema[] => [
    ...new Set(shapes.flatMap((shape) => expand(shape.properties?.[key] ?? shape.additionalProperties))),
  ];
  return path.reduce(step, [root]);
}
