#nullable enable

using System;
using System.Text;

namespace Statblock
{
    /// <summary>The reads of a world or a client. One of a stale entity throws.</summary>
    /// <remarks>
    /// A method with a <c>buffer</c> gives the part of it that it filled, or a new array if it was too small.
    /// </remarks>
    public unsafe partial class WorldView
    {
        private protected WorldView() { }

        /// <summary>The time since the world began.</summary>
        public TimeSpan Now
        {
            get
            {
                long now;
                Check(Native.statblock_world_now(Bits, &now));
                return Native.ToTimeSpan(now);
            }
        }

        internal ulong Bits { get; private protected set; }

        /// <summary>Its kit, its time scale, and whether it is dead.</summary>
        public EntityInfo GetEntity(Entity entity)
        {
            EntityInfo result;
            Check(Native.statblock_world_entity_info(Bits, entity, Native.Sized(&result)));
            return result;
        }

        /// <summary>Whether it has a pool, and how that moves.</summary>
        public Anchor GetAnchor(Entity entity, VitalId vital)
        {
            Anchor result;
            Check(Native.statblock_world_anchor(Bits, entity, vital, Native.Sized(&result)));
            return result;
        }

        /// <summary>All an effect's instances, taken together.</summary>
        public EffectInfo GetEffect(Entity entity, EffectId effect)
        {
            EffectInfo result;
            Check(Native.statblock_world_effect_info(Bits, entity, effect, Native.Sized(&result)));
            return result;
        }

        /// <summary>The value of a param that an instance's effect declares.</summary>
        public double GetParam(Entity entity, InstanceId instance, ParamId param)
        {
            double result;
            Check(Native.statblock_world_instance_param(Bits, entity, instance, param, &result));
            return result;
        }

        /// <summary>An ability's charges, cooldown and running time.</summary>
        public AbilityInfo GetAbility(Entity entity, AbilityId ability)
        {
            AbilityInfo result;
            Check(Native.statblock_world_ability_info(Bits, entity, ability, Native.Sized(&result)));
            return result;
        }

        /// <summary>The activation of an ability that is running. Dispose the result.</summary>
        public Activation? GetCastActivation(Entity entity, AbilityId ability)
        {
            ulong activation;
            Check(Native.statblock_world_cast_activation(Bits, entity, ability, &activation));
            return activation == 0 ? null : new Activation(activation);
        }

        /// <summary>
        /// A hash of the state and the rules, the same on every platform. It costs as much as a save.
        /// </summary>
        public ulong GetStateHash()
        {
            ulong result;
            Check(Native.statblock_world_state_hash(Bits, &result));
            return result;
        }

        /// <summary>One attribute of many entities, in one call.</summary>
        public Span<double> GetValues(
            ReadOnlySpan<Entity> entities, AttributeId attribute, Span<double> buffer = default)
        {
            buffer = buffer.Length < entities.Length ? new double[entities.Length] : buffer.Slice(0, entities.Length);
            fixed (Entity* first = entities)
            fixed (double* results = buffer)
            {
                Check(Native.statblock_world_values(Bits, first, (nuint)entities.Length, attribute, results));
            }
            return buffer;
        }

        /// <summary>One vital of many entities, in one call.</summary>
        public Span<Reading> GetVitals(ReadOnlySpan<Entity> entities, VitalId vital, Span<Reading> buffer = default)
        {
            buffer = buffer.Length < entities.Length ? new Reading[entities.Length] : buffer.Slice(0, entities.Length);
            fixed (Entity* first = entities)
            fixed (Reading* results = buffer)
            {
                Check(Native.statblock_world_vitals(Bits, first, (nuint)entities.Length, vital, results));
            }
            return buffer;
        }

        /// <summary>Calls a named function that takes one argument.</summary>
        public double Call(Entity entity, FunctionId function, double argument) =>
            Call(entity, function, new ReadOnlySpan<double>(&argument, 1));

        /// <summary>The name of a hold's definition, or a custom hold's label.</summary>
        public string GetHoldName(Entity entity, HoldId hold) =>
            Native.Text(this, (Bits, entity, hold), static (of, text, capacity, length) =>
                Native.statblock_world_hold_name(of.Bits, of.entity, of.hold, text, capacity, length));

