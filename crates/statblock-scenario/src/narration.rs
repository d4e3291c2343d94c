//! Events in plain words, and which of them a reader can do without.

use std::fmt;

use statblock::{Definition, Detail, Entity, HitResult, Limit, RemovalCause, SourceKind, TagId};

use crate::entry::Happening;
use crate::number::{brief, format_time};

impl<'a> Happening<'a> {
    /// Whether it is bookkeeping, or says again what an event beside it says.
    pub fn is_noise(&self) -> bool {
        use Detail::*;
        match *self.event().detail() {
            CueStarted { .. } | CueStopped { .. } | CuePlayed { .. } | TotalChanged { .. } => true,
            StatusApplied { instance, .. } => self.among.dormant.contains(&instance),
            TagGained { tag, .. } | TagLost { tag, .. } => self.beside().any(|other| match *other {
                StatusApplied { status, .. } | StatusRemoved { status, .. } => status == Some(tag),
                Died { .. } | Revived { .. } => self.subject() == Some("State.Dead"),
                _ => false,
            }),
            Pulse { effect: pulsed, .. } => self.beside().any(|other| {
                matches!(*other, Damaged { effect, .. } | Healed { effect, .. } if effect == Some(pulsed))
            }),
            VitalChanged { vital: changed, new: value, .. } => self.beside().any(|other| {
                matches!(*other, VitalDepleted { vital, new, .. } | VitalFull { vital, new, .. }
                    if vital == changed && new == value)
            }),
            _ => false,
        }
    }

    /// What else happened to the entity at that moment.
    fn beside(&self) -> impl Iterator<Item = &'a Detail> {
        /// Events of one cause lie close together, and a crowded moment must not take quadratic time.
        const REACH: usize = 64;
        let (event, (before, after)) = (self.event(), self.among.events.split_at(self.index));
        let is_now = move |other: &&statblock::Event| other.time() == event.time();
        let near = before
            .iter()
            .rev()
            .take(REACH)
            .take_while(is_now)
            .chain(after.iter().take(REACH).take_while(is_now));
        near.filter(move |other| other.entity() == event.entity()).map(|other| other.detail())
    }

    fn definition(&self, id: Option<impl Definition>) -> Option<&'a str> {
        self.among.rules.name(id?)
    }

    /// `Cold and Fire`, for a hit with the tags of those types.
    fn damage_types(&self, tags: &[TagId]) -> String {
        let rules = self.among.rules;
        let names = tags.iter().filter_map(|&tag| rules.name(tag)?.strip_prefix("Damage."));
        names.filter(|name| rules.damage_type(name).is_ok()).collect::<Vec<_>>().join(" and ")
    }

    /// ` from goblin's FrostBolt`, with whichever parts there are.
    fn origin(&self, source: Option<Entity>, means: Option<&str>) -> String {
        match (source.map(|source| self.name(source)), means) {
            (Some(source), Some(means)) => format!(" from {source}'s {means}"),
            (Some(only), None) | (None, Some(only)) => format!(" from {only}"),
            (None, None) => String::new(),
        }
    }

    fn effect_origin(&self, source: Option<Entity>, kind: SourceKind) -> String {
        let means = match kind {
            SourceKind::Area => "an area",
            SourceKind::Surface => "the surface",
            SourceKind::Item => "an item",
            _ => "",
        };
        let is_own = source == Some(self.event().entity());
        self.origin(
            source.filter(|_| !is_own),
            (!means.is_empty() && (is_own || source.is_none())).then_some(means),
        )
    }

    /// The event of a blocked status does not say which of the two it was.
    fn why_blocked(&self) -> &'static str {
        let written = self.among.rules.written();
        let effects = written.get("effects").and_then(|effects| effects.as_table()).unwrap_or_default();
        match (
            written.get("diminishing").is_some(),
            effects.iter().any(|(_, effect)| effect.get("hooks").is_some()),
        ) {
            (true, true) => "a hook or diminishing returns",
            (false, true) => "a hook",
            (_, false) => "diminishing returns",
        }
    }

    fn other(&self, preposition: &str, entity: Option<Entity>) -> String {
        let other = entity.filter(|&entity| entity != self.event().entity());
        other.map(|entity| format!(" {preposition} {}", self.name(entity))).unwrap_or_default()
    }
}

