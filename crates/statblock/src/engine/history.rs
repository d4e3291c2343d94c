//! Noting what was refused, for a world that keeps a history.

use std::time::Duration;

use super::Engine;
use crate::api::{CommandKind, PastRefusal, With};
use crate::base::error::{Error, ErrorKind};
use crate::base::handle::{Entity, EntityRef};
use crate::base::ids::{AbilityIx, EffectIx};
use crate::query::EvalContext;
use crate::rules::{Action, ActionKind, Listed};
use crate::state::{HoldKind, Owner, RuleLocation, Slot};

/// What was tried on an entity.
struct Attempt<'a> {
    action: &'static str,
    name: Option<&'a str>,
    source: EntityRef,
    location: Option<RuleLocation>,
}

impl<'a> Engine<'a> {
    #[inline]
    pub(crate) fn keeps_refusals(&self) -> bool {
        self.events.history.keeps_refusals()
    }

    /// Notes a command of the host on the entity that the command is aimed at, or on the user of an ability.
    #[cold]
    pub(crate) fn note_refused_command(&mut self, action: &'static str, kind: &CommandKind, error: &Error) {
        let (entity, name, source) = match kind {
            CommandKind::Apply(entity, effect) | CommandKind::Hold(entity, effect) => {
                self.parties_of(*entity, effect)
            }
            CommandKind::Equip(entity, item) => self.parties_of(*entity, item),
            CommandKind::Enter(entity, area) => self.parties_of(*entity, area),
            CommandKind::Stand(entity, surface) => self.parties_of(*entity, surface),
            CommandKind::Damage(entity, hit) | CommandKind::Heal(entity, hit) => (*entity, None, hit.source),
            CommandKind::Activate(user, aim) => (*user, self.name_of(aim.ability), None),
            CommandKind::ReportHit(activation, target)
            | CommandKind::ReportHitWith(activation, target, _) => {
                (*target, self.name_of(activation.ability), Some(activation.user))
            }
            // Other commands tell only the index of their entity, which a bad handle may share with a living one.
            _ if kind.is_global() || matches!(error.kind(), ErrorKind::Stale | ErrorKind::Foreign) => return,
            _ => {
                let mut first = None;
                kind.entities(&mut |index| first = first.or(Some(index)));
                let Some(slot) = first.and_then(|index| self.state.find_index(index)) else { return };
                (self.reader().entity(slot), None, None)
            }
        };
        let source = source.filter(|source| self.reader().check_world(source.world).is_ok());
        let source = source.map_or(EntityRef::NONE, Entity::reference);
        if let Ok(slot) = self.reader().slot(entity) {
            self.note(slot, &Attempt { action, name, source, location: None }, error);
        }
    }

    #[cold]
    pub(super) fn note_refused_action(
        &mut self,
        slot: Slot,
        action: &Action,
        source: EntityRef,
        location: &RuleLocation,
        error: &Error,
    ) {
        let rules = self.rules;
        let name = match &action.kind {
            ActionKind::Apply(entry) => Some(&*rules.names.effects[entry.effect]),
            _ => None,
        };
        self.note(
            slot,
            &Attempt { action: key_of(&action.kind), name, source, location: Some(*location) },
            error,
        );
    }

    /// Only an `apply` is noted, since other actions with an `if` or a `chance` would crowd out the rest.
    #[cold]
    pub(super) fn note_skipped_action(
        &mut self,
        slot: Slot,
        action: &Action,
        source: EntityRef,
        location: &RuleLocation,
    ) {
        let reason = match (&action.kind, &action.condition, &action.chance) {
            (ActionKind::Apply(_), _, None) => "the action's `if` is false",
            (ActionKind::Apply(_), None, _) => "the action's `chance` has failed",
            (ActionKind::Apply(_), ..) => "the action's `if` is false or its `chance` has failed",
            _ => return,
        };
        self.note_refused_action(
            slot,
            action,
            source,
            location,
            &Error::fixed(ErrorKind::Requirements, reason),
        );
    }

    /// For an effect that comes to nothing without an error for its caller. `from` is the context that brings it.
    #[cold]
    pub(super) fn note_refused_effect(
        &mut self,
        slot: Slot,
        action: &'static str,
        effect: EffectIx,
        from: &EvalContext,
        error: &Error,
    ) {
        let rules = self.rules;
        let location = match from.owner {
            Owner::Hold(HoldKind::Kit(_) | HoldKind::Item(_) | HoldKind::Area(_) | HoldKind::Surface(_)) => {
                Some(from.owner.key("effects"))
            }
            _ => None,
        };
        let name = Some(&*rules.names.effects[effect]);
        self.note(slot, &Attempt { action, name, source: from.source, location }, error);
    }

    /// `slot` is the user of a use that the rules make, or a target whose hook has blocked the ability.
    #[cold]
    pub(super) fn note_refused_ability(
        &mut self,
        slot: Slot,
        ability: AbilityIx,
        source: EntityRef,
        error: &Error,
    ) {
        let rules = self.rules;
        let name = Some(&*rules.names.abilities[ability]);
        self.note(slot, &Attempt { action: "activate", name, source, location: None }, error);
    }

    fn note(&mut self, slot: Slot, attempt: &Attempt<'_>, error: &Error) {
        if !self.keeps_refusals() {
            return;
        }
        let refusal = PastRefusal {
            time: Duration::from_nanos(self.state.now()),
            count: 1,
            action: attempt.action,
            name: attempt.name.map(str::to_owned),
            source: self.handle(attempt.source),
            place: attempt.location.map(|location| location.place(self.rules).to_string()),
            kind: error.kind().name(),
            reason: error.to_string(),
        };
        let entity = self.reader().entity(slot);
        self.events.history.keep_refusal(entity, refusal);
    }

    /// The entity, the definition's name and the source.
    fn parties_of<I: Listed>(
        &self,
        entity: Entity,
        with: &With<I>,
    ) -> (Entity, Option<&'a str>, Option<Entity>) {
        (entity, self.name_of(with.what), with.given.source)
    }

    fn name_of<I: Listed>(&self, id: I) -> Option<&'a str> {
        let rules = self.rules;
        Some(&*I::list(&rules.names)[self.reader().index(id).ok()?])
    }
}

/// The key that makes such an action in a rule file.
fn key_of(kind: &ActionKind) -> &'static str {
    match kind {
        ActionKind::Vital { .. } => "vital",
        ActionKind::Damage { .. } => "damage",
        ActionKind::Heal { .. } => "heal",
        ActionKind::Base { .. } => "base",
        ActionKind::Apply(_) => "apply",
        ActionKind::Remove { .. } => "remove",
        ActionKind::Cooldown { .. } => "cooldown",
        ActionKind::Cancel(_) => "cancel",
        ActionKind::Cleanse { .. } => "cleanse",
        ActionKind::Tag(_) => "tag",
        ActionKind::Untag(_) => "untag",
        ActionKind::Emit { .. } => "emit",
        ActionKind::Stacks(_) => "stacks",
        ActionKind::Retime { .. } => "retime",
        ActionKind::Var { .. } => "var",
        ActionKind::Kill => "kill",
        ActionKind::Revive(_) => "revive",
        ActionKind::Then(_) => "then",
        ActionKind::Activate { .. } => "activate",
    }
}
