#nullable enable

using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Statblock
{
    /// <summary>
    /// What a <see cref="World"/> and a <see cref="Client"/> share: they own a world, drain its events and supply its
    /// calculations.
    /// </summary>
    public abstract unsafe partial class OwnedWorld : WorldView, IDisposable
    {
        private readonly WorldHandle _handle;
        private readonly Dictionary<string, NativeCalculation> _calculations = new();
        private WorldEvent[] _events = Array.Empty<WorldEvent>();

        private protected OwnedWorld(ulong bits) => (Bits, _handle) = (bits, new WorldHandle(bits));

        /// <summary>The rules that it runs on now, such as those that a server has sent. Dispose the result.</summary>
        public Rules GetRules()
        {
            ulong rules;
            Check(Native.statblock_world_rules(Bits, &rules));
            return new Rules(rules);
        }

        /// <summary>Takes the events since the last drain, oldest first. The next drain reuses their memory.</summary>
        public ReadOnlySpan<WorldEvent> DrainEvents()
        {
            nuint count;
            Check(Native.statblock_world_event_count(Bits, &count));
            if ((int)count > _events.Length)
            {
                _events = new WorldEvent[Math.Max((int)count, 2 * _events.Length)];
            }
            fixed (WorldEvent* events = _events)
            {
                Check(Native.statblock_world_drain_events(Bits, Native.Sized(events), (nuint)_events.Length, &count));
            }
            return _events.AsSpan(0, (int)count);
        }

        /// <summary>An event of the last drain, by its position there, as a line for a log.</summary>
        public string GetEventText(int index) =>
            Native.Text(this, (Bits, Index: checked((nuint)index)), static (of, text, capacity, length) =>
                Native.statblock_world_event_text(of.Bits, of.Index, text, capacity, length));

        /// <summary>
        /// Takes as many of the activations that the rules have made as fit, oldest first. Dispose each.
        /// </summary>
        public Span<RuleActivation> DrainActivations(Span<RuleActivation> buffer)
        {
            nuint count;
            fixed (RuleActivation* first = buffer)
            {
                Check(Native.statblock_world_drain_activations(
                    Bits, Native.Sized(first), (nuint)buffer.Length, &count));
            }
            return buffer.Slice(0, (int)count);
        }

        /// <summary>Records only these kinds of event from now on; at first all are recorded.</summary>
        public void SetRecordedEvents(params EventKind[] kinds)
        {
            fixed (EventKind* first = kinds ?? throw new ArgumentNullException(nameof(kinds)))
            {
                Check(Native.statblock_world_set_recorded_events(Bits, first, (nuint)kinds.Length));
            }
        }

        /// <summary>Sets how many events may wait undrained before later ones are dropped.</summary>
        public void SetEventLimit(int limit) =>
            Check(Native.statblock_world_set_event_limit(Bits, checked((nuint)limit)));

        /// <summary>
        /// Supplies a calculation that the rules declare with <c>native = true</c>. It stays through loads and reloads.
        /// </summary>
        public void Register(string name, NativeCalculation calculation)
        {
            var target = _handle.Lend(calculation ?? throw new ArgumentNullException(nameof(calculation)));
            fixed (byte* text = Native.Terminated(name, nameof(name)))
            {
                Check(Native.statblock_world_register(Bits, text, CalculationContext.Entry, target, IntPtr.Zero));
            }
            lock (_calculations)
            {
                _calculations[name] = calculation;
            }
        }

        /// <inheritdoc/>
        /// <exception cref="StatblockException">It was called from a calculation.</exception>
        public void Dispose()
        {
            // Inside a callback the library would refuse to free it, and a safe handle does not ask twice.
            long now;
            var status = _handle.IsClosed ? Status.Ok : Native.statblock_world_now(Bits, &now);
            Check(status == Status.Reentrant ? status : Status.Ok);
            _handle.Dispose();
            GC.SuppressFinalize(this);
        }

        /// <summary>
        /// The library holds calculations weakly, so a world is collected even if one of them refers to it.
        /// </summary>
        private sealed class WorldHandle : ObjectHandle
        {
            private readonly List<GCHandle> _lent = new();

            internal WorldHandle(ulong bits) : base(bits) { }

            internal void* Lend(object target)
            {
                var lent = GCHandle.Alloc(target, GCHandleType.Weak);
                lock (_lent)
                {
                    _lent.Add(lent);
                }
                return (void*)GCHandle.ToIntPtr(lent);
            }

            protected override bool ReleaseHandle()
            {
                var isFreed = base.ReleaseHandle();
                _lent.ForEach(lent => lent.Free());
                return isFreed;
            }
        }
    }
}
