//! What a client has done ahead of the server, and does again whenever a frame moves the ground under it.

use std::collections::BTreeMap;

use statblock::replica::{Malformed, Mirror};
use statblock::{Command, Entity, HoldSource, SurfaceId, World};

use crate::request::{RequestId, retry_time};
use crate::{Nanos, limits, nanos};

/// Oldest first.
#[derive(Debug, Default)]
pub(super) struct Guesses {
    open: Vec<Guess>,
    /// What the host last said that each entity stands on.
    surfaces: BTreeMap<Entity, Option<SurfaceId>>,
}

#[derive(Clone, Debug)]
struct Guess {
    time: Nanos,
    /// `None` for a request that is not predicted.
    command: Option<Command>,
    about: About,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum About {
    Request(RequestId),
    /// The server is not told, and will come to the same by its own physics or not at all.
    Surface(Entity, Option<SurfaceId>),
}

impl Guesses {
    pub(super) fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    pub(super) fn requests(&self) -> impl Iterator<Item = RequestId> {
        self.open
            .iter()
            .filter_map(|guess| if let About::Request(id) = guess.about { Some(id) } else { None })
    }

    /// The time up to which the server's frames are the last word: a guess that is open may yet cause later events.
    pub(super) fn settled(&self, confirmed: Nanos) -> Nanos {
        self.open.iter().map(|guess| guess.time.saturating_sub(1)).fold(confirmed, Nanos::min)
    }

    /// The requests that the server will have run by `time`, if they reach it.
    pub(super) fn requests_until(&self, time: Nanos) -> Self {
        let is_due = |guess: &&Guess| matches!(guess.about, About::Request(_)) && guess.time <= time;
        Self { open: self.open.iter().filter(is_due).cloned().collect(), ..Self::default() }
    }

    pub(super) fn add_request(&mut self, id: RequestId, time: Nanos, command: Option<Command>) {
        self.open.push(Guess { time, command, about: About::Request(id) });
    }

    /// Says whether it was open.
    pub(super) fn close(&mut self, id: RequestId) -> bool {
        self.open.extract_if(.., |guess| guess.about == About::Request(id)).count() > 0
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
        let of_entity = |guess: &Guess| matches!(guess.about, About::Surface(known, _) if known == entity);
        if self.open.iter().filter(|guess| of_entity(guess)).count() >= limits::OPEN_REQUESTS
            && let Some(oldest) = self.open.iter().position(of_entity)
        {
            self.open.remove(oldest);
        }
        self.open.push(Guess { time, command: Some(command), about: About::Surface(entity, surface) });
    }

    pub(super) fn forget(&mut self, entity: Entity) {
        self.surfaces.remove(&entity);
    }

    /// Goes back to the server's last frame, and runs on to `now` with every guess that is still open.
    pub(super) fn replay(&mut self, mirror: &mut Mirror, now: Nanos) -> Result<(), Malformed> {
        mirror.rewind()?;
        self.settle_surfaces(mirror.world(), mirror.confirmed_time());
        for Guess { time, command, about } in &self.open {
            let Some(command) = command else { continue };
            let mut due = Some(now.min(*time));
            while let Some(moment) = due.filter(|&moment| moment <= now) {
                mirror.run_to(moment);
                let refusal =
                    mirror.predict(command, None).err().filter(|_| matches!(about, About::Request(_)));
                due = refusal.and_then(|error| retry_time(&error, *time, nanos(mirror.world().now())));
            }
        }
        mirror.run_to(now);
        Ok(())
    }

    /// Drops the surfaces that the server has come to, has gone past, or has had time enough to come to.
    fn settle_surfaces(&mut self, world: &World, confirmed: Nanos) {
        let mut position = 0;
        while let Some(&Guess { time, about, .. }) = self.open.get(position) {
            let is_settled = if let About::Surface(entity, surface) = about {
                let is_alike =
                    |guess: &&Guess| matches!(guess.about, About::Surface(known, _) if known == entity);
                let is_first = !self.open[..position].iter().any(|guess| is_alike(&guess));
                let is_past =
                    self.open[position + 1..].iter().find(is_alike).is_some_and(|next| next.time < confirmed);
                (is_first && surface_under(world, entity) == surface)
                    || is_past
                    || confirmed > time.saturating_add(limits::SURFACE_DOUBT)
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
