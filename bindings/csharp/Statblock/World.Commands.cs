#nullable enable

using System;

namespace Statblock
{
    // The usual form of each command. For stacks, params, tags, more targets or hit data, run a Command.
    public sealed partial class World
    {
        /// <summary>Makes an entity, bare or with a kit.</summary>
        public Entity Spawn(KitId kit = default) => Run(Command.Spawn(kit)).Value.Entity;

        /// <summary>Ends everything on the entity, and frees it.</summary>
        public Result Despawn(Entity entity) => new(Run(Command.Despawn(entity), out _));

        /// <summary>Swaps its kit. Permanent changes stay.</summary>
        public Result<HoldId> SetKit(Entity entity, KitId kit) =>
            new(Run(Command.SetKit(entity, kit), out var outcome), outcome.Hold);

        /// <summary>Applies an effect. Gives its instance, unless it is instant.</summary>
        public Result<InstanceId> Apply(
            Entity entity, EffectId effect, double? magnitude = null, TimeSpan? duration = null,
            Entity source = default) =>
            new(Run(Command.Apply(entity, effect, magnitude, duration, source), out var outcome), outcome.Instance);

        /// <summary>Ends an instance that is not held.</summary>
        public Result Remove(InstanceId instance) => new(Run(Command.Remove(instance), out _));

        /// <summary>Removes the effects under a tag, or only the latest, and says how many.</summary>
        public Result<int> Cleanse(Entity entity, TagId tag, int? count = null) =>
            new(Run(Command.Cleanse(entity, tag, count), out var outcome), (int)outcome.Count);

        /// <summary>Holds an effect until it is released.</summary>
        public Result<HoldId> Hold(Entity entity, EffectId effect, double? magnitude = null, Entity source = default) =>
            new(Run(Command.Hold(entity, effect, magnitude, source), out var outcome), outcome.Hold);

        /// <summary>Takes a hold that was built at run time.</summary>
        public Result<HoldId> Hold(Entity entity, CustomHold hold, double? magnitude = null, Entity source = default) =>
            new(Run(Command.Hold(entity, hold, magnitude, source), out var outcome), outcome.Hold);

        /// <summary>Releases any hold as a whole.</summary>
        public Result Release(HoldId hold) => new(Run(Command.Release(hold), out _));

        /// <summary>Equips an item. Duplicates are separate holds.</summary>
        public Result<HoldId> Equip(Entity entity, ItemId item, double? magnitude = null, Entity source = default) =>
            new(Run(Command.Equip(entity, item, magnitude, source), out var outcome), outcome.Hold);

        /// <summary>Releases the newest hold of the item, and says whether there was one.</summary>
        public Result<bool> Unequip(Entity entity, ItemId item) =>
            new(Run(Command.Unequip(entity, item), out var outcome), outcome.Found);

        /// <summary>Reports that it has entered an area.</summary>
        public Result<HoldId> Enter(Entity entity, AreaId area, double? magnitude = null, Entity source = default) =>
            new(Run(Command.Enter(entity, area, magnitude, source), out var outcome), outcome.Hold);

        /// <summary>Releases the newest hold of the area, and says whether there was one.</summary>
        public Result<bool> Leave(Entity entity, AreaId area) =>
            new(Run(Command.Leave(entity, area), out var outcome), outcome.Found);

        /// <summary>Reports the surface underfoot. The same one again does nothing.</summary>
        public Result<HoldId> Stand(
            Entity entity, SurfaceId surface, double? magnitude = null, Entity source = default) =>
            new(Run(Command.Stand(entity, surface, magnitude, source), out var outcome), outcome.Hold);

        /// <summary>Reports that it stands on no surface, and says whether it stood on one.</summary>
        public Result<bool> StepOff(Entity entity) => new(Run(Command.StepOff(entity), out var outcome), outcome.Found);

        /// <summary>Adds one count of a loose tag.</summary>
        public Result Tag(Entity entity, TagId tag) => new(Run(Command.Tag(entity, tag), out _));

        /// <summary>Takes one count of a loose tag, and says whether there was one.</summary>
        public Result<bool> Untag(Entity entity, TagId tag) =>
            new(Run(Command.Untag(entity, tag), out var outcome), outcome.Found);

