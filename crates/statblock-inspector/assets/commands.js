// The form that gives commands to the chosen entity. `src/command.rs` has the game's side.

import { ask } from "./api.js";
import { byId, control, element, number, render, span, who } from "./dom.js";

/** @import { Handle, Rules } from "./api.js" */

/**
 * Each field's text names it in the form, and ends in `?` if the field may stay empty.
 * @typedef {{ title: string, name?: string, names?: string, number?: string, other?: string }} Form
 */

const MOST_SUGGESTIONS = 200;

/** @type {Record<string, Form>} */
const FORMS = {
  damage: { title: "Damage", name: "Type?", names: "damageTypes", number: "Amount", other: "Source" },
  heal: { title: "Heal", number: "Amount", other: "Source" },
  set: { title: "Set pool", name: "Pool", names: "vitals", number: "Value" },
  set_base: { title: "Set base", name: "Attribute", names: "attributes", number: "Value" },
  apply: { title: "Apply effect", name: "Effect", names: "effects", number: "Magnitude?", other: "Source" },
  remove_effect: { title: "Remove effect", name: "Effect", names: "effects" },
  activate: { title: "Use ability", name: "Ability", names: "abilities", other: "Target" },
  reset_cooldown: { title: "Reset cooldown", name: "Ability", names: "abilities" },
  equip: { title: "Equip", name: "Item", names: "items" },
  unequip: { title: "Unequip", name: "Item", names: "items" },
  tag: { title: "Add tag", name: "Tag", names: "tags" },
  untag: { title: "Remove tag", name: "Tag", names: "tags" },
  kill: { title: "Kill" },
  revive: { title: "Revive" },
};

/**
 * @param {() => { entity: Handle | null, listed: Handle[], rules: Rules | null, isLive: boolean }} context
 * @returns {() => void} Brings the form up to date with the context.
 */
export function commandForm(context) {
  const [verb, other, outcome] = [control("verb"), control("other"), byId("outcome")];
  let isWaiting = false;

  /** @returns {void} */
  function draw() {
    const { entity, listed, rules, isLive } = context();
    const form = FORMS[verb.value];
    byId("commands").hidden = !rules?.allowsCommands || entity === null;
    if (!rules || !form) return;
    showField(control("name"), form.name);
    showField(control("number"), form.number);
    showField(other, form.other && `${form.other}?`);
    const typed = control("name").value.toLowerCase();
    const suggestions = (rules.names[form.names ?? ""] ?? []).filter((name) => name.toLowerCase().includes(typed));
    render(byId("names"), ...suggestions.slice(0, MOST_SUGGESTIONS).map((name) => option(name, "")));
    // The choice stays on offer when the list moves on to other entities.
    const parties = new Set([...listed, other.value].filter(Boolean));
    const options = [...parties].map((party) => option(party, who(party).textContent ?? ""));
    render(other, option("", `No ${form.other?.toLowerCase()}`), ...options);
    control("run").disabled = isWaiting || !isLive;
  }

  /** @returns {Promise<void>} */
  async function run() {
    const amount = valueOf(control("number"));
    const fields = { name: valueOf(control("name")), number: amount && Number(amount), other: valueOf(other) };
    isWaiting = true;
    draw();
    render(outcome, span("faint", "Waiting for the game."));
    const command = { ask: "command", entity: context().entity, verb: verb.value, ...fields };
    const { value, error } = await ask(command).catch((failure) => ({ value: null, error: failure.message }));
    const done =
      value === false
        ? "There was none."
        : typeof value?.dealt === "number"
          ? `Done: ${number(value.dealt)}.`
          : "Done.";
    render(outcome, error ? span("bad", error) : span("good", done));
    isWaiting = false;
    draw();
  }

  render(verb, ...Object.entries(FORMS).map(([key, { title }]) => option(key, title)));
  verb.addEventListener("change", () => {
    control("name").value = "";
    control("number").value = "";
    other.value = "";
    render(outcome);
    draw();
  });
  control("name").addEventListener("input", draw);
  byId("commands").addEventListener("submit", (event) => {
    event.preventDefault();
    run();
  });
  return draw;
}

/**
 * @param {HTMLInputElement} field
 * @param {string} [text] Without it, the command has no such field.
 * @returns {void}
 */
function showField(field, text = "") {
  field.hidden = text === "";
  field.required = /[^?]$/.test(text);
  field.ariaLabel = text.replace("?", "");
  field.placeholder = field.ariaLabel;
}

/**
 * @param {HTMLInputElement} field
 * @returns {string | undefined}
 */
function valueOf(field) {
  return field.hidden || field.value === "" ? undefined : field.value;
}

/**
 * @param {string} value
 * @param {string} text
 * @returns {HTMLElement}
 */
function option(value, text) {
  return element("option", { value, "data-key": value }, text);
}
