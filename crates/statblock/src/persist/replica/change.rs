//! One entity's change over one round, as bytes: the moment, the edits to its sheet, and its events.
//!
//! The first byte holds how the moment is written, two flags, and the number of edits. The server leaves out
//! whatever a client will work out: it runs the client's steps itself, and compares.

use std::borrow::Cow;
use std::ops::Range;

use smallvec::SmallVec;

use super::anchors::Timed;
use super::records;
use super::sheet::{Kind, Sheet};
use super::wire::{Input, Malformed, Output, Words, write_words};
use super::wire_event::{self, EventWords, Forwarded, Listener, is_of_vital};
use crate::api::{Detail, Event, EventKind, EventLog, RemovalCause};
use crate::base::handle::{Entity, EntityRef, InstanceId};
use crate::base::time::{NEVER, Nanos};
use crate::query::Reader;
use crate::rules::{Audience, RuleSet};
use crate::state::InstanceFlag;

/// The code for a moment that [`Span::moment`] does not know, and so is written in full.
const OTHER_MOMENT: u8 = 3;
/// Flag: the vitals' events are listed, because a client would derive different events from the anchors.
const LISTS_VITALS: u8 = 1 << 2;
const HAS_EVENTS: u8 = 1 << 3;
const EDITS_SHIFT: u8 = 4;
/// The largest count of edits in the first byte. At this count, the number of further edits follows.
const MANY_EDITS: u64 = 15;
/// An abridged change keeps this many events of each kind from its start, and as many from its end.
const ABRIDGED_EVENTS: usize = 8;

/// The time that a round covers.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub end: Nanos,
    pub length: Nanos,
}

impl Span {
    /// The moments at which most changes happen: the round's end and start, when the host runs commands, and the
    /// sheet's first expiry.
    fn moment(self, sheet: &Sheet, code: u8) -> Option<Nanos> {
        match code {
            0 => Some(self.end),
            1 => Some(self.end.saturating_sub(self.length)),
            2 => Some(sheet.of(Kind::Instance).map(records::end_of).min().unwrap_or(NEVER)),
            _ => None,
        }
    }

    /// The code of a moment, if [`Self::moment`] has one.
    fn find_moment(self, sheet: &Sheet, moment: Nanos) -> Option<u8> {
        (0..OTHER_MOMENT).find(|&code| self.moment(sheet, code) == Some(moment))
    }
}

/// A hit or a healing with the effect and ability behind it. The source's owner gets these bytes in place of the
/// public version.
#[derive(Debug)]
pub(crate) struct Aside {
    pub source: Entity,
    /// Where the public version's words are in the round's bytes.
    pub replaces: Range<usize>,
    pub bytes: Vec<u8>,
}

/// The events of one entity that an audience may see, each with its words.
type ShownEvents<'a> = SmallVec<[(&'a Event, EventWords); 8]>;

/// The server's side.
pub(crate) struct Writer<'a> {
    pub rules: &'a RuleSet,
    pub audience: Audience,
    /// The end of the last round. Events may be older, if the host has rolled back and played on.
    pub start: Nanos,
    pub span: Span,
    /// Tells which kinds of event the host records.
    pub log: &'a EventLog,
    /// Whether any client may own an entity. Only then do its hits need an [`Aside`].
    pub has_owner: &'a dyn Fn(Entity) -> bool,
    /// Whether to leave out the middle of a long run of events.
    pub abridges: bool,
}

impl Writer<'_> {
    /// Writes nothing if a client that has `old` can derive `new` and `events` by itself. An entity that has
    /// despawned has no `new`, and is always written, so that a client runs the entity's pools to their last moment.
    pub(crate) fn write(
        &self,
        old: &Sheet,
        new: Option<&Sheet>,
        events: &[&Event],
        out: &mut Vec<u8>,
        asides: &mut Vec<Aside>,
    ) -> Result<(), Malformed> {
        let Self { rules, span, .. } = *self;
        let listener = Listener::of(self.audience);
        let mut shown = ShownEvents::new();
        for &event in events {
            if let Some(words) = wire_event::words(rules, listener, &event.detail) {
                shown.push((event, words));
            }
        }
        if self.abridges {
            abridge(&mut shown);
        }
        let agrees = |derived: &[Timed]| {
            let real = shown.iter().map(|(event, _)| *event).filter(|event| is_of_vital(event.kind()));
            let derived = derived.iter().filter(|(_, detail)| self.log.records(detail.kind()));
            real.map(|event| (event.time, &event.detail)).eq(derived.map(|(time, detail)| (*time, detail)))
        };
        let arrives = old.next_arrival(rules)?;
        let run_to = |moment| {
            let mut sheet = Cow::Borrowed(old);
            let mut derived = Vec::new();
            if arrives <= moment {
                sheet.to_mut().run_to(rules, moment, &mut derived)?;
            }
            Ok((sheet, derived))
        };
        // An owner needs every event of a status, to check predictions.
        let is_implied = |event: &Event| self.audience != Audience::Owner && follows_from_rows(old, event);
        let is_news = |event: &Event| !is_of_vital(event.kind()) && !is_implied(event);
        let has_news = shown.iter().any(|(event, _)| is_news(event));
        if !has_news {
            let (untouched, derived) = run_to(span.end)?;
            if Some(&*untouched) == new && agrees(&derived) {
                return Ok(());
            }
        }

        let moment = shown.last().map_or(span.end, |(event, _)| event.time.clamp(self.start, span.end));
        let (base, mut derived) = run_to(moment)?;
        let arrivals = derived.len();
        let new = new.unwrap_or(&base);
        base.step_to(rules, new, moment, &mut derived)?;
        let lists_vitals = !agrees(&derived);
        shown.retain(|(event, _)| if is_of_vital(event.kind()) { lists_vitals } else { is_news(event) });
        let listed = &shown;

        let known = span.find_moment(old, moment);
        let head = out.len();
        out.push(
            known.unwrap_or(OTHER_MOMENT)
                | if lists_vitals { LISTS_VITALS } else { 0 }
                | if listed.is_empty() { 0 } else { HAS_EVENTS },
        );
        if known.is_none() {
            out.word(moment, span.end);
        }
        if lists_vitals {
            out.number(arrivals as u64);
        }
        let edits = out.len();
        let count = base.write_edits(new, moment, out);
        out[head] |= (count.min(MANY_EDITS) as u8) << EDITS_SHIFT;
        if count >= MANY_EDITS {
            let edits = out.split_off(edits);
            out.number(count - MANY_EDITS);
            out.extend(edits);
        }
        for (position, (event, words)) in listed.iter().enumerate() {
            let kind =
                Forwarded::of(event.kind()).ok_or(Malformed("an event has no number on the wire"))? as u8;
            out.push(kind << 2 | u8::from(event.time != moment) << 1 | u8::from(position + 1 < listed.len()));
            if event.time != moment {
                out.word(event.time, moment);
            }
            let start = out.len();
            write_words(out, &[], words, moment);
            if self.audience == Audience::Public
                && let Some(source) = wire_event::causer(&event.detail)
                && (self.has_owner)(source)
                && let Some(with_cause) = wire_event::words(rules, Listener::SOURCE, &event.detail)
                && with_cause != *words
            {
                let mut bytes = Vec::new();
                write_words(&mut bytes, &[], &with_cause, moment);
                asides.push(Aside { source, replaces: start..out.len(), bytes });
            }
        }
        Ok(())
    }
}

