import { type Answer, call } from "./bridge.js";
import { type Calculation, calculatorOf } from "./calculation.js";
import { type Command, Commands, type Outcome } from "./commands.js";
import type { EventKind, WorldEvent } from "./events.js";
import { Owned } from "./owned.js";
import { attemptOf } from "./reads.js";
import type { Rules } from "./rules.js";
import type { Attempt, Change, CustomHold, CustomHoldContents, Entity } from "./types.js";

/** What each of several commands gives. */
export type Outcomes<All extends readonly Command[]> = { -readonly [At in keyof All]: Outcome<All[At]> };

/** What a command would do. */
export type Preview<T> = Attempt<T> & {
  /** Every event that it would raise, those of triggers and deaths included. */
  readonly events: WorldEvent[];
  /** The places in the rules where it met a roll or a chance, and took the middle or the likelier side. */
  readonly chances: string[];
};

/** A world's state at one moment, in memory, for rollback. */
export class Snapshot extends Owned {
  private constructor(id: number) {
    super("Snapshot", id);
  }

  /** @internal */
  static of(id: number): Snapshot {
    return new Snapshot(id);
  }

  /** What the world's `save` would have given when the snapshot was taken. */
  save(): Uint8Array {
    return call(["saveSnapshot", Owned.idOf(this, "Snapshot")]);
  }
}

/** Lets `clone` hand the constructor a world that exists already. */
class ClonedWorld {
  constructor(readonly id: number) {}
}

/**
 * Every entity's stat block, on one clock. It does nothing by itself: commands change it, `advance` moves its
 * time, and `drainEvents` tells what happened.
 */
export class World extends Commands {
  #rules: Rules;
  readonly #calculations = new Map<string, Calculation>();

