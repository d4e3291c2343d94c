//! A server and a client in memory, and a stand-in for either that sends what the fuzzer says.

use std::time::Duration;

use statblock::replica::{Input, Output};
use statblock::{Rules, SurfaceId, World};
use statblock_net::{Client, ClientId, MAX_PACKET, Server, View};

use crate::play;

pub const FRAME: Duration = Duration::from_millis(20);
const BYE: u8 = 1;
pub const WELCOME: u8 = 2;
const DATA: u8 = 3;
const DATA_WITH_PING: u8 = 4;

/// An input is a list of these, each stored as its kind, its length and its bytes.
#[derive(Clone, Copy)]
pub enum Move<'a> {
    /// It arrives whole and in order.
    Message(&'a [u8]),
    /// It is given the connection's token, and nothing else.
    Packet(&'a [u8]),
    /// The side under test does something of its own, and lets time pass.
    Turn(u8),
}

pub fn moves(data: &[u8]) -> impl Iterator<Item = Move<'_>> {
    let mut input = Input(data);
    let next = move || {
        let (kind, length) = (input.byte().ok()?, input.number().ok()?);
        let mut bytes = || input.bytes(input.0.len().min(length as usize)).ok();
        Some(match kind % 3 {
            0 => Move::Message(bytes()?),
            1 => Move::Packet(bytes()?),
            _ => Move::Turn(length as u8),
        })
    };
    std::iter::from_fn(next).take(100)
}

impl Move<'_> {
    fn write(self, out: &mut Vec<u8>) {
        let (kind, length, bytes) = match self {
            Self::Message(bytes) => (0, bytes.len(), bytes),
            Self::Packet(bytes) => (1, bytes.len(), bytes),
            Self::Turn(turn) => (2, turn.into(), &[][..]),
        };
        out.push(kind);
        out.number(length as u64);
        out.extend(bytes);
    }
}

pub struct Sender {
    token: [u8; 4],
    chunks: u64,
}

impl Sender {
    pub fn new(token: [u8; 4]) -> Self {
        Self { token, chunks: 0 }
    }

    pub fn packets(&mut self, step: Move<'_>) -> Vec<Vec<u8>> {
        match step {
            Move::Message(message) => {
                let mut stream = Vec::new();
                stream.number(message.len() as u64);
                stream.extend(message);
                stream.chunks(MAX_PACKET / 2).map(|chunk| self.chunk(chunk)).collect()
            }
            Move::Packet([BYE, rest @ ..]) => vec![[&[BYE][..], &self.token, &[0; 4], rest].concat()],
            Move::Packet([kind @ (DATA | DATA_WITH_PING), rest @ ..]) => {
                vec![[&[*kind][..], &self.token, rest].concat()]
            }
            Move::Packet(packet) => vec![packet.to_vec()],
            Move::Turn(_) => Vec::new(),
        }
    }

    fn chunk(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut packet = [&[DATA][..], &self.token, &[0, 0]].concat();
        packet.number(self.chunks);
        packet.number(bytes.len() as u64);
        packet.extend(bytes);
        self.chunks += 1;
        packet
    }
}

/// How long a turn takes.
pub fn span(turn: u8) -> Duration {
    FRAME * [1, 1, 1, 1, 0, 5, 30, 150][usize::from(turn >> 5)]
}

/// What a player does in a turn.
pub fn act(client: &mut Client, turn: u8) {
    let (world, pick) = (client.world(), usize::from(turn >> 2 & 7));
    let Some(hero) = world.entities().find(|&entity| client.owns(entity)) else { return };
    let (foe, surface) = (world.entities().last().unwrap(), world.rules().all::<SurfaceId>().nth(pick));
    let ability = world.abilities(hero).unwrap().take(pick + 1).last();
    let _ = match (turn & 3, ability) {
        (1, Some(ability)) => client.activate(hero, ability.at(foe).origin([1.0, 0.5, 0.0])).map(drop),
        (2, Some(ability)) => client.cancel(hero, ability).map(drop),
        (3, _) => client.predict_surface(hero, surface),
        _ => Ok(()),
    };
}

/// A server with one honest client, which owns the first entity and sees all.
pub struct Game {
    pub world: World,
    pub server: Server,
    pub client: Client,
    id: ClientId,
}

impl Game {
    pub fn new(rules: &Rules) -> Self {
        let (mut world, mut server) = (play::world(rules), Server::new());
        play::commands(&mut world, 0);
        let id = server.connect();
        server.show_all(id, true);
        server.set_view(id, play::few_entities(&world)[0], View::Owner);
        Self { world, server, client: Client::new(rules.clone()), id }
    }

    /// Gives the packets that went to the server, and those that came from it.
    pub fn turn(&mut self, span: Duration) -> [Vec<Vec<u8>>; 2] {
        let up: Vec<_> = std::iter::from_fn(|| self.client.poll_packet()).collect();
        up.iter().for_each(|packet| self.server.handle_packet(self.id, packet).unwrap());
        self.server.advance(&mut self.world, span);
        let down: Vec<_> = std::iter::from_fn(|| self.server.poll_packet()).collect();
        for (_, packet) in down.iter().filter(|(id, _)| *id == self.id) {
            self.client.handle_packet(packet).unwrap();
        }
        self.client.advance(span);
        [up, down.into_iter().map(|(_, packet)| packet).collect()]
    }
}

/// What was sent in real games: to the server if `direction` is 0, and from it if 1.
pub fn seeds(direction: usize) -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (index, rules) in crate::rules::KNOWN.iter().enumerate() {
        for round in 0..8 {
            let (mut game, mut stream) = (Game::new(rules), Stream::default());
            let (mut messages, mut packets) = (vec![index as u8], vec![index as u8]);
            let commands = play::commands(&mut game.world, round);
            let mut batches = commands.chunks(commands.len().div_ceil(5));
            for turn in [0, 0, 1 + 4 * round as u8, 3, 0xc5, 2] {
                batches.next().into_iter().flatten().for_each(|command| drop(game.world.run(command)));
                for packet in &game.turn(span(turn))[direction] {
                    if let [kind @ (DATA | DATA_WITH_PING), _, _, _, _, rest @ ..] = &packet[..] {
                        Move::Packet(&[&[*kind], rest].concat()).write(&mut packets);
                        stream.add(*kind, rest, &mut messages);
                    }
                }
                act(&mut game.client, turn);
                Move::Turn(turn).write(&mut messages);
                Move::Turn(turn).write(&mut packets);
            }
            Move::Packet(&[BYE, 0]).write(&mut packets);
            seeds.push(messages);
            seeds.extend((round == 0).then_some(packets));
        }
    }
    seeds
}

/// The messages inside packets of which none is lost.
#[derive(Default)]
struct Stream {
    chunks: u64,
    bytes: Vec<u8>,
}

impl Stream {
    fn add(&mut self, kind: u8, rest: &[u8], messages: &mut Vec<u8>) {
        let mut input = Input(rest);
        for _ in 0..if kind == DATA_WITH_PING { 3 } else { 0 } {
            input.word(0).unwrap();
        }
        let _acknowledgement = (input.number(), input.number());
        while let (Ok(number), Ok(length)) = (input.number(), input.number()) {
            let chunk = input.bytes(length as usize).unwrap();
            if number == self.chunks {
                self.chunks += 1;
                self.bytes.extend(chunk);
            }
        }
        loop {
            let mut input = Input(&self.bytes);
            let Ok(message) = input.number().and_then(|length| input.bytes(length as usize)) else { return };
            Move::Message(message).write(messages);
            self.bytes = input.0.to_vec();
        }
    }
}
