#nullable enable

using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Statblock
{
    /// <summary>
    /// Says whether a client may use an ability, by range, line of sight, teams and whatever else only the host knows.
    /// </summary>
    /// <remarks>
    /// It may read the world that it is given, and no other. An exception refuses, and is thrown again when the advance
    /// ends.
    /// </remarks>
    public delegate bool RequestCheck(WorldView world, in Request request, ReadOnlySpan<Entity> targets);

    /// <summary>A server's limits. One that is zero keeps its default.</summary>
    public sealed class ServerOptions
    {
        /// <summary>How long a client may send nothing before it is dropped; 10 s.</summary>
        public TimeSpan Timeout { get; set; }

        /// <summary>How many bytes may wait for a client before it is dropped; 8 MiB.</summary>
        public int Backlog { get; set; }

        /// <summary>How many requests a client may make in a second, and at once; 60.</summary>
        public int RequestsPerSecond { get; set; }
    }

    /// <summary>
    /// The connections of a host to its clients. It stands beside the host's world, and you carry its packets.
    /// </summary>
    /// <remarks>Use it from one thread at a time.</remarks>
    public sealed unsafe class Server : NativeObject
    {
        /// <summary>The most bytes that a packet has.</summary>
        public const int MaxPacket = Native.MaxPacket;

        private static readonly NativeAllow KeptEntry = Allow;
        private static readonly IntPtr Entry = Marshal.GetFunctionPointerForDelegate(KeptEntry);

        [ThreadStatic] private static WorldView? t_view;

        private readonly byte[] _packet = new byte[MaxPacket];
        private ExceptionDispatchInfo? _thrown;

        /// <summary>A server without clients.</summary>
        public Server(ServerOptions? options = null) : base(Create(options ?? new ServerOptions())) { }

        /// <summary>Asked just before each activation. Without one, any target that the client sees will do.</summary>
        public RequestCheck? Check { get; set; }

        /// <summary>
        /// For a <see cref="Check"/> to return, with the world that it was given: gives false, and tells the client the
        /// message.
        /// </summary>
        public static bool Refuse(WorldView world, string message)
        {
            fixed (byte* text = Native.Terminated(message, nameof(message)))
            {
                Native.Check(Native.statblock_server_refuse(world.Bits, text), world);
            }
            return false;
        }

        /// <summary>
        /// Makes room for a client that your transport has accepted. It sees nothing until it is given views.
        /// </summary>
        public ClientId Connect()
        {
            ClientId client;
            Native.Check(Native.statblock_server_connect(Bits, &client), this);
            return client;
        }

        /// <summary>Ends a connection, and tells the client why.</summary>
        public void Disconnect(ClientId client, string reason)
        {
            fixed (byte* text = Native.Terminated(reason, nameof(reason)))
            {
                Native.Check(Native.statblock_server_disconnect(Bits, client, text), this);
            }
        }

        /// <summary>Sets what a client gets of an entity.</summary>
        public void SetView(ClientId client, Entity entity, EntityView view) =>
            Native.Check(Native.statblock_server_set_view(Bits, client, entity, view), this);

        /// <summary>Sets a client's view of every entity that has not been given one; at first it is hidden.</summary>
        public void SetDefaultView(ClientId client, EntityView view) =>
            Native.Check(Native.statblock_server_set_default_view(Bits, client, view), this);

        /// <summary>Makes a client's view of every entity that has not been given one public, or else hidden.</summary>
        public void ShowAll(ClientId client, bool on) =>
            Native.Check(Native.statblock_server_show_all(Bits, client, on ? 1u : 0u), this);

        /// <summary>
        /// Takes a packet from a client. If it gives false, the packet was bad, and has done no harm.
        /// </summary>
        public bool HandlePacket(ClientId client, ReadOnlySpan<byte> packet)
        {
            fixed (byte* bytes = packet)
            {
                return Native.Unless(Status.BadPacket,
                    Native.statblock_server_handle_packet(Bits, client, bytes, (nuint)packet.Length), this);
            }
        }

        /// <summary>
        /// In place of the world's own advance. On the way it runs each request at the moment at which its client
        /// predicted it.
        /// </summary>
        public TimeSpan Advance(World world, TimeSpan span) => Run(world, Native.Nanoseconds(span), movesWorld: true);

        /// <inheritdoc cref="Advance(World, TimeSpan)"/>
        public TimeSpan Advance(World world, double seconds) =>
            Run(world, Native.Nanoseconds(seconds), movesWorld: true);

        /// <summary>
        /// The same, but only the connections' time moves on: for a world that is paused, or that you advance yourself.
        /// </summary>
        public void Update(World world, TimeSpan elapsed) => Run(world, Native.Nanoseconds(elapsed), movesWorld: false);

        /// <inheritdoc cref="Update(World, TimeSpan)"/>
        public void Update(World world, double seconds) => Run(world, Native.Nanoseconds(seconds), movesWorld: false);

        /// <summary>
        /// Takes the next packet to send. Poll until there is none after each advance; each poll reuses the memory.
        /// </summary>
        public bool TryPollPacket(out ClientId client, out ReadOnlySpan<byte> packet)
        {
            ClientId to;
            nuint length;
            fixed (byte* bytes = _packet)
            {
                Native.Check(Native.statblock_server_poll_packet(Bits, &to, bytes, MaxPacket, &length), this);
            }
            client = to;
            packet = _packet.AsSpan(0, (int)length);
            return length > 0;
        }

        /// <summary>Takes the next event, oldest first.</summary>
        public bool TryPollEvent(out ServerEvent next)
        {
            ServerEvent polled;
            Native.Check(Native.statblock_server_poll_event(Bits, Native.Sized(&polled)), this);
            next = polled;
            return polled.Kind != ServerEventKind.None;
        }

        /// <summary>If the event last polled is that a client left: why, in words.</summary>
        public string GetEventReason() => Native.Text(this, Bits, static (server, text, capacity, length) =>
            Native.statblock_server_event_reason(server, text, capacity, length));

        /// <summary>If the event last polled is an activation: its targets, and what else the client asked.</summary>
        public Span<Entity> GetEventRequest(out Request request, Span<Entity> buffer = default)
        {
            Request asked;
            var arguments = (Bits, Request: (IntPtr)Native.Sized(&asked));
            var targets = Native.Fill(buffer, this, arguments, static (of, items, capacity, count) =>
                Native.statblock_server_event_request(of.Bits, (Request*)of.Request, items, capacity, count));
            request = asked;
            return targets;
        }

        /// <summary>If the event last polled is an activation: that, for a projectile to carry. Dispose it.</summary>
        public Activation GetEventActivation()
        {
            ulong activation;
            Native.Check(Native.statblock_server_event_activation(Bits, &activation), this);
            return new Activation(activation);
        }

        private static ulong Create(ServerOptions options)
        {
            var native = new NativeServerOptions
            {
                Timeout = Native.Nanoseconds(options.Timeout),
                Backlog = checked((ulong)options.Backlog),
                RequestsPerSecond = checked((uint)options.RequestsPerSecond),
            };
            ulong server;
            Native.Check(Native.statblock_server_new(Native.Sized(&native), &server), null);
            return server;
        }

        [MonoPInvokeCallback(typeof(NativeAllow))]
        private static uint Allow(void* userData, ulong world, Request* request, Entity* targets, nuint count)
        {
            var server = (Server)GCHandle.FromIntPtr((IntPtr)userData).Target!;
            try
            {
                var view = WorldView.Lend(ref t_view, world);
                var aimedAt = new ReadOnlySpan<Entity>(targets, (int)count);
                return server.Check?.Invoke(view, in *request, aimedAt) == false ? 0u : 1u;
            }
            catch (Exception exception)
            {
                server._thrown ??= ExceptionDispatchInfo.Capture(exception);
                return 0;
            }
        }

        private TimeSpan Run(World world, long nanoseconds, bool movesWorld)
        {
            using var pins = Pins.Open();
            var self = pins.KeepAlive(this);
            long left = 0;
            Native.Check(movesWorld
                ? Native.statblock_server_advance(Bits, world.Bits, nanoseconds, Entry, self, &left)
                : Native.statblock_server_update(Bits, world.Bits, nanoseconds, Entry, self), world);
            var thrown = _thrown;
            _thrown = null;
            thrown?.Throw();
            return Native.ToTimeSpan(left);
        }
    }
}