  /** An empty world at time 0. Its rolls and chances follow from `seed`, by default 0. */
  constructor(rules: Rules, options?: { seed?: number | bigint | undefined }) {
    super(
      "World",
      options instanceof ClonedWorld ? options.id : call(["newWorld", Owned.idOf(rules, "Rules"), options]),
    );
    this.#rules = rules;
    this.calculator = calculatorOf(this.#calculations);
  }

  /** The rules that it runs on. */
  get rules(): Rules {
    return this.#rules;
  }

  /**
   * Moves time on, and runs everything due. How a span is cut into calls changes no value and no event.
   * Gives the seconds that are left, which is 0 unless runaway rules used up the work that one call may do.
   */
  advance(seconds: number): number {
    return this.send("advance", seconds);
  }

  /** Takes the events since the last drain, oldest first. */
  drainEvents(): WorldEvent[] {
    return this.send("drainEvents");
  }

  /** Records only these kinds of event from now on. The game plays the same. */
  setRecordedEvents(kinds: readonly EventKind[]): void {
    this.send("setRecordedEvents", kinds);
  }

  /** Sets how many events may wait undrained before later ones are dropped; at first 4,000,000. */
  setEventLimit(limit: number): void {
    this.send("setEventLimit", limit);
  }

  /** Starts the generator again from a seed. */
  reseed(seed: number | bigint): void {
    this.send("reseed", seed);
  }

  /** Runs a command, and gives a refusal as a value where its method would throw. */
  attempt<const C extends Command>(command: C): Attempt<Outcome<C>> {
    return attemptOf(this.trySend("run", [command]));
  }

  /** Runs several commands as one transaction: if one is refused, nothing changes. */
  batch<const All extends readonly Command[]>(commands: All): Outcomes<All> {
    return this.send("batch", commands);
  }

  /** Tells what a command would do, without doing it or using a random number. */
  preview<const C extends Command>(command: C): Preview<Outcome<C>> {
    return this.#preview("preview", command);
  }

  /** As `preview`, for `batch`. */
  previewBatch<const All extends readonly Command[]>(commands: All): Preview<Outcomes<All>> {
    return this.#preview("previewBatch", commands);
  }

  /** Compiles and evaluates a formula over named entities, for a console or a test. A condition is 1 or 0. */
  evaluate(formula: string, entities: Readonly<Record<string, Entity>> = {}): number {
    return this.send("evaluate", formula, entities);
  }

  /** Supplies the code of a calculation with `native = true`. It stays through loads, reloads and clones. */
  register(name: string, calculation: Calculation): void {
    if (typeof calculation !== "function") throw new TypeError("`calculation` must be a function");
    this.send("register", name);
    this.#calculations.set(name, calculation);
  }

  /** Swaps the rules under the running world, and tells which names in use were renamed or dropped. */
  reload(rules: Rules): Change[] {
    const changes = this.send<Change[]>("reload", Owned.idOf(rules, "Rules"));
    this.#rules = rules;
    return changes;
  }

  /** The whole state, in the format that the Rust library and the `statblock` program also open. */
  save(): Uint8Array {
    return this.send("save");
  }

  /** Replaces the state with a save's, and discards the undrained events. */
  load(save: Uint8Array | ArrayBuffer): Change[] {
    return this.send("load", save);
  }

  /** Spawns an exported entity, with new handles and the times that it had left. */
  import(save: Uint8Array | ArrayBuffer): { entity: Entity; changes: Change[] } {
    return this.send("import", save);
  }

  /** Spawns all entities of an exported group, or none. `handles` leads from each old handle to the new one. */
  importGroup(save: Uint8Array | ArrayBuffer): { handles: Map<Entity, Entity>; changes: Change[] } {
    const { handles, changes } = this.send<{ handles: [Entity, Entity][]; changes: Change[] }>("importGroup", save);
    return { handles: new Map(handles), changes };
  }

  /** A custom hold as bytes, for loot in a bag. They hold names, and every later release opens them. */
  saveCustomHold(hold: CustomHold | CustomHoldContents): Uint8Array {
    return this.send("saveCustomHold", hold);
  }

  /** Opens a saved custom hold. A part whose name these rules have dropped is left out. */
  loadCustomHold(save: Uint8Array | ArrayBuffer): { hold: CustomHoldContents; changes: Change[] } {
    return this.send("loadCustomHold", save);
  }

  /** A hash of the state and the rules, in hexadecimal, the same on every platform. It costs as much as a save. */
  stateHash(): string {
    return this.send("stateHash");
  }

  /** Copies the state, for `restore`. Overwriting an earlier snapshot spares the allocation. */
  snapshot(into?: Snapshot): Snapshot {
    if (!into) return Snapshot.of(this.send("snapshot"));
    this.send("snapshotInto", Owned.idOf(into, "Snapshot"));
    return into;
  }

  /** Goes back to a snapshot, and discards the undrained events. One taken under other rules is `foreign`. */
  restore(snapshot: Snapshot): void {
    this.send("restore", Owned.idOf(snapshot, "Snapshot"));
  }

  /** An independent world that accepts the same handles. */
  clone(): World {
    const copy = new World(this.#rules, new ClonedWorld(this.send("clone")) as object);
    for (const [name, calculation] of this.#calculations) copy.#calculations.set(name, calculation);
    return copy;
  }

  /** Records every change from now on. `everyStep` hashes the state after each, which costs as much as a save. */
  startRecording(options?: { everyStep?: boolean | undefined }): void {
    this.send("startRecording", options);
  }

  /** Ends the recording, if one was running, and gives a file for `statblock replay`. */
  stopRecording(): Uint8Array | null {
    return this.send("stopRecording");
  }

  #preview<T>(method: string, commands: unknown): Preview<T> {
    type RawPreview = { ok: boolean; result: unknown; events: WorldEvent[]; chances: string[] };
    const { ok, result, events, chances } = this.send<RawPreview>(method, commands);
    return { ...attemptOf<T>({ ok, value: result } as Answer), events, chances };
  }
}
