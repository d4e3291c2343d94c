// Holds what the user has chosen, keeps asking the game about it, and draws the answers.

import { ask, watch } from "./api.js";
import { commandForm } from "./commands.js";
import { bar, byId, control, element, note, number, render, seconds, span, who } from "./dom.js";
import { entityPanel, entityTitle } from "./entity.js";
import { eventRows, extend } from "./events.js";
import { explanation, isHit } from "./explain.js";

/** @import { Answer, Entity, Explanation, Handle, Listing, ListRow, News, Rules } from "./api.js" */
/** @import { Subject } from "./explain.js" */

/** Milliseconds without an answer, after which the game counts as paused. */
const PATIENCE = 2000;
/** Above so many entities, a search or a later page is not repeated unasked, since each costs a pass over them. */
const LARGE_WORLD = 5000;
const STATES = {
  live: "Live",
  paused: "Paused: the game is at a breakpoint, or is not updating the inspector",
  gone: "The game has quit. When it starts again, it prints a new address.",
};

/** @type {Rules | null} */
let rules = null;
/** Of the rules that were last asked for. */
let fingerprint = "";
/** @type {Listing | null} */
let listing = null;
let page = 0;
/** Whether only the values of the listed entities are kept up to date, and not which entities are listed. */
let isListFixed = false;
let entityCount = 0;
/** @type {Handle | null} */
let selected = null;
/** @type {Entity | null} */
let entity = null;
/** @type {Subject | null} */
let subject = null;
/** @type {import("./events.js").Entry[]} */
let log = [];
let newestSerial = 0;
let pauseTimer = setTimeout(setState, PATIENCE, "paused");

const drawCommands = commandForm(() => ({
  entity: entity?.entity ?? null,
  listed: listedEntities(),
  rules,
  isLive: document.body.dataset.state === "live",
}));
const askNews = watch(
  () => ({ ask: "events", after: newestSerial, entity: control("only").checked ? selected : null }),
  onNews,
  () => setState("gone"),
);
const askListing = watch(() => {
  if (isListFixed) return { ask: "rows", entities: listedEntities() };
  return { ask: "entities", search: control("search").value, page };
}, onListing);
const askEntity = watch(
  () => (selected ? { ask: "entity", entity: selected, filter: control("filter").value } : null),
  onEntity,
);
const askAttribute = watch(
  () => (subject?.kind === "attribute" && selected ? { ask: "attribute", entity: selected, name: subject.key } : null),
  onAttribute,
);

/** @returns {Handle[]} */
function listedEntities() {
  return listing?.rows.map((row) => row.entity) ?? [];
}

/**
 * @param {keyof typeof STATES} state
 * @returns {void}
 */
function setState(state) {
  clearTimeout(pauseTimer);
  if (state === "live") pauseTimer = setTimeout(setState, PATIENCE, "paused");
  if (document.body.dataset.state === state) return;
  document.body.dataset.state = state;
  render(byId("state"), STATES[state]);
  drawCommands();
}

/**
 * @param {Answer<News>} answer
 * @returns {void}
 */
function onNews({ value: news }) {
  if (!news) return;
  setState("live");
  entityCount = news.entityCount;
  render(
    byId("world"),
    `${seconds(news.time)} · ${number(news.entityCount)} ${news.entityCount === 1 ? "entity" : "entities"}`,
  );
  if (news.fingerprint !== fingerprint) loadRules(news.fingerprint);
  if (control("freeze").checked) return;
  newestSerial = news.newest;
  log = extend(log, news);
  drawEvents();
}

/**
 * @param {string} wanted
 * @returns {Promise<void>}
 */
async function loadRules(wanted) {
  const isReload = rules !== null;
  fingerprint = wanted;
  const answer = await ask({ ask: "rules" }).catch(() => null);
  // After a failure, the next news asks again.
  fingerprint = answer?.value.fingerprint ?? "";
  if (!answer) return;
  rules = answer.value;
  const access = answer.value.allowsCommands ? "Commands allowed" : "Read-only";
  render(byId("access"), isReload && `Rules reloaded at ${new Date().toLocaleTimeString()} · `, access);
  drawCommands();
  drawExplanation();
}

