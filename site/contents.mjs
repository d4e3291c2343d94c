// The table of contents. It is read from the README's tables, so that the site and the README cannot disagree.

import { readdirSync } from "node:fs";
import { join } from "node:path";

import { read, repository, resolve } from "./markdown.mjs";

/** @typedef {{ title: string, path: string }} Page */
/** @typedef {{ title: string, chapters: (Page & { subpages: Page[] })[] }} Part */

/**
 * The pages that the first column of a table links to.
 * @param {string} page
 * @param {string} text All or part of the page.
 * @returns {Page[]}
 */
function listedPages(page, text) {
  const rows = [...text.matchAll(/^\| \[(.*?)\]\(([^)#]+\.md)\) \|/gm)];
  return rows.map(([, title, address]) => ({ title, path: resolve(page, address) }));
}

/**
 * The pages that `docs/rules.md` or `docs/cookbook/README.md` lists in its own folder.
 * @param {string} page
 * @returns {Page[]}
 */
function subpages(page) {
  const folder = page.replace(/(\/README)?\.md$/, "/");
  return listedPages(page, read(page)).filter(({ path }) => path.startsWith(folder));
}

const manual = read("README.md")
  .split(/^## /m)
  .find((section) => section.startsWith("Manual\n"));

/** @type {Part[]} */
export const parts = (manual ?? "")
  .split(/^### /m)
  .slice(1)
  .map((section) => ({
    title: section.slice(0, section.indexOf("\n")),
    chapters: listedPages("README.md", section).map((page) => ({ ...page, subpages: subpages(page.path) })),
  }));

const chapters = parts.flatMap((part) => part.chapters);

/** The path of every page of the site. */
export const pages = ["README.md", ...chapters.flatMap((page) => [page, ...page.subpages]).map(({ path }) => path)];

/** @returns {string[]} The pages under `docs` that the table of contents lacks. */
export function unlistedPages() {
  return readdirSync(join(repository, "docs"), { recursive: true, encoding: "utf8" })
    .map((path) => `docs/${path.replaceAll("\\", "/")}`)
    .filter((path) => path.endsWith(".md") && !pages.includes(path));
}
