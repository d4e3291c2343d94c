// Reads and rewrites the manual's pages. A path is relative to the repository's root, with forward slashes.

import { readFileSync } from "node:fs";
import { join, posix } from "node:path";

export const repository = join(import.meta.dirname, "..");

const FENCED_BLOCK = /^```[^]*?^```/.source;
const CODE_SPAN = /`[^`]*`/.source;
const LINK = /(?<!!)\[((?:`[^`]*`|[^[\]`])*)\]\(([^)\s]+)\)/.source;
const IMAGE = /!\[[^\]]*\]\(([^)\s]+)\)/g;

/**
 * @param {string} page
 * @returns {string}
 */
export function read(page) {
  return readFileSync(join(repository, page), "utf8").replaceAll("\r\n", "\n");
}

/**
 * The path that a relative address on this page leads to.
 * @param {string} page
 * @param {string} address
 * @returns {string}
 */
export function resolve(page, address) {
  return posix.join(posix.dirname(page), address.replace(/#.*/, ""));
}

/**
 * Replaces each link, and leaves alone what only looks like one in code.
 * @param {string} text
 * @param {(label: string, address: string) => string} replace
 * @returns {string}
 */
export function replaceLinks(text, replace) {
  const pattern = new RegExp([FENCED_BLOCK, CODE_SPAN, LINK].join("|"), "gm");
  return text.replace(pattern, (match, label, address) => (address ? replace(label, address) : match));
}

/**
 * The paths of a page's images.
 * @param {string} page
 * @returns {string[]}
 */
export function images(page) {
  return [...read(page).matchAll(IMAGE)].map((image) => resolve(page, image[1]));
}
