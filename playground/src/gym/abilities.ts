// The player's abilities, as the row of buttons shows them.

import { type Entity, RefusalError, type World } from "statblock-web";

import type { Action } from "./api.js";
import type { Definitions } from "./definitions.js";
import { brief } from "./numbers.js";
import { NAMES } from "./room.js";

/** One for each digit key. */
const MOST_ABILITIES = 9;
/** An estimate plays the whole ability, which is too much work for every frame. */
const ESTIMATE_LIFETIME_SECONDS = 0.5;

type Texts = Pick<Action, "detail" | "tooltip">;

/** Lives as long as one set of rules. */
export class AbilityBar {
  readonly #texts = new Map<string, Texts>();
  #expiresAt = 0;

  constructor(
    private readonly world: World,
    private readonly definitions: Definitions,
  ) {}

  /** Those of the kit come first, in the order written. */
  actions(user: Entity, targetOf: (ability: string) => Entity): Action[] {
    const { world } = this;
    if (world.now() >= this.#expiresAt) {
      this.#texts.clear();
      this.#expiresAt = world.now() + ESTIMATE_LIFETIME_SECONDS;
    }
    const written = this.definitions.abilitiesOf(NAMES.player);
    const position = (id: string): number => (written.includes(id) ? written.indexOf(id) : written.length);
    const abilities = world.abilities(user).toSorted((a, b) => position(a) - position(b));
    return abilities.slice(0, MOST_ABILITIES).map((id) => {
      const { name, icon } = world.rules.abilityLabel(id);
      const target = targetOf(id);
      const refusal = world.whyNot(user, id, { target });
      const texts = this.#texts.get(id) ?? this.#describe(user, id, target);
      this.#texts.set(id, texts);
      return { id, label: name, icon, ...texts, isReady: !refusal, wait: refusal?.wait ?? 0 };
    });
  }

  #describe(user: Entity, id: string, target: Entity): Texts {
    const { world } = this;
    const estimate = unlessRefused(() => world.estimateAbility(user, id, { target }));
    const costs = estimate?.costs.map(({ vital, amount }) => `${brief(amount)} ${vital}`) ?? [];
    const unit = this.definitions.value("abilities", id, "clock");
    const cooldown = estimate?.cooldown ? [`${brief(estimate.cooldown)}${unit ? ` ${String(unit)}` : "s"}`] : [];
    const amounts = [
      estimate?.totals.damage.mean ? `${brief(estimate.totals.damage.mean)} damage.` : "",
      estimate?.totals.healing.mean ? `${brief(estimate.totals.healing.mean)} healing.` : "",
    ];
    const plain = [world.rules.abilityLabel(id).description, ...amounts].filter(Boolean).join(" ");
    const tooltip = unlessRefused(() => world.abilityTooltip(user, id, { target }))?.text || plain;
    return { detail: [...costs, ...cooldown].join(" · "), tooltip };
  }
}

/** A formula that fails leaves a button without its numbers. Pressing the button then tells why. */
function unlessRefused<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof RefusalError) return undefined;
    throw error;
  }
}
