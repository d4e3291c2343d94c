import { html } from "./dom.js";
import type { Texts } from "./engine/api.js";

/** Time for the browser to read the file, even if it first asks where to save it. */
const URL_LIFETIME_MILLISECONDS = 60_000;

export function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text]));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), URL_LIFETIME_MILLISECONDS);
}

/** Both texts as a case in Markdown, which needs no other file. */
export function caseFile({ rules, scenario }: Texts): string {
  const heading = "## From the playground\n\nPlay this file with `statblock run scenario.md`.\n";
  return [heading, fenced("toml", rules), fenced("scenario", scenario)].join("\n");
}

function fenced(language: string, text: string): string {
  let fence = "```";
  while (text.includes(fence)) fence += fence;
  return `${fence}${language}\n${text.trimEnd()}\n${fence}\n`;
}
