#nullable enable

using System;

namespace Statblock
{
    /// <summary>What commands would do.</summary>
    public readonly ref struct Preview
    {
        internal Preview(Result<Outcome> result, ReadOnlySpan<WorldEvent> events, bool dependsOnChance)
        {
            (Result, DependsOnChance) = (result, dependsOnChance);
            Events = events;
        }

        /// <summary>What the command would give back; for a batch, the first.</summary>
        public Result<Outcome> Result { get; }

        /// <summary>Every event that they would raise, those of triggers and deaths included.</summary>
        public ReadOnlySpan<WorldEvent> Events { get; }

        /// <summary>Whether they met a roll or a chance, and so may go another way.</summary>
        public bool DependsOnChance { get; }
    }

    public unsafe partial class WorldView
    {
        /// <summary>Tells what a command would do, without doing it or using a random number.</summary>
        public Preview Preview(Command command, Span<WorldEvent> buffer = default)
        {
            using var pins = Pins.Open();
            var (native, outcome) = (command.ToNative(pins), default(Outcome));
            return RunPreview(&native, 1, &outcome, buffer);
        }

        /// <summary>The same for a batch. The outcomes are empty, or have room for one of each command.</summary>
        public Preview Preview(
            ReadOnlySpan<Command> commands, Span<Outcome> outcomes, Span<WorldEvent> buffer = default)
        {
            using var pins = Pins.Open();
            using var converted = new NativeCommands(commands, outcomes, pins);
            fixed (Outcome* first = outcomes)
            {
                return RunPreview(converted.First, commands.Length, first, buffer);
            }
        }

        private Preview RunPreview(NativeCommand* commands, int length, Outcome* outcomes, Span<WorldEvent> buffer)
        {
            while (true)
            {
                nuint chances = 0, count = 0;
                Status status;
                fixed (WorldEvent* events = buffer)
                {
                    status = Native.statblock_world_preview(
                        Bits, commands, (nuint)length, Native.Sized(outcomes), &chances,
                        Native.Sized(events), (nuint)buffer.Length, &count);
                }
                if (status != Status.TooSmall)
                {
                    var result = new Result<Outcome>(Allow(status), outcomes == null ? default : *outcomes);
                    return new Preview(result, buffer.Slice(0, (int)count), chances > 0);
                }
                buffer = new WorldEvent[(int)count];
            }
        }
    }
}
