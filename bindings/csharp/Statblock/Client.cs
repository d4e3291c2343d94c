#nullable enable

using System;

namespace Statblock
{
    /// <summary>A client's settings. One that is zero keeps its default.</summary>
    public sealed class ClientOptions
    {
        /// <summary>How long the server may send nothing before the client gives up; 10 s.</summary>
        public TimeSpan Timeout { get; set; }

        /// <summary>How much earlier than needed a request aims to reach the server; 20 ms.</summary>
        public TimeSpan Margin { get; set; }
    }

    /// <summary>
    /// A connection to a server, and a world that only the server changes. Entities have the server's handles.
    /// </summary>
    public sealed unsafe class Client : OwnedWorld
    {
        private readonly byte[] _packet = new byte[Server.MaxPacket];

        /// <summary>A client that is about to join a server with the same rules.</summary>
        public Client(Rules rules, ClientOptions? options = null)
            : base(Create(rules, options ?? new ClientOptions())) { }

        /// <summary>Whether it is connected, and the server's time.</summary>
        public ClientInfo Connection
        {
            get
            {
                ClientInfo info;
                Check(Native.statblock_client_connection(Bits, Native.Sized(&info)));
                return info;
            }
        }

        /// <summary>Why the connection ended, in words, once that event has been polled.</summary>
        public string Reason => Native.Text(this, Bits, static (client, text, capacity, length) =>
            Native.statblock_client_reason(client, text, capacity, length));

        /// <summary>
        /// If the event last polled is a refusal: the message that the server's check gave. Otherwise it is empty.
        /// </summary>
        public string GetEventMessage() => Native.Text(this, Bits, static (client, text, capacity, length) =>
            Native.statblock_client_event_message(client, text, capacity, length));

        /// <summary>Whether the server has made it the entity's owner.</summary>
        public bool Owns(Entity entity)
        {
            uint owns;
            Check(Native.statblock_client_owns(Bits, entity, &owns));
            return owns != 0;
        }

        /// <summary>
        /// Takes a packet from the server. If it gives false, the packet was bad, and has done no harm.
        /// </summary>
        public bool HandlePacket(ReadOnlySpan<byte> packet)
        {
            fixed (byte* bytes = packet)
            {
                return Native.Unless(
                    Status.BadPacket, Native.statblock_client_handle_packet(Bits, bytes, (nuint)packet.Length), this);
            }
        }

        /// <summary>Takes in what the server has sent, and moves the world on. Call it each frame.</summary>
        public void Advance(TimeSpan span) => Check(Native.statblock_client_advance(Bits, Native.Nanoseconds(span)));

        /// <inheritdoc cref="Advance(TimeSpan)"/>
        public void Advance(double seconds) =>
            Check(Native.statblock_client_advance(Bits, Native.Nanoseconds(seconds)));

        /// <summary>
        /// Uses an ability of an owned entity at once. The server confirms or refuses the request later.
        /// </summary>
        public Result<RequestId> Activate(Entity user, AbilityId ability, Entity target = default) =>
            Predict(Command.Activate(user, ability, target));

        /// <summary>Cancels a running ability of an owned entity at once.</summary>
        public Result<RequestId> Cancel(Entity user, AbilityId ability) => Predict(Command.Cancel(user, ability));

        /// <summary>
        /// Reports what an owned entity stands on, which may be none. The server is not told: its host reports that
        /// too.
        /// </summary>
        public Result PredictSurface(Entity entity, SurfaceId surface) =>
            new(Predict(surface.IsNone ? Command.StepOff(entity) : Command.Stand(entity, surface)).Status);

        /// <summary>Any of those as a command, such as an activation with more targets or with hit data.</summary>
        public Result<RequestId> Predict(in Command command) => Ask(command, isPredicted: true);

        /// <summary>Sends a command that activates, and shows nothing until the server has answered.</summary>
        public Result<RequestId> Request(in Command command) => Ask(command, isPredicted: false);

        /// <summary>
        /// Takes the next packet to send. Poll until there is none at the end of each frame; each poll reuses the
        /// memory.
        /// </summary>
        public bool TryPollPacket(out ReadOnlySpan<byte> packet)
        {
            nuint length;
            fixed (byte* bytes = _packet)
            {
                Check(Native.statblock_client_poll_packet(Bits, bytes, Server.MaxPacket, &length));
            }
            packet = _packet.AsSpan(0, (int)length);
            return length > 0;
        }

        /// <summary>Takes the next event of the connection, oldest first.</summary>
        public bool TryPollEvent(out ClientEvent next)
        {
            ClientEvent polled;
            Check(Native.statblock_client_poll_event(Bits, Native.Sized(&polled)));
            next = polled;
            return polled.Kind != ClientEventKind.None;
        }

        /// <summary>Leaves. Poll for packets once more, so that the server is told.</summary>
        public void Disconnect() => Check(Native.statblock_client_disconnect(Bits));

        private static ulong Create(Rules rules, ClientOptions options)
        {
            var native = new NativeClientOptions
            {
                Timeout = Native.Nanoseconds(options.Timeout),
                Margin = Native.Nanoseconds(options.Margin),
            };
            ulong client;
            Native.Check(Native.statblock_client_new(rules.Bits, Native.Sized(&native), &client), rules);
            return client;
        }

        private Result<RequestId> Ask(in Command command, bool isPredicted)
        {
            using var pins = Pins.Open();
            var (native, request) = (command.ToNative(pins), default(RequestId));
            var status = isPredicted
                ? Native.statblock_client_predict(Bits, &native, &request)
                : Native.statblock_client_request(Bits, &native, &request);
            return new(Allow(status), request);
        }
    }
}