/**
 * @param {Answer<Listing | ListRow[]>} answer
 * @returns {void}
 */
function onListing({ value }) {
  listing = Array.isArray(value) ? listing && { ...listing, rows: value } : value;
  if (!listing) return;
  page = listing.page;
  isListFixed = entityCount > LARGE_WORLD && (page > 0 || control("search").value.trim() !== "");
  byId("entities").ariaBusy = "false";
  if (!selected && listing.rows[0]) select(listing.rows[0].entity);
  drawListing();
  drawCommands();
}

/**
 * @param {Answer<Entity>} answer
 * @returns {void}
 */
function onEntity({ value }) {
  entity = value;
  drawEntity();
  drawExplanation();
  drawCommands();
}

/**
 * @param {Answer<Explanation>} answer
 * @returns {void}
 */
function onAttribute(answer) {
  if (subject?.kind === "attribute") subject.answer = answer;
  drawExplanation();
}

/**
 * @param {Handle} handle
 * @returns {void}
 */
function select(handle) {
  selected = handle;
  render(byId("outcome"));
  askEntity();
  choose(null);
  drawListing();
  if (control("only").checked) restartLog();
}

/**
 * @param {Subject | null} chosen
 * @returns {Promise<void>}
 */
async function choose(chosen) {
  subject = chosen;
  askAttribute();
  if (entity) drawEntity();
  drawEvents();
  drawExplanation();
  if (chosen?.kind === "event" && isHit(chosen.event)) {
    chosen.hit = (await ask({ ask: "hit", event: Number(chosen.key) }).catch(() => null))?.value;
    drawExplanation();
  }
}

/**
 * @param {number} wanted
 * @returns {void}
 */
function turnTo(wanted) {
  page = Math.max(wanted, 0);
  isListFixed = false;
  byId("entities").ariaBusy = "true";
  byId("entities").scrollTop = 0;
  askListing();
}

/** @returns {void} */
function restartLog() {
  log = [];
  newestSerial = 0;
  control("freeze").checked = false;
  askNews();
}

/** @returns {void} */
function drawListing() {
  if (!listing) return;
  const { rows, total, pages } = listing;
  render(byId("entities"), ...rows.map(listRow), total === 0 && note("No entities found."));
  render(byId("pages"), `${number(listing.page + 1)} of ${number(pages)} · ${number(total)} found`);
  control("refresh").hidden = !isListFixed;
  control("previous").disabled = listing.page === 0;
  control("next").disabled = listing.page === pages - 1;
}

/**
 * @param {ListRow} row
 * @returns {HTMLElement}
 */
function listRow({ entity: handle, isDead, health }) {
  const attributes = { class: "row gauge", "data-key": handle, "aria-current": handle === selected };
  const state = isDead ? span("bad", "dead") : health && span("faint", number(Math.ceil(health.value)));
  return element(
    "button",
    { ...attributes, onclick: () => select(handle) },
    who(handle),
    state,
    health && bar(health.value, health.max),
  );
}

/** @returns {void} */
function drawEntity() {
  if (!selected) return;
  render(byId("title"), ...(entity ? entityTitle(entity) : [who(selected)]));
  render(byId("entity"), ...(entity ? entityPanel(entity, subject, choose) : [note("This entity has despawned.")]));
}

/** @returns {void} */
function drawEvents() {
  render(byId("events"), ...eventRows(log, subject, choose));
}

/** @returns {void} */
function drawExplanation() {
  render(byId("why"), ...explanation(subject, entity, rules, choose));
}

control("search").addEventListener("input", () => turnTo(0));
control("previous").addEventListener("click", () => turnTo(page - 1));
control("next").addEventListener("click", () => turnTo(page + 1));
control("refresh").addEventListener("click", () => turnTo(page));
control("filter").addEventListener("input", askEntity);
control("only").addEventListener("change", restartLog);
drawExplanation();
askNews();
askListing();
