import type { Answer } from "./bridge.js";
import { exceptionOf, type Refusal } from "./errors.js";
import { GeneratedReads } from "./reads.generated.js";
import type { AbilityId, Aim, Attempt, Entity, FunctionId } from "./types.js";

/** The questions to a world. A stale entity throws a `RefusalError`. */
export abstract class Reads extends GeneratedReads {
  /** Calls one of the rules' named functions on the entity. */
  call(entity: Entity, name: string | FunctionId, ...args: number[]): number {
    return this.send("call", entity, name, args);
  }

  /** Why the entity cannot use the ability now, or `null` if it can. The actions are not tried; `preview` does that. */
  whyNot(entity: Entity, ability: string | AbilityId, aim?: Aim): Refusal | null {
    const attempt = attemptOf(this.trySend("canActivate", [entity, ability, aim]));
    return attempt.ok ? null : attempt.refusal;
  }

  /** One entity, for `import` into another world. */
  export(entity: Entity): Uint8Array {
    return this.send("export", entity);
  }

  /** Several entities with the effects between them, for `importGroup` into another world. */
  exportGroup(entities: readonly Entity[]): Uint8Array {
    return this.send("exportGroup", entities);
  }
}

/**
 * Only a refusal is part of the game; any other fault is a mistake in the code, and throws.
 * @internal
 */
export function attemptOf<T>(answer: Answer): Attempt<T> {
  if (answer.ok) return { ok: true, value: answer.value as T };
  if (answer.value.class !== "refusal") throw exceptionOf(answer.value);
  const { kind, message, subject, wait, index } = answer.value;
  return { ok: false, refusal: { kind, message, subject, wait, index } };
}
