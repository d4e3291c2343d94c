import { type Answer, type Calculator, tryCall, unwrap } from "./bridge.js";
import { exceptionOf, type Refusal } from "./errors.js";
import { Owned } from "./owned.js";
import type { Aim, Anchor, Attempt, Entity, Explanation, Hold, Instance, Reading, Role } from "./types.js";

/** The questions about one entity. They change nothing, and a stale entity throws a `RefusalError`. */
export abstract class Reads extends Owned {
  /** Whether the entity has not despawned. */
  contains(entity: Entity): boolean {
    return this.send("entity.contains", entity);
  }

  /** The entity's kit. */
  kit(entity: Entity): string | null {
    return this.send("entity.kit", entity);
  }

  /** Whether it has died and not been revived. */
  isDead(entity: Entity): boolean {
    return this.send("entity.isDead", entity);
  }

  /** How fast its own time runs. */
  timeScale(entity: Entity): number {
    return this.send("entity.timeScale", entity);
  }

  /** An attribute's current value. */
  value(entity: Entity, attribute: string): number {
    return this.send("entity.value", entity, attribute);
  }

  /** An attribute's base with its permanent changes, and without modifiers. */
  base(entity: Entity, attribute: string): number {
    return this.send("entity.base", entity, attribute);
  }

  /** How an attribute comes to its value, and what does not count toward it and why. */
  explain(entity: Entity, attribute: string): Explanation {
    return this.send("entity.explain", entity, attribute);
  }

  /** Calls one of the rules' named functions on the entity. */
  call(entity: Entity, name: string, ...args: number[]): number {
    return this.send("entity.call", entity, name, args);
  }

  /** Whether the entity has this tag or one below it. */
  hasTag(entity: Entity, tag: string): boolean {
    return this.send("entity.hasTag", entity, tag);
  }

  /** The tags that it holds, without their parents. */
  tags(entity: Entity): { tag: string; count: number }[] {
    return this.send("entity.tags", entity);
  }

  /** The lasting cues that are on. */
  cues(entity: Entity): string[] {
    return this.send("entity.cues", entity);
  }

  /** A pool as it is now. An entity without it reads 0 throughout. */
  vital(entity: Entity, vital: string): Reading {
    return this.send("entity.vital", entity, vital);
  }

  /** The pool that plays a role. An entity without it reads 100 of 100. */
  vitalByRole(entity: Entity, role: Role): Reading {
    return this.send("entity.vitalByRole", entity, role);
  }

  /** What a pool's value is computed from, or `null` if the entity lacks it. */
  anchor(entity: Entity, vital: string): Anchor | null {
    return this.send("entity.anchor", entity, vital);
  }

  /** What a HUD shows: each instance that has a status and counts. */
  statuses(entity: Entity): Instance[] {
    return this.send("entity.statuses", entity);
  }

  /** Every instance on the entity, counting or not, by effect and then by age. */
  instances(entity: Entity): Instance[] {
    return this.send("entity.instances", entity);
  }

  /** Every hold on the entity but the innate one, oldest first. */
  holds(entity: Entity): Hold[] {
    return this.send("entity.holds", entity);
  }

  /** An effect's stacks, summed over all its instances. */
  stacks(entity: Entity, effect: string): number {
    return this.send("entity.stacks", entity, effect);
  }

  /** The longest remaining time among an effect's timed instances; 0 if there is none. */
  remaining(entity: Entity, effect: string): number {
    return this.send("entity.remaining", entity, effect);
  }

  /** Magnitude × stacks, summed over an effect's instances that count. */
  total(entity: Entity, effect: string): number {
    return this.send("entity.total", entity, effect);
  }

  /** What an effect's instances that count can still absorb. */
  shield(entity: Entity, effect: string): number {
    return this.send("entity.shield", entity, effect);
  }

  /** The abilities that the entity has been granted, in order of name. */
  abilities(entity: Entity): string[] {
    return this.send("entity.abilities", entity);
  }

  /** Why the entity cannot use the ability now, or `null` if it can. The actions are not tried; `preview` does that. */
  whyNot(entity: Entity, ability: string, aim?: Aim): Refusal | null {
    const attempt = attemptOf(this.trySend("entity.canActivate", [entity, ability, aim]));
    return attempt.ok ? null : attempt.refusal;
  }

  /** How much an AI should want to use the ability now; 0 if it cannot. */
  score(entity: Entity, ability: string, aim?: Aim): number {
    return this.send("entity.score", entity, ability, aim);
  }

  /** The granted ability with the highest score above 0, against a target or else on the entity itself. */
  bestAbility(entity: Entity, target?: Entity): { ability: string; score: number } | null {
    return this.send("entity.bestAbility", entity, target);
  }

  /** How many charges of the ability are ready. */
  charges(entity: Entity, ability: string): number {
    return this.send("entity.charges", entity, ability);
  }

  /** The time until its next charge returns; 0 if none is away. */
  cooldown(entity: Entity, ability: string): number {
    return this.send("entity.cooldown", entity, ability);
  }

  /** How long a running ability has left, which may be `Infinity`, or `null` if it is not running. */
  running(entity: Entity, ability: string): number | null {
    return this.send("entity.running", entity, ability);
  }

  /** One entity, for `import` into another world. */
  export(entity: Entity): Uint8Array {
    return this.send("entity.export", entity);
  }

  /** @internal */
  protected send<T>(method: string, ...args: unknown[]): T {
    return unwrap(this.trySend(method, args));
  }

  /** @internal */
  protected trySend(method: string, args: unknown[]): Answer {
    return tryCall([method, Owned.idOf(this, "World"), ...args], this.calculator);
  }

  /** @internal */
  protected calculator: Calculator | undefined;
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
