// What the rules say of their definitions, for the few things that the world cannot be asked.

import type { Rules, RuleValue } from "statblock-web";

export type Section = "abilities" | "areas" | "effects" | "items" | "kits" | "surfaces";

/** Lives as long as one set of rules. */
export class Definitions {
  readonly #written: RuleValue;

  constructor(rules: Rules) {
    this.#written = rules.written();
  }

  value(section: Section, name: string, key: string): RuleValue | undefined {
    return field(field(field(this.#written, section), name), key);
  }

  /** A key that takes a list, as a list. */
  list(section: Section, name: string, key: string): RuleValue[] {
    const value = this.value(section, name, key) ?? [];
    return Array.isArray(value) ? value : [value];
  }

  /** In the order written. */
  abilitiesOf(kit: string): RuleValue[] {
    return this.list("kits", kit, "abilities").map((grant) => field(grant, "ability") ?? grant);
  }
}

function field(table: RuleValue | undefined, key: string): RuleValue | undefined {
  if (typeof table !== "object" || !Object.hasOwn(table, key)) return undefined;
  return (table as Record<string, RuleValue>)[key];
}
