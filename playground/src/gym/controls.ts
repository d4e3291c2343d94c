// Keys, the pointer and the row of buttons.

import { find, html, KeyedList, setText } from "../dom.js";
import { type Action, BOOTS, CRATE, type Frame, type Input } from "./api.js";
import { iconOf } from "./icons.js";
import { timeLeft } from "./numbers.js";
import { ARRIVED, distance, keepInside, NAMES, type Point } from "./room.js";

/** By `KeyboardEvent.code`, so that they lie in the same place on every layout. */
const MOVES = {
  left: ["KeyA", "ArrowLeft"],
  right: ["KeyD", "ArrowRight"],
  up: ["KeyW", "ArrowUp"],
  down: ["KeyS", "ArrowDown"],
};

/** The other actions get the digits. */
const KEYS = new Map<string, string>([
  [CRATE, "KeyE"],
  [BOOTS, "KeyQ"],
  [NAMES.dodge, "Space"],
]);

type Button = Action & { code: string };

export class Controls {
  /** Until then the goblin waits, so that nobody is downed while reading. */
  hasMoved = false;
  readonly #down = new Set<string>();
  /** Keeps a tap that falls between two frames. */
  readonly #tapped = new Set<string>();
  readonly #list: KeyedList<Button>;
  #buttons: Button[] = [];
  #actions: string[] = [];
  #goal: Point | null = null;
  /** Space presses a button or ticks a box only for someone who has reached that with Tab. */
  #isTabbing = false;
  readonly #tooltip = find("#tooltip");
  /** The action that was last pointed at or used. A touch has no hover, so its tooltip stays. */
  #described: string | undefined;

  constructor(room: SVGSVGElement, isActive: () => boolean) {
    const keyOf = (button: Button): string => JSON.stringify([button.id, button.label, button.icon, button.code]);
    this.#list = new KeyedList(find("#actions"), keyOf, (button) => this.#makeButton(button, room));
    addEventListener("keydown", (event) => {
      if (event.key === "Tab") this.#isTabbing = true;
      if (isActive()) this.#press(event);
    });
    addEventListener("pointerdown", () => (this.#isTabbing = false));
    addEventListener("keyup", ({ code }) => this.#down.delete(code));
    addEventListener("blur", () => this.#down.clear());
    const aim = ({ clientX, clientY }: PointerEvent): void => {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(room.getScreenCTM()?.inverse());
      this.#goal = { x, y };
      keepInside(this.#goal);
      this.hasMoved = true;
    };
    room.addEventListener("pointerdown", (event) => {
      room.setPointerCapture(event.pointerId);
      aim(event);
    });
    room.addEventListener("pointermove", (event) => room.hasPointerCapture(event.pointerId) && aim(event));
  }

  /** What the player wants in the next frame. */
  take(): Omit<Input, "isChased"> {
    const held = (codes: string[]): number =>
      Number(codes.some((code) => this.#down.has(code) || this.#tapped.has(code)));
    const direction = { x: held(MOVES.right) - held(MOVES.left), y: held(MOVES.down) - held(MOVES.up) };
    this.#tapped.clear();
    return { direction, goal: this.#goal, actions: this.#actions.splice(0) };
  }

  reset(): void {
    [this.hasMoved, this.#goal, this.#actions] = [false, null, []];
  }

  show({ actions, bodies }: Frame): void {
    const hero = bodies.find((body) => body.name === "hero");
    if (hero && this.#goal && distance(hero, this.#goal) <= ARRIVED) this.#goal = null;
    let digit = 0;
    const codeOf = (id: string): string => KEYS.get(id) ?? `Digit${++digit}`;
    this.#buttons = actions.map((action) => ({ ...action, code: codeOf(action.id) }));
    this.#list.show(this.#buttons);
    const described = actions.find(({ id }) => id === this.#described);
    setText(this.#tooltip, described?.tooltip ? `${described.label}: ${described.tooltip}` : "");
  }

  #press(event: KeyboardEvent): void {
    const { code, target } = event;
    const owner = code === "Space" && this.#isTabbing ? ".cm-editor, select, button, input" : ".cm-editor, select";
    if (event.ctrlKey || event.metaKey || event.altKey || (target instanceof Element && target.closest(owner))) return;
    const button = this.#buttons.find((each) => each.code === code);
    if (Object.values(MOVES).flat().includes(code)) {
      this.#down.add(code);
      this.#tapped.add(code);
      [this.hasMoved, this.#goal] = [true, null];
    } else if (!button) return;
    else if (!event.repeat) this.#use(button);
    event.preventDefault();
    // Otherwise releasing Space would press whichever button has the focus.
    find<SVGSVGElement>("#room").focus({ preventScroll: true });
  }

  #use({ id }: Button): void {
    this.#actions.push(id);
    this.#described = id;
  }

  #makeButton(button: Button, room: SVGSVGElement): { element: Element; update: (button: Button) => void } {
    const key = html("kbd", { class: "for-keys" }, button.code.replace(/Key|Digit/, ""));
    const detail = html("small");
    const title = html("span", {}, iconOf(button.icon), html("b", {}, button.label), " ", key);
    const element = html("button", { type: "button" }, title, " ", detail);
    element.addEventListener("click", ({ detail: clicks }) => {
      this.#use(button);
      if (clicks > 0) room.focus({ preventScroll: true });
    });
    for (const event of ["pointerenter", "focus"]) element.addEventListener(event, () => (this.#described = button.id));
    const update = (now: Button): void => {
      element.classList.toggle("unready", !now.isReady);
      setText(detail, now.wait > 0 ? `Ready in ${timeLeft(now.wait)}` : now.detail);
    };
    return { element, update };
  }
}
