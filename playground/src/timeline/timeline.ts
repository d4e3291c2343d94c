// Plays the scenario, and shows the same drawing as `statblock run --html`.

import { mount } from "../../../crates/statblock-report/assets/report.js";
import { find, html } from "../dom.js";
import type { Engine, Playback, Problem, Texts } from "../engine/api.js";
import type { Example } from "../examples.js";
import { manualAddress } from "../manual.js";
import { messageOf, Stopped, Thread, TooSlow } from "../thread.js";
import { annotate, snapToEvents } from "./charts.js";
import { Stepper } from "./stepper.js";

const PATIENCE_SECONDS = 10;
/** Most runs are over before this, and should not make the page flicker. */
const QUIET_MILLISECONDS = 400;

export class Timeline {
  readonly #thread = new Thread<Engine>("engine-worker.js", PATIENCE_SECONDS);
  readonly #report = find("#report");
  readonly #state = find("#run-state");
  readonly #stop = find("#stop");
  readonly #stepper = new Stepper(() => this.#step());
  /** Those of the last run that was asked for. */
  #texts: Texts | undefined;
  #time: number | undefined;
  #timer = 0;
  #runs = 0;
  #isRunning = false;

  /** `onLine` is told the line after which each drawing ends, or `null` if the drawing is whole. */
  constructor(private readonly onLine: (line: number | null) => void) {
    this.#stop.addEventListener("click", () => this.outdate("Stopped. Edit to run it again."));
    snapToEvents(this.#report);
  }

  /** Gives the scenario's mistakes and changed results, or nothing if the run was stopped. */
  async play(texts: Texts): Promise<Problem[] | undefined> {
    this.#cancel();
    const run = this.#runs;
    [this.#texts, this.#isRunning] = [texts, true];
    this.#timer = setTimeout(() => this.#say("Running…", true), QUIET_MILLISECONDS);
    try {
      let line, playback;
      // A step during a run waits for it, since stopping a run would restart the worker at each move of the slider.
      do {
        line = this.#stepper.line;
        playback = await this.#thread.call("run", { ...texts, line });
        if (run !== this.#runs) return undefined;
      } while (line !== this.#stepper.line);
      this.#isRunning = false;
      this.#say("");
      this.#stepper.setEnabled(true);
      this.#stepper.show(playback, texts.scenario);
      this.#showOutcome(playback);
      this.#draw(playback.html);
      this.onLine(line);
      return playback.problems;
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
    this.#stepper.setEnabled(false);
  }

  /** Starts afresh for another example. */
  introduce(example: Example | undefined): void {
    this.#cancel();
    this.#time = undefined;
    this.#stepper.reset();
    this.#report.replaceChildren();
    find("#outcome").replaceChildren();
    // Backquotes mark code.
    const about = (example?.about ?? "").split("`").map((part, at) => (at % 2 ? html("code", {}, part) : part));
    const href = example?.page && manualAddress(example.page);
    find("#about").replaceChildren(...about, ...(href ? [" ", html("a", { href }, "Read it in the cookbook")] : []));
    find("#timeline").scrollTop = 0;
  }

  #step(): void {
    this.#time = undefined;
    if (this.#texts && !this.#isRunning) void this.play(this.#texts);
  }

  #showOutcome({ problems, stoppedAt }: Playback): void {
    const outcome = find("#outcome");
    const wasOpen = outcome.querySelector("details")?.open ?? false;
    outcome.replaceChildren();
    if (stoppedAt !== null) outcome.append(html("p", {}, `The run stopped at line ${stoppedAt}, which has a mistake.`));
    const inRepeat = problems.find(({ notes }) => notes.some((note) => note.startsWith("in round ")));
    if (inRepeat && stoppedAt === null)
      outcome.append(
        html("p", { class: "calm" }, `Line ${inRepeat.line} came out differently, which ended its repeat.`),
      );
    const changes = problems.filter(({ severity }) => severity === "info");
    if (changes.length === 0) return;
    const count = changes.length === 1 ? "1 result differs" : `${changes.length} results differ`;
    const texts = changes.map(({ line, message, notes }) => [`Line ${line}: ${message}`, ...notes].join("\n"));
    const summary = html("summary", {}, `${count} from what the scenario expects`);
    const details = html("details", {}, summary, ...texts.map((text) => html("pre", {}, text)));
    details.open = wasOpen;
    outcome.append(details);
  }

  #cancel(): void {
    this.#runs++;
    this.#isRunning = false;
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
    annotate(this.#report);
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
