// The line that says how a body comes by its speed.

import type { Contribution, Entity, Explanation, Hold, Operation, World } from "statblock-web";

import type { Definitions, Section } from "./definitions.js";
import { brief } from "./numbers.js";
import { NAMES } from "./room.js";

/** As many modifiers as a card has room for. */
const MOST_TERMS = 4;
const SECTIONS: Partial<Record<Hold["kind"], Section>> = {
  area: "areas",
  item: "items",
  kit: "kits",
  surface: "surfaces",
};

/** `why` follows the number: "= 1 × 0.6 Slow (Mud)". It has an equals sign only if the sum is exact. */
export function readSpeed(world: World, definitions: Definitions, entity: Entity): { speed: number; why: string } {
  const explanation = world.explain(entity, NAMES.speed);
  const { contributions, value } = explanation;
  const nameOf = (part: Contribution): string => {
    const origin = originOf(world, entity, part);
    return origin ? `${part.name} (${origin})` : part.name;
  };
  // An innate effect such as Downed is always there, and mostly dormant.
  const stopped = contributions.filter(
    ({ inactive, heldBy }) => inactive && inactive !== "overridden" && heldBy !== "innate",
  );
  const remarks = stopped.slice(0, MOST_TERMS).map((part) => {
    const granter = part.tag === null ? undefined : granterOf(world, definitions, entity, part.tag);
    return granter ? `${nameOf(part)} is stopped by ${granter}` : `${nameOf(part)} does not count: ${part.inactive}`;
  });
  const sum = arithmetic(explanation, nameOf) || (remarks.length > 0 ? `= ${brief(value)}` : "");
  return { speed: value, why: [sum, ...remarks].join("; ") };
}

function arithmetic(explanation: Explanation, nameOf: (part: Contribution) => string): string {
  const { base, permanent, contributions, combined, finished, value, max } = explanation;
  const counting = contributions.filter((part) => !part.inactive);
  const override = counting.find((part) => part.operation === "override");
  const unbounded = override?.value ?? finished ?? combined;
  const bound = unbounded === value ? "" : value === max ? "(the maximum)" : "(the minimum)";
  if (override) return bound ? `${bound}, from ${brief(unbounded)} ${nameOf(override)}` : `set by ${nameOf(override)}`;

  const crowd = `${brief(combined)}, with ${counting.length} modifiers`;
  const sum = counting.length > MOST_TERMS ? crowd : formula(base + permanent, counting, nameOf);
  if (bound) return `${bound}, from ${sum}`;
  if (unbounded !== combined) return `(after its final formula), from ${sum}`;
  return counting.length > 0 ? `= ${sum}` : "";
}

/** With the brackets that the order of the operations needs. */
function formula(base: number, parts: Contribution[], nameOf: (part: Contribution) => string): string {
  const terms = (operation: Operation, write: (value: number) => string): string =>
    parts
      .filter((part) => part.operation === operation)
      .map((part) => ` ${write(weighted(part))} ${nameOf(part)}`)
      .join("");
  const added = terms("add", signed);
  const increases = terms("increase", (value) => `${signed(100 * value)}%`);
  const factors = (increases && ` × (100%${increases})`) + terms("multiply", (value) => `× ${brief(value)}`);
  const start = added && factors ? `(${brief(base)}${added})` : brief(base) + added;
  return start + factors + terms("add_final", signed);
}

/** A group's weight pulls a modifier toward the value that changes nothing. */
function weighted({ operation, value, group }: Contribution): number {
  const neutral = operation === "multiply" ? 1 : 0;
  return neutral + (value - neutral) * (group?.weight ?? 1);
}

function signed(value: number): string {
  return `${value < 0 ? "−" : "+"} ${brief(Math.abs(value))}`;
}

/** The floor, area, item, kit or ability that a modifier comes from. */
function originOf(world: World, entity: Entity, { hold, instance }: Contribution): string | null {
  const held = world.holds(entity).find(({ id }) => id === hold);
  if (held && SECTIONS[held.kind]) return held.name;
  return instance === null ? null : world.findInstance(instance).instance.ability;
}

/** What gives the entity a tag, or one below it. */
function granterOf(world: World, definitions: Definitions, entity: Entity, tag: string): string | undefined {
  const candidates: { section: Section | undefined; name: string }[] = [
    ...world.holds(entity).map(({ kind, name }) => ({ section: SECTIONS[kind], name })),
    ...world.casts(entity).map(({ ability }) => ({ section: "abilities" as const, name: ability })),
    ...world
      .instances(entity)
      .filter(({ inactive }) => !inactive)
      .map(({ effect }) => ({ section: "effects" as const, name: effect })),
  ];
  const isMatch = (granted: unknown): boolean => `${String(granted)}.`.startsWith(`${tag}.`);
  return candidates.find(({ section, name }) => section && definitions.list(section, name, "grants").some(isMatch))
    ?.name;
}
