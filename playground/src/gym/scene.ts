// Draws the room and its bodies.

import type { Instance } from "statblock-web";

import { KeyedList, svg } from "../dom.js";
import type { BodyFrame, BodyName, FloatingText, Frame } from "./api.js";
import { iconStyleOf } from "./icons.js";
import { AREAS, BODY_RADIUS, HEIGHT, NAMES, type Point, SURFACES, WIDTH } from "./room.js";

const MOST_FLASHES = 12;
const FLASH_MILLISECONDS = 1100;
const LINE_HEIGHT = 20;
const CAPTIONS = { hero: "You", goblin: "Goblin", medic: "Medic", crate: "Crate" };

/** Strokes on a tile of 40 that repeats over each surface. */
const TEXTURES = new Map<string, string>([
  [NAMES.mud, "M4 10q5-4 10 0t10 0M18 30q5-4 10 0t10 0"],
  [NAMES.ice, "M6 18L18 6M12 20l6-6M26 36l8-8"],
  [NAMES.hotPlate, "M0 10h40M0 30h40M0 20h40M0 0h40M0 40h40"],
  ["floor", "M0 0h40M0 0v40"],
]);

export class Scene {
  readonly #bodies: KeyedList<BodyFrame>;
  readonly #boots = svg("g", { class: "boots" }, boot(-19), boot(-6), svg("text", { y: 28 }, "Boots"));
  readonly #flashes = svg("g");
  /** For each body, the line that its last flash took and when, so that flashes do not cover each other. */
  readonly #lines = new Map<BodyName, { line: number; time: number }>();

