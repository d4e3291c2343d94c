// The panel that explains what was clicked.

import { element, note, number, origin, seconds, who } from "./dom.js";

/** @import { Ability, Answer, Entity, Explanation, GameEvent, Hit, Hold, Instance, Pool, Rules } from "./api.js" */
/** @import { Child } from "./dom.js" */

/**
 * An event's `hit` is undefined until the game has answered, and null if the game has forgotten the hit.
 * @typedef {{ kind: "pool" | "effect" | "ability" | "hold", key: string }
 *   | { kind: "attribute", key: string, answer?: Answer<Explanation> }
 *   | { kind: "hit", key: string, hit: Hit }
 *   | { kind: "event", key: string, event: GameEvent, hit?: Hit | null }} Subject
 * @typedef {(subject: Subject) => void} Choose
 * @typedef {{ content: Child[], section?: string, name?: string }} Account `section` and `name` find its definition.
 */

/** @type {Record<string, string>} */
const HOLD_SECTIONS = {
  kit: "kits",
  item: "items",
  area: "areas",
  surface: "surfaces",
  effect: "effects",
  ability: "abilities",
};
const ENTITY_FIELDS = new Set(["entity", "source", "target", "killer", "other"]);

/**
 * @param {GameEvent} event
 * @returns {boolean}
 */
export function isHit(event) {
  return "dealt" in event;
}

/**
 * @param {Subject | null} subject
 * @param {Entity | null} entity
 * @param {Rules | null} rules
 * @param {Choose} choose
 * @returns {Child[]}
 */
export function explanation(subject, entity, rules, choose) {
  if (!subject) return [note("Click a number, an effect, a hit or an event to see where it comes from.")];
  const account = accountOf(subject, entity);
  if (!account) return [note("What you clicked has ended, or the filter hides it.")];
  return [...account.content, ...(rules ? definition(account, rules, choose) : [])];
}

/**
 * @param {Subject} subject
 * @param {Entity | null} entity
 * @returns {Account | undefined}
 */
function accountOf(subject, entity) {
  const { key } = subject;
  switch (subject.kind) {
    case "attribute":
      return attribute(key, subject.answer);
    case "hit":
      return hit(subject.hit);
    case "event":
      return subject.hit ? hit(subject.hit) : event(subject.event, subject.hit === null);
    case "pool":
      return entity?.pools.rows.filter(({ name }) => name === key).map(pool)[0];
    case "ability":
      return entity?.abilities.rows.filter(({ name }) => name === key).map(ability)[0];
    case "hold":
      return entity?.holds.rows.filter(({ id }) => id === key).map(hold)[0];
    case "effect":
      return entity?.effects.rows.filter(({ id }) => id === key).map((found) => instance(found, entity))[0];
  }
}

/**
 * @param {...Child} children
 * @returns {HTMLElement}
 */
function title(...children) {
  return element("h2", {}, ...children);
}

/**
 * @param {Record<string, Child>} rows A row without a value is left out.
 * @returns {HTMLElement}
 */
function facts(rows) {
  const shown = Object.entries(rows).filter(([, value]) => value);
  return element(
    "table",
    {},
    ...shown.map(([name, value]) => element("tr", {}, element("th", {}, name), element("td", {}, value))),
  );
}

/**
 * @param {{ name: string, number: string, remark: string }[]} rows
 * @returns {HTMLElement}
 */
function steps(rows) {
  const drawn = rows.map((row) => {
    const cells = [
      element("th", {}, row.name),
      element("td", { class: "number" }, row.number),
      element("td", {}, row.remark),
    ];
    return element("tr", { class: row.remark.includes("(does not count") ? "inactive" : "" }, ...cells);
  });
  return element("table", {}, ...drawn);
}

/**
 * @param {string} name
 * @param {Answer<Explanation>} [answer]
 * @returns {Account}
 */
function attribute(name, answer) {
  if (!answer?.value) return { content: [title(name), note(answer?.error ?? "Waiting for the game.")] };
  const { rows, more } = answer.value.steps;
  const content = [
    title(`${name} = ${number(answer.value.value)}`),
    steps(rows),
    more > 0 && note(`and ${number(more)} more`),
  ];
  return { content, section: "attributes", name };
}

/**
 * @param {Hit} hit
 * @returns {Account}
 */
