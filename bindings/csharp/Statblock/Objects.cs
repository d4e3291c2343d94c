#nullable enable

using System;

namespace Statblock
{
    /// <summary>The native library.</summary>
    public static class Library
    {
        /// <summary>Its release.</summary>
        public static Version Version
        {
            get
            {
                var number = (int)Native.statblock_version();
                return new Version(number / 1_000_000, number / 1000 % 1000, number % 1000);
            }
        }

        /// <summary>How many of its objects have been made and not disposed or collected, for finding leaks.</summary>
        public static long ObjectCount => (long)Native.statblock_object_count();
    }

    /// <summary>Something in native memory. Dispose it; otherwise it is freed when it is collected.</summary>
    public abstract class NativeObject : IDisposable
    {
        private readonly ObjectHandle _handle;

        private protected NativeObject(ulong bits) => _handle = new ObjectHandle(bits);

        internal ulong Bits => _handle.Bits;

        /// <inheritdoc/>
        public void Dispose()
        {
            _handle.Dispose();
            GC.SuppressFinalize(this);
        }
    }

    /// <summary>A copy of a world's state, for rolling back.</summary>
    public sealed unsafe class Snapshot : NativeObject
    {
        internal Snapshot(ulong bits) : base(bits) { }

        /// <summary>
        /// What a save of the world would have been when this was taken. Another thread can call it while the game goes
        /// on.
        /// </summary>
        public byte[] Save() => Save(default).ToArray();

        /// <summary>The same. It is made twice unless the buffer is large enough.</summary>
        public Span<byte> Save(Span<byte> buffer) =>
            Native.Fill(buffer, this, Bits, static (snapshot, bytes, capacity, length) =>
                Native.statblock_snapshot_save(snapshot, bytes, capacity, length));
    }

    /// <summary>An effect compiled for very many entities at once.</summary>
    public sealed class BulkEffect : NativeObject
    {
        internal BulkEffect(ulong bits) : base(bits) { }
    }

    /// <summary>An ability's user and params as they were at its activation, for a projectile to carry.</summary>
    /// <remarks>
    /// It is a struct, so that a shot makes no garbage, and so nothing collects it: dispose it. That ends all its
    /// copies.
    /// </remarks>
    public readonly unsafe struct Activation : IDisposable
    {
        internal Activation(ulong bits) => Bits = bits;

        /// <summary>Who activated it.</summary>
        public Entity User
        {
            get
            {
                Entity user;
                Native.Check(Native.statblock_activation_info(Bits, &user, null), null);
                return user;
            }
        }

        /// <summary>The ability that was activated.</summary>
        public AbilityId Ability
        {
            get
            {
                AbilityId ability;
                Native.Check(Native.statblock_activation_info(Bits, null, &ability), null);
                return ability;
            }
        }

        internal ulong Bits { get; }

        /// <inheritdoc/>
        public void Dispose() => _ = Native.statblock_free(Bits);
    }

    public readonly partial struct Outcome
    {
        /// <summary>What <see cref="Command.Launch"/> gave. Dispose it.</summary>
        public Activation Activation => new(_activation);
    }

    public readonly partial struct RuleActivation
    {
        /// <summary>For <see cref="World.ReportHit"/>. Dispose it.</summary>
        public Activation Activation => new(_activation);
    }

    public readonly partial struct Reading
    {
        /// <summary>From 0 to 1, and 0 when the maximum is 0.</summary>
        public double Fraction => Max > 0 ? Value / Max : 0;
    }
}
