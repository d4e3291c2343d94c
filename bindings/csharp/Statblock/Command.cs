#nullable enable

using System;

namespace Statblock
{
    /// <summary>
    /// A change that has not been made yet, to run, batch or preview. It refers to the lists that it is given.
    /// </summary>
    /// <remarks>
    /// Each <c>With</c> method gives a copy. A value that the command has no use for makes running it throw.
    /// </remarks>
    public unsafe struct Command
    {
        private NativeCommand _native;
        private ReadOnlyMemory<Param> _params;
        private ReadOnlyMemory<TagId> _tags;
        private ReadOnlyMemory<Entity> _targets;
        private readonly object? _owner;

        private Command(
            CommandKind kind, Entity entity = default, Id id = default, double amount = 0, ulong handle = 0,
            Entity target = default, bool on = false, object? owner = null) : this()
        {
            _native = new NativeCommand { Size = (uint)sizeof(NativeCommand), Kind = kind, Entity = entity, Id = id };
            (_native.Amount, _native.Handle, _native.Target, _native.On) = (amount, handle, target, on ? 1u : 0u);
            _owner = owner;
        }

        /// <summary>Makes an entity, bare or with a kit.</summary>
        public static Command Spawn(KitId kit = default) => new(CommandKind.Spawn, default, kit);

        /// <summary>Ends everything on the entity, and frees it.</summary>
        public static Command Despawn(Entity entity) => new(CommandKind.Despawn, entity);

        /// <summary>Swaps its kit. Permanent changes stay.</summary>
        public static Command SetKit(Entity entity, KitId kit) => new(CommandKind.SetKit, entity, kit);

        /// <summary>Applies an effect. Gives its instance, unless it is instant.</summary>
        public static Command Apply(
            Entity entity, EffectId effect, double? magnitude = null, TimeSpan? duration = null,
            Entity source = default) =>
            new Command(CommandKind.Apply, entity, effect).With(magnitude, source).Lasting(duration);

        /// <summary>Ends an instance that is not held.</summary>
        public static Command Remove(InstanceId instance) => new(CommandKind.Remove, handle: instance.Bits);

        /// <summary>Removes the effects under a tag, or only the latest, and says how many.</summary>
        public static Command Cleanse(Entity entity, TagId tag, int? count = null) =>
            new Command(CommandKind.Cleanse, entity, tag).Counting(count);

        /// <summary>Holds an effect until it is released.</summary>
        public static Command Hold(Entity entity, EffectId effect, double? magnitude = null, Entity source = default) =>
            new Command(CommandKind.Hold, entity, effect).With(magnitude, source);

        /// <summary>Takes a hold that was built at run time.</summary>
        public static Command Hold(Entity entity, CustomHold hold, double? magnitude = null, Entity source = default) =>
            new Command(CommandKind.HoldCustom, entity,
                owner: hold ?? throw new ArgumentNullException(nameof(hold))).With(magnitude, source);

        /// <summary>Releases any hold as a whole.</summary>
        public static Command Release(HoldId hold) => new(CommandKind.Release, handle: hold.Bits);

        /// <summary>Equips an item. Duplicates are separate holds.</summary>
        public static Command Equip(Entity entity, ItemId item, double? magnitude = null, Entity source = default) =>
            new Command(CommandKind.Equip, entity, item).With(magnitude, source);

        /// <summary>Releases the newest hold of the item, and says whether there was one.</summary>
        public static Command Unequip(Entity entity, ItemId item) => new(CommandKind.Unequip, entity, item);

        /// <summary>Reports that it has entered an area.</summary>
        public static Command Enter(Entity entity, AreaId area, double? magnitude = null, Entity source = default) =>
            new Command(CommandKind.Enter, entity, area).With(magnitude, source);

        /// <summary>Releases the newest hold of the area, and says whether there was one.</summary>
        public static Command Leave(Entity entity, AreaId area) => new(CommandKind.Leave, entity, area);

