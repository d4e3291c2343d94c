import type { Entity, HitResult, InstanceId } from "./types.js";

/** What an effect came from. */
export type SourceKind = "world" | "ability" | "area" | "surface" | "item";
/** Why an instance ended. */
export type RemovalCause = "expired" | "cleansed" | "released" | "removed" | "replaced" | "spent" | "despawned";
/** What a `limit_reached` event cut off. */
export type Limit = "chain" | "settling" | "transaction" | "advance" | "events";

interface StatusFields {
  effect: string;
  status: string | null;
}

interface PoolFields {
  vital: string;
  old: number;
  new: number;
  max: number;
}

interface HitFields extends HitResult {
  source: Entity | null;
  effect: string | null;
  ability: string | null;
}

interface CueFields {
  cue: string;
  source: Entity | null;
  magnitude: number;
}

interface FailureFields {
  /** In the rules, such as `effects.Finish.on_apply[1]`. */
  place: string;
  calculation: string | null;
  reason: string;
}

interface Details {
  /** A lasting effect was applied, anew or again. */
  status_applied: StatusFields & {
    instance: InstanceId;
    magnitude: number;
    duration: number | null;
    source: Entity | null;
    sourceKind: SourceKind;
    /** The kit of the entity that it was applied to. */
    targetKind: string | null;
  };
  /** An effect met an immunity, or diminishing returns if `immunity` is `null`. */
  status_blocked: StatusFields & { immunity: string | null; source: Entity | null; sourceKind: SourceKind };
  status_removed: StatusFields & { instance: InstanceId; cause: RemovalCause; timeActive: number };
  total_changed: { effect: string; total: number };
  pulse: { effect: string };
  pulse_failed: { effect: string } & FailureFields;
  attribute_changed: { attribute: string; old: number; new: number };
  tag_gained: { tag: string };
  tag_lost: { tag: string };
  vital_changed: PoolFields;
  vital_depleted: PoolFields;
  vital_full: PoolFields;
  damaged: HitFields & { damageType: string | null };
  damage_blocked: HitResult & { damageType: string | null; source: Entity | null; immunity: string };
  healed: HitFields;
  died: { killer: Entity | null };
  revived: unknown;
  activated: { ability: string; target: Entity | null };
  ability_ended: { ability: string; cancelled: boolean };
  cue_started: CueFields;
  cue_stopped: CueFields;
  cue_played: CueFields;
  emitted: { tag: string; other: Entity | null; magnitude: number };
  limit_reached: { limit: Limit };
  formula_failed: FailureFields;
}

/** Later releases may add more. */
export type EventKind = keyof Details;

/** Something that happened to one entity. Testing `kind` narrows it, and `WorldEvent<"died">` is one kind. */
export type WorldEvent<Kind extends EventKind = EventKind> = {
  [K in Kind]: Readonly<{ kind: K; time: number; entity: Entity } & Details[K]>;
}[Kind];
