// What goes into commands and comes out of reads. Times are seconds, and what is absent is `null`.

import type { Refusal } from "./errors.js";
import type { SourceKind } from "./events.js";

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

export type Role = "health" | "stamina";
export type Operation = "add" | "increase" | "multiply" | "add_final" | "override";
/** Why an instance or a modifier does not count. */
export type Inactive = "weaker" | "suspended" | "immune" | "requirements" | "overridden";
export type Vector = readonly [number, number, number];
/** Values for params that the rules declare. */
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

/** For a kit, an item, an area, a surface or a custom hold. */
export interface HoldOptions extends Scene {
  /** Who it comes from: `source` in formulas, and the one who gets the credit. */
  source?: Entity | null | undefined;
  /** Its strength, before resistance. */
  magnitude?: number | undefined;
  params?: Params | undefined;
}

export interface ApplyOptions extends HoldOptions {
  /** Before resistance; on a named clock, in ticks. `Infinity` lasts until removed. */
  duration?: number | undefined;
  stacks?: number | undefined;
  /** What its events say that it came from, if not `world`. */
  sourceKind?: SourceKind | undefined;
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

export interface HealOptions extends Scene {
  source?: Entity | null | undefined;
  /** For `event.has(..)`. */
  tags?: readonly string[] | undefined;
  params?: Params | undefined;
}

export interface DamageOptions extends HealOptions {
  /** Damage without a type skips mitigation. */
  type?: string | undefined;
}

/** Without a target, an ability aims at its user. */
export interface Aim extends Scene {
  target?: Entity | null | undefined;
  /** The cost is paid once, and each action aimed at the target runs for each. */
  targets?: readonly Entity[] | undefined;
}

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

/** What became of damage or healing. */
export interface HitResult {
  /** The amount before any formula. */
  readonly requested: number;
  readonly afterMitigation: number;
  /** What shields took of that. */
  readonly absorbed: number;
  /** What the pool lost or gained. */
  readonly dealt: number;
  /** What was left over once the pool was empty or full. */
  readonly overkill: number;
}

/** An ability's user as it was at activation, for a projectile to carry to `reportHit`. */
export interface Activation {
  readonly ability: string;
  readonly user: Entity;
  /** In the save format, so it can be stored with the projectile. */
  readonly data: Uint8Array;
}

/** A pool at one moment. */
export interface Reading {
  readonly value: number;
  readonly max: number;
  /** From 0 to 1, and 0 when the maximum is 0. */
  readonly fraction: number;
}

/** Until its next change a pool is `value + rate * (now - since)` from `since` on, within 0 and `max`. */
export interface Anchor {
  readonly value: number;
  readonly since: number;
  readonly rate: number;
  readonly max: number;
}

/** How an effect or an ability presents itself. */
export interface Label {
  readonly name: string;
  readonly description: string | null;
  readonly icon: string | null;
}

/** One instance of an effect on an entity. */
export interface Instance extends Label {
  readonly id: InstanceId;
  readonly effect: string;
  /** The effect's status tag. */
  readonly status: string | null;
  /** After resistance. */
  readonly magnitude: number;
  readonly stacks: number;
  readonly source: Entity | null;
  readonly sourceKind: SourceKind;
  /** `null` if it lasts until removed or released. */
  readonly remaining: number | null;
  /** The named clock whose ticks `remaining` counts. */
  readonly clock: string | null;
  /** What its shield can still absorb. */
  readonly shield: number;
  readonly hold: HoldId | null;
  /** `null` if it counts. */
  readonly inactive: Inactive | null;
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