        /// <summary>Reports the surface underfoot. The same one again does nothing.</summary>
        public static Command Stand(
            Entity entity, SurfaceId surface, double? magnitude = null, Entity source = default) =>
            new Command(CommandKind.Stand, entity, surface).With(magnitude, source);

        /// <summary>Reports that it stands on no surface, and says whether it stood on one.</summary>
        public static Command StepOff(Entity entity) => new(CommandKind.StepOff, entity);

        /// <summary>Adds one count of a loose tag.</summary>
        public static Command Tag(Entity entity, TagId tag) => new(CommandKind.Tag, entity, tag);

        /// <summary>Takes one count of a loose tag, and says whether there was one.</summary>
        public static Command Untag(Entity entity, TagId tag) => new(CommandKind.Untag, entity, tag);

        /// <summary>Raises a gameplay event, for its triggers and abilities.</summary>
        public static Command Emit(Entity entity, TagId tag, double magnitude = 0, Entity other = default) =>
            new Command(CommandKind.Emit, entity, tag).With(magnitude, other);

        /// <summary>Adds to a pool. A spend must be paid in full.</summary>
        public static Command Modify(Entity entity, VitalId vital, double delta) =>
            new(CommandKind.Modify, entity, vital, delta);

        /// <summary>Takes up to the amount from a pool, and gives what it took.</summary>
        public static Command Drain(Entity entity, VitalId vital, double amount) =>
            new(CommandKind.Drain, entity, vital, amount);

        /// <summary>Sets a pool, clamped.</summary>
        public static Command Set(Entity entity, VitalId vital, double value) =>
            new(CommandKind.Set, entity, vital, value);

        /// <summary>Sets a pool to its maximum.</summary>
        public static Command Fill(Entity entity, VitalId vital) => new(CommandKind.Fill, entity, vital);

        /// <summary>Sends damage through the funnel. Without a type it skips mitigation.</summary>
        public static Command Damage(
            Entity entity, double amount, DamageTypeId type = default, Entity source = default) =>
            new Command(CommandKind.Damage, entity, type, amount).With(null, source);

        /// <summary>Sends healing through its formula.</summary>
        public static Command Heal(Entity entity, double amount, Entity source = default) =>
            new Command(CommandKind.Heal, entity, amount: amount).With(null, source);

        /// <summary>Empties its health and kills it.</summary>
        public static Command Kill(Entity entity, Entity killer = default) =>
            new Command(CommandKind.Kill, entity).With(null, killer);

        /// <summary>Brings it back at a fraction of its health.</summary>
        public static Command Revive(Entity entity, double fraction) =>
            new(CommandKind.Revive, entity, amount: fraction);

        /// <summary>Uses an ability on a target, or else on its user.</summary>
        public static Command Activate(Entity entity, AbilityId ability, Entity target = default) =>
            new(CommandKind.Activate, entity, ability, target: target);

        /// <summary>Activates, and gives the activation for a projectile to carry. Dispose that.</summary>
        public static Command Launch(Entity entity, AbilityId ability, Entity target = default) =>
            new(CommandKind.Activate, entity, ability, target: target, on: true);

        /// <summary>Cancels a running ability, and says whether it was running.</summary>
        public static Command Cancel(Entity entity, AbilityId ability) => new(CommandKind.Cancel, entity, ability);

        /// <summary>Runs the <c>on_hit</c> actions of an activation on a target.</summary>
        public static Command ReportHit(Activation activation, Entity target) =>
            new(CommandKind.ReportHit, target, handle: activation.Bits);

        /// <summary>Moves one of its named clocks on by a tick.</summary>
        public static Command Tick(Entity entity, ClockId clock) => new(CommandKind.Tick, entity, clock);

        /// <summary>Sets how fast its own time runs: 1 is normal, and 0 pauses it.</summary>
        public static Command SetTimeScale(Entity entity, double scale) =>
            new(CommandKind.SetTimeScale, entity, amount: scale);

        /// <summary>Switches every cross-affect, for all entities.</summary>
        public static Command SetCrossAffects(bool on) => new(CommandKind.SetCrossAffects, on: on);

