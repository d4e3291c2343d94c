// Builds and updates elements. All text becomes text nodes, so no name can be read as markup.

import { names } from "./api.js";

/** @typedef {import("./api.js").Amount} Amount */
/** @typedef {Node | string | null | false} Child */
/** @typedef {{ onclick?: () => void, [attribute: string]: unknown }} Attributes */

const NUMBERS = new Intl.NumberFormat("en", {
  maximumFractionDigits: 2,
  maximumSignificantDigits: 3,
  roundingPriority: "morePrecision",
});

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * An input, a menu or a button.
 * @param {string} id
 * @returns {HTMLInputElement}
 */
export function control(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @param {string} tag
 * @param {Attributes} attributes `data-key` tells `render` which element of the last time this one is.
 * @param {...Child} children
 * @returns {HTMLElement}
 */
export function element(tag, { onclick, ...attributes }, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.onclick = onclick ?? null;
  made.append(...present(children));
  return made;
}

/**
 * Makes a parent's children equal to these. Elements are kept where they can be, so a click, the focus and selected
 * text outlast an update.
 * @param {Element} parent
 * @param {...Child} children
 * @returns {void}
 */
export function render(parent, ...children) {
  const wanted = present(children);
  const keys = new Set(wanted.map(keyOf));
  for (const child of Array.from(parent.childNodes)) if (!keys.has(keyOf(child))) child.remove();
  for (const [index, node] of wanted.entries()) {
    const here = parent.childNodes[index] ?? null;
    /** @type {Node | null} */
    let old = here;
    while (old && keyOf(old) !== keyOf(node)) old = old.nextSibling;
    if (old) patch(old, node);
    if (old === null || old !== here) parent.insertBefore(old ?? node, here);
  }
  while (parent.childNodes.length > wanted.length) parent.lastChild?.remove();
}

/**
 * @param {Child[]} children
 * @returns {Node[]}
 */
function present(children) {
  return children.flatMap((child) => (!child ? [] : typeof child === "string" ? new Text(child) : child));
}

/**
 * @param {Node} node
 * @returns {string}
 */
function keyOf(node) {
  return node instanceof HTMLElement ? `${node.nodeName} ${node.dataset.key ?? ""}` : node.nodeName;
}

/**
 * @param {Node} old
 * @param {Node} wanted
 * @returns {void}
 */
function patch(old, wanted) {
  if (old instanceof HTMLElement && wanted instanceof HTMLElement) {
    for (const name of old.getAttributeNames()) if (!wanted.hasAttribute(name)) old.removeAttribute(name);
    for (const { name, value } of Array.from(wanted.attributes)) {
      if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    }
    old.onclick = wanted.onclick;
    render(old, ...Array.from(wanted.childNodes));
  } else if (old.nodeValue !== wanted.nodeValue) {
    old.nodeValue = wanted.nodeValue;
  }
}

/**
 * @param {string} className
 * @param {...Child} children
 * @returns {HTMLElement}
 */
export function span(className, ...children) {
  return element("span", { class: className }, ...children);
}

/**
 * @param {string} text
 * @returns {HTMLElement}
 */
export function note(text) {
  return element("p", { class: "note" }, text);
}

/**
 * @param {Amount} part
 * @param {Amount} whole
 * @returns {HTMLElement}
 */
export function bar(part, whole) {
  return element("progress", { value: Number(part) / Number(whole) || 0 });
}

/**
 * @param {Amount} value
 * @returns {string}
 */
export function number(value) {
  return NUMBERS.format(Number(value));
}

/**
 * @param {Amount} time
 * @param {string | null} [clock] On a named clock, a second is a tick.
 * @returns {string}
 */
export function seconds(time, clock) {
  if (time === "Infinity") return "endless";
  return clock ? `${number(time)} × ${clock}` : `${Number(time).toFixed(2)}s`;
}

/**
 * An entity's label or kit, and its number.
 * @param {import("./api.js").Handle} handle
 * @returns {HTMLElement}
 */
export function who(handle) {
  const name = names.get(handle);
  return element("span", {}, element("bdi", {}, name?.text ?? "Entity"), element("small", {}, ` #${name?.number}`));
}

/**
 * Who or what caused something, with whichever parts there are.
 * @param {{ source?: string | null, effect?: string | null, ability?: string | null }} cause
 * @returns {Child[]}
 */
export function origin({ source = null, effect, ability }) {
  const means = effect ?? ability ?? null;
  return [source && " from ", source && who(source), means && span("faint", ` (${means})`)];
}
