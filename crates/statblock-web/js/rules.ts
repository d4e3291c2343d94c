import { call } from "./bridge.js";
import { type Diagnostic, RulesError } from "./errors.js";
import { GeneratedRules } from "./rules.generated.js";
import type { AbilityId, EffectId, Label, Role } from "./types.js";

/** One level of a ruleset: a bundled pack, or TOML, CSV and TSV text by file name. A higher layer changes a lower. */
export type Layer = { readonly pack: string } | { readonly files: Readonly<Record<string, string>> };

/** The kinds of thing that rules name. */
export type Section =
  | "abilities"
  | "areas"
  | "attributes"
  | "calculations"
  | "clocks"
  | "cues"
  | "damage_types"
  | "effects"
  | "functions"
  | "items"
  | "kits"
  | "params"
  | "surfaces"
  | "tags"
  | "vitals";

/** A compiled ruleset. It never changes, and any number of worlds can share it. */
export class Rules extends GeneratedRules {
  private constructor(id: number) {
    super("Rules", id);
  }

  /** The names of the bundled packs. */
  static packs(): string[] {
    return call(["packs"]);
  }

  /** Loads a bundled pack. */
  static pack(name: string): Rules {
    return Rules.fromLayers([{ pack: name }]);
  }

  /** Loads the text of one file, or throws a {@link RulesError}. */
  static fromToml(text: string): Rules {
    return Rules.fromLayers([{ files: { "rules.toml": text } }]);
  }

  /** Loads layers, lowest first, or throws a {@link RulesError}. */
  static fromLayers(layers: readonly Layer[]): Rules {
    const { rules, diagnostics } = Rules.check(layers);
    if (!rules) throw new RulesError(diagnostics);
    return rules;
  }

  /** Loads layers, lowest first, and gives every diagnostic. There are rules unless one of them is an error. */
  static check(layers: readonly Layer[]): { rules: Rules | null; diagnostics: Diagnostic[] } {
    const { id, diagnostics } = call<{ id: number | null; diagnostics: Diagnostic[] }>(["check", layers]);
    return { rules: id === null ? null : new Rules(id), diagnostics };
  }

  /** Everything of one kind, in order of name. */
  names(section: Section): string[] {
    return this.send("names", section);
  }

  /** What a tooltip shows of an effect. */
  effectLabel(effect: string | EffectId): Label {
    return this.send("effectLabel", effect);
  }

  /** What a button shows of an ability. */
  abilityLabel(ability: string | AbilityId): Label {
    return this.send("abilityLabel", ability);
  }

  /** The vital that plays a role, if any does. */
  role(role: Role): string | null {
    return this.send("role", role);
  }

  /** A hash of what the rules say, in hexadecimal. Comments, spacing and the split into files do not change it. */
  fingerprint(): string {
    return this.send("fingerprint");
  }

  /** The rules as one file, with the layers merged and without comments. */
  toToml(): string {
    return this.send("toToml");
  }
}
