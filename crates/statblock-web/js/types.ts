// What goes into commands and comes out of reads. Times are seconds, and what is absent is `null`.

import type { Refusal } from "./errors.js";
import type { ApplyOptions, DamageOptions, Inactive, Operation, SourceKind } from "./types.generated.js";

export type * from "./types.generated.js";

declare const handle: unique symbol;

/** A handle is a short string: compare it with `===`, use it as a key, keep it in JSON beside a save. */
type Handle<Kind> = string & { readonly [handle]: Kind };

/** One body with a stat block. It is stale once it has despawned. */
export type Entity = Handle<"entity">;
/** One lasting application of an effect. It is stale once that has ended. */
export type InstanceId = Handle<"instance">;
/** A kit, item, area, surface or other hold. It is stale once that has been released. */
export type HoldId = Handle<"hold">;
/** A periodic bulk effect that is running. */
export type BulkId = Handle<"bulk">;

/**
 * A definition as a number, from a method of `Rules` such as `effect`. It follows from the kind and the name, so it
 * stays valid after a reload. Store names, not ids, in files.
 */
export type Id<Kind = string> = number & { readonly [handle]: Kind };

/** A value as a rule file has it. A formula is a string. */
export type RuleValue = boolean | number | string | readonly RuleValue[] | { readonly [key: string]: RuleValue };

export type Vector = readonly [number, number, number];
/** Numbers by name, such as values for params that the rules declare. */
export type Params = Readonly<Record<string, number>>;

/** What your collision test found. */
export interface HitData {
  position: Vector;
  normal: Vector;
  /** Your own whole number for what was hit: a bone, a collider, a material. */
  part: number;
}

/** Where something happened. Only native calculations read it. */
export interface Scene {
  origin?: Vector | undefined;
  hitData?: HitData | undefined;
}

export interface BulkOptions extends ApplyOptions {
  /** By default, every entity that has opted in. */
  targets?: readonly Entity[] | undefined;
}

export interface EmitOptions {
  /** The other party. */
  other?: Entity | null | undefined;
  magnitude?: number | undefined;
}

export interface HealOptions extends Omit<DamageOptions, "type" | "parts"> {}

/** A hold built while the game runs, such as loot with rolled affixes. */
export interface CustomHold {
  /** What explanations call it. */
  label: string;
  /** By default `item`. */
  kind?: SourceKind | undefined;
  effects?: readonly ({ effect: string } & ApplyOptions)[] | undefined;
  modifiers?: readonly { attribute: string; operation: Operation; value: number }[] | undefined;
  tags?: readonly string[] | undefined;
  abilities?: readonly { ability: string; params?: Params | undefined }[] | undefined;
}

/** An ability's user as it was at activation, for a projectile to carry to `reportHit`. */
export interface Activation {
  readonly ability: string;
  readonly user: Entity;
  /** In the save format, so it can be stored with the projectile. */
  readonly data: Uint8Array;
}

/** Where a formula or a calculation failed, and why. */
export interface Failure {
  /** In the rules, such as `effects.Finish.on_apply[1]`. */
  readonly place: string;
  readonly calculation: string | null;
  readonly reason: string;
}

/** How an effect or an ability presents itself. */
export interface Label {
  readonly name: string;
  readonly description: string | null;
  readonly icon: string | null;
}

export interface Hold {
  readonly id: HoldId;
  readonly kind: "kit" | "item" | "area" | "surface" | "effect" | "cross_affect" | "ability" | "custom";
  readonly name: string;
  readonly source: Entity | null;
}

/** Every step from an attribute's base to its value. */
export interface Explanation {
  readonly attribute: string;
  readonly base: number;
  /** The kit, if it gives this base. */
  readonly kit: string | null;
  /** What `base` actions have added for good. */
  readonly permanent: number;
  /** Every modifier, counting or not, in the order of the operations. */
  readonly contributions: readonly Contribution[];
  /** The base with the contributions that count. */
  readonly combined: number;
  /** What the `final` formula made of that, if there is one. */
  readonly finished: number | null;
  readonly min: number | null;
  readonly max: number | null;
  readonly value: number;
  /** All of it as a small table, for a fixed-width font. */
  readonly text: string;
}

export interface Contribution {
  readonly operation: Operation;
  /** With stacks worked in. */
  readonly value: number;
  /** The effect's name, or a custom hold's label. */
  readonly name: string;
  readonly instance: InstanceId | null;
  readonly stacks: number;
  readonly hold: HoldId | null;
  /** That hold in words, such as "surface Mud". */
  readonly heldBy: string | null;
  readonly source: Entity | null;
  /** Its group, and the weight of its rank there. */
  readonly group: { readonly name: string; readonly weight: number } | null;
  /** `null` if it counts. */
  readonly inactive: Inactive | null;
  /** The tag that suspends it, makes it immune or is missing. */
  readonly tag: string | null;
}

/** A name that the state used, and that the rules have renamed or dropped. */
export interface Change {
  readonly section: string;
  readonly old: string;
  /** `null` if it was dropped. */
  readonly new: string | null;
}

/** What a command gave, or why it was refused. */
export type Attempt<T> = { readonly ok: true; readonly value: T } | { readonly ok: false; readonly refusal: Refusal };
