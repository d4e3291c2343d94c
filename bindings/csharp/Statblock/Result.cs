#nullable enable

using System;

namespace Statblock
{
    /// <summary>
    /// Whether a command happened. A refusal is part of normal play, so it throws nothing and allocates nothing.
    /// </summary>
    public readonly struct Result
    {
        internal Result(Status status) => Status = status;

        /// <summary>Why it was refused, if it was. <see cref="LastError"/> has the details.</summary>
        public Status Status { get; }

        /// <summary>Whether it happened.</summary>
        public bool IsOk => Status == Status.Ok;

        /// <summary>For a command that you do not expect to be refused.</summary>
        /// <exception cref="StatblockException">It was refused.</exception>
        public void ThrowIfRefused()
        {
            if (!IsOk)
            {
                throw new StatblockException(Status, $"The command was refused: {Status}.");
            }
        }
    }

    /// <summary>What a command gave back, or why it was refused.</summary>
    public readonly struct Result<T>
    {
        private readonly T _value;

        internal Result(Status status, T value) => (Status, _value) = (status, value);

        /// <inheritdoc cref="Result.Status"/>
        public Status Status { get; }

        /// <inheritdoc cref="Result.IsOk"/>
        public bool IsOk => Status == Status.Ok;

        /// <summary>What it gave back.</summary>
        /// <exception cref="StatblockException">It was refused.</exception>
        public T Value
        {
            get
            {
                new Result(Status).ThrowIfRefused();
                return _value;
            }
        }

        /// <summary>Whether it happened, and what it gave back if so.</summary>
        public bool TryGetValue(out T value)
        {
            value = _value;
            return IsOk;
        }
    }

    /// <summary>A call that was a mistake, data that cannot be used, or a refusal where a value was needed.</summary>
    public sealed class StatblockException : Exception
    {
        internal StatblockException(Status status, string message) : base(message) => Status = status;

        /// <summary>What went wrong, for code to branch on.</summary>
        public Status Status { get; }
    }

    /// <summary>
    /// The last refusal or failure on this thread. Ask before your next call, and before any <c>await</c>.
    /// </summary>
    public static unsafe class LastError
    {
        /// <summary>What went wrong, in words.</summary>
        public static string Message => Native.Text(Native.statblock_last_message());

        /// <summary>The name of the tag, vital, effect, area or ability that stood in the way; or empty.</summary>
        public static string Subject => Native.Text(Read().Subject);

        /// <summary>For a cooldown, the time until the next charge returns.</summary>
        public static TimeSpan Wait => Native.ToTimeSpan(Read().Wait);

        /// <summary>Which command of a batch was refused; -1 if it was no single one.</summary>
        public static int Index => (int)Read().Index;

        private static NativeErrorInfo Read()
        {
            NativeErrorInfo info;
            Native.Check(Native.statblock_last_error(Native.Sized(&info)), null);
            return info;
        }
    }
}
