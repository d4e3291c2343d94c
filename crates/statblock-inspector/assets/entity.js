// The panel of the chosen entity.

import { names } from "./api.js";
import { bar, element, note, number, origin, seconds, span, who } from "./dom.js";

/** @import { Ability, Attribute, Entity, Hit, Hold, Instance, Pool, Refusal, Section } from "./api.js" */
/** @import { Child } from "./dom.js" */
/** @import { Choose, Subject } from "./explain.js" */
/** @typedef {{ subject: Subject, className?: string, content: Child[] }} Row */

/**
 * @param {Entity} entity
 * @returns {Child[]}
 */
export function entityTitle({ entity, kit, isDead, timeScale }) {
  const pace = timeScale !== 1 && ` · time ×${number(timeScale)}`;
  const kitBesideLabel = kit !== null && kit !== names.get(entity)?.text && ` · ${kit}`;
  return [who(entity), element("small", {}, kitBesideLabel, pace), isDead && span("bad", " · dead")];
}

/**
 * @param {Entity} entity
 * @param {Subject | null} chosen
 * @param {Choose} choose
 * @returns {Child[]}
 */
export function entityPanel(entity, chosen, choose) {
  /**
   * @template T
   * @param {string} title
   * @param {string} layout
   * @param {Section<T>} section
   * @param {(item: T) => Row} toRow
   * @returns {Child}
   */
  function rows(title, layout, section, toRow) {
    return list(title, layout, section, (item) => {
      const { subject, className = "row gauge", content } = toRow(item);
      const isChosen = chosen?.kind === subject.kind && chosen.key === subject.key;
      const attributes = { class: className, "data-key": subject.key, "aria-current": isChosen };
      return element("button", { ...attributes, onclick: () => choose(subject) }, ...content);
    });
  }

  return [
    rows("Pools", "grid", entity.pools, pool),
    rows("Effects", "grid", entity.effects, instance),
    rows("Abilities", "grid", entity.abilities, ability),
    rows("Attributes", "grid", entity.attributes, attribute),
    list("Tags", "chips", entity.tags, ({ name, count }) => span("chip", name, count > 1 && ` ×${count}`)),
    rows("Holds", "chips", entity.holds, hold),
    list("Refusals", "", entity.refusals, refusal),
    rows("Hits", "", entity.hits, hit),
  ];
}

/**
 * @template T
 * @param {string} title
 * @param {string} layout
 * @param {Section<T>} section
 * @param {(item: T) => HTMLElement} draw
 * @returns {Child}
 */
function list(title, layout, { rows, more }, draw) {
  if (rows.length === 0) return null;
  const id = title.toLowerCase();
  const items = element("div", { class: layout }, ...rows.map(draw));
  return element(
    "section",
    { id, "data-key": id },
    element("h3", {}, title),
    items,
    more > 0 && note(`and ${number(more)} more`),
  );
}

/**
 * @param {Pool} pool
 * @returns {Row}
 */
function pool({ name, reading: { value, max } }) {
  const amount = span("", element("b", {}, number(value)), span("faint", ` / ${number(max)}`));
  return { subject: { kind: "pool", key: name }, content: [span("", name), amount, bar(value, max)] };
}

/**
 * @param {Instance} instance
 * @returns {Row}
 */
function instance({ id, name, magnitude, stacks, remaining, duration, clock, inactive, hold: heldBy }) {
  const strength = span("faint", magnitude !== 0 && ` ${number(magnitude)}`, stacks > 1 && ` ×${stacks}`);
  const state = inactive ?? (remaining !== null ? seconds(remaining, clock) : heldBy ? "held" : "endless");
  return {
    subject: { kind: "effect", key: id },
    className: inactive ? "row gauge inactive" : "row gauge",
    content: [span("", name, strength), span("faint", state), bar(remaining ?? (inactive ? 0 : 1), duration ?? 1)],
  };
}

/**
 * @param {Ability} ability
 * @returns {Row}
 */
function ability({ name, charges, cooldown, cooldownDuration, running }) {
  const isCharged = cooldown === 0;
  const charging = isCharged ? span("good", "charged") : span("faint", seconds(cooldown));
  const state = running === null ? charging : span("caution", `running, ${seconds(running)}`);
  const gauge = isCharged ? bar(1, 1) : bar(Number(cooldownDuration) - Number(cooldown), cooldownDuration);
  const title = span("", name, charges > 1 && span("faint", ` ×${charges}`));
  return { subject: { kind: "ability", key: name }, content: [title, state, gauge] };
}

/**
 * @param {Attribute} attribute
 * @returns {Row}
 */
function attribute({ name, value, base }) {
  const amount = span("", value !== base && span("faint", `${number(base)} → `), element("b", {}, number(value)));
  return { subject: { kind: "attribute", key: name }, content: [span("", name), amount] };
}

/**
 * @param {Hold} hold
 * @returns {Row}
 */
function hold({ id, kind, name }) {
  const content = [span("faint", `${kind.replace("_", "-")} `), name];
  return { subject: { kind: "hold", key: id }, className: "chip", content };
}

/**
 * @param {Refusal} refusal
 * @returns {HTMLElement}
 */
function refusal({ time, count, action, name, source, place, reason }) {
  const attempt = [action, name && ` ${name}`, ...origin({ source }), place && span("faint", ` at ${place}`)];
  const text = span("", ...attempt, count > 1 && span("faint", ` ×${number(count)}`), " — ", span("caution", reason));
  return element("div", { class: "row timed" }, span("", seconds(time)), text);
}

/**
 * @param {Hit} landed
 * @returns {Row}
 */
function hit(landed) {
  const { time, isHealing, result } = landed;
  const amount = span(isHealing ? "good" : "bad", `${isHealing ? "+" : "−"}${number(result.dealt)}`);
  return {
    subject: { kind: "hit", key: JSON.stringify(landed), hit: landed },
    className: "row timed",
    content: [span("", seconds(time)), span("", amount, ...origin(landed))],
  };
}
