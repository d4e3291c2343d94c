// The log of events.

import { element, note, number, origin, seconds, span, who } from "./dom.js";

/** @import { GameEvent, LoggedEvent, News } from "./api.js" */
/** @import { Child } from "./dom.js" */
/** @import { Choose, Subject } from "./explain.js" */
/** @typedef {LoggedEvent & { followsGap?: boolean }} Entry */

const KEPT_ENTRIES = 200;
/** The fields that can name what an event is about, the most telling first. */
const SUBJECTS = ["attribute", "vital", "tag", "cue", "effect", "ability", "limit"];

/**
 * An event of any other kind shows its kind, its subject and the change.
 * @type {Record<string, (event: GameEvent) => Child[]>}
 */
const PHRASES = {
  damaged: (event) => [span("bad", `takes ${number(event.dealt)} ${event.damageType ?? "damage"}`), ...cause(event)],
  healed: (event) => [span("good", `heals ${number(event.dealt)}`), ...cause(event)],
  status_applied: ({ effect, source }) => [`gains ${effect}`, ...origin({ source })],
  status_removed: (event) => [`loses ${event.effect ?? "a dropped effect"}`, span("faint", ` (${event.cause})`)],
  activated: ({ ability, target }) => [`uses ${ability}`, target && " on ", target && who(target)],
  died: ({ killer }) => [span("bad", "dies"), killer && ", killed by ", killer && who(killer)],
};

/**
 * @param {Entry[]} log Newest first.
 * @param {News} news
 * @returns {Entry[]}
 */
export function extend(log, { events, hasGap }) {
  const added = events.map((entry, index) => ({ ...entry, followsGap: hasGap && index === events.length - 1 }));
  return [...added, ...log].slice(0, KEPT_ENTRIES);
}

/**
 * @param {Entry[]} log
 * @param {Subject | null} chosen
 * @param {Choose} choose
 * @returns {Child[]}
 */
export function eventRows(log, chosen, choose) {
  if (log.length === 0) return [note("No events yet.")];
  return log.flatMap(({ serial, event, followsGap }) => {
    const key = String(serial);
    const attributes = {
      class: "row timed",
      "data-key": key,
      "aria-current": chosen?.kind === "event" && chosen.key === key,
      onclick: () => choose({ kind: "event", key, event }),
    };
    const text = span("", who(event.entity), " ", ...(PHRASES[event.kind] ?? plainPhrase)(event));
    return [
      element("button", attributes, span("", seconds(event.time)), text),
      !!followsGap && note("Some events are left out here."),
    ];
  });
}

/**
 * @param {GameEvent} event
 * @returns {Child[]}
 */
function cause({ source, effect, ability }) {
  return origin({ source, effect, ability });
}

/**
 * @param {GameEvent} event
 * @returns {Child[]}
 */
function plainPhrase(event) {
  const subject = SUBJECTS.map((field) => event[field]).find(Boolean) ?? "";
  const change = "new" in event && ` ${number(event.old)} → ${number(event.new)}`;
  const isTrouble = /blocked|failed|limit/.test(event.kind);
  return [span(isTrouble ? "caution" : "faint", `${event.kind.replaceAll("_", " ")} `), subject, change];
}