/// Counts by kind, so that a death is not lost among a night of pulses.
fn abridge(events: &mut ShownEvents<'_>) {
    let mut totals = [0; EventKind::ALL.len()];
    events.iter().for_each(|(event, _)| totals[event.kind() as usize] += 1);
    let mut counts = [0; EventKind::ALL.len()];
    events.retain(|(event, _)| {
        let kind = event.kind() as usize;
        counts[kind] += 1;
        counts[kind] <= ABRIDGED_EVENTS || totals[kind] - counts[kind] < ABRIDGED_EVENTS
    });
}

/// Whether a client can derive a status event from the sheet. A client sees that an instance's row is new or gone,
/// and assumes that a missing instance ended for its [`usual_cause`].
fn follows_from_rows(old: &Sheet, event: &Event) -> bool {
    let known = |handle: InstanceId| {
        let row = old.of(Kind::Instance).find(|row| row.key.serial as u32 == handle.serial);
        row.filter(|&row| records::has_flag(row, InstanceFlag::Started))
    };
    match event.detail {
        Detail::StatusApplied { instance, .. } => known(instance).is_none(),
        Detail::StatusRemoved { instance, cause, .. } => {
            known(instance).is_none_or(|row| cause == usual_cause(records::has_flag(row, InstanceFlag::Held)))
        }
        _ => false,
    }
}

pub(crate) fn usual_cause(is_held: bool) -> RemovalCause {
    if is_held { RemovalCause::Released } else { RemovalCause::Expired }
}

/// The client's side: changes the sheet, and adds the entity's events in order.
pub(crate) fn read(
    reader: Reader<'_>,
    (entity, sheet): (EntityRef, &mut Sheet),
    span: Span,
    input: &mut Input<'_>,
    events: &mut Vec<Timed>,
) -> Result<(), Malformed> {
    let rules = reader.rules;
    let head = input.byte()?;
    let first = events.len();
    let moment = match span.moment(sheet, head & OTHER_MOMENT) {
        Some(known) => known,
        None => input.word(span.end)?,
    };
    let mut derived = Vec::new();
    sheet.run_to(rules, moment, &mut derived)?;
    if head & LISTS_VITALS != 0 {
        // The listed events replace only this round's derived events. Arrivals at a bound in earlier rounds stay.
        let replaced = usize::try_from(input.number()?).unwrap_or(usize::MAX);
        derived.truncate(derived.len().saturating_sub(replaced));
    }
    let count = match u64::from(head >> EDITS_SHIFT) {
        MANY_EDITS => input.number()?.saturating_add(MANY_EDITS),
        count => count,
    };
    let new = sheet.edited(count, moment, input)?;
    if head & LISTS_VITALS == 0 {
        sheet.step_to(rules, &new, moment, &mut derived)?;
    }
    *sheet = new;

    // Listed vital events are from this round, so they follow the remaining derived events. Without a list, the
    // derived events come after their hit and before a death.
    if head & LISTS_VITALS != 0 {
        events.append(&mut derived);
    }
    let mut has_more = head & HAS_EVENTS != 0;
    while has_more {
        let code = input.byte()?;
        let mut words = Words::new();
        let kind = records::choice(Forwarded::ALL, (code >> 2).into())?;
        let time = if code & 2 != 0 { input.word(moment)? } else { moment };
        input.words(&mut words, moment)?;
        if kind == Forwarded::Died {
            events.append(&mut derived);
        }
        events.push((time, wire_event::detail(reader, entity, kind, &words)?));
        has_more = code & 1 != 0;
    }
    events.append(&mut derived);
    events[first..].sort_by_key(|&(time, _)| time);
    Ok(())
}