  constructor(root: SVGSVGElement) {
    const bodies = svg("g");
    root.setAttribute("viewBox", `0 0 ${WIDTH} ${HEIGHT}`);
    root.append(...ground(), this.#boots, bodies, this.#flashes);
    this.#bodies = new KeyedList(bodies, (body) => body.name, makeBody);
  }

  show({ bodies, boots, flashes }: Frame): void {
    this.#bodies.show(bodies);
    place(this.#boots, boots);
    this.#boots.classList.toggle("worn", boots.isWorn);
    for (const flash of new Map(flashes.map((each) => [each.over + each.text, each])).values()) {
      const body = bodies.find((each) => each.name === flash.over);
      if (body && this.#flashes.childElementCount < MOST_FLASHES) this.#flash(flash, body);
    }
  }

  #flash({ over, tone, text }: FloatingText, { x, y }: Point): void {
    const [last, time] = [this.#lines.get(over), performance.now()];
    const line = last && time - last.time < FLASH_MILLISECONDS ? (last.line + 1) % 3 : 0;
    this.#lines.set(over, { line, time });
    const element = svg("g", {}, svg("text", { class: `flash ${tone}` }, text));
    place(element, {
      x: Math.min(WIDTH - 60, Math.max(60, x)),
      y: Math.max(36, y - 36) + line * LINE_HEIGHT * (y < 90 ? 1 : -1),
    });
    this.#flashes.append(element);
    setTimeout(() => element.remove(), FLASH_MILLISECONDS);
  }
}

function place(element: Element, { x, y }: Point): void {
  const transform = `translate(${x.toFixed(1)} ${y.toFixed(1)})`;
  if (element.getAttribute("transform") !== transform) element.setAttribute("transform", transform);
}

function boot(x: number): SVGElement {
  return svg("path", { d: iconStyleOf({ icon: "boots", status: null }).path, transform: `translate(${x} -12)` });
}

function ground(): SVGElement[] {
  const patterns = [...TEXTURES].map(([name, d]) =>
    svg(
      "pattern",
      { id: `texture-${name}`, width: 40, height: 40, patternUnits: "userSpaceOnUse" },
      svg("path", { d }),
    ),
  );
  const floor = { name: "floor", label: "", x: 0, y: 0, width: WIDTH, height: HEIGHT };
  const surfaces = [floor, ...SURFACES].map(({ name, label, ...box }) =>
    svg(
      "g",
      { class: `zone ${name}` },
      svg("rect", { ...box, class: "paint" }),
      svg("rect", { ...box, fill: `url(#texture-${name})` }),
      svg("text", { x: box.x + box.width / 2, y: box.y + box.height - 12 }, label),
    ),
  );
  const areas = AREAS.map(({ name, label, x, y, radius }) =>
    svg(
      "g",
      { class: `zone ${name}`, transform: `translate(${x} ${y})` },
      svg("circle", { r: radius, class: "paint" }),
      ...(name === NAMES.cloud ? flakes(radius) : []),
      svg("text", { y: name === NAMES.cloud ? 34 - radius : radius + 17 }, label),
    ),
  );
  return [svg("defs", {}, ...patterns), ...surfaces, ...areas];
}

function flakes(radius: number): SVGElement[] {
  const d = iconStyleOf({ icon: "frost_bolt", status: null }).path;
  return [
    [-0.6, -0.15],
    [0, -0.3],
    [0.55, -0.2],
    [-0.25, 0.2],
    [0.35, 0.3],
    [-0.05, 0.65],
  ].map(([x = 0, y = 0]) =>
    svg("path", {
      d,
      class: "flake",
      transform: `translate(${x * radius} ${y * radius}) scale(.7) translate(-12 -12)`,
    }),
  );
}

function makeBody({ name }: BodyFrame): { element: Element; update: (body: BodyFrame) => void } {
  const figure = svg("g", { class: "figure" }, ...figureOf(name));
  const turned = svg("g", {}, figure);
  const health = svg("rect", { class: "health", x: -15, y: -29, height: 4, rx: 2 });
  const tells = svg("g");
  const element = svg(
    "g",
    { class: `body ${name}` },
    svg("ellipse", { class: "shadow", cy: 11, rx: 16, ry: 7 }),
    turned,
    tells,
    svg("g", { class: "meter" }, svg("rect", { x: -15, y: -29, width: 30, height: 4, rx: 2 }), health),
    svg("text", { class: "warning", y: -34 }, "!"),
    svg("text", { class: "caption", y: 35 }, CAPTIONS[name]),
  );
  const tellList = new KeyedList<Instance>(tells, (status) => `${status.effect} ${status.icon}`, makeTell);
  const update = (body: BodyFrame): void => {
    place(element, body);
    if (element.dataset.pose !== body.pose) element.dataset.pose = body.pose;
    turned.setAttribute("transform", `rotate(${Math.round((body.facing * 180) / Math.PI)})`);
    const fraction = body.vitals.find((vital) => vital.name === "Health")?.fraction ?? 1;
    health.setAttribute("width", (30 * fraction).toFixed(1));
    element.classList.toggle("unhurt", fraction === 1);
    tellList.show(body.statuses);
  };
  return { element, update };
}

/** Seen from above, facing right. */
function figureOf(name: BodyName): SVGElement[] {
  if (name === "crate") return [svg("path", { class: "skin", d: "M-13-13h26v26h-26zM-13-13l26 26M13-13l-26 26" })];
  const extras = {
    hero: "M8 13h20l3 2-3 2H8z",
    goblin: "M-5-12l-7-13 17 11zM-5 12l-7 13 17-11z",
    medic: "M-9-2h4v-4h4v4h4v4h-4v4h-4v-4h-4z",
  };
  const [skin, extra] = [
    svg("circle", { class: "skin", r: BODY_RADIUS }),
    svg("path", { class: "extra", d: extras[name] }),
  ];
  const eyes = [-5, 5].map((cy) => svg("circle", { class: "eye", cx: 7, cy, r: 2.4 }));
  return [...(name === "medic" ? [skin, extra] : [extra, skin]), ...eyes];
}

function makeTell(status: Instance): { element: Element } {
  const { path, colour, motion } = iconStyleOf(status);
  const motes = [0, 1, 2].map((nth) =>
    svg(
      "g",
      { class: "mote", style: `--nth:${nth}` },
      svg("path", { d: path, transform: "scale(.5) translate(-12 -12)" }),
    ),
  );
  const attributes = { class: `tell ${motion}`, style: `color:${colour}`, "data-effect": status.effect };
  return { element: svg("g", attributes, svg("circle", { r: BODY_RADIUS + 3 }), ...motes) };
}