function hit({ time, target, source, effect, ability: used, isHealing, result, steps: stages }) {
  const rows = stages.map((step) => ({
    name: step.stage.replaceAll("_", " "),
    number: number(step.amount),
    remark: [step.damageType, step.effect, step.vital].filter(Boolean).join(", "),
  }));
  if (result.overkill > 0)
    rows.push({ name: isHealing ? "wasted" : "overkill", number: number(result.overkill), remark: "" });
  const parties = element(
    "p",
    { class: "note" },
    `At ${seconds(time)} on `,
    who(target),
    ...origin({ source, effect, ability: used }),
  );
  return {
    content: [title(`${isHealing ? "Healing" : "Damage"} = ${number(result.dealt)}`), parties, steps(rows)],
    section: effect ? "effects" : "abilities",
    name: effect ?? used ?? undefined,
  };
}

/**
 * @param {GameEvent} event
 * @param {boolean} isForgotten
 * @returns {Account}
 */
function event({ kind, instance: _handle, ...fields }, isForgotten) {
  const rows = Object.entries(fields).map(([name, value]) => {
    if (value === null || typeof value === "string")
      return [name, value && ENTITY_FIELDS.has(name) ? who(value) : value];
    return [name, typeof value === "number" ? number(value) : asWritten(value)];
  });
  const remark = isForgotten && note("The game does not have the steps of this hit any more.");
  return { content: [title(kind.replaceAll("_", " ")), remark, facts(Object.fromEntries(rows))] };
}

/**
 * @param {Pool} pool
 * @returns {Account}
 */
function pool({ name, reading, anchor }) {
  const rows = {
    maximum: number(reading.max),
    "last set to": number(anchor.value),
    "moves by": anchor.rate !== 0 && `${number(anchor.rate)} a second, from ${seconds(anchor.since)} on`,
  };
  return { content: [title(`${name} = ${number(reading.value)}`), facts(rows)], section: "vitals", name };
}

/**
 * @param {Ability} ability
 * @returns {Account}
 */
function ability({ name, charges, cooldown, cooldownDuration, running, refusal }) {
  const rows = {
    charges: number(charges),
    "next charge in": cooldown !== 0 && `${seconds(cooldown)} of ${seconds(cooldownDuration)}`,
    "runs for": running !== null && seconds(running),
    "without a target": refusal ?? "can be used now",
  };
  return { content: [title(name), facts(rows)], section: "abilities", name };
}

/**
 * @param {Hold} hold
 * @returns {Account}
 */
function hold({ kind, name, source }) {
  return { content: [title(name), facts({ kind, source: source && who(source) })], section: HOLD_SECTIONS[kind], name };
}

/**
 * @param {Instance} shown
 * @param {Entity} entity
 * @returns {Account}
 */
function instance(shown, entity) {
  const { remaining, duration, clock, source } = shown;
  const holder = entity.holds.rows.find(({ id }) => id === shown.hold);
  const rows = {
    "does not count": shown.inactive,
    status: shown.status,
    magnitude: number(shown.magnitude),
    stacks: number(shown.stacks),
    rank: shown.rank !== 1 && number(shown.rank),
    left: remaining !== null && `${seconds(remaining, clock)} of ${seconds(duration ?? remaining, clock)}`,
    shield: shown.shield > 0 && number(shown.shield),
    source: source && who(source),
    ability: shown.ability,
    "held by": holder ? `${holder.kind} ${holder.name}` : null,
    vars: Object.keys(shown.vars).length > 0 && asWritten(shown.vars),
  };
  return { content: [title(shown.name), facts(rows)], section: "effects", name: shown.effect };
}

/**
 * The definition's keys, and a way on to each of the entity's attributes that they mention.
 * @param {Account} account
 * @param {Rules} rules
 * @param {Choose} choose
 * @returns {Child[]}
 */
function definition({ section = "", name = "" }, rules, choose) {
  const written = new Map(Object.entries(rules.written[section] ?? {})).get(name);
  if (written === undefined) return [];
  const keys = written instanceof Object ? Object.entries(written) : [[name, written]];
  const text = keys.map(([key, value]) => `${key} = ${asWritten(value)}`).join("\n");
  const words = new Set(text.match(/(?<![.\p{L}\p{N}_])[\p{L}\p{N}_]+/gu));
  const mentioned = (rules.names.attributes ?? []).filter((known) => known !== name && words.has(known));
  const links = mentioned.map((key) =>
    element("button", { class: "chip", onclick: () => choose({ kind: "attribute", key }) }, key),
  );
  return [element("h3", {}, "In the rules"), element("pre", {}, text), element("div", { class: "chips" }, ...links)];
}

/**
 * @param {unknown} value
 * @returns {string} The value in the manner of TOML, on one line.
 */
function asWritten(value) {
  if (Array.isArray(value)) return `[${value.map(asWritten).join(", ")}]`;
  if (!(value instanceof Object)) return JSON.stringify(value);
  return `{ ${Object.entries(value)
    .map(([key, inner]) => `${key} = ${asWritten(inner)}`)
    .join(", ")} }`;
}
