//! What a client can ask of the server.

use std::sync::{Arc, OnceLock};

use statblock::replica::{self, Input, Malformed, Output};
use statblock::{AbilityId, Aim, Command, Entity, Error, ErrorKind, HitData};

use crate::limits::{self, MILLISECOND};
use crate::reasons::printable;
use crate::server::ClientId;
use crate::{Nanos, nanos};

/// Names a request in its answer. Each client counts its own up from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RequestId(pub(crate) u64);

impl RequestId {
    /// The id as a number, which is never 0.
    pub const fn to_bits(self) -> u64 {
        self.0
    }
}

/// A client's request to use an ability. All that it holds is the client's claim, but the client does own the user
/// and see the targets.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub(crate) client: ClientId,
    pub(crate) wire_request: WireRequest,
    /// From [`Request::refuse`]. Clones share the message, since a check may be handed a clone.
    pub(crate) message: Arc<OnceLock<String>>,
}

impl Request {
    /// Who asks.
    pub fn client(&self) -> ClientId {
        self.client
    }

    /// The entity that is to use the ability.
    pub fn user(&self) -> Entity {
        self.wire_request.user
    }

    /// The ability.
    pub fn ability(&self) -> AbilityId {
        replica::aim_parts(&self.wire_request.aim).0
    }

    /// Its targets; with none, the user is the target.
    pub fn targets(&self) -> &[Entity] {
        replica::aim_parts(&self.wire_request.aim).1
    }

    /// Where the client says that it comes from. Every coordinate is finite.
    pub fn origin(&self) -> Option<[f64; 3]> {
        replica::aim_parts(&self.wire_request.aim).2
    }

    /// What the client says that it hit. Every coordinate is finite.
    pub fn hit_data(&self) -> Option<HitData> {
        replica::aim_parts(&self.wire_request.aim).3
    }

    /// Gives `false`, for the check of [`Server::advance_with`](crate::Server::advance_with) to return. If the check
    /// does, the client is told the first 256 bytes of the first such message.
    ///
    /// ```
    /// # let mut world = statblock::World::new(statblock::Rules::pack("adventure")?);
    /// # let mut server = statblock_net::Server::new();
    /// # let frame = std::time::Duration::from_millis(16);
    /// # let is_in_range = |_: &statblock_net::Request| true;
    /// server.advance_with(&mut world, frame, |_, request| is_in_range(request) || request.refuse("out of range"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use = "the check refuses the request by returning this"]
    pub fn refuse(&self, message: &str) -> bool {
        self.message.get_or_init(|| printable(message));
        false
    }
}

/// A request as it travels.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct WireRequest {
    pub id: RequestId,
    /// The world's time at which the client's prediction ran it.
    pub time: Nanos,
    pub user: Entity,
    pub aim: Aim,
    pub is_cancel: bool,
}

const CANCEL: u8 = 1;
const ORIGIN: u8 = 1 << 1;
const HIT_DATA: u8 = 1 << 2;

impl WireRequest {
    pub(crate) fn command(&self) -> Command {
        match self.is_cancel {
            true => Command::cancel(self.user, replica::aim_parts(&self.aim).0),
            false => Command::activate(self.user, self.aim.clone()),
        }
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let (ability, targets, origin, hit) = replica::aim_parts(&self.aim);
        let flag = |is_set: bool, flag| if is_set { flag } else { 0 };
        let mut out = vec![
            flag(self.is_cancel, CANCEL) | flag(origin.is_some(), ORIGIN) | flag(hit.is_some(), HIT_DATA),
        ];
        out.number(self.id.0);
        out.word(self.time, 0);
        out.fixed(ability.to_bits());
        out.number(targets.len() as u64);
        [self.user].iter().chain(targets).for_each(|entity| out.number(entity.to_bits()));
        let vectors = origin.into_iter().chain(hit.into_iter().flat_map(|hit| [hit.position, hit.normal]));
        vectors.flatten().for_each(|coordinate| out.word(coordinate.to_bits(), 0));
        hit.into_iter().for_each(|hit| out.number(hit.part));
        out
    }

    pub(crate) fn read(bytes: &[u8]) -> Result<Self, Malformed> {
        let mut input = Input(bytes);
        let (flags, id, time) = (input.byte()?, RequestId(input.number()?), input.word(0)?);
        let (mut aim, count) = (Aim::from(AbilityId::from_bits(input.fixed()?)), input.number()?);
        if count > limits::TARGETS as u64 {
            return Err(Malformed("a request has too many targets"));
        }
        let user = Entity::from_bits(input.number()?);
        for _ in 0..count {
            aim = aim.at(Entity::from_bits(input.number()?));
        }
        if flags & ORIGIN != 0 {
            aim = aim.origin(vector(&mut input)?);
        }
        if flags & HIT_DATA != 0 {
            aim = aim.hit_data(HitData::new(vector(&mut input)?, vector(&mut input)?, input.number()?));
        }
        Ok(Self { id, time, user, aim, is_cancel: flags & CANCEL != 0 })
    }
}

fn vector(input: &mut Input<'_>) -> Result<[f64; 3], Malformed> {
    let vector = [input.word(0)?, input.word(0)?, input.word(0)?].map(f64::from_bits);
    if vector.iter().all(|coordinate| coordinate.is_finite()) {
        Ok(vector)
    } else {
        Err(Malformed("a coordinate is not finite"))
    }
}

/// When to try a request again that was made for `time` and is refused `now`, if at all.
///
/// A request that arrived late has moved its cooldown, its cost or its running time, so the next, though on
/// time, comes too early. Waiting for it keeps every shot; and as it does wait, nobody fires faster than the rules.
pub(crate) fn retry_time(error: &Error, time: Nanos, now: Nanos) -> Option<Nanos> {
    const POLL: Nanos = 5 * MILLISECOND;
    let wait = match error.kind() {
        ErrorKind::Cooldown => error.wait().map_or(POLL, nanos).max(1),
        ErrorKind::Busy | ErrorKind::Unpaid | ErrorKind::Gated => POLL,
        _ => return None,
    };
    Some(now.saturating_add(wait)).filter(|&retry| retry <= time.saturating_add(limits::REQUEST_GRACE))
}
