#nullable enable

using System;

namespace Statblock
{
    /// <summary>
    /// Every entity's stat block, on one clock. Each command happens whole, or is refused and changes nothing.
    /// </summary>
    public sealed unsafe partial class World : OwnedWorld
    {
        /// <summary>An empty world whose rolls follow from the seed. It does not need the rules kept.</summary>
        public World(Rules rules, ulong seed = 0) : base(Create(rules, seed)) { }

        /// <summary>Moves time on, and runs everything that is due.</summary>
        /// <returns>What is left of the span, which is zero unless rules ran away.</returns>
        public TimeSpan Advance(TimeSpan span) => AdvanceBy(Native.Nanoseconds(span));

        /// <inheritdoc cref="Advance(TimeSpan)"/>
        public TimeSpan Advance(double seconds) => AdvanceBy(Native.Nanoseconds(seconds));

        /// <summary>Starts the generator again from a seed.</summary>
        public void Reseed(ulong seed) => Check(Native.statblock_world_reseed(Bits, seed));

        /// <summary>Runs a command as one transaction, and then whatever that sets off.</summary>
        public Result<Outcome> Run(in Command command) => new(Run(command, out var outcome), outcome);

        /// <summary>
        /// Runs commands as one transaction: all read the state from before it, and if one is refused, nothing changes.
        /// </summary>
        /// <param name="commands">Not spawns, despawns, ticks, time scales, the cross-affect switch or bulk
        /// commands.</param>
        /// <param name="outcomes">Empty, or with room for one of each command.</param>
        public Result Batch(ReadOnlySpan<Command> commands, Span<Outcome> outcomes = default)
        {
            using var pins = Pins.Open();
            using var converted = new NativeCommands(commands, outcomes, pins);
            fixed (Outcome* first = outcomes)
            {
                return new(Allow(
                    Native.statblock_world_batch(Bits, converted.First, (nuint)commands.Length, Native.Sized(first))));
            }
        }

        /// <summary>Runs the commands that wait in a queue, each as its own transaction, and says how many.</summary>
        public int RunQueue(CommandQueue queue)
        {
            nuint count;
            Check(Native.statblock_world_run_queue(Bits, queue.Bits, &count), queue);
            return (int)count;
        }

        /// <summary>Records every change from now on, in place of any recording that was running.</summary>
        /// <param name="everyStep">Hashes the state after each change, which costs as much as a save.</param>
        public void StartRecording(bool everyStep = false) =>
            Check(Native.statblock_world_start_recording(Bits, everyStep ? 1u : 0u));

        /// <summary>Ends the recording, and gives a file for <see cref="Replay"/>; empty if none was running.</summary>
        public byte[] StopRecording() =>
            Native.Fill(default(Span<byte>), this, Bits, static (world, bytes, capacity, length) =>
                Native.statblock_world_stop_recording(world, bytes, capacity, length)).ToArray();

        /// <summary>
        /// Plays a recording with this world's calculations, and takes on the rules and the state that it ends in.
        /// </summary>
        /// <exception cref="StatblockException">It went another way. The message names the step.</exception>
        public void Replay(ReadOnlySpan<byte> recording)
        {
            fixed (byte* bytes = recording)
            {
                Check(Native.statblock_world_replay(Bits, bytes, (nuint)recording.Length));
            }
        }

        /// <summary>Replaces the state with a save's, binary or JSON, and discards the undrained events.</summary>
        /// <returns>A line for each name in use that these rules have renamed or dropped.</returns>
        public string Load(ReadOnlySpan<byte> save)
        {
            fixed (byte* bytes = save)
            {
                return Changes(Native.statblock_world_load(Bits, bytes, (nuint)save.Length));
            }
        }

        /// <summary>
        /// Spawns an exported entity, with new handles. The changes are as those of <see cref="Load"/>.
        /// </summary>
        public Entity Import(ReadOnlySpan<byte> export, out string changes)
        {
            Entity entity;
            fixed (byte* bytes = export)
            {
                changes = Changes(Native.statblock_world_import(Bits, bytes, (nuint)export.Length, &entity));
            }
            return entity;
        }

