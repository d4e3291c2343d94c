// Builds the manual and the playground into `target/site`. docs/site.md says what it adds to the pages.

import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, posix } from "node:path";

import { examples } from "../playground/scripts/examples.mjs";
import { pages, parts, unlistedPages } from "./contents.mjs";
import { images, read, replaceLinks, repository, resolve } from "./markdown.mjs";

const BOOK = "target/site-book";
const SITE = "target/site";
const PLAYGROUND = "playground/dist";
const menu = examples();

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

/**
 * A Git host shows a folder's `README.md`, and a web server its `index.html`.
 * @param {string} address
 * @returns {string}
 */
function asIndex(address) {
  return address.replace(/README\.md(?=#|$)/, "index.md");
}

/**
 * @param {string} page
 * @param {string} label
 * @param {string} address
 * @returns {string}
 */
function linkOnSite(page, label, address) {
  if (/^(#|\w+:)/.test(address)) return `[${label}](${address})`;
  const path = resolve(page, address);
  if (!existsSync(path)) fail(`${page} links to ${path}, which does not exist`);
  if (pages.includes(path)) return `[${label}](${asIndex(address)})`;
  return label.startsWith("`") ? `\`${path}\`` : `${label} (\`${path}\` in the repository)`;
}

/**
 * @param {string} page
 * @param {string} label
 * @param {string} hash
 * @returns {string}
 */
function playgroundLink(page, label, hash) {
  const address = posix.relative(posix.dirname(page), "playground");
  return `\n<p><a class="open-playground" href="${address}/${hash}">${label}</a></p>\n`;
}

/**
 * @param {string} page
 * @param {string} text
 * @returns {string}
 */
function withPlaygroundLinks(page, text) {
  const title = text.slice("# ".length, text.indexOf("\n"));
  if (page === "README.md" || page === "docs/playground.md") {
    return text.replace("\n", `\n${playgroundLink(page, "Open the playground", "")}`);
  }
  const recipes = menu.filter((example) => page.startsWith("docs/cookbook/") && example.group === title);
  return text.replace(/^## (.*)\n/gm, (line, heading) => {
    const recipe = recipes.find((example) => example.title === heading);
    return recipe ? line + playgroundLink(page, "Open in the playground", `#${recipe.id}`) : line;
  });
}

/** @returns {string} mdBook's form of the table of contents. */
function summary() {
  const lines = ["# Summary", "", "[statblock](index.md)"];
  for (const part of parts) {
    lines.push("", `# ${part.title}`, "");
    for (const chapter of part.chapters) {
      lines.push(`- [${chapter.title}](${asIndex(chapter.path)})`);
      lines.push(...chapter.subpages.map((page) => `  - [${page.title}](${asIndex(page.path)})`));
    }
  }
  return `${lines.join("\n")}\n`;
}

function writeBook() {
  rmSync(BOOK, { recursive: true, force: true });
  for (const page of pages) {
    const copy = `${BOOK}/src/${asIndex(page)}`;
    const text = replaceLinks(read(page), (label, address) => linkOnSite(page, label, address));
    mkdirSync(dirname(copy), { recursive: true });
    writeFileSync(copy, withPlaygroundLinks(page, text));
    for (const image of images(page)) cpSync(image, `${BOOK}/src/${image}`);
  }
  writeFileSync(`${BOOK}/src/SUMMARY.md`, summary());
  for (const file of ["book.toml", "site.css"]) cpSync(`site/${file}`, `${BOOK}/${file}`);
  cpSync("playground/src/icon.svg", `${BOOK}/theme/favicon.svg`);
}

function runMdbook() {
  const env = { ...process.env, MDBOOK_LOG: "warn" };
  const run = spawnSync("mdbook", ["build", BOOK, "--dest-dir", SITE], { env, encoding: "utf8" });
  if (run.error) fail(`cannot run mdbook, which must be on the PATH: ${run.error.message}`);
  // mdBook only warns of text that it drops, such as a `<word>` outside code.
  if (run.status !== 0 || run.stderr !== "") fail(`mdbook says:\n${run.stderr}`);
}

/** Gives the copy what `MANUAL_URL=../` would have, so that any build of the playground will do. */
function addPlayground() {
  const setting = /(?<=name="manual" content=")[^"]*/;
  const page = read(`${PLAYGROUND}/index.html`);
  if (!setting.test(page)) fail(`${PLAYGROUND} has no place for the manual's address; build it again`);
  cpSync(PLAYGROUND, `${SITE}/playground`, { recursive: true });
  writeFileSync(`${SITE}/playground/index.html`, page.replace(setting, "../"));
}

process.chdir(repository);
const unlisted = unlistedPages();
if (unlisted.length > 0) fail(`the table of contents lacks ${unlisted.join(", ")}; see "Add a page" in docs/site.md`);
if (!existsSync(`${PLAYGROUND}/index.html`)) fail("build the playground first: npm --prefix playground run build");
writeBook();
runMdbook();
addPlayground();
console.log(`${SITE} has ${pages.length} pages and the playground`);
