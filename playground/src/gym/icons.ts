// A picture for each `icon` of the adventure pack. A status also has a colour, and a way for its picture to move
// around the body: together they are its tell.

import type { Instance } from "statblock-web";

import { svg } from "../dom.js";

export interface IconStyle {
  /** Strokes on a square of 24. */
  path: string;
  colour: string;
  motion: "rise" | "sink" | "orbit" | "throb";
}

const SHIELD = "M12 3l8 3v6c0 4-3 7-8 9-5-2-8-5-8-9V6z";
const PLAIN = "M12 3l2.5 6.5L21 12l-6.5 2.5L12 21l-2.5-6.5L3 12l6.5-2.5z";

const TABLE: [icon: string, colour: string, motion: IconStyle["motion"], path: string][] = [
  ["haste", "#ffe066", "orbit", "M4 5l7 7-7 7M13 5l7 7-7 7"],
  ["fortified", "#a9c4e8", "orbit", SHIELD],
  ["empowered", "#ff9f5a", "rise", "M12 21V4M5 11l7-7 7 7"],
  ["regenerating", "#6fe39b", "rise", "M12 4v16M4 12h16"],
  ["focused", "#7fdcff", "throb", "M2 12q10-13 20 0-10 13-20 0zM12 11v2"],
  ["steady", "#c9d6a3", "throb", "M3 8h18M12 8l-6 12h12z"],
  ["slow", "#7db7ff", "sink", "M5 4l7 7 7-7M5 13l7 7 7-7"],
  ["weakened", "#c3a6d9", "sink", "M12 3v17M5 13l7 7 7-7"],
  ["exposed", "#ffb0a0", "throb", `${SHIELD}M12 3l-2 7 4 3-2 8`],
  ["poisoned", "#b4e34f", "sink", "M12 3c4 5 7 8 7 11.5a7 6.5 0 0 1-14 0C5 11 8 8 12 3z"],
  ["burning", "#ff8a3d", "rise", "M12 2c0 5 7 7 7 13a7 7 0 0 1-14 0c0-3 2-5 3-6 0 2 1 3 2 3 2-3 0-6 2-10z"],
  ["rooted", "#c69c6d", "throb", "M12 3v18M12 10c0 5-7 3-8 9M12 10c0 5 7 3 8 9"],
  ["stunned", "#fff3a3", "orbit", "M12 3l2.7 6 6.3.6-4.8 4.3 1.5 6.6-5.7-3.4-5.7 3.4 1.5-6.6L3 9.6 9.3 9z"],
  ["marked", "#ff6b8b", "throb", "M12 5a7 7 0 1 0 .01 0M12 2v6M12 16v6M2 12h6M16 12h6"],
  ["taunted", "#ff7a6b", "rise", "M12 3v11M12 20v.01"],
  ["encumbered", "#e0b98a", "sink", "M7 9h10l3 11H4zM12 3a3 3 0 1 0 .01 0"],
  ["downed", "#d5d9e0", "orbit", "M6 6l12 12M18 6L6 18"],
  ["plated", "#a9c4e8", "throb", SHIELD],
  ["dodge", "#ffffff", "orbit", "M3 18C6 6 13 5 20 8M16 3l4 5-5 4"],
  ["strike", "#ffffff", "orbit", "M20 4L8 16M20 4v4M20 4h-4M5 13l6 6M7 17l-3 3"],
  ["frost_bolt", "#bfe9ff", "orbit", "M12 2v20M3.5 7l17 10M3.5 17l17-10"],
  ["mend", "#6fe39b", "rise", "M12 20C-3 10 7 0 12 8c5-8 15 2 0 12z"],
  ["taunt", "#ff7a6b", "rise", "M12 3v11M12 20v.01"],
  ["boots", "#f2c879", "throb", "M6 3h7v10l7 3v4H6z"],
  ["crate", "#e0b98a", "throb", "M4 4h16v16H4zM4 4l16 16M20 4L4 20"],
];

const LOOKS = new Map(TABLE.map(([name, colour, motion, path]) => [name, { colour, motion, path }]));

/** A status of the user's own gets a plain look, by whether it is a debuff. */
export function iconStyleOf({ icon, status }: Pick<Instance, "icon" | "status">): IconStyle {
  const isDebuff = status?.split(".").includes("Debuff");
  const plain: IconStyle = isDebuff
    ? { path: PLAIN, colour: "#ff8fc7", motion: "sink" }
    : { path: PLAIN, colour: "#8ff0d8", motion: "rise" };
  return LOOKS.get(icon ?? "") ?? plain;
}

export function iconOf(icon: string | null): SVGElement {
  return svg(
    "svg",
    { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: iconStyleOf({ icon, status: null }).path }),
  );
}
