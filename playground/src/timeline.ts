// Plays the scenario, and shows the same drawing as `statblock run --html`.

import { mount } from "../../crates/statblock-report/assets/report.js";
import { find, html } from "./dom.js";
import type { Engine, Problem, Texts } from "./engine/api.js";
import { messageOf, Stopped, Thread, TooSlow } from "./thread.js";

const PATIENCE_SECONDS = 10;
/** Most runs are over before this, and should not make the page flicker. */
const QUIET_MILLISECONDS = 400;

export class Timeline {
  readonly #thread = new Thread<Engine>("engine-worker.js", PATIENCE_SECONDS);
  readonly #report = find("#report");
  readonly #state = find("#run-state");
  readonly #stop = find("#stop");
  #time: number | undefined;
  #timer = 0;
  #runs = 0;

  constructor() {
    this.#stop.addEventListener("click", () => this.outdate("Stopped. Edit to run it again."));
  }

  /** Gives the scenario's failures, or nothing if it did not run to its end. */
  async play(texts: Texts): Promise<Problem[] | undefined> {
    this.#cancel();
    const run = this.#runs;
    this.#timer = setTimeout(() => this.#say("Running…", true), QUIET_MILLISECONDS);
    try {
      const { problems, html: drawing } = await this.#thread.call("run", texts);
      if (run !== this.#runs) return undefined;
      this.#say("");
      this.#draw(drawing);
      return problems;
    } catch (error) {
      if (error instanceof Stopped || run !== this.#runs) return undefined;
      const slow = `Stopped after ${PATIENCE_SECONDS} s: the scenario has too much to do.`;
      this.outdate(error instanceof TooSlow ? slow : `It could not run: ${messageOf(error)}`);
      return undefined;
    }
  }

  /** Ends any run, and dims the last drawing, which stays for comparison. */
  outdate(reason: string): void {
    this.#cancel();
    this.#say(reason);
  }

  /** Starts afresh for another example. Backquotes in `about` mark code. */
  introduce(about: string): void {
    this.#time = undefined;
    this.#report.replaceChildren();
    find("#about").replaceChildren(...about.split("`").map((part, at) => (at % 2 ? html("code", {}, part) : part)));
    find("#timeline").scrollTop = 0;
  }

  #cancel(): void {
    this.#runs++;
    clearTimeout(this.#timer);
    if (this.#thread.isBusy) this.#thread.stop();
  }

  #say(text: string, canStop = false): void {
    clearTimeout(this.#timer);
    this.#state.textContent = text;
    this.#stop.hidden = !canStop;
    this.#report.classList.toggle("outdated", text !== "");
  }

  /** Leaves open what was open, so that one can watch an explanation change while typing. */
  #draw(drawing: string): void {
    const open = new Set(this.#openable('details[open], .sb-value[aria-expanded="true"]').map(placeOf));
    // The report escapes all text, and the page's policy would run no script in it.
    this.#report.innerHTML = drawing;
    mount(this.#report, { time: this.#time, onScrub: (seconds) => (this.#time = seconds) });
    for (const element of this.#openable("details, .sb-value").filter((each) => open.has(placeOf(each)))) {
      if (element instanceof HTMLDetailsElement) element.open = true;
      else element.click();
    }
  }

  #openable(selector: string): HTMLElement[] {
    return [...this.#report.querySelectorAll<HTMLElement>(selector)];
  }
}

function placeOf(element: HTMLElement): string {
  const names = [".sb-entity", ".sb-row"].map((owner) => element.closest<HTMLElement>(owner)?.dataset.name);
  return JSON.stringify([...names, element.tagName]);
}
