//! One-off events that a client has raised ahead of the server, so that the server's own are not raised again.

use crate::event::{Detail, EventKind};
use crate::handle::EntityRef;
use crate::ids::AbilityId;
use crate::time::Nanos;

#[derive(Debug, Default)]
pub(super) struct Played(Vec<Entry>);

#[derive(Debug)]
struct Entry {
    what: What,
    time: Nanos,
    /// The request that caused it at once.
    request: Option<u64>,
}

/// The entity, the kind of event, and the bits of its subject's id.
type What = (EntityRef, EventKind, u64);

/// `None` for the events that wait for the server: hits, vitals and deaths.
fn what(entity: EntityRef, detail: &Detail) -> Option<What> {
    let subject = match *detail {
        Detail::Activated { ability, .. } | Detail::AbilityEnded { ability, .. } => ability.to_bits(),
        Detail::CuePlayed { cue, .. } => cue.to_bits(),
        Detail::Pulse { effect } | Detail::StatusApplied { effect, .. } => effect.to_bits(),
        _ => return None,
    };
    Some((entity, detail.kind(), subject))
}

impl Played {
    /// Notes a predicted event, and says whether to raise it.
    ///
    /// A correction can move a timer later, so that it comes round twice. So while the like of a timer's event is
    /// unconfirmed, that event is left to the server.
    pub(super) fn predict(
        &mut self,
        entity: EntityRef,
        time: Nanos,
        detail: &Detail,
        request: Option<u64>,
    ) -> bool {
        let is_fresh = |what: &What| request.is_some() || self.0.iter().all(|known| known.what != *what);
        what(entity, detail).filter(is_fresh).map(|what| self.0.push(Entry { what, time, request })).is_some()
    }

    /// Says whether the server's event has been raised already.
    pub(super) fn confirm(&mut self, entity: EntityRef, detail: &Detail) -> bool {
        what(entity, detail).is_some_and(|what| self.take(what))
    }

    fn take(&mut self, what: What) -> bool {
        self.0.iter().position(|known| known.what == what).map(|position| self.0.remove(position)).is_some()
    }

    /// Forgets a refused request. Gives the abilities that it started, unless their end has been raised.
    pub(super) fn retract(&mut self, request: u64) -> Vec<(EntityRef, AbilityId)> {
        let entries: Vec<_> = self.0.extract_if(.., |known| known.request == Some(request)).collect();
        let started =
            entries.iter().map(|entry| entry.what).filter(|&(_, kind, _)| kind == EventKind::Activated);
        started
            .filter(|&(entity, _, ability)| !self.take((entity, EventKind::AbilityEnded, ability)))
            .map(|(entity, _, ability)| (entity, AbilityId::from_bits(ability)))
            .collect()
    }

    pub(super) fn forget_before(&mut self, time: Nanos) {
        self.0.retain(|known| known.time >= time);
    }
}
