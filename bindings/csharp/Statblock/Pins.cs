#nullable enable

using System;
using System.Buffers;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Statblock
{
    /// <summary>Keeps what a native struct points to in place, until it is disposed. It makes no garbage.</summary>
    internal readonly unsafe ref struct Pins
    {
        [ThreadStatic] private static List<MemoryHandle>? t_stack;

        private readonly List<MemoryHandle> _stack;
        private readonly int _start;

        private Pins(List<MemoryHandle> stack) => (_stack, _start) = (stack, stack.Count);

        internal static Pins Open() => new(t_stack ??= new List<MemoryHandle>());

        internal T* Pin<T>(ReadOnlyMemory<T> items) where T : unmanaged
        {
            if (items.IsEmpty)
            {
                return null;
            }
            var pin = items.Pin();
            _stack.Add(pin);
            return (T*)pin.Pointer;
        }

        /// <summary>Gives user data by which a callback finds the owner.</summary>
        internal void* KeepAlive(object owner)
        {
            var handle = GCHandle.Alloc(owner);
            _stack.Add(new MemoryHandle(null, handle));
            return (void*)GCHandle.ToIntPtr(handle);
        }

        public void Dispose()
        {
            for (var index = _start; index < _stack.Count; index++)
            {
                _stack[index].Dispose();
            }
            _stack.RemoveRange(_start, _stack.Count - _start);
        }
    }

    /// <summary>Commands in the C interface's form, until it is disposed.</summary>
    internal readonly unsafe ref struct NativeCommands
    {
        private readonly NativeCommand[] _rented;

        internal NativeCommands(ReadOnlySpan<Command> commands, Span<Outcome> outcomes, Pins pins)
        {
            if (!outcomes.IsEmpty && outcomes.Length < commands.Length)
            {
                throw new ArgumentException(
                    "There must be room for each command's outcome, or none.", nameof(outcomes));
            }
            _rented = ArrayPool<NativeCommand>.Shared.Rent(commands.Length);
            for (var index = 0; index < commands.Length; index++)
            {
                _rented[index] = commands[index].ToNative(pins);
            }
            First = pins.Pin<NativeCommand>(_rented);
        }

        internal NativeCommand* First { get; }

        public void Dispose() => ArrayPool<NativeCommand>.Shared.Return(_rented);
    }
}
