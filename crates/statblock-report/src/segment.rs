//! A stretch of a run in which time only goes forward.

use std::collections::BTreeMap;
use std::time::Duration;

use statblock::{Entity, EventKind, World};
use statblock_scenario::{Happening, format_time};

use crate::exposure;
use crate::log::Log;
use crate::plot::Axis;
use crate::row::Notes;
use crate::sample::Sample;
use crate::track::EntityTrack;

const MOST_TRACKS: usize = 24;

#[derive(Debug)]
pub(crate) struct Segment {
    pub start: Duration,
    pub end: Duration,
    pub log: Log,
    tracks: Vec<EntityTrack>,
    is_crowded: bool,
    /// The command whose results the next sample will see.
    command: Option<String>,
    notes: Notes,
}

impl Segment {
    pub(crate) fn new(start: Duration, log: Log) -> Self {
        Self {
            start,
            end: start,
            log,
            tracks: Vec::new(),
            is_crowded: false,
            command: None,
            notes: Notes::default(),
        }
    }

    pub(crate) fn add_entity(&mut self, entity: Entity, name: &str) {
        if self.tracks.iter().any(|track| track.is(entity) && track.name == name) {
            return;
        }
        // After a `load`, the same handle may belong to a different entity.
        self.tracks.iter_mut().filter(|track| track.is(entity)).for_each(EntityTrack::retire);
        if self.tracks.len() < MOST_TRACKS {
            self.tracks.push(EntityTrack::new(entity, name));
        } else {
            self.is_crowded = true;
        }
    }

    /// Those that are drawn.
    pub(crate) fn entities(&self) -> Vec<Entity> {
        self.tracks.iter().filter_map(EntityTrack::entity).collect()
    }

    pub(crate) fn note_command(&mut self, text: &str) {
        self.command = Some(text.to_owned());
    }

    pub(crate) fn note_event(&mut self, happening: Happening<'_>) {
        self.log.note_event(happening);
        let entity = happening.event().entity();
        // An entity may use an ability as it spawns, before the state that names it.
        if happening.event().kind() == EventKind::Activated {
            self.add_entity(entity, happening.entity());
        }
        if let Some(track) = self.tracks.iter_mut().find(|track| track.is(entity)) {
            track.note_event(happening);
        }
    }

    /// Gives how many steps it added.
    pub(crate) fn sample(&mut self, world: &World, names: &BTreeMap<Entity, String>) -> usize {
        self.end = world.now();
        self.log.explain_hits(world);
        let command = self.command.take();
        let sample = Sample { world, names, command: command.as_deref() };
        self.tracks.iter_mut().map(|track| track.sample(&sample, &mut self.notes)).sum()
    }

    pub(crate) fn into_html(mut self) -> String {
        for track in &mut self.tracks {
            track.advance_to(self.end, &mut self.notes);
        }
        let axis = Axis::new(self.start, self.end);
        let (start, end) = (self.start.as_secs_f64(), self.end.as_secs_f64());
        let crowded = if self.is_crowded {
            format!(
                "<p class=\"sb-warning\">Only the first {MOST_TRACKS} entities are drawn and counted.</p>\n"
            )
        } else {
            String::new()
        };
        format!(
            r#"{crowded}<div class="sb-take">
<div class="sb-charts">
<div class="sb-clock"><span class="sb-hint">Drag to any moment. Click a number to see why.</span><div class="sb-track"><input class="sb-scrub" type="range" aria-label="Time in seconds" min="{start}" max="{end}" step="any" value="{end}" autocomplete="off">{ticks}</div><output class="sb-now">{now}</output></div>
{tracks}{exposure}</div>
{log}{notes}</div>
"#,
            ticks = axis.labels(),
            now = format_time(self.end),
            tracks = self.tracks.iter().map(|track| track.to_html(&axis)).collect::<String>(),
            exposure = exposure::table(self.tracks.iter().map(|track| (&*track.name, &track.exposure))),
            log = self.log.into_html(),
            notes = self.notes.into_html(),
        )
    }
}
