import { Reads } from "./reads.js";
import type {
  Activation,
  Aim,
  ApplyOptions,
  BulkId,
  BulkOptions,
  CustomHold,
  DamageOptions,
  EmitOptions,
  Entity,
  HealOptions,
  HitResult,
  HoldId,
  HoldOptions,
  InstanceId,
  Scene,
} from "./types.js";

export type CommandName = Exclude<keyof Commands, keyof Reads>;

/** A change that has not been made yet: a method's name and its arguments, as in `["equip", hero, "IronPlate"]`. */
export type Command = { [Name in CommandName]: readonly [Name, ...Parameters<Commands[Name]>] }[CommandName];

/** What the command's method gives. */
export type Outcome<C extends Command> = ReturnType<Commands[C[0]]>;

/** The changes that a world takes. Each is one transaction, and throws a `RefusalError` if it is refused. */
export abstract class Commands extends Reads {
  /** Spawns an entity. Without a kit it has the rules' bases, every vital and the innate effects. */
  spawn(kit?: string, options?: HoldOptions): Entity {
    return this.#run("spawn", kit, options);
  }

  /** Ends everything on the entity and frees it. */
  despawn(entity: Entity): void {
    this.#run("despawn", entity);
  }

  /** Swaps the entity's kit. Permanent changes stay, and pools follow their new maxima. */
  setKit(entity: Entity, kit: string, options?: HoldOptions): HoldId {
    return this.#run("setKit", entity, kit, options);
  }

  /** Applies an effect. Gives the instance that it made or landed on, or `null` if it was instant. */
  apply(entity: Entity, effect: string, options?: ApplyOptions): InstanceId | null {
    return this.#run("apply", entity, effect, options);
  }

  /** Ends an instance. A held one is `denied`: release its hold. */
  remove(instance: InstanceId): void {
    this.#run("remove", instance);
  }

  /** Removes the effects under a tag, or only the `count` latest, and says how many. Held effects stay. */
  cleanse(entity: Entity, tag: string, count?: number): number {
    return this.#run("cleanse", entity, tag, count);
  }

  /** Holds one effect on the entity until it is released. */
  hold(entity: Entity, effect: string, options?: Omit<ApplyOptions, "duration">): HoldId {
    return this.#run("hold", entity, effect, options);
  }

  /** Takes a hold that was built at run time. */
  holdCustom(entity: Entity, hold: CustomHold, options?: HoldOptions): HoldId {
    return this.#run("holdCustom", entity, hold, options);
  }

  /** Releases any hold as a whole. */
  release(hold: HoldId): void {
    this.#run("release", hold);
  }

  /** Equips an item. Duplicates are separate holds. */
  equip(entity: Entity, item: string, options?: HoldOptions): HoldId {
    return this.#run("equip", entity, item, options);
  }

  /** Releases the newest hold of this item, and says whether there was one. */
  unequip(entity: Entity, item: string): boolean {
    return this.#run("unequip", entity, item);
  }

  /** Reports that the entity has entered an area. */
  enter(entity: Entity, area: string, options?: HoldOptions): HoldId {
    return this.#run("enter", entity, area, options);
  }

  /** Releases the newest hold of this area, and says whether there was one. */
  leave(entity: Entity, area: string): boolean {
    return this.#run("leave", entity, area);
  }

  /** Reports the surface underfoot. The same one again does nothing, so this can be called every frame. */
  stand(entity: Entity, surface: string, options?: HoldOptions): HoldId {
    return this.#run("stand", entity, surface, options);
  }

  /** Reports that the entity stands on no surface, and says whether it stood on one. */
  stepOff(entity: Entity): boolean {
    return this.#run("stepOff", entity);
  }

  /** Adds one count of a loose tag. */
  tag(entity: Entity, tag: string): void {
    this.#run("tag", entity, tag);
  }

  /** Takes one count of a loose tag, and says whether there was one. Granted counts stay. */
  untag(entity: Entity, tag: string): boolean {
    return this.#run("untag", entity, tag);
  }

  /** Raises a gameplay event on the entity, for its triggers and `on_event` abilities. */
  emit(entity: Entity, event: string, options?: EmitOptions): void {
    this.#run("emit", entity, event, options);
  }

  /** Adds to a pool. A spend that cannot be paid in full is `unpaid`; a gain stops at the maximum. */
  modify(entity: Entity, vital: string, delta: number): void {
    this.#run("modify", entity, vital, delta);
  }

  /** Takes up to `amount` from a pool, and gives what it took. */
  drain(entity: Entity, vital: string, amount: number): number {
    return this.#run("drain", entity, vital, amount);
  }

  /** Sets a pool, clamped. */
  set(entity: Entity, vital: string, value: number): void {
    this.#run("set", entity, vital, value);
  }

  /** Sets a pool to its maximum. */
  fill(entity: Entity, vital: string): void {
    this.#run("fill", entity, vital);
  }

  /** Sends damage through the funnel: immunity, `outgoing`, `mitigation`, shields, the pool. */
  damage(entity: Entity, amount: number, options?: DamageOptions): HitResult {
    return this.#run("damage", entity, amount, options);
  }

  /** Sends healing through its formula to the health pool. */
  heal(entity: Entity, amount: number, options?: HealOptions): HitResult {
    return this.#run("heal", entity, amount, options);
  }

  /** Empties the entity's health and kills it. */
  kill(entity: Entity, killer?: Entity): void {
    this.#run("kill", entity, killer);
  }

  /** Brings a dead or downed entity back at a fraction of its health, by default 1. */
  revive(entity: Entity, fraction?: number): void {
    this.#run("revive", entity, fraction);
  }

  /** Uses an ability. Costs, charge, cooldown, tags and actions commit together or not at all. */
  activate(entity: Entity, ability: string, aim?: Aim): Activation {
    return this.#run("activate", entity, ability, aim);
  }

  /** Cancels a running ability, and says whether it was running. */
  cancel(entity: Entity, ability: string): boolean {
    return this.#run("cancel", entity, ability);
  }

  /** Runs an ability's `on_hit` actions on a target, reading its user as it was at activation. */
  reportHit(activation: Activation, target: Entity, scene?: Scene): void {
    this.#run("reportHit", activation, target, scene);
  }

  /** Moves one of the entity's named clocks on by a tick. */
  tick(entity: Entity, clock: string): void {
    this.#run("tick", entity, clock);
  }

  /** Sets how fast the entity's own time runs: 1 is normal, and 0 pauses it. */
  setTimeScale(entity: Entity, scale: number): void {
    this.#run("setTimeScale", entity, scale);
  }

  /** Switches every cross-affect off or on, for all entities. */
  setCrossAffects(on: boolean): void {
    this.#run("setCrossAffects", on);
  }

  /** Opts the entity in to bulk effects, or out. */
  setBulk(entity: Entity, on: boolean): void {
    this.#run("setBulk", entity, on);
  }

  /** Applies an effect to many entities in one pass. Gives its run if it is periodic. */
  applyBulk(effect: string, options?: BulkOptions): BulkId | null {
    return this.#run("applyBulk", effect, options);
  }

  /** Stops a periodic bulk effect. */
  stopBulk(run: BulkId): void {
    this.#run("stopBulk", run);
  }

  #run<T>(...command: unknown[]): T {
    return this.send("run", command);
  }
}
