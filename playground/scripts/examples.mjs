// Gathers the menu from the packs, the examples and the cookbook, so that it cannot drift from them.

import { readFileSync } from "node:fs";
import { join } from "node:path";

/** @typedef {{ id: string, group: string, title: string, about: string, rules: string, scenario: string, page?: string }} Example */

/**
 * @param {string} path From the repository's root.
 * @returns {string}
 */
function read(path) {
  return readFileSync(join(import.meta.dirname, "../..", path), "utf8").replaceAll("\r\n", "\n");
}

/**
 * A scenario file, whose first line is a comment on what it shows, with the rules of one of its `use` lines.
 * @param {Pick<Example, "id" | "group" | "title">} head
 * @param {string} scenarioPath
 * @param {string} use
 * @param {string} rulesPath
 * @returns {Example}
 */
function played(head, scenarioPath, use, rulesPath) {
  const [comment, ...lines] = read(scenarioPath).split("\n");
  const scenario = lines.filter((line) => line !== `use ${use}`).join("\n");
  return { ...head, about: comment.replace(/^# /, ""), rules: read(rulesPath), scenario };
}

/**
 * @param {string} name
 * @param {string} scenario
 * @returns {Example}
 */
function pack(name, scenario) {
  const head = { id: name, group: "Packs", title: `The ${name} pack` };
  return played(head, `examples/${scenario}.scenario`, name, `crates/statblock/packs/${name}.toml`);
}

/**
 * @param {string} page
 * @returns {Example[]}
 */
function recipes(page) {
  const [top, ...sections] = read(`docs/cookbook/${page}`).split(/^## /m);
  const group = top.slice(2, top.indexOf("\n"));
  return sections.flatMap((section) => {
    /** @type {(language: string) => string} */
    const blocks = (language) =>
      [...section.matchAll(/^```(\w*)\n(.*?)^```/gms)]
        .flatMap((block) => (block[1] === language ? block[2] : []))
        .join("\n");
    const [title, ...prose] = section.split(/^```/m)[0].split("\n");
    const about = prose
      .join(" ")
      .replace(/\[(.*?)\]\(.*?\)/g, "$1")
      .replaceAll("*", "")
      .trim();
    const id = title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
    const [rules, scenario] = [blocks("toml"), blocks("scenario")];
    const inManual = `docs/cookbook/${page.replace(/md$/, "html")}#${id}`;
    return scenario ? { id, group, title, about, rules, scenario, page: inManual } : [];
  });
}

/**
 * The first is what the page opens with.
 * @returns {Example[]}
 */
export function examples() {
  const group = "Start here";
  const pages = [...read("docs/cookbook/README.md").matchAll(/^\| \[.*?\]\((\w+\.md)\)/gm)].map((row) => row[1]);
  const all = [
    played(
      { id: "gym", group, title: "The gym" },
      "playground/examples/gym.scenario",
      '"gym.toml"',
      "playground/examples/gym.toml",
    ),
    played(
      { id: "blank", group, title: "A blank page" },
      "playground/examples/blank.scenario",
      '"blank.toml"',
      "playground/examples/blank.toml",
    ),
    played(
      { id: "duel", group, title: "A soulslike duel" },
      "examples/duel.scenario",
      '"rules/duel.toml"',
      "examples/rules/duel.toml",
    ),
    pack("adventure", "gym"),
    pack("survival", "survival"),
    pack("squad", "squad"),
    ...pages.flatMap(recipes),
  ];
  const twin = all.find(({ id }, position) => all.findIndex((other) => other.id === id) !== position);
  if (twin) throw new Error(`two examples would have the address #${twin.id}; rename the recipe "${twin.title}"`);
  return all;
}
