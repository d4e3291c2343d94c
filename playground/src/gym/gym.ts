// The page's side of the gym: it sends the input to the game's worker, and draws the frame that comes back.

import { find, setText } from "../dom.js";
import { messageOf, Thread, TooSlow } from "../thread.js";
import type { Frame, GymWorker, Halt } from "./api.js";
import { Controls } from "./controls.js";
import { Card } from "./hud.js";
import { Scene } from "./scene.js";

const PATIENCE_SECONDS = 5;
/** After a stall the game resumes, and does not catch up. */
const LONGEST_STEP_SECONDS = 0.1;

export class Gym {
  readonly #thread = new Thread<GymWorker>("gym-worker.js", PATIENCE_SECONDS);
  readonly #room = find<SVGSVGElement>("#room");
  readonly #chase = find<HTMLInputElement>("#chase");
  readonly #complaint = find("#gym-complaint");
  readonly #root = find("#gym");
  readonly #views = [new Scene(this.#room), new Card("hero", "You"), new Card("goblin", "Goblin")];
  readonly #controls = new Controls(this.#room, () => this.#isVisible);
  #isVisible = false;
  /** The last rules that loaded, and those that the worker has been given. */
  #wanted: string | null = null;
  #given: string | null = null;
  #hasErrors = false;
  #isFresh = true;
  #isHalted = false;

  constructor() {
    find("#restart").addEventListener("click", () => {
      this.#restart();
      this.#room.focus({ preventScroll: true });
    });
    void this.#run();
  }

  setVisible(isVisible: boolean): void {
    this.#isVisible = isVisible;
  }

  /** With `null`, for rules that have errors, the game goes on under the last that had none. */
  setRules(toml: string | null): void {
    this.#hasErrors = toml === null;
    this.#wanted = toml ?? this.#wanted;
    if (this.#wanted === null) this.#halt("The gym starts once the rules have no errors.");
  }

  /** The next rules start a new game. */
  forget(): void {
    this.#wanted = null;
    this.#restart();
  }

  #restart(): void {
    [this.#given, this.#isFresh] = [null, true];
    this.#controls.reset();
  }

  async #run(): Promise<never> {
    for (let before = 0; ;) {
      const now = await new Promise(requestAnimationFrame);
      const seconds = Math.min(LONGEST_STEP_SECONDS, Math.max(0, now - before) / 1000);
      before = now;
      if (!this.#isVisible || this.#wanted === null) continue;
      try {
        await this.#tick(this.#wanted, seconds);
      } catch (error) {
        this.#isFresh = true;
        this.#halt(
          error instanceof TooSlow
            ? "These rules ran away, and the game was stopped."
            : `The game stopped: ${messageOf(error)}`,
        );
      }
    }
  }

  async #tick(toml: string, seconds: number): Promise<void> {
    if (toml !== this.#given) {
      const isFresh = this.#isFresh;
      [this.#given, this.#isFresh] = [toml, false];
      this.#halt((await this.#thread.call("load", { toml, isFresh }))?.halt);
    }
    const wish = this.#controls.take();
    if (this.#isHalted) return;
    const input = { ...wish, isChased: this.#chase.checked && this.#controls.hasMoved };
    this.#show(await this.#thread.call("step", { seconds, input }));
  }

  #show(frame: Frame | Halt): void {
    if ("halt" in frame) {
      this.#isFresh = true;
      return this.#halt(`${frame.halt} Edit them to start again.`);
    }
    find("#gym-loading").hidden = true;
    for (const view of this.#views) view.show(frame);
    this.#controls.show(frame);
    setText(
      this.#complaint,
      this.#hasErrors ? "The rules have errors, so the last good ones are playing." : (frame.complaint ?? ""),
    );
    this.#root.classList.toggle("begun", this.#controls.hasMoved);
  }

  /** Without a reason, it goes on. */
  #halt(reason: string | undefined): void {
    this.#isHalted = reason !== undefined;
    if (this.#isHalted) find("#gym-loading").hidden = true;
    find("#gym-halt").hidden = !this.#isHalted;
    setText(find("#gym-halt p"), reason ?? "");
  }
}
