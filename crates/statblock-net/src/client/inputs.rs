//! The inputs that a client has predicted. They are replayed on top of each new frame until the server confirms them.

use std::collections::BTreeMap;

use statblock::replica::{Malformed, Mirror};
use statblock::{Command, Entity, HoldSource, SurfaceId, World};

use crate::request::{RequestId, retry_time};
use crate::{Nanos, limits, nanos};

/// Oldest first.
#[derive(Debug, Default)]
pub(super) struct PredictedInputs {
    open: Vec<PredictedInput>,
    /// What the host last said that each entity stands on.
    surfaces: BTreeMap<Entity, Option<SurfaceId>>,
}

#[derive(Clone, Debug)]
struct PredictedInput {
    time: Nanos,
    /// `None` for a request that is not predicted.
    command: Option<Command>,
    kind: InputKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum InputKind {
    Request(RequestId),
    /// The server is not told, and will come to the same by its own physics or not at all.
    Surface(Entity, Option<SurfaceId>),
}

impl PredictedInputs {
    pub(super) fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    pub(super) fn requests(&self) -> impl Iterator<Item = RequestId> {
        self.open
            .iter()
            .filter_map(|predicted| if let InputKind::Request(id) = predicted.kind { Some(id) } else { None })
    }

    /// The time up to which the server's frames are final. An unconfirmed input may still cause later events.
    pub(super) fn settled(&self, confirmed: Nanos) -> Nanos {
        self.open.iter().map(|predicted| predicted.time.saturating_sub(1)).fold(confirmed, Nanos::min)
    }

    /// The requests that the server will have run by `time`, if they reach it.
    pub(super) fn requests_until(&self, time: Nanos) -> Self {
        let is_due = |predicted: &&PredictedInput| {
            matches!(predicted.kind, InputKind::Request(_)) && predicted.time <= time
        };
        Self { open: self.open.iter().filter(is_due).cloned().collect(), ..Self::default() }
    }

    pub(super) fn add_request(&mut self, id: RequestId, time: Nanos, command: Option<Command>) {
        self.open.push(PredictedInput { time, command, kind: InputKind::Request(id) });
    }

    /// Forgets an answered request. Gives whether the request was still waiting for its answer.
    pub(super) fn close(&mut self, id: RequestId) -> bool {
        self.open.extract_if(.., |predicted| predicted.kind == InputKind::Request(id)).count() > 0
    }

    pub(super) fn is_new_surface(&self, entity: Entity, surface: Option<SurfaceId>) -> bool {
        self.surfaces.get(&entity) != Some(&surface)
    }

    pub(super) fn add_surface(
        &mut self,
        entity: Entity,
        surface: Option<SurfaceId>,
        time: Nanos,
        command: Command,
    ) {
        self.surfaces.insert(entity, surface);
        let of_entity = |predicted: &PredictedInput| matches!(predicted.kind, InputKind::Surface(known, _) if known == entity);
        if self.open.iter().filter(|predicted| of_entity(predicted)).count() >= limits::OPEN_REQUESTS
            && let Some(oldest) = self.open.iter().position(of_entity)
        {
            self.open.remove(oldest);
        }
        self.open.push(PredictedInput {
            time,
            command: Some(command),
            kind: InputKind::Surface(entity, surface),
        });
    }

    pub(super) fn forget(&mut self, entity: Entity) {
        self.surfaces.remove(&entity);
    }

    /// Goes back to the server's last frame, and runs on to `now` with every input that is still unconfirmed.
    pub(super) fn replay(&mut self, mirror: &mut Mirror, now: Nanos) -> Result<(), Malformed> {
        mirror.rewind()?;
        self.settle_surfaces(mirror.world(), mirror.confirmed_time());
        for PredictedInput { time, command, kind } in &self.open {
            let Some(command) = command else { continue };
            let mut due = Some(now.min(*time));
            while let Some(moment) = due.filter(|&moment| moment <= now) {
                mirror.run_to(moment);
                let refusal =
                    mirror.predict(command, None).err().filter(|_| matches!(kind, InputKind::Request(_)));
                due = refusal.and_then(|error| retry_time(&error, *time, nanos(mirror.world().now())));
            }
        }
        mirror.run_to(now);
        Ok(())
    }

    /// Drops the predicted surfaces that the server has confirmed, has moved on from, or has not confirmed in time.
    fn settle_surfaces(&mut self, world: &World, confirmed: Nanos) {
        let mut position = 0;
        while let Some(&PredictedInput { time, kind, .. }) = self.open.get(position) {
            let is_settled = if let InputKind::Surface(entity, surface) = kind {
                let is_alike = |predicted: &&PredictedInput| matches!(predicted.kind, InputKind::Surface(known, _) if known == entity);
                let is_first = !self.open[..position].iter().any(|predicted| is_alike(&predicted));
                let is_past =
                    self.open[position + 1..].iter().find(is_alike).is_some_and(|next| next.time < confirmed);
                (is_first && surface_under(world, entity) == surface)
                    || is_past
                    || confirmed > time.saturating_add(limits::SURFACE_TIMEOUT)
            } else {
                false
            };
            if is_settled {
                self.open.remove(position);
            } else {
                position += 1;
            }
        }
    }
}

fn surface_under(world: &World, entity: Entity) -> Option<SurfaceId> {
    let mut holds = world.holds(entity).ok()?;
    holds.find_map(|hold| if let HoldSource::Surface(surface) = hold.what() { Some(surface) } else { None })
}
