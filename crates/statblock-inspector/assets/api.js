// Asks the game. `src/question.rs` has the game's side. Times are in seconds.

/** @typedef {string} Handle An entity, an instance or a hold. */
/** @typedef {number | "Infinity" | "-Infinity" | "NaN"} Amount */
/** @typedef {{ text: string | null, number: number }} Name */
/** @typedef {{ value: number, max: number, fraction: number }} Reading */
/** @typedef {{ name: string, reading: Reading, anchor: { value: number, since: number, rate: number } }} Pool */
/** @typedef {{ name: string, value: number, base: number }} Attribute */
/** @typedef {{ id: Handle, kind: string, name: string, source: Handle | null }} Hold */
/** @typedef {{ kind: string, time: number, entity: Handle, [field: string]: any }} GameEvent */
/** @typedef {{ serial: number, event: GameEvent }} LoggedEvent */
/** @typedef {{ entity: Handle, isDead: boolean, health: Reading | null }} ListRow */
/** @typedef {{ rows: ListRow[], total: number, page: number, pages: number }} Listing */
/** @typedef {{ value: number, steps: Section<{ name: string, number: string, remark: string }> }} Explanation */

/**
 * @template T
 * @typedef {{ rows: T[], more: number }} Section
 */

/**
 * The game refused if there is an error.
 * @template T
 * @typedef {{ value: T | null, error?: string | null }} Answer
 */

/**
 * @typedef {{
 *   name: string, charges: number, cooldown: Amount, cooldownDuration: Amount, running: Amount | null,
 *   refusal: string | null,
 * }} Ability
 * @typedef {{
 *   id: Handle, effect: string, name: string, status: string | null, magnitude: number, stacks: number,
 *   source: Handle | null, remaining: Amount | null, duration: Amount | null, clock: string | null,
 *   inactive: string | null, hold: Handle | null, shield: number, vars: Record<string, number>,
 *   rank: number, ability: string | null,
 * }} Instance
 * @typedef {{
 *   stage: string, damageType: string | null, effect: string | null, vital: string | null, amount: number,
 * }} HitStep
 * @typedef {{
 *   time: number, target: Handle, source: Handle | null, effect: string | null, ability: string | null,
 *   isHealing: boolean, result: { dealt: number, absorbed: number, overkill: number }, steps: HitStep[],
 * }} Hit
 * @typedef {{
 *   time: number, count: number, action: string, name: string | null, source: Handle | null, place: string | null,
 *   reason: string,
 * }} Refusal
 * @typedef {{
 *   entity: Handle, kit: string | null, isDead: boolean, timeScale: number, pools: Section<Pool>,
 *   attributes: Section<Attribute>, abilities: Section<Ability>, effects: Section<Instance>, holds: Section<Hold>,
 *   tags: Section<{ name: string, count: number }>, hits: Section<Hit>, refusals: Section<Refusal>,
 * }} Entity
 * @typedef {{
 *   events: LoggedEvent[], hasGap: boolean, newest: number, time: number, entityCount: number, fingerprint: string,
 * }} News
 * @typedef {{
 *   fingerprint: string, allowsCommands: boolean, names: Record<string, string[]>,
 *   written: Record<string, Record<string, unknown>>,
 * }} Rules
 */

/** Milliseconds from an answer to the next question. */
const POLL_INTERVAL = 200;
/** A game that has failed to answer so many times in a row has quit. */
const ATTEMPTS = 3;

/**
 * Every entity that an answer has mentioned. One that has despawned keeps its last name.
 * @type {Map<Handle, Name>}
 */
export const names = new Map();

/**
 * Waits for as long as the game is paused, and throws if the game cannot be reached.
 * @param {object} question
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answer<any>>}
 */
export async function ask(question, signal) {
  const response = await fetch("ask", { method: "POST", body: JSON.stringify(question), signal });
  if (!response.ok) throw new Error(await response.text());
  const answer = await response.json();
  for (const [handle, name] of Object.entries(answer.names ?? {})) {
    if (name.text !== null || !names.has(handle)) names.set(handle, name);
  }
  return answer;
}

/**
 * Keeps asking one question.
 * @template T
 * @param {() => object | null} question Null while there is nothing to ask.
 * @param {(answer: Answer<T>) => void} onAnswer
 * @param {() => void} [onGone] Is called once the game has quit.
 * @returns {() => void} Drops the question that is under way and asks anew.
 */
export function watch(question, onAnswer, onGone) {
  let round = new AbortController();

  /**
   * @param {AbortSignal} signal
   * @param {number} failures How many times in a row the game could not be reached.
   * @returns {Promise<void>}
   */
  async function poll(signal, failures) {
    const asked = question();
    if (asked === null || signal.aborted) return;
    if (failures === ATTEMPTS) return onGone?.();
    const answer = await ask(asked, signal).catch(() => null);
    if (signal.aborted) return;
    setTimeout(() => poll(signal, answer ? 0 : failures + 1), POLL_INTERVAL);
    if (answer) onAnswer(answer);
  }

  return () => {
    round.abort();
    round = new AbortController();
    poll(round.signal, 0);
  };
}
