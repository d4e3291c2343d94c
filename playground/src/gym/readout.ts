// What the HUD shows, read from the world.

import type { Entity, Refusal, Rules, World, WorldEvent } from "statblock-web";

import type { BodyFrame, FloatingText } from "./api.js";
import { brief } from "./numbers.js";

/** As many as the page has room for. */
const MOST = { statuses: 8, vitals: 4 };

export function readBody(world: World, entity: Entity): Pick<BodyFrame, "statuses" | "vitals"> {
  const vitals = world.rules.names("vitals").map((name) => ({ name, ...world.vital(entity, name) }));
  return {
    statuses: world
      .instances(entity)
      .filter((it) => !it.inactive && (it.status || it.icon))
      .slice(0, MOST.statuses),
    vitals: vitals.filter((vital) => vital.max > 0).slice(0, MOST.vitals),
  };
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
