import type { Entity, EventDetails } from "./types.js";

/** Later releases may add more. */
export type EventKind = keyof EventDetails;

/** Something that happened to one entity. Testing `kind` narrows it, and `WorldEvent<"died">` is one kind. */
export type WorldEvent<Kind extends EventKind = EventKind> = {
  [K in Kind]: Readonly<{ kind: K; time: number; entity: Entity } & EventDetails[K]>;
}[Kind];
