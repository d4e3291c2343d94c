// What the generated methods call.

import { type Answer, type Calculator, call, quickRead, tryCall, unwrap } from "./bridge.js";
import { Owned } from "./owned.js";

export abstract class RulesHandle extends Owned {
  /** @internal */
  protected send<T>(method: string, ...args: unknown[]): T {
    return call([`rules.${method}`, Owned.idOf(this, "Rules"), ...args]);
  }
}

export abstract class WorldHandle extends Owned {
  /** @internal */
  protected calculator: Calculator | undefined;

  /** @internal */
  protected send<T>(method: string, ...args: unknown[]): T {
    return unwrap(this.trySend(method, args));
  }

  /** @internal */
  protected trySend(method: string, args: unknown[]): Answer {
    return tryCall([method, Owned.idOf(this, "World"), ...args], this.calculator);
  }

  /**
   * A read by id, which encodes no request. It gives nothing for a name or a mistake, and `send` then takes over.
   * @internal
   */
  protected quick(read: number, entity: unknown, id: unknown): number | undefined {
    if (typeof id !== "number" || typeof entity !== "string") return undefined;
    const answer = quickRead(Owned.idOf(this, "World"), read, entity, id, this.calculator);
    return Number.isNaN(answer) ? undefined : answer;
  }

  /** @internal */
  protected quickFlag(read: number, entity: unknown, id: unknown): boolean | undefined {
    const answer = this.quick(read, entity, id);
    return answer === undefined ? undefined : answer !== 0;
  }
}
