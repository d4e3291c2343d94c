#nullable enable

using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Statblock
{
    /// <summary>The C interface's conventions, each written once.</summary>
    internal static unsafe partial class Native
    {
#if (UNITY_IOS || UNITY_TVOS || UNITY_VISIONOS || UNITY_SWITCH || UNITY_WEBGL) && !UNITY_EDITOR
        private const string Library = "__Internal";
#else
        private const string Library = "statblock_ffi";
#endif
        private const long NanosecondsPerTick = 100;
        private const int FirstMistake = (int)Status.Invalid;

        private static readonly UTF8Encoding Strict = new(false, throwOnInvalidBytes: true);

        /// <summary>A function that ends in a buffer, its capacity and a count.</summary>
        internal delegate Status ListCall<in TArguments, T>(
            TArguments arguments, T* items, nuint capacity, nuint* count) where T : unmanaged;

        /// <summary>Throws unless the call succeeded. The owner's handle is not finalized before that.</summary>
        internal static void Check(Status status, object? owner)
        {
            GC.KeepAlive(owner);
            if (status != Status.Ok)
            {
                throw status == Status.BadHandle
                    ? new ObjectDisposedException(null, LastError.Message)
                    : new StatblockException(status, LastError.Message);
            }
        }

        /// <summary>Throws for a mistake, and lets the game's refusals through.</summary>
        internal static Status Allow(Status status, object? owner)
        {
            Check((int)status < FirstMistake ? Status.Ok : status, owner);
            return status;
        }

        /// <summary>Whether the call succeeded. It throws for any other failure than the expected one.</summary>
        internal static bool Unless(Status expected, Status status, object owner)
        {
            Check(status == expected ? Status.Ok : status, owner);
            return status == Status.Ok;
        }

        /// <summary>Writes the size that a struct begins with.</summary>
        internal static T* Sized<T>(T* first) where T : unmanaged
        {
            if (first != null && sizeof(T) >= sizeof(uint))
            {
                *(uint*)first = (uint)sizeof(T);
            }
            return first;
        }

        /// <summary>The part of the buffer that was filled; or a new array, if the buffer is too small.</summary>
        internal static Span<T> Fill<TArguments, T>(
            Span<T> buffer, object owner, TArguments arguments, ListCall<TArguments, T> call) where T : unmanaged
        {
            while (true)
            {
                nuint count = 0;
                Status status;
                fixed (T* items = buffer)
                {
                    status = call(arguments, Sized(items), (nuint)buffer.Length, &count);
                }
                if (status != Status.TooSmall)
                {
                    Check(status, owner);
                    return buffer.Slice(0, (int)count);
                }
                // One more, for the zero after text.
                buffer = new T[checked((int)count + 1)];
            }
        }

        internal static string Text<TArguments>(object owner, TArguments arguments, ListCall<TArguments, byte> call) =>
            Strict.GetString(Fill(stackalloc byte[256], owner, arguments, call));

        internal static string Text(byte* terminated) => Marshal.PtrToStringUTF8((IntPtr)terminated) ?? "";

        internal static byte[] Terminated(string text, string parameter)
        {
            if ((text ?? throw new ArgumentNullException(parameter)).Contains('\0'))
            {
                throw new ArgumentException("The text contains a null character.", parameter);
            }
            return Strict.GetBytes(text + '\0');
        }

        internal static TimeSpan ToTimeSpan(long nanoseconds) =>
            nanoseconds == long.MaxValue ? TimeSpan.MaxValue : new TimeSpan(nanoseconds / NanosecondsPerTick);

        /// <summary>What is too long is forever, and the library refuses what is negative.</summary>
        internal static long Nanoseconds(TimeSpan span) =>
            span.Ticks >= long.MaxValue / NanosecondsPerTick ? long.MaxValue
            : Math.Max(span.Ticks, long.MinValue / NanosecondsPerTick) * NanosecondsPerTick;

        internal static long Nanoseconds(double seconds) =>
            !(seconds >= 0) ? throw new ArgumentOutOfRangeException(nameof(seconds), seconds, "It must be at least 0.")
            : seconds >= long.MaxValue / 1e9 ? long.MaxValue
            : (long)(0.5 + 1e9 * seconds);
    }

    /// <summary>Owns one of the library's objects, whose handle has 64 bits even where a pointer has fewer.</summary>
    /// <remarks>
    /// Calls need not count references: the library looks each handle up, and refuses one that has been freed.
    /// </remarks>
    internal class ObjectHandle : SafeHandle
    {
        internal ObjectHandle(ulong bits) : base(IntPtr.Zero, ownsHandle: true) => Bits = bits;

        internal ulong Bits { get; }

        public override bool IsInvalid => Bits == 0;

        protected override bool ReleaseHandle() => Native.statblock_free(Bits) == Status.Ok;
    }

    /// <summary>
    /// IL2CPP and Mono's ahead-of-time compiler make a native entry for a static method with an attribute of this name.
    /// </summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type signature) => Signature = signature;

        public Type Signature { get; }
    }
}
