// The room's geometry, in its own units, and the names by which it reports to the rules.

export interface Point {
  x: number;
  y: number;
}

export const WIDTH = 640;
export const HEIGHT = 370;
export const BODY_RADIUS = 15;
/** Between the middles of two bodies that touch. It leaves room for their tells. */
const ELBOW_ROOM = 46;
/** A body this near to where it is going has arrived. */
export const ARRIVED = 12;

export const NAMES = {
  player: "Cleric",
  goblin: "Goblin",
  crate: "Crate",
  speed: "MoveSpeed",
  mud: "Mud",
  ice: "Ice",
  hotPlate: "HotPlate",
  cloud: "FrostCloud",
  circle: "HealingCircle",
  boots: "TrailBoots",
  load: "Encumbered",
  dodge: "Dodge",
  strike: "Strike",
  mend: "Mend",
  slippery: "Surface.Ice",
  downed: "State.Downed",
} as const;

export const SURFACES = [
  { name: NAMES.ice, label: "Ice", x: 200, y: 26, width: 200, height: 112 },
  { name: NAMES.mud, label: "Mud", x: 200, y: 208, width: 200, height: 136 },
  { name: NAMES.hotPlate, label: "Hot plate", x: 490, y: 228, width: 116, height: 116 },
];

export const AREAS = [
  { name: NAMES.circle, label: "Healing circle", x: 82, y: 76, radius: 52 },
  { name: NAMES.cloud, label: "Frost cloud", x: 528, y: 102, radius: 76 },
];

export const STARTS = {
  hero: { x: 140, y: 284 },
  goblin: { x: 445, y: 284 },
  medic: { x: 82, y: 76 },
  crate: { x: 110, y: 205 },
  boots: { x: 52, y: 300 },
};

export function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

/** A unit vector, or zero once `from` is within `near` of `to`. */
export function heading(from: Point, to: Point, near: number): Point {
  const length = distance(from, to);
  return length <= near ? { x: 0, y: 0 } : { x: (to.x - from.x) / length, y: (to.y - from.y) / length };
}

export function surfaceAt({ x, y }: Point): string | undefined {
  return SURFACES.find((it) => x >= it.x && x <= it.x + it.width && y >= it.y && y <= it.y + it.height)?.name;
}

export function keepInside(point: Point): void {
  const margin = BODY_RADIUS + 6;
  point.x = Math.min(WIDTH - margin, Math.max(margin, point.x));
  point.y = Math.min(HEIGHT - margin, Math.max(margin, point.y));
}

/** Pushes two bodies apart until they only touch. */
export function separate(a: Point, b: Point): void {
  const overlap = ELBOW_ROOM - distance(a, b);
  if (overlap <= 0) return;
  const { x, y } = heading(a, b, 0);
  for (const [point, push] of [
    [a, -overlap / 2],
    [b, overlap / 2],
  ] as const) {
    point.x += x * push;
    point.y += y * push;
  }
}