impl fmt::Display for Happening<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Detail::*;
        // A reload ends what it drops, whose name the rules no longer have.
        let is_dropped =
            matches!(self.event().detail(), StatusRemoved { .. } | TagLost { .. } | CueStopped { .. });
        let subject = self.subject().unwrap_or(if is_dropped { "what was dropped" } else { "" });
        let damage = |types: &str| format!("{types} damage").trim_start().to_owned();
        match *self.event().detail() {
            StatusApplied { magnitude, duration, source, source_kind, .. } => {
                let time = duration.map(|time| format!(" for {}", format_time(time))).unwrap_or_default();
                write!(
                    f,
                    "gains {subject}{}{time}{}",
                    strength(magnitude),
                    self.effect_origin(source, source_kind)
                )
            }
            StatusBlocked { immunity, source, source_kind, .. } => {
                let reason = self.definition(immunity).unwrap_or(self.why_blocked());
                write!(f, "is immune to {subject}{} ({reason})", self.effect_origin(source, source_kind))
            }
            StatusRemoved { cause: RemovalCause::Expired, .. } => write!(f, "{subject} runs out"),
            StatusRemoved { cause, .. } => write!(f, "loses {subject} ({})", cause.name()),
            TotalChanged { total, .. } => write!(f, "{subject} totals {}", brief(total)),
            Pulse { .. } => write!(f, "{subject} pulses"),
            PulseFailed { ref failure, .. } => write!(f, "{subject} skips a pulse: {failure}"),
            AttributeChanged { old, new, .. } => write!(f, "{subject} {} → {}", brief(old), brief(new)),
            TagGained { .. } => write!(f, "+ {subject}"),
            TagLost { .. } => write!(f, "- {subject}"),
            VitalChanged { old, new, max, .. } => {
                write!(f, "{subject} {} → {} of {}", brief(old), brief(new), brief(max))
            }
            VitalDepleted { old, .. } => write!(f, "{subject} {} → 0, empty", brief(old)),
            VitalFull { old, new, .. } => write!(f, "{subject} {} → {}, full", brief(old), brief(new)),
            Damaged { damage_type, result, source, effect, ability, ref tags, .. } => {
                let types = if damage_type.is_some() { subject.to_owned() } else { self.damage_types(tags) };
                let origin = self.origin(source, self.definition(effect).or(self.definition(ability)));
                write!(
                    f,
                    "takes {} {}{origin}{}",
                    brief(result.dealt),
                    damage(&types),
                    losses(&result, "overkill")
                )
            }
            DamageBlocked { result, source, immunity, .. } => {
                let (origin, reason) =
                    (self.origin(source, None), self.definition(Some(immunity)).unwrap_or_default());
                // A hook gives the bare tag as its reason.
                let reason = if reason == "Immune" { "a hook" } else { reason };
                write!(f, "is immune to {} {}{origin} ({reason})", brief(result.requested), damage(subject))
            }
            Healed { result, source, effect, ability, .. } => {
                let origin = self.origin(source, self.definition(effect).or(self.definition(ability)));
                write!(f, "heals {}{origin}{}", brief(result.dealt), losses(&result, "wasted"))
            }
            HealingBlocked { result, source, .. } => {
                write!(
                    f,
                    "is not healed by {}{} (a hook)",
                    brief(result.requested),
                    self.origin(source, None)
                )
            }
            AbilityBlocked { source, .. } => write!(f, "blocks {subject}{}", self.origin(source, None)),
            Died { killer: Some(killer), .. } => write!(f, "is killed by {}", self.name(killer)),
            Died { .. } => f.write_str("dies"),
            Revived { .. } => f.write_str("is revived"),
            Activated { target, .. } => write!(f, "uses {subject}{}", self.other("on", target)),
            AbilityEnded { cancelled: true, .. } => write!(f, "{subject} is cancelled"),
            AbilityEnded { .. } => write!(f, "{subject} ends"),
            CueStarted { .. } => write!(f, "{subject} starts"),
            CueStopped { .. } => write!(f, "{subject} stops"),
            CuePlayed { .. } => write!(f, "{subject} plays"),
            Emitted { other, magnitude, .. } => {
                write!(f, "{subject}{}{}", strength(magnitude), self.other("from", other))
            }
            LimitReached { limit, .. } => write!(f, "a limit cut off {}", runaway(limit)),
            FormulaFailed { ref failure, .. } => write!(f, "a formula failed: {failure}"),
            _ => write!(f, "{} {subject}", self.event().kind().name()),
        }
    }
}

/// An effect that has no use for a magnitude has 0.
fn strength(magnitude: f64) -> String {
    if magnitude == 0.0 { String::new() } else { format!(" {}", brief(magnitude)) }
}

/// Why a pool changed by another amount than was asked.
fn losses(result: &HitResult, excess: &str) -> String {
    let is_scaled = brief(result.requested) != brief(result.after_mitigation);
    let parts = [
        (is_scaled, result.requested, "raw"),
        (result.absorbed > 0.0, result.absorbed, "absorbed"),
        (result.overkill > 0.0, result.overkill, excess),
    ];
    let parts: Vec<_> = parts
        .iter()
        .filter(|part| part.0)
        .map(|&(_, amount, word)| format!("{} {word}", brief(amount)))
        .collect();
    if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) }
}

fn runaway(limit: Limit) -> &'static str {
    match limit {
        Limit::Chain => "triggers that kept setting each other off",
        Limit::Settling => "tags and effects that kept changing each other",
        Limit::Transaction => "a transaction with too many actions",
        _ => "more work than one step may hold",
    }
}
