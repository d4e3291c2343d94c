//! One client's requests, from their arrival to their answers. Nothing in them is trusted.

use std::collections::VecDeque;
use std::sync::Arc;

use statblock::replica::{self, Malformed};
use statblock::{Activation, ErrorKind, Outcome, World};

use super::ClientId;
use super::visibility::{View, Visibility};
use crate::frame::Answer;
use crate::limits::{self, SECOND};
use crate::reasons::{Disconnect, Refusal};
use crate::request::{Request, WireRequest, retry_time};
use crate::{Nanos, nanos};

#[derive(Debug)]
pub(super) struct Inbox {
    /// They run in the order in which they were made.
    waiting: VecDeque<PendingRequest>,
    pub answers: Vec<Answer>,
    last_id: u64,
    /// The time that each request uses up, and until when the allowance is used up.
    cost: Nanos,
    spent_until: Nanos,
}

/// When a packet reached the server.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    /// In the connection's time.
    pub now: Nanos,
    pub world_time: Nanos,
    /// A request for a world's time before this one is too late.
    pub cutoff: Nanos,
}

#[derive(Debug)]
struct PendingRequest {
    wire_request: WireRequest,
    /// In the world's time.
    due: Nanos,
    /// In the connection's time.
    arrived: Nanos,
}

impl Inbox {
    pub(super) fn new(requests_per_second: u32) -> Self {
        let cost = SECOND.checked_div(requests_per_second.into()).unwrap_or(Nanos::MAX);
        Self { waiting: VecDeque::new(), answers: Vec::new(), last_id: 0, cost, spent_until: 0 }
    }

    pub(super) fn receive(&mut self, message: &[u8], arrival: Arrival) -> Result<(), Disconnect> {
        let Arrival { now, world_time, cutoff } = arrival;
        let mut wire_request = WireRequest::read(message).map_err(Disconnect::malformed)?;
        if wire_request.id.0 <= std::mem::replace(&mut self.last_id, wire_request.id.0) {
            return Err(Disconnect::malformed(Malformed("a request is repeated")));
        }
        if self.answers.len() >= limits::FLOOD {
            return Err(Disconnect::Flooding);
        }
        let spent_until = self.spent_until.max(now).saturating_add(self.cost);
        if spent_until - now > SECOND || self.waiting.len() >= limits::OPEN_REQUESTS {
            self.answers.push(Answer::refusal(wire_request.id, Refusal::TooFrequent));
        } else if wire_request.time < cutoff {
            self.answers.push(Answer::refusal(wire_request.id, Refusal::TooLate));
        } else {
            self.spent_until = spent_until;
            wire_request.time = wire_request.time.min(world_time.saturating_add(limits::EARLIEST));
            self.waiting.push_back(PendingRequest { due: wire_request.time, wire_request, arrived: now });
        }
        Ok(())
    }

    /// When the next one is due, and when it arrived.
    pub(super) fn next(&self) -> Option<(Nanos, Nanos)> {
        self.waiting.front().map(|next| (next.due, next.arrived))
    }

    /// Answers the next request, or puts it off. Gives what it activated.
    pub(super) fn run_next(
        &mut self,
        client: ClientId,
        world: &mut World,
        visibility: &Visibility,
        may_wait: bool,
        allows: &mut dyn FnMut(&World, &Request) -> bool,
    ) -> Option<(Activation, Request)> {
        let PendingRequest { wire_request, arrived, .. } = self.waiting.pop_front()?;
        let request = Request { client, wire_request, message: Arc::default() };
        let (wire_request, mut verdict) = (&request.wire_request, check_rights(world, visibility, &request));
        if verdict.is_ok() && !wire_request.is_cancel {
            if let Err(error) = world.can_activate(wire_request.user, wire_request.aim.clone()) {
                if let Some(due) =
                    retry_time(&error, wire_request.time, nanos(world.now())).filter(|_| may_wait)
                {
                    self.waiting.push_front(PendingRequest {
                        wire_request: request.wire_request,
                        due,
                        arrived,
                    });
                    return None;
                }
                verdict = Err(Refusal::Rules(error.kind()));
            } else if !allows(world, &request) {
                verdict = Err(Refusal::Target);
            }
        }
        let message = request.message.get().filter(|_| verdict.is_err()).cloned();
        let outcome = verdict
            .and_then(|()| world.run(&wire_request.command()).map_err(|error| Refusal::Rules(error.kind())));
        self.answers.push(Answer {
            request: wire_request.id,
            outcome: outcome.as_ref().map(drop).map_err(|&refusal| refusal),
            message,
        });
        if let Ok(Outcome::Activated(activation)) = outcome { Some((activation, request)) } else { None }
    }
}

/// These come before the world is asked, whose refusals would tell of what the client may not see.
fn check_rights(world: &World, visibility: &Visibility, request: &Request) -> Result<(), Refusal> {
    if visibility.view(request.user()) != View::Owner {
        Err(Refusal::NotOwner)
    } else if replica::is_server_only(world, request.ability()) {
        Err(Refusal::Rules(ErrorKind::NotGranted))
    } else if request
        .targets()
        .iter()
        .any(|&target| visibility.view(target) == View::Hidden || !world.contains(target))
    {
        Err(Refusal::Target)
    } else {
        Ok(())
    }
}
