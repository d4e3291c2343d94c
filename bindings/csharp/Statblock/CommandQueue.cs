#nullable enable

namespace Statblock
{
    /// <summary>
    /// Collects commands from any thread, until <see cref="World.RunQueue"/> runs them in the order of their arrival.
    /// </summary>
    [System.Diagnostics.CodeAnalysis.SuppressMessage("Naming", "CA1711", Justification = "It is named as in Rust.")]
    public sealed unsafe class CommandQueue : NativeObject
    {
        /// <summary>An empty queue.</summary>
        public CommandQueue() : base(Create()) { }

        /// <summary>Copies a command to the end of the queue. It makes no garbage.</summary>
        public void Push(in Command command) => Push(command, null);

        /// <summary>The same, for a command whose result you want. Dispose the ticket.</summary>
        public Ticket PushWithTicket(in Command command)
        {
            ulong ticket;
            Push(command, &ticket);
            return new Ticket(ticket);
        }

        private static ulong Create()
        {
            ulong queue;
            Native.Check(Native.statblock_queue_new(&queue), null);
            return queue;
        }

        private void Push(in Command command, ulong* ticket)
        {
            using var pins = Pins.Open();
            var native = command.ToNative(pins);
            Native.Check(Native.statblock_queue_push(Bits, &native, ticket), this);
        }
    }

    /// <summary>Where a queued command's result arrives. Disposing it does not stop the command.</summary>
    public sealed unsafe class Ticket : NativeObject
    {
        internal Ticket(ulong bits) : base(bits) { }

        /// <summary>Whether the command has run.</summary>
        public bool IsDone
        {
            get
            {
                uint isDone;
                Native.Check(Native.statblock_ticket_is_done(Bits, &isDone), this);
                return isDone != 0;
            }
        }

        /// <summary>What <see cref="World.Run(in Command)"/> would have given.</summary>
        /// <exception cref="StatblockException">The command has not run yet, or was a mistake.</exception>
        public Result<Outcome> GetResult()
        {
            var outcome = default(Outcome);
            var status = Native.Allow(Native.statblock_ticket_result(Bits, Native.Sized(&outcome)), this);
            return new(status, outcome);
        }
    }
}
