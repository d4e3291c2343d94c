export { init, type ModuleSource } from "./bridge.js";
export type { Calculation, CalculationContext } from "./calculation.js";
export type { Command, CommandName, Outcome } from "./commands.js";
export { RefusalError, RulesError, SaveError, UnknownNameError } from "./errors.js";
export type { Diagnostic, Refusal, RefusalKind, SaveErrorKind } from "./errors.js";
export type * from "./events.js";
export { type Layer, Rules, type Section } from "./rules.js";
export type * from "./types.js";
export { type Outcomes, type Preview, type Snapshot, World } from "./world.js";
