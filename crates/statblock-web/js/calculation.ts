import type { Calculator } from "./bridge.js";
import type { Entity, HitData, Reading, Vector } from "./types.js";

/**
 * The code of a calculation with `native = true`. It must give the same number for the same context.
 * If it throws, the whole command is refused as `calculation_failed`.
 */
export type Calculation = (context: CalculationContext) => number;

/** All that a calculation may look at, until it returns. */
export interface CalculationContext {
  /** The modifier's or action's resolved number. */
  readonly input: number;
  readonly now: number;
  readonly source: Entity | null;
  readonly target: Entity;
  readonly effect: string | null;
  readonly ability: string | null;
  readonly magnitude: number;
  readonly stacks: number;
  readonly origin: Vector | null;
  readonly hitData: HitData | null;
  param(name: string): number | null;
  /** Whether the hit that it feeds has this tag or one below it. Without a hit, it has none. */
  hitHasTag(tag: string): boolean;
  /** A param of the hit that it feeds. */
  hitParam(name: string): number | null;
  /** Whether the hit or the event that a trigger, a hook or a `then` answers has this tag or one below it. */
  eventHasTag(tag: string): boolean;
  /** A param of that hit or event. */
  eventParam(name: string): number | null;
  /** The source's attribute, as `source.X` would read it here. */
  captured(attribute: string): number;
  capturedVital(vital: string): number;
  /** The world as it was before the transaction. Each method answers as `World`'s of the same name. */
  readonly world: {
    value(entity: Entity, attribute: string): number;
    base(entity: Entity, attribute: string): number;
    hasTag(entity: Entity, tag: string): boolean;
    vital(entity: Entity, vital: string): Reading;
    stacks(entity: Entity, effect: string): number;
    remaining(entity: Entity, effect: string): number;
    total(entity: Entity, effect: string): number;
    shield(entity: Entity, effect: string): number;
  };
}

const OWN_READS = ["param", "hitHasTag", "hitParam", "eventHasTag", "eventParam", "captured", "capturedVital"];
const WORLD_READS = ["value", "base", "hasTag", "vital", "stacks", "remaining", "total", "shield"];

/** @internal */
export function calculatorOf(calculations: ReadonlyMap<string, Calculation>): Calculator {
  return (name, input, ask) => {
    const methods = (names: string[]): object =>
      Object.fromEntries(names.map((method) => [method, ask.bind(null, method)]));
    try {
      const context = { ...(input as object), ...methods(OWN_READS), world: methods(WORLD_READS) };
      const result: unknown = calculations.get(name)?.(context as CalculationContext);
      return typeof result === "number" ? result : `it gave ${typeof result}, not a number`;
    } catch (error) {
      if (typeof error === "string") return error;
      return error instanceof Error ? String(error.message) : "it threw";
    }
  };
}
