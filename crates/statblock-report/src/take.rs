//! A stretch of a run in which time only goes forward.

use std::collections::BTreeMap;
use std::time::Duration;

use statblock::{Entity, World};
use statblock_scenario::{Happening, format_time};

use crate::body::{Body, Look};
use crate::exposure::Exposure;
use crate::log::Log;
use crate::plot::Axis;
use crate::row::Notes;

const BODIES: usize = 24;

#[derive(Debug)]
pub(crate) struct Take {
    pub start: Duration,
    pub end: Duration,
    pub log: Log,
    bodies: Vec<Body>,
    is_crowded: bool,
    /// The command whose results the next look will see.
    command: Option<String>,
    exposure: Exposure,
    notes: Notes,
}

impl Take {
    pub(crate) fn new(start: Duration, log: Log) -> Self {
        Self {
            start,
            end: start,
            log,
            bodies: Vec::new(),
            is_crowded: false,
            command: None,
            exposure: Exposure::default(),
            notes: Notes::default(),
        }
    }

    pub(crate) fn admit(&mut self, entity: Entity, name: &str) {
        if self.bodies.iter().any(|body| body.is(entity) && body.name == name) {
            return;
        }
        // A `load` can hand an entity's handle to another.
        self.bodies.iter_mut().filter(|body| body.is(entity)).for_each(Body::retire);
        if self.bodies.len() < BODIES {
            self.bodies.push(Body::new(entity, name));
        } else {
            self.is_crowded = true;
        }
    }

    pub(crate) fn note_command(&mut self, text: &str) {
        self.command = Some(text.to_owned());
    }

    pub(crate) fn note_event(&mut self, happening: Happening<'_>) {
        if let Some(body) = self.bodies.iter_mut().find(|body| body.is(happening.event().entity())) {
            body.note_event(happening);
        }
    }

    /// Gives how many steps it added.
    pub(crate) fn look(&mut self, world: &World, names: &BTreeMap<Entity, String>) -> usize {
        self.end = world.now();
        self.exposure.look(world, self.bodies.iter().filter_map(Body::entity));
        let command = self.command.take();
        let look = Look { world, names, command: command.as_deref() };
        self.bodies.iter_mut().map(|body| body.look(&look, &mut self.notes)).sum()
    }

    pub(crate) fn into_html(self) -> String {
        let axis = Axis::new(self.start, self.end);
        let (start, end) = (self.start.as_secs_f64(), self.end.as_secs_f64());
        let crowded = if self.is_crowded {
            format!("<p class=\"sb-warning\">Only the first {BODIES} entities are drawn and counted.</p>\n")
        } else {
            String::new()
        };
        format!(
            r#"{crowded}<div class="sb-take">
<div class="sb-charts">
<div class="sb-clock"><span class="sb-hint">Drag to any moment. Click a number to see why.</span><div class="sb-track"><input class="sb-scrub" type="range" aria-label="Time in seconds" min="{start}" max="{end}" step="any" value="{end}" autocomplete="off">{ticks}</div><output class="sb-now">{now}</output></div>
{bodies}{exposure}</div>
{log}{notes}</div>
"#,
            ticks = axis.labels(),
            now = format_time(self.end),
            bodies = self.bodies.iter().map(|body| body.to_html(&axis)).collect::<String>(),
            exposure = self.exposure.into_html(self.end),
            log = self.log.into_html(),
            notes = self.notes.into_html(),
        )
    }
}
