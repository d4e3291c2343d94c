import type { Instance } from "statblock-web";

import { find, html, KeyedList, setText } from "../dom.js";
import type { BodyFrame, BodyName, Frame } from "./api.js";
import { iconOf, iconStyleOf } from "./icons.js";
import { brief, timeLeft } from "./numbers.js";

type Vital = BodyFrame["vitals"][number];

/** One body's bars, speed and statuses. */
export class Card {
  readonly #speed = html("b", { class: "speed" });
  readonly #why = html("span", { class: "why" });
  readonly #immune = html("span", { class: "immune-flash" }, "Immune");
  readonly #vitals: KeyedList<Vital>;
  readonly #statuses: KeyedList<Instance>;

  constructor(
    private readonly name: BodyName,
    title: string,
  ) {
    const [vitals, statuses] = [html("div", { class: "vitals" }), html("ul", { class: "statuses" })];
    const pace = html("p", { class: "pace" }, html("span", {}, "Speed"), " ", this.#speed, " ", this.#why);
    find(`#${name}-card`).append(html("h3", {}, title, this.#immune), statuses, vitals, pace);
    this.#vitals = new KeyedList(vitals, (vital) => vital.name, makeBar);
    this.#statuses = new KeyedList(statuses, (it) => JSON.stringify([it.id, it.name, it.icon]), makeChip);
  }

  show({ bodies, flashes }: Frame): void {
    const body = bodies.find((each) => each.name === this.name);
    if (!body) return;
    this.#vitals.show(body.vitals);
    this.#statuses.show(body.statuses);
    setText(this.#speed, brief(body.speed));
    setText(this.#why, body.why);
    if (flashes.some((flash) => flash.over === this.name && flash.tone === "immune")) {
      this.#immune.animate({ opacity: [1, 1, 0] }, 1200);
    }
  }
}

function makeBar({ name }: Vital): { element: Element; update: (vital: Vital) => void } {
  const [fill, amount] = [html("i"), html("output")];
  const element = html(
    "div",
    { class: "vital", "data-vital": name },
    html("span", {}, name),
    html("div", {}, fill),
    amount,
  );
  amount.ariaLive = "off";
  const update = ({ value, fraction }: Vital): void => {
    fill.style.scale = `${fraction.toFixed(3)} 1`;
    setText(amount, String(Math.ceil(value)));
  };
  return { element, update };
}

function makeChip(status: Instance): { element: Element; update: (status: Instance) => void } {
  const left = html("small");
  const attributes = {
    style: `color:${iconStyleOf(status).colour}`,
    title: [status.name, status.description ?? []].flat().join(": "),
  };
  const element = html("li", attributes, iconOf(status.icon), html("span", {}, status.name), " ", left);
  const update = ({ remaining, stacks, clock }: Instance): void => {
    const time = remaining === null ? "∞" : clock === null ? timeLeft(remaining) : `${brief(remaining)} ${clock}`;
    setText(left, stacks > 1 ? `×${stacks} ${time}` : time);
  };
  return { element, update };
}
