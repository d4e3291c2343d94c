//! One connection, as the server has it.

use statblock::replica::{Publisher, Round};
use statblock::{Entity, World};

use super::ServerOptions;
use super::inbox::{Arrival, Inbox};
use super::sight::Sight;
use crate::frame::{Beat, Head};
use crate::link::{Link, Resend};
use crate::packet::{Hello, PROTOCOL_VERSION, Packet, Ping};
use crate::reasons::{Disconnect, PacketError};
use crate::{Nanos, limits};

/// What a server has sent to one client.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// Bytes of the messages that told of a change or answered a request, each counted once.
    pub payload: u64,
    /// Bytes of all packets: that, and heartbeats, acknowledgements and repeats.
    pub total: u64,
}

/// One round, as it concerns every client.
pub(super) struct Tidings<'a> {
    pub world: &'a World,
    pub round: Round,
    pub spawned: &'a [Entity],
    pub now: Nanos,
    pub is_paused: bool,
    pub options: &'a ServerOptions,
}

#[derive(Debug)]
pub(super) struct Peer {
    token: u32,
    /// The latest, until it has been answered.
    hello: Option<Hello>,
    /// The last frame, and when it was sent. `None` until the client has joined.
    told: Option<(Beat, Nanos)>,
    ping: Option<Ping>,
    link: Link,
    pub sight: Sight,
    pub inbox: Inbox,
    pub traffic: Traffic,
}

impl Peer {
    pub(super) fn new(token: u32, now: Nanos, options: &ServerOptions) -> Self {
        Self {
            token,
            hello: None,
            told: None,
            ping: None,
            link: Link::new(Resend::WhenOverdue, limits::REQUEST_BYTES, now),
            sight: Sight::default(),
            inbox: Inbox::new(options.requests_per_second),
            traffic: Traffic::default(),
        }
    }

    pub(super) fn has_joined(&self) -> bool {
        self.told.is_some()
    }

    /// What its client will know a farewell by.
    pub(super) fn key(&self) -> u64 {
        self.hello.filter(|_| !self.has_joined()).map_or(self.token.into(), |hello| hello.nonce)
    }

    /// Gives the reason if the packet ends the connection.
    pub(super) fn receive(
        &mut self,
        packet: Packet<'_>,
        arrival: Arrival,
    ) -> Result<Option<Disconnect>, PacketError> {
        match packet {
            Packet::Hello(hello) => self.hello = Some(hello),
            Packet::Bye { key, reason } if key == u64::from(self.token) => {
                // A client has no say in the reasons that are the server's to give.
                return Ok(Some(if let Disconnect::Protocol(_) = reason {
                    reason
                } else {
                    Disconnect::Left
                }));
            }
            Packet::Data { token, ping, rest } if token == self.token && self.has_joined() => {
                self.link.receive(arrival.now, rest).map_err(PacketError::malformed)?;
                self.ping = ping.map(|ping| Ping { arrived: arrival.world_time, ..ping }).or(self.ping);
                return Ok(self.read_requests(arrival).err());
            }
            _ => return Err(PacketError("it is not from this connection")),
        }
        Ok(None)
    }

    fn read_requests(&mut self, arrival: Arrival) -> Result<(), Disconnect> {
        while let Some(message) = self.link.message().map_err(Disconnect::malformed)? {
            self.inbox.receive(&message, arrival)?;
        }
        Ok(())
    }

    pub(super) fn poll(&mut self, now: Nanos, world_time: Nanos) -> Option<Vec<u8>> {
        self.told?;
        let packet = if let Some(Hello { nonce, .. }) = self.hello.take() {
            Packet::Welcome { nonce, token: self.token }.to_bytes()
        } else {
            let rest = self.link.poll(now, self.ping.is_some())?;
            let ping = self.ping.take().map(|ping| Ping { returned: world_time, ..ping });
            Packet::Data { token: self.token, ping, rest: &rest }.to_bytes()
        };
        self.traffic.total += packet.len() as u64;
        Some(packet)
    }

    /// Queues this round's frame, if there is anything to tell or a heartbeat is due.
    pub(super) fn tell(
        &mut self,
        tidings: &Tidings<'_>,
        publisher: &mut Publisher,
    ) -> Result<(), Disconnect> {
        let Tidings { world, now, is_paused, options, .. } = *tidings;
        self.link.count_arrivals(now);
        if self.link.silence(now) > options.timeout {
            return Err(Disconnect::TimedOut);
        }
        let (last, round) = match (self.told, self.hello) {
            (Some((last, _)), _) => (last, tidings.round),
            (None, None) => return Ok(()),
            (None, Some(hello)) if hello.version != PROTOCOL_VERSION => return Err(Disconnect::Version),
            (None, Some(hello)) if hello.fingerprint != world.rules().fingerprint() => {
                return Err(Disconnect::Rules);
            }
            (None, Some(_)) => {
                self.sight.unsettle_all();
                (Beat::default(), Round::Continued)
            }
        };
        let room = limits::ENTRY_BACKLOG.min(options.backlog / 2).saturating_sub(self.link.backlog());
        let mut steps = Vec::new();
        self.sight
            .write(publisher, (world, round, tidings.spawned), room, &mut steps)
            .map_err(Disconnect::malformed)?;

        let has_news = !steps.is_empty() || !self.inbox.answers.is_empty() || round != Round::Continued;
        let (time, length) = publisher.span();
        if has_news
            || time.saturating_sub(last.time) > limits::JUMP
            || is_paused != last.is_paused
            || self.told.is_none_or(|(_, at)| now - at >= limits::HEARTBEAT)
        {
            let length = if steps.is_empty() { last.length } else { length };
            let head = Head {
                beat: Beat { time, length, is_paused, unrecorded: publisher.unrecorded() },
                restarts: round != Round::Continued,
                rules: (round == Round::Reloaded).then(|| world.rules().to_toml()),
                answers: std::mem::take(&mut self.inbox.answers),
            };
            let mut frame = Vec::with_capacity(steps.len() + 8);
            head.write(last, &mut frame);
            frame.extend(steps);
            let bytes = self.link.send(&frame);
            self.traffic.payload += if has_news { bytes as u64 } else { 0 };
            self.told = Some((head.beat, now));
        }
        self.link.trim(time);
        if self.link.backlog() > options.backlog { Err(Disconnect::TooSlow) } else { Ok(()) }
    }
}
