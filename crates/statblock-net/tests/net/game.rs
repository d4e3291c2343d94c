//! The game that every test plays.

use std::sync::LazyLock;
use std::time::Duration;

use statblock::{Entity, Event, EventKind, Layer, Rules, World};
use statblock_net::{Client, ClientEvent, ClientId, Prediction, Request, Server, ServerEvent, View};

pub const FRAME: Duration = Duration::from_millis(10);

pub fn rules_with(more: &str) -> Rules {
    let (arena, more) =
        (Layer::new().file("arena.toml", include_str!("arena.toml")), Layer::new().file("more.toml", more));
    Rules::from_layers([Layer::pack("adventure").unwrap(), arena, more]).unwrap()
}

pub static RULES: LazyLock<Rules> = LazyLock::new(|| rules_with(""));

/// Looks an id up in [`RULES`].
macro_rules! id {
    ($kind:ident $name:expr) => {
        crate::game::RULES.$kind($name).unwrap()
    };
}
pub(crate) use id;

pub fn millis(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ (mixed >> 31)) % bound
    }

    pub fn percent(&mut self, chance: u64) -> bool {
        self.below(100) < chance
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u64) as usize]
    }
}

/// The same in both directions. Jitter reorders packets.
#[derive(Clone, Copy, Default)]
pub struct Line {
    pub delay: Duration,
    pub jitter: Duration,
    pub loss: u64,
    pub duplication: u64,
}

impl Line {
    pub fn round_trip(millis: u64) -> Self {
        Self { delay: Duration::from_millis(millis) / 2, ..Self::default() }
    }

    fn carry(
        self,
        packet: Vec<u8>,
        now: Duration,
        random: &mut Random,
        flying: &mut Vec<(Duration, Vec<u8>)>,
    ) {
        assert!(packet.len() <= statblock_net::MAX_PACKET);
        for _ in 0..1 + u8::from(random.percent(self.duplication)) {
            if !random.percent(self.loss) {
                let jitter = Duration::from_micros(random.below(self.jitter.as_micros() as u64 + 1));
                flying.push((now + self.delay + jitter, packet.clone()));
            }
        }
    }
}

pub struct Player {
    pub id: ClientId,
    pub client: Client,
    pub line: Line,
    pub events: Vec<Event>,
    pub notices: Vec<ClientEvent>,
    /// Every packet that the server sent it, and that it sent.
    pub received: Vec<Vec<u8>>,
    pub sent: Vec<Vec<u8>>,
    up: Vec<(Duration, Vec<u8>)>,
    down: Vec<(Duration, Vec<u8>)>,
}

impl Player {
    pub fn world(&self) -> &World {
        self.client.world()
    }

    fn collect(&mut self) {
        self.events.extend(self.client.world_mut().drain_events());
        self.notices.extend(std::iter::from_fn(|| self.client.poll_event()));
    }

    /// Takes the events so far, and gives the kinds and subjects of those that are of these kinds.
    pub fn take(&mut self, kinds: &[EventKind]) -> Vec<String> {
        self.collect();
        let events = std::mem::take(&mut self.events);
        let name = |event: &Event| {
            let subject = event.named(self.client.world().rules()).subject();
            format!("{} {}", event.kind().name(), subject.unwrap_or("-"))
        };
        events.iter().filter(|event| kinds.contains(&event.kind())).map(name).collect()
    }

    pub fn left(&self) -> Option<&'static str> {
        self.notices.iter().find_map(|notice| {
            if let ClientEvent::Left { reason, .. } = notice { Some(reason.name()) } else { None }
        })
    }

    pub fn mispredictions(&self, about: Entity) -> Vec<Prediction> {
        let wrong = |notice: &ClientEvent| match *notice {
            ClientEvent::Mispredicted { entity, prediction, .. } if entity == about => Some(prediction),
            _ => None,
        };
        self.notices.iter().filter_map(wrong).collect()
    }

    /// Leaves, which settles the predictions that are ahead of the server.
    pub fn leave(&mut self) {
        self.client.disconnect();
        self.collect();
    }

    /// The answers so far: `ok`, or the name of the refusal.
    pub fn answers(&self) -> Vec<&'static str> {
        let answer = |notice: &ClientEvent| match notice {
            ClientEvent::Confirmed { .. } => Some("ok"),
            ClientEvent::Refused { reason, .. } => Some(reason.name()),
            _ => None,
        };
        self.notices.iter().filter_map(answer).collect()
    }
}

pub struct Game {
    pub world: World,
    pub server: Server,
    pub players: Vec<Player>,
    pub events: Vec<Event>,
    pub notices: Vec<ServerEvent>,
    pub random: Random,
    pub frame: Duration,
    pub is_paused: bool,
    pub allows: fn(&World, &Request) -> bool,
    now: Duration,
}

impl Game {
    pub fn new(seed: u64) -> Self {
        Self {
            world: World::with_seed(RULES.clone(), seed),
            server: Server::new(),
            players: Vec::new(),
            events: Vec::new(),
            notices: Vec::new(),
            random: Random(seed),
            frame: FRAME,
            is_paused: false,
            allows: |_, _| true,
            now: Duration::ZERO,
        }
    }