        /// <summary>
        /// Spawns all entities of an exported group, or none, and gives the old and the new handle of each. The changes
        /// are as those of <see cref="Load"/>.
        /// </summary>
        public Arrival[] ImportGroup(ReadOnlySpan<byte> export, out string changes)
        {
            fixed (byte* bytes = export)
            {
                changes = Changes(Native.statblock_world_import_group(Bits, bytes, (nuint)export.Length));
            }
            return Native.Fill(default(Span<Arrival>), this, Bits, static (world, arrivals, capacity, count) =>
                Native.statblock_world_arrivals(world, arrivals, capacity, count)).ToArray();
        }

        /// <summary>Swaps the rules. Drain first, since only the old rules can put the waiting events into words.</summary>
        /// <returns>A line for each name in use that was renamed or dropped.</returns>
        public string Reload(Rules rules) =>
            Changes(Native.Allow(Native.statblock_world_reload(Bits, rules.Bits), rules));

        /// <summary>An activation, to store with a projectile that is in flight when the game is saved.</summary>
        public byte[] SaveActivation(Activation activation) =>
            Native.Fill(stackalloc byte[256], this, (Bits, activation), static (of, bytes, capacity, length) =>
                Native.statblock_world_save_activation(of.Bits, of.activation.Bits, bytes, capacity, length)).ToArray();

        /// <summary>Opens a saved activation. Dispose the result.</summary>
        public Activation LoadActivation(ReadOnlySpan<byte> save)
        {
            ulong activation;
            fixed (byte* bytes = save)
            {
                Check(Native.statblock_world_load_activation(Bits, bytes, (nuint)save.Length, &activation));
            }
            return new Activation(activation);
        }

        /// <summary>What a custom hold on an entity is made of, to store as loot.</summary>
        public byte[] SaveCustomHold(HoldId hold) =>
            Native.Fill(stackalloc byte[256], this, (Bits, hold), static (of, bytes, capacity, length) =>
                Native.statblock_world_save_custom_hold(of.Bits, of.hold, bytes, capacity, length)).ToArray();

        /// <summary>Gives an entity a saved custom hold. A part whose name has been dropped is left out.</summary>
        public Result<HoldId> HoldSaved(Entity entity, ReadOnlySpan<byte> save)
        {
            var hold = default(HoldId);
            fixed (byte* bytes = save)
            {
                var status = Allow(Native.statblock_world_hold_saved(Bits, entity, bytes, (nuint)save.Length, &hold));
                return new(status, hold);
            }
        }

        /// <summary>Copies the state, for this process and these rules only.</summary>
        public Snapshot TakeSnapshot()
        {
            ulong snapshot;
            Check(Native.statblock_world_snapshot(Bits, &snapshot));
            return new Snapshot(snapshot);
        }

        /// <summary>Overwrites a snapshot, and reuses its memory.</summary>
        public void TakeSnapshot(Snapshot into) => Check(Native.statblock_world_snapshot_into(Bits, into.Bits), into);

        /// <summary>Goes back to a snapshot, and discards the undrained events.</summary>
        public void Restore(Snapshot snapshot) => Check(Native.statblock_world_restore(Bits, snapshot.Bits), snapshot);

        private static ulong Create(Rules rules, ulong seed)
        {
            ulong world;
            Native.Check(Native.statblock_world_new(rules.Bits, seed, &world), rules);
            return world;
        }

        private TimeSpan AdvanceBy(long nanoseconds)
        {
            long left;
            Check(Native.statblock_world_advance(Bits, nanoseconds, &left));
            return Native.ToTimeSpan(left);
        }

        private Status Run(in Command command, out Outcome outcome)
        {
            using var pins = Pins.Open();
            var (native, result) = (command.ToNative(pins), default(Outcome));
            var status = Allow(Native.statblock_world_run(Bits, &native, Native.Sized(&result)));
            outcome = result;
            return status;
        }

        private string Changes(Status status)
        {
            Check(status);
            return Native.Text(this, Bits, static (world, text, capacity, length) =>
                Native.statblock_world_changes(world, text, capacity, length));
        }
    }
}
