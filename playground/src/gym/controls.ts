// Keys, the pointer and the row of buttons.

import { find, html, KeyedList, setText } from "../dom.js";
import { type Action, type Frame, type Input, USE } from "./api.js";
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

  constructor(room: SVGSVGElement, isActive: () => boolean) {
    const keyOf = (button: Button): string => JSON.stringify([button.id, button.label, button.icon, button.code]);
    this.#list = new KeyedList(find("#actions"), keyOf, (button) => this.#makeButton(button, room));
    addEventListener("keydown", (event) => isActive() && this.#press(event));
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
    const codeOf = (id: string): string => (id === USE ? "KeyE" : id === NAMES.dodge ? "Space" : `Digit${++digit}`);
    this.#buttons = actions.map((action) => ({ ...action, code: codeOf(action.id) }));
    this.#list.show(this.#buttons);
  }

  #press(event: KeyboardEvent): void {
    const { code, target } = event;
    const owner = code === "Space" ? ".cm-editor, select, button, input" : ".cm-editor, select";
    if (event.ctrlKey || event.metaKey || event.altKey || (target instanceof Element && target.closest(owner))) return;
    const button = this.#buttons.find((each) => each.code === code);
    if (Object.values(MOVES).flat().includes(code)) {
      this.#down.add(code);
      this.#tapped.add(code);
      [this.hasMoved, this.#goal] = [true, null];
      // Otherwise Space would press whichever button was clicked last.
      find<SVGSVGElement>("#room").focus({ preventScroll: true });
    } else if (!button) return;
    else if (!event.repeat) this.#actions.push(button.id);
    event.preventDefault();
  }

  #makeButton(button: Button, room: SVGSVGElement): { element: Element; update: (button: Button) => void } {
    const [key, wait] = [html("kbd", { class: "for-keys" }, button.code.replace(/Key|Digit/, "")), html("small")];
    const attributes = { type: "button", title: button.description ?? "" };
    const element = html("button", attributes, iconOf(button.icon), html("span", {}, button.label), key, wait);
    element.addEventListener("click", ({ detail: clicks }) => {
      this.#actions.push(button.id);
      if (clicks > 0) room.focus({ preventScroll: true });
    });
    const update = (now: Button): void => {
      element.classList.toggle("unready", !now.isReady);
      setText(wait, now.wait > 0 ? `${now.label} ${timeLeft(now.wait)}` : "");
    };
    return { element, update };
  }
}
