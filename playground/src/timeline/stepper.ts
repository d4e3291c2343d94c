// Steps through the scenario line by line, since many lines can share one moment.

import { find, html } from "../dom.js";
import type { Playback } from "../engine/api.js";

export class Stepper {
  /** The line after which the drawing ends, or `null` for the whole run. */
  line: number | null = null;
  readonly #root = find("#stepper");
  readonly #slider = find<HTMLInputElement>("#step");
  #steps: number[] = [];

  constructor(onStep: () => void) {
    const moveTo = (position: number): void => {
      this.#slider.valueAsNumber = position;
      const isLast = this.#slider.value === this.#slider.max;
      this.line = isLast ? null : (this.#steps[this.#slider.valueAsNumber] ?? null);
      onStep();
    };
    this.#slider.addEventListener("input", () => moveTo(this.#slider.valueAsNumber));
    find("#step-back").addEventListener("click", () => moveTo(this.#slider.valueAsNumber - 1));
    // From the end, the next line is the first.
    find("#step-on").addEventListener("click", () => moveTo(this.line === null ? 0 : this.#slider.valueAsNumber + 1));
  }

  reset(): void {
    this.line = null;
    this.#root.hidden = true;
  }

  setEnabled(isEnabled: boolean): void {
    this.#root.inert = !isEnabled;
  }

  show({ steps, stacks }: Playback, scenario: string): void {
    this.#steps = steps;
    this.#root.hidden = steps.length === 0;
    // An edit may have moved the lines.
    const position = steps.findLastIndex((step) => step <= (this.line ?? Infinity));
    const line = steps[position];
    this.#slider.max = String(steps.length - 1);
    this.#slider.valueAsNumber = position;
    const text = line === undefined ? "" : (scenario.split(/\r\n?|\n/)[line - 1] ?? "").trim();
    const place = line === undefined ? "Before the first line" : `After line ${line}`;
    this.#slider.ariaValueText = place;
    find("#step-line").replaceChildren(html("b", {}, place), " ", html("code", {}, text));
    const counts = stacks.map(({ entity, effect, count }) =>
      html("span", {}, `${entity} ${effect} `, html("b", {}, `×${count}`)),
    );
    find("#stacks").replaceChildren(...(counts.length > 0 ? ["Stacks", ...counts] : []));
  }
}