        /// <summary>Opts it in to bulk effects, or out.</summary>
        public static Command SetBulk(Entity entity, bool on) => new(CommandKind.SetBulk, entity, on: on);

        /// <summary>Applies a bulk effect to all that have opted in. Gives its run, if it is periodic.</summary>
        public static Command ApplyBulk(BulkEffect effect) =>
            new(CommandKind.ApplyBulk, handle: effect.Bits, owner: effect);

        /// <summary>Applies a bulk effect to a list.</summary>
        public static Command ApplyBulk(BulkEffect effect, ReadOnlyMemory<Entity> targets) =>
            new Command(CommandKind.ApplyBulkTo, handle: effect.Bits, owner: effect).WithTargets(targets);

        /// <summary>Stops a periodic bulk effect.</summary>
        public static Command StopBulk(BulkId run) => new(CommandKind.StopBulk, handle: run.Bits);

        /// <summary>With the strength of its effects, and who they come from.</summary>
        public readonly Command With(double? magnitude = null, Entity source = default)
        {
            var copy = Giving(Given.Magnitude, magnitude.HasValue);
            copy._native.Magnitude = magnitude ?? _native.Magnitude;
            copy._native.Source = source.IsNone ? _native.Source : source;
            return copy;
        }

        /// <summary>With the stacks that an effect brings.</summary>
        public readonly Command WithStacks(int stacks) => Counting(stacks);

        /// <summary>With what events say that an effect came from.</summary>
        public readonly Command WithSourceKind(SourceKind kind)
        {
            var copy = this;
            copy._native.SourceKind = kind;
            return copy;
        }

        /// <summary>With values for the params that its effects or <c>[damage]</c> declare.</summary>
        public readonly Command WithParams(ReadOnlyMemory<Param> parameters)
        {
            var copy = this;
            copy._params = parameters;
            return copy;
        }

        /// <summary>With the tags of a hit.</summary>
        public readonly Command WithTags(ReadOnlyMemory<TagId> tags)
        {
            var copy = this;
            copy._tags = tags;
            return copy;
        }

        /// <summary>With further targets of an ability.</summary>
        public readonly Command WithTargets(ReadOnlyMemory<Entity> targets)
        {
            var copy = this;
            copy._targets = targets;
            return copy;
        }

        /// <summary>With where it came from, for native calculations.</summary>
        public readonly Command WithOrigin(Coordinates origin)
        {
            var copy = Giving(Given.Origin, true);
            copy._native.Origin = origin;
            return copy;
        }

        /// <summary>With what it hit, for native calculations.</summary>
        public readonly Command WithHitData(HitData hit)
        {
            var copy = Giving(Given.HitData, true);
            copy._native.HitData = hit;
            return copy;
        }

        internal readonly NativeCommand ToNative(Pins pins)
        {
            var native = _native;
            native.Params = pins.Pin(_params);
            native.ParamCount = (nuint)_params.Length;
            native.Tags = pins.Pin(_tags);
            native.TagCount = (nuint)_tags.Length;
            native.Targets = pins.Pin(_targets);
            native.TargetCount = (nuint)_targets.Length;
            if (_owner is CustomHold hold)
            {
                hold.Describe(ref native, pins);
            }
            else if (_owner != null)
            {
                pins.KeepAlive(_owner);
            }
            return native;
        }

        private readonly Command Lasting(TimeSpan? duration)
        {
            var copy = Giving(Given.Duration, duration.HasValue);
            copy._native.Duration = Native.Nanoseconds(duration.GetValueOrDefault());
            return copy;
        }

        private readonly Command Counting(int? count)
        {
            var copy = Giving(Given.Count, count.HasValue);
            copy._native.Count = checked((uint)count.GetValueOrDefault());
            return copy;
        }

        private readonly Command Giving(Given flag, bool isGiven)
        {
            var copy = this;
            copy._native.Given |= isGiven ? (uint)flag : 0;
            return copy;
        }
    }
}
