import { call, isRunning } from "./bridge.js";

type Kind = "Rules" | "World" | "Snapshot";

const forgotten = new FinalizationRegistry<[string, number]>((request) => {
  if (isRunning()) call(request);
});

/** Something in the module's memory. */
export abstract class Owned {
  readonly #kind: Kind;
  #id: number | null;

  /** @internal */
  protected constructor(kind: Kind, id: number) {
    this.#kind = kind;
    this.#id = id;
    forgotten.register(this, [`free${kind}`, id], this);
  }

  /**
   * Gives its memory back now. The garbage collector does so too, but cannot see how much that is, so free
   * what you make by the thousand. Freeing twice does nothing.
   */
  free(): void {
    if (this.#id === null) return;
    call([`free${this.#kind}`, this.#id]);
    forgotten.unregister(this);
    this.#id = null;
  }

  /** @internal */
  static idOf(object: unknown, kind: Kind): number {
    if (!(object instanceof Owned) || object.#kind !== kind) throw new TypeError(`expected ${kind}`);
    if (object.#id === null) throw new TypeError(`${kind} cannot be used after \`free\``);
    return object.#id;
  }
}