        /// <summary>The refusal that activating on these targets would meet in its checks.</summary>
        public Result CanActivate(Entity entity, AbilityId ability, ReadOnlySpan<Entity> targets)
        {
            fixed (Entity* first = targets)
            {
                return new(
                    Allow(Native.statblock_world_can_activate(Bits, entity, ability, first, (nuint)targets.Length)));
            }
        }

        /// <summary>The same for one target, or else for its user.</summary>
        public Result CanActivate(Entity entity, AbilityId ability, Entity target = default) =>
            CanActivate(entity, ability, new ReadOnlySpan<Entity>(&target, target.IsNone ? 0 : 1));

        /// <summary>How much an AI should want to use the ability on these targets now; 0 if it cannot.</summary>
        public double GetScore(Entity entity, AbilityId ability, ReadOnlySpan<Entity> targets = default)
        {
            double score;
            fixed (Entity* first = targets)
            {
                Check(Native.statblock_world_score(Bits, entity, ability, first, (nuint)targets.Length, &score));
            }
            return score;
        }

        /// <summary>The granted ability with the highest score; none if nothing scores.</summary>
        public AbilityId GetBestAbility(Entity entity, Entity target = default)
        {
            AbilityId best;
            Check(Native.statblock_world_best_ability(Bits, entity, target, &best, null));
            return best;
        }

        /// <summary>How an attribute comes to its value, with every modifier, counting or not.</summary>
        public (Explanation Steps, Contribution[] Contributions) Explain(Entity entity, AttributeId attribute)
        {
            Explanation steps;
            var arguments = (Bits, entity, attribute, Steps: (IntPtr)Native.Sized(&steps));
            var all = Native.Fill(stackalloc Contribution[8], this, arguments, static (of, items, capacity, count) =>
                Native.statblock_world_explain(
                    of.Bits, of.entity, of.attribute, (Explanation*)of.Steps, items, capacity, count));
            return (steps, all.ToArray());
        }

        /// <summary>The same as a small table.</summary>
        public string ExplainText(Entity entity, AttributeId attribute) =>
            Native.Text(this, (Bits, entity, attribute), static (of, text, capacity, length) =>
                Native.statblock_world_explain_text(of.Bits, of.entity, of.attribute, text, capacity, length));

        /// <summary>The whole state. It is made twice unless the buffer is large enough.</summary>
        public Span<byte> Save(Span<byte> buffer) => Write(null, Format.Binary, buffer);

        /// <summary>
        /// The whole state, in a compact format that every later release opens. It holds names, not the rules.
        /// </summary>
        public byte[] Save() => Save(default).ToArray();

        /// <summary>The whole state, as JSON for people and tools. Load it as UTF-8.</summary>
        public string SaveJson() => Encoding.UTF8.GetString(Write(null, Format.Json, default));

        /// <summary>One entity, for importing into another world. It stays in this one.</summary>
        public byte[] Export(Entity entity) => Write(entity, Format.Binary, default).ToArray();

        /// <summary>The same as JSON.</summary>
        public string ExportJson(Entity entity) => Encoding.UTF8.GetString(Write(entity, Format.Json, default));

        /// <summary>
        /// Several entities with the effects between them, for importing into another world. They stay in this one.
        /// </summary>
        public byte[] ExportGroup(ReadOnlySpan<Entity> entities)
        {
            fixed (Entity* first = entities)
            {
                var arguments = (Bits, First: (IntPtr)first, Count: (nuint)entities.Length);
                return Native.Fill(default(Span<byte>), this, arguments, static (of, bytes, capacity, length) =>
                    Native.statblock_world_export_group(of.Bits, (Entity*)of.First, of.Count, bytes, capacity, length))
                    .ToArray();
            }
        }

        /// <summary>The world that a callback is given. Each kind of callback has one view a thread.</summary>
        internal static WorldView Lend(ref WorldView? view, ulong bits)
        {
            (view ??= new WorldView()).Bits = bits;
            return view;
        }

        private protected void Check(Status status, object? other = null)
        {
            GC.KeepAlive(other);
            Native.Check(status, this);
        }

        private protected Status Allow(Status status) => Native.Allow(status, this);

        private Span<byte> Write(Entity? only, Format format, Span<byte> buffer) =>
            Native.Fill(buffer, this, (Bits, only, format), static (of, bytes, capacity, length) =>
                of.only is Entity entity
                ? Native.statblock_world_export(of.Bits, entity, of.format, bytes, capacity, length)
                : Native.statblock_world_save(of.Bits, of.format, bytes, capacity, length));
    }
}
