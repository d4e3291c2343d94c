using System;
using static Statblock.Tests.Program;

namespace Statblock.Tests
{
    /// <summary>A server and a client, with their packets carried by hand.</summary>
    internal sealed class MultiplayerTests : Fixture
    {
        private ClientId _player;

        public void APredictionIsConfirmedOrUndone()
        {
            using var server = new Server(new ServerOptions { Timeout = TimeSpan.FromSeconds(2) });
            using var client = Join(server);
            var (bolt, strike, speed) =
                (Rules.Ability("FrostBolt"), Rules.Ability("Strike"), Rules.Attribute("MoveSpeed"));
            server.Check = (WorldView world, in Request request, ReadOnlySpan<Entity> targets) =>
                request.Client == _player && world.GetVital(targets[0], Role.Health).Fraction == 1;

            var request = client.Activate(Hero, bolt, Goblin).Value;
            Check(client.GetVital(Hero, Role.Stamina).Value == 80 && client.DrainEvents().Length > 0);
            Play(server, client);
            Check(Hear(client, ClientEventKind.Confirmed).Request == request && client.GetValue(Goblin, speed) == 0.6);
            Check(server.TryPollEvent(out var activated) && activated.Kind == ServerEventKind.Activated);
            using var shot = server.GetEventActivation();
            Check(server.GetEventRequest(out var asked)[0] == Goblin && asked.Ability == bolt && shot.User == Hero);

            client.Activate(Hero, strike, Goblin);
            Play(server, client);
            Check(Hear(client, ClientEventKind.Refused).Refusal == Refusal.Target
                && client.CanActivate(Hero, strike).IsOk);
            var undone = Hear(client, ClientEventKind.Mispredicted);
            Check(undone.Prediction == Prediction.Activation && undone.Ability == strike);
            server.Check = (WorldView _, in Request _, ReadOnlySpan<Entity> _) => throw new TimeZoneNotFoundException();
            client.Request(Command.Activate(Hero, strike));
            Throws<TimeZoneNotFoundException>(() => Play(server, client));

            Check(!client.HandlePacket(new byte[3]) && client.Owns(Hero) && !client.Owns(Goblin)
                && client.Connection.IsConnected);
            server.Disconnect(_player, "bedtime");
            Play(server, client);
            Check(Hear(client, ClientEventKind.Left).Disconnect == Disconnect.Kicked
                && client.Reason.Contains("bedtime"));
        }

        public void ACheckTellsTheClientWhy()
        {
            using var server = new Server();
            using var client = Join(server);
            server.Check = (WorldView world, in Request _, ReadOnlySpan<Entity> _) => Server.Refuse(world, "too far");
            client.Activate(Hero, Rules.Ability("Strike"), Goblin);
            Play(server, client);
            Check(Hear(client, ClientEventKind.Refused).Refusal == Refusal.Target
                && client.GetEventMessage() == "too far");
        }

        public void AnInspectorSeesAbilitiesAndOwnsNothing()
        {
            using var server = new Server();
            using var client = Join(server);
            Check(client.GetAbilities(Goblin).Length == 0);
            server.SetDefaultView(_player, EntityView.Inspector);
            Play(server, client);
            Check(client.GetAbilities(Goblin).Length == 1 && !client.Owns(Goblin));
        }

        public void AFrameAllocatesNothing()
        {
            using var server = new Server();
            using var client = Join(server);
            var (strike, mud, checks) = (Rules.Ability("Strike"), Rules.Surface("Mud"), 0);
            server.Check = (WorldView world, in Request request, ReadOnlySpan<Entity> _) =>
                world.Contains(request.User) && ++checks > 0;
            CheckAllocatesNothing(warmUp: 2, rounds: 6, () =>
            {
                client.Activate(Hero, strike, Goblin);
                client.PredictSurface(Hero, mud);
                Play(server, client);
                client.DrainEvents();
                while (server.TryPollEvent(out _) || client.TryPollEvent(out _)) { }
            });
            Check(checks >= 3);
        }

        private static ClientEvent Hear(Client client, ClientEventKind kind)
        {
            ClientEvent next;
            do
            {
                Check(client.TryPollEvent(out next));
            }
            while (next.Kind != kind);
            return next;
        }

        private Client Join(Server server)
        {
            var client = new Client(Rules);
            _player = server.Connect();
            server.ShowAll(_player, true);
            server.SetView(_player, Hero, EntityView.Owner);
            Play(server, client);
            Check(server.TryPollEvent(out var joined) && joined.Client == _player);
            return client;
        }

        private void Play(Server server, Client client)
        {
            for (var frame = 0; frame < 12; frame++)
            {
                while (client.TryPollPacket(out var packet))
                {
                    server.HandlePacket(_player, packet);
                }
                server.Advance(World, 0.05);
                while (server.TryPollPacket(out _, out var packet))
                {
                    Check(client.HandlePacket(packet));
                }
                client.Advance(0.05);
            }
        }
    }
}