    /// A ranger, a goblin, and two clients whose clocks have settled: 0 owns the ranger and 1 watches.
    pub fn duel(line: Line) -> (Self, Entity, Entity) {
        let mut game = Self::new(1);
        let (hero, goblin) = (game.spawn("Ranger"), game.spawn("Goblin"));
        game.join(line, Some(hero));
        game.join(line, None);
        game.run(millis(5000));
        game.events.clear();
        game.players.iter_mut().for_each(|player| player.events.clear());
        (game, hero, goblin)
    }

    pub fn spawn(&mut self, kit: &str) -> Entity {
        self.world.spawn_kit(id!(kit kit)).unwrap()
    }

    /// A client that sees everything.
    pub fn join(&mut self, line: Line, owns: Option<Entity>) -> usize {
        let (id, client) = (self.connect(owns), Client::new(self.world.rules().clone()));
        let (events, notices, received, sent, up, down) = Default::default();
        self.players.push(Player { id, client, line, events, notices, received, sent, up, down });
        self.players.len() - 1
    }

    /// A new connection over the same line, where packets of the old one may still be on their way.
    pub fn rejoin(&mut self, player: usize, owns: Entity) {
        self.server.disconnect(self.players[player].id, "rejoining");
        let id = self.connect(Some(owns));
        let player = &mut self.players[player];
        (player.id, player.client) = (id, Client::new(self.world.rules().clone()));
        player.events.clear();
    }

    fn connect(&mut self, owns: Option<Entity>) -> ClientId {
        let id = self.server.connect();
        self.server.show_all(id, true);
        owns.into_iter().for_each(|entity| self.server.set_view(id, entity, View::Owner));
        id
    }

    pub fn step(&mut self) {
        for player in &mut self.players {
            player.collect();
            while let Some(packet) = player.client.poll_packet() {
                player.sent.push(packet.clone());
                player.line.carry(packet, self.now, &mut self.random, &mut player.up);
            }
            for (_, packet) in player.up.extract_if(.., |(due, _)| *due <= self.now) {
                let _ = self.server.handle_packet(player.id, &packet);
            }
        }
        // Draining first shows that the server does not depend on the host's order.
        self.events.extend(self.world.drain_events());
        self.now += self.frame;
        match self.is_paused {
            true => self.server.update_with(&mut self.world, self.frame, self.allows),
            false => assert!(self.server.advance_with(&mut self.world, self.frame, self.allows).is_zero()),
        }
        self.events.extend(self.world.drain_events());
        self.notices.extend(std::iter::from_fn(|| self.server.poll_event()));
        while let Some((id, packet)) = self.server.poll_packet() {
            if let Some(player) = self.players.iter_mut().find(|player| player.id == id) {
                player.received.push(packet.clone());
                player.line.carry(packet, self.now, &mut self.random, &mut player.down);
            }
        }
        for player in &mut self.players {
            for (_, packet) in player.down.extract_if(.., |(due, _)| *due <= self.now) {
                let _ = player.client.handle_packet(&packet);
            }
            player.client.advance(self.frame);
            player.collect();
        }
    }

    pub fn run(&mut self, span: Duration) {
        (0..span.as_nanos() / self.frame.as_nanos()).for_each(|_| self.step());
    }

    /// Pauses the world until every client has come to its time with nothing left to hear, and compares them.
    pub fn assert_agreement(&mut self) {
        self.is_paused = true;
        self.run(millis(1000));
        let differs = |game: &Self| {
            game.players.iter().enumerate().find_map(|(number, player)| {
                let time =
                    (player.world().now() != game.world.now()).then(|| format!("{:?}", player.world()));
                let difference =
                    time.or_else(|| Some(format!("{:?}", player.client.find_difference(&game.world)?)));
                Some(format!("client {number}: {}, left: {:?}", difference?, player.left()))
            })
        };
        for _ in 0..20 {
            if differs(self).is_some() {
                self.run(millis(500));
            }
        }
        assert_eq!(differs(self), None);
        self.is_paused = false;
    }

    pub fn payload(&self, player: usize) -> u64 {
        self.server.traffic(self.players[player].id).unwrap().payload
    }

    pub fn count(&self, kind: EventKind) -> usize {
        self.events.iter().filter(|event| event.kind() == kind).count()
    }
}

/// One entity's events of these vitals, or with none named of all, which must be the same on every machine.
pub fn vital_events(events: &[Event], entity: Entity, vitals: &[&str]) -> Vec<Event> {
    let kinds = [EventKind::VitalChanged, EventKind::VitalDepleted, EventKind::VitalFull];
    let is_wanted = |event: &&Event| {
        event.entity() == entity
            && kinds.contains(&event.kind())
            && (vitals.is_empty() || event.named(&RULES).subject().is_some_and(|name| vitals.contains(&name)))
    };
    events.iter().filter(is_wanted).cloned().collect()
}
