import { GeneratedCommands } from "./commands.generated.js";
import type { Reads } from "./reads.js";
import type { BulkId, BulkOptions, EffectId, EmitOptions, Entity, HoldOptions, KitId, TagId } from "./types.js";

export type CommandName = Exclude<keyof Commands, keyof Reads>;

/** A change that has not been made yet: a method's name and its arguments, as in `["equip", hero, "IronPlate"]`. */
export type Command = { [Name in CommandName]: readonly [Name, ...Parameters<Commands[Name]>] }[CommandName];

/** What the command's method gives. */
export type Outcome<C extends Command> = ReturnType<Commands[C[0]]>;

/** The changes that a world takes. Each is one transaction, and throws a `RefusalError` if it is refused. */
export abstract class Commands extends GeneratedCommands {
  /** Spawns an entity. Without a kit it has the rules' bases, every vital and the innate effects. */
  spawn(kit?: string | KitId, options?: HoldOptions): Entity {
    return this.send("run", ["spawn", kit, options]);
  }

  /** Raises a gameplay event on the entity, for its triggers and `on_event` abilities. */
  emit(entity: Entity, event: string | TagId, options?: EmitOptions): void {
    this.send("run", ["emit", entity, event, options]);
  }

  /** Applies an effect to many entities in one pass. Gives its run if it is periodic. */
  applyBulk(effect: string | EffectId, options?: BulkOptions): BulkId | null {
    return this.send("run", ["applyBulk", effect, options]);
  }
}
