import { html } from "./dom.js";
import type { Texts } from "./engine/api.js";
import type { EditorContents } from "./link.js";

export interface Example extends Texts {
  id: string;
  group: string;
  title: string;
  about: string;
  /** Where the manual has a recipe, from the manual's root. */
  page?: string;
}

/** Written in by `scripts/build.mjs`. */
declare const EXAMPLES: [Example, ...Example[]];

export const FIRST = EXAMPLES[0];

export function findExample(id: string): Example | undefined {
  return EXAMPLES.find((example) => example.id === id);
}

export function contentsOf({ id, rules, scenario }: Example): EditorContents {
  return { example: id, view: id === FIRST.id ? "gym" : "timeline", rules, scenario };
}

export function menuGroups(): HTMLElement[] {
  return [...new Set(EXAMPLES.map((example) => example.group))].map((label) => {
    const members = EXAMPLES.filter((example) => example.group === label);
    return html("optgroup", { label }, ...members.map(({ id, title }) => html("option", { value: id }, title)));
  });
}