        /// <summary>Raises a gameplay event, for its triggers and abilities.</summary>
        public Result Emit(Entity entity, TagId tag, double magnitude = 0, Entity other = default) =>
            new(Run(Command.Emit(entity, tag, magnitude, other), out _));

        /// <summary>Adds to a pool. A spend must be paid in full.</summary>
        public Result Modify(Entity entity, VitalId vital, double delta) =>
            new(Run(Command.Modify(entity, vital, delta), out _));

        /// <summary>Takes up to the amount from a pool, and gives what it took.</summary>
        public Result<double> Drain(Entity entity, VitalId vital, double amount) =>
            new(Run(Command.Drain(entity, vital, amount), out var outcome), outcome.Amount);

        /// <summary>Sets a pool, clamped.</summary>
        public Result Set(Entity entity, VitalId vital, double value) =>
            new(Run(Command.Set(entity, vital, value), out _));

        /// <summary>Sets a pool to its maximum.</summary>
        public Result Fill(Entity entity, VitalId vital) => new(Run(Command.Fill(entity, vital), out _));

        /// <summary>Sends damage through the funnel. Without a type it skips mitigation.</summary>
        public Result<HitResult> Damage(
            Entity entity, double amount, DamageTypeId type = default, Entity source = default) =>
            new(Run(Command.Damage(entity, amount, type, source), out var outcome), outcome.Hit);

        /// <summary>Sends healing through its formula.</summary>
        public Result<HitResult> Heal(Entity entity, double amount, Entity source = default) =>
            new(Run(Command.Heal(entity, amount, source), out var outcome), outcome.Hit);

        /// <summary>Empties its health and kills it.</summary>
        public Result Kill(Entity entity, Entity killer = default) => new(Run(Command.Kill(entity, killer), out _));

        /// <summary>Brings it back at a fraction of its health.</summary>
        public Result Revive(Entity entity, double fraction) => new(Run(Command.Revive(entity, fraction), out _));

        /// <summary>Uses an ability on a target, or else on its user.</summary>
        public Result Activate(Entity entity, AbilityId ability, Entity target = default) =>
            new(Run(Command.Activate(entity, ability, target), out _));

        /// <summary>Activates, and gives the activation for a projectile to carry. Dispose that.</summary>
        public Result<Activation> Launch(Entity entity, AbilityId ability, Entity target = default) =>
            new(Run(Command.Launch(entity, ability, target), out var outcome), outcome.Activation);

        /// <summary>Cancels a running ability, and says whether it was running.</summary>
        public Result<bool> Cancel(Entity entity, AbilityId ability) =>
            new(Run(Command.Cancel(entity, ability), out var outcome), outcome.Found);

        /// <summary>Runs the <c>on_hit</c> actions of an activation on a target.</summary>
        public Result ReportHit(Activation activation, Entity target) =>
            new(Run(Command.ReportHit(activation, target), out _));

        /// <summary>Moves one of its named clocks on by a tick.</summary>
        public Result Tick(Entity entity, ClockId clock) => new(Run(Command.Tick(entity, clock), out _));

        /// <summary>Sets how fast its own time runs: 1 is normal, and 0 pauses it.</summary>
        public Result SetTimeScale(Entity entity, double scale) => new(Run(Command.SetTimeScale(entity, scale), out _));

        /// <summary>Switches every cross-affect, for all entities.</summary>
        public Result SetCrossAffects(bool on) => new(Run(Command.SetCrossAffects(on), out _));

        /// <summary>Opts it in to bulk effects, or out.</summary>
        public Result SetBulk(Entity entity, bool on) => new(Run(Command.SetBulk(entity, on), out _));

        /// <summary>Applies a bulk effect to all that have opted in. Gives its run, if it is periodic.</summary>
        public Result<BulkId> ApplyBulk(BulkEffect effect) =>
            new(Run(Command.ApplyBulk(effect), out var outcome), outcome.BulkRun);

        /// <summary>Applies a bulk effect to a list.</summary>
        public Result<BulkId> ApplyBulk(BulkEffect effect, ReadOnlyMemory<Entity> targets) =>
            new(Run(Command.ApplyBulk(effect, targets), out var outcome), outcome.BulkRun);

        /// <summary>Stops a periodic bulk effect.</summary>
        public Result StopBulk(BulkId run) => new(Run(Command.StopBulk(run), out _));
    }
}
