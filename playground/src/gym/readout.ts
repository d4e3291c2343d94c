// What the HUD shows, read from the world.

import type { Contribution, Entity, Refusal, Rules, World, WorldEvent } from "statblock-web";

import type { Action, BodyFrame, FloatingText } from "./api.js";
import { brief } from "./numbers.js";
import { NAMES } from "./room.js";

/** As many as the page has room for. */
const MOST = { statuses: 8, vitals: 4, abilities: 9, reasons: 4 };
const SIGNS = { add: "+", increase: "+", multiply: "×", add_final: "+", override: "=" };

export function readBody(world: World, entity: Entity): Pick<BodyFrame, "statuses" | "vitals" | "speed" | "why"> {
  const { base, value, contributions } = world.explain(entity, NAMES.speed);
  // Downed is always there, and asleep.
  const reasons = contributions.filter((part) => !part.inactive || part.heldBy !== "innate").slice(0, MOST.reasons);
  const vitals = world.rules.names("vitals").map((name) => ({ name, ...world.vital(entity, name) }));
  return {
    statuses: world
      .instances(entity)
      .filter((it) => !it.inactive && (it.status || it.icon))
      .slice(0, MOST.statuses),
    vitals: vitals.filter((vital) => vital.max > 0).slice(0, MOST.vitals),
    speed: value,
    why: reasons.length > 0 ? [brief(base), ...reasons.map(reason)].join(" ") : "",
  };
}

export function abilityActions(world: World, user: Entity, targetOf: (ability: string) => Entity): Action[] {
  const rank = (id: string): number => -[NAMES.strike as string, NAMES.dodge].indexOf(id);
  const abilities = world.abilities(user).toSorted((a, b) => rank(a) - rank(b));
  return abilities.slice(0, MOST.abilities).map((id) => {
    const { name, icon, description } = world.rules.abilityLabel(id);
    const refusal = world.whyNot(user, id, { target: targetOf(id) });
    return { id, label: name, icon, description, isReady: !refusal, wait: refusal?.wait ?? 0 };
  });
}

export function floatingTextOf(event: WorldEvent, rules: Rules): Omit<FloatingText, "over"> | undefined {
  switch (event.kind) {
    case "damaged":
      return event.dealt > 0 ? { tone: "harm", text: `−${brief(event.dealt)}` } : undefined;
    case "healed":
      return { tone: "help", text: `+${brief(event.dealt)}` };
    case "status_blocked":
    case "damage_blocked":
      return { tone: "immune", text: "Immune" };
    case "activated":
      return { tone: "act", text: rules.abilityLabel(event.ability).name };
    default:
      return undefined;
  }
}

export function wordsFor(refusal: Refusal): string {
  if (refusal.kind === "cooldown" || refusal.kind === "busy") return "Not ready";
  const words = refusal.message.replace(`${refusal.kind}: `, "").replaceAll("`", "");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

function reason({ operation, value, name, inactive }: Contribution): string {
  const amount = operation === "increase" ? `${brief(100 * value)}%` : brief(value);
  return inactive ? `(${name}: ${inactive})` : `${SIGNS[operation]} ${amount} ${name}`;
}
