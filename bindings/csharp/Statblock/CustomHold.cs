#nullable enable

using System;
using System.Collections.Generic;

namespace Statblock
{
    /// <summary>
    /// A hold built while the game runs, such as loot with rolled affixes. It can be taken many times.
    /// </summary>
    public sealed unsafe class CustomHold
    {
        private readonly byte[] _label;
        private readonly SourceKind _kind;
        private readonly List<(NativePart Part, Param[] Params)> _parts = new();

        /// <summary>An empty hold. Explanations show the label, and events the kind.</summary>
        public CustomHold(string label, SourceKind kind = SourceKind.Item) =>
            (_label, _kind) = (Native.Terminated(label, nameof(label)), kind);

        /// <summary>Adds a plain modifier, which needs no effect in the rules.</summary>
        public CustomHold AddModifier(AttributeId attribute, Operation operation, double value) =>
            Add(new NativePart { Id = attribute, Operation = operation, Value = value }, default);

        /// <summary>Holds an effect.</summary>
        public CustomHold AddEffect(
            EffectId effect, double? magnitude = null, Entity source = default, int stacks = 1,
            ReadOnlySpan<Param> parameters = default)
        {
            var given = Given.Count | (magnitude.HasValue ? Given.Magnitude : Given.None);
            var part = new NativePart { Id = effect, Value = magnitude ?? 0, Source = source, Given = (uint)given };
            part.Stacks = checked((uint)stacks);
            return Add(part, parameters);
        }

        /// <summary>Grants a tag.</summary>
        public CustomHold AddTag(TagId tag) => Add(new NativePart { Id = tag }, default);

        /// <summary>Grants an ability, and sets those of its params.</summary>
        public CustomHold AddAbility(AbilityId ability, ReadOnlySpan<Param> parameters = default) =>
            Add(new NativePart { Id = ability }, parameters);

        internal void Describe(ref NativeCommand command, Pins pins)
        {
            var parts = new NativePart[_parts.Count];
            for (var index = 0; index < parts.Length; index++)
            {
                parts[index] = _parts[index].Part;
                parts[index].Params = pins.Pin<Param>(_parts[index].Params);
            }
            command.Parts = pins.Pin<NativePart>(parts);
            command.PartCount = (nuint)parts.Length;
            command.Label = pins.Pin<byte>(_label);
            command.SourceKind = _kind;
        }

        private CustomHold Add(NativePart part, ReadOnlySpan<Param> parameters)
        {
            part.Size = (uint)sizeof(NativePart);
            part.ParamCount = (nuint)parameters.Length;
            _parts.Add((part, parameters.ToArray()));
            return this;
        }
    }
}
