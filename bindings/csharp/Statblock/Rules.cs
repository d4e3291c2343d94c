#nullable enable

using System;
using System.Collections.Concurrent;

namespace Statblock
{
    /// <summary>
    /// A compiled ruleset. Look names up once and keep the ids; one that is unknown throws, and suggests the nearest.
    /// </summary>
    public sealed unsafe partial class Rules : NativeObject
    {
        // So that a HUD can ask every frame.
        private readonly ConcurrentDictionary<ulong, string>[] _texts = { new(), new(), new(), new() };

        internal Rules(ulong bits) : base(bits) { }

        /// <summary>A hash of what the rules say.</summary>
        public ulong Fingerprint
        {
            get
            {
                ulong fingerprint;
                Native.Check(Native.statblock_rules_fingerprint(Bits, &fingerprint), this);
                return fingerprint;
            }
        }

        /// <summary>The warnings and notes from loading, as a compiler would print them.</summary>
        public string Warnings => Native.Text(this, Bits, static (rules, text, capacity, length) =>
            Native.statblock_rules_warnings(rules, text, capacity, length));

        /// <summary>Loads a bundled pack: <c>adventure</c>, <c>survival</c> or <c>squad</c>.</summary>
        public static Rules FromPack(string name) => Load(new Layers().AddPack(name));

        /// <summary>Loads layers.</summary>
        /// <exception cref="StatblockException">Its message lists every mistake with its file and line.</exception>
        public static Rules Load(Layers layers)
        {
            using var pins = Pins.Open();
            var inputs = layers.ToNative(pins);
            ulong rules;
            Native.Check(
                Native.statblock_rules_load(pins.Pin<NativeInput>(inputs), (nuint)inputs.Length, &rules), null);
            return new Rules(rules);
        }

        /// <summary>Finds the attribute of this name.</summary>
        public AttributeId Attribute(string name) => (AttributeId)Find(IdKind.Attribute, name);

        /// <summary>Finds the vital of this name.</summary>
        public VitalId Vital(string name) => (VitalId)Find(IdKind.Vital, name);

        /// <summary>Finds the tag of this name.</summary>
        public TagId Tag(string name) => (TagId)Find(IdKind.Tag, name);

        /// <summary>Finds the effect of this name.</summary>
        public EffectId Effect(string name) => (EffectId)Find(IdKind.Effect, name);

        /// <summary>Finds the kit of this name.</summary>
        public KitId Kit(string name) => (KitId)Find(IdKind.Kit, name);

        /// <summary>Finds the item of this name.</summary>
        public ItemId Item(string name) => (ItemId)Find(IdKind.Item, name);

        /// <summary>Finds the area of this name.</summary>
        public AreaId Area(string name) => (AreaId)Find(IdKind.Area, name);

        /// <summary>Finds the surface of this name.</summary>
        public SurfaceId Surface(string name) => (SurfaceId)Find(IdKind.Surface, name);

        /// <summary>Finds the ability of this name.</summary>
        public AbilityId Ability(string name) => (AbilityId)Find(IdKind.Ability, name);

        /// <summary>Finds the damage type of this name.</summary>
        public DamageTypeId DamageType(string name) => (DamageTypeId)Find(IdKind.DamageType, name);

        /// <summary>Finds the param of this name.</summary>
        public ParamId Param(string name) => (ParamId)Find(IdKind.Param, name);

        /// <summary>Finds the clock of this name.</summary>
        public ClockId Clock(string name) => (ClockId)Find(IdKind.Clock, name);

        /// <summary>Finds the cue of this name.</summary>
        public CueId Cue(string name) => (CueId)Find(IdKind.Cue, name);

        /// <summary>Finds the function of this name.</summary>
        public FunctionId Function(string name) => (FunctionId)Find(IdKind.Function, name);

        /// <summary>Finds the calculation of this name.</summary>
        public CalculationId Calculation(string name) => (CalculationId)Find(IdKind.Calculation, name);

        /// <summary>Finds a definition that may not exist.</summary>
        public bool TryFind(IdKind kind, string name, out Id id)
        {
            var found = default(Id);
            fixed (byte* text = Native.Terminated(name, nameof(name)))
            {
                _ = Native.Unless(Status.UnknownName, Native.statblock_rules_find(Bits, kind, text, &found), this);
            }
            id = found;
            return !id.IsNone;
        }

        /// <summary>Every definition of one kind, in the order of their names.</summary>
        public Id[] GetAll(IdKind kind) =>
            Native.Fill(default(Span<Id>), this, (Bits, kind), static (of, ids, capacity, count) =>
                Native.statblock_rules_all(of.Bits, of.kind, ids, capacity, count)).ToArray();

        /// <summary>The name that a definition is defined under. Only the first call for it allocates.</summary>
        public string GetName(Id id) => GetText(id, TextKind.Name);

        /// <summary>What a HUD calls an effect or an ability.</summary>
        public string GetLabel(Id id) => GetText(id, TextKind.Label);

        /// <summary>An effect's or an ability's description, or else empty.</summary>
        public string GetDescription(Id id) => GetText(id, TextKind.Description);

        /// <summary>An effect's or an ability's icon, or else empty.</summary>
        public string GetIcon(Id id) => GetText(id, TextKind.Icon);

        /// <summary>The vital that plays a role, if any does.</summary>
        public VitalId GetRole(Role role)
        {
            VitalId vital;
            Native.Check(Native.statblock_rules_role(Bits, role, &vital), this);
            return vital;
        }

        /// <summary>Compiles an effect for the bulk commands. One that does not fit throws, and says why.</summary>
        public BulkEffect CompileBulk(
            EffectId effect, double? magnitude = null, TimeSpan? duration = null,
            ReadOnlyMemory<Param> parameters = default)
        {
            using var pins = Pins.Open();
            var command = Command.Apply(default, effect, magnitude, duration).WithParams(parameters).ToNative(pins);
            ulong compiled;
            Native.Check(Native.statblock_rules_compile_bulk(Bits, &command, &compiled), this);
            return new BulkEffect(compiled);
        }

        private Id Find(IdKind kind, string name) =>
            TryFind(kind, name, out var id) ? id : throw new StatblockException(Status.UnknownName, LastError.Message);

        private string GetText(Id id, TextKind kind)
        {
            var known = _texts[(int)kind];
            return known.TryGetValue(id.Bits, out var found) ? found
                : known[id.Bits] = Native.Text(this, (Bits, id, kind), static (of, text, capacity, length) =>
                    Native.statblock_rules_text(of.Bits, of.id, of.kind, text, capacity, length));
        }
    }
}
