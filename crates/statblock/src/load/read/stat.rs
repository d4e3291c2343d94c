//! Attributes, vitals, and the funnel that leads into them.

use super::Reader;
use super::action::Site;
use super::number::{Wanted, faulty};
use crate::base::ids::VitalIx;
use crate::base::limits;
use crate::formula::{Formula, Scope, Whose};
use crate::load::code::Code;
use crate::load::tree::Node;
use crate::rules::{Attribute, Band, Dependents, Group, MovingEnds, OnMaxChange, Vital};

/// For formulas of an entity's own attributes whose results are cached.
pub(super) fn followed() -> Scope<'static> {
    Scope { followed: true, ..Scope::of(Whose::Own) }
}

impl Reader<'_> {
    pub(super) fn attribute(&mut self, node: &Node) -> Attribute {
        let min = self.formula_or(node.at("min"), followed(), Wanted::BOUND, f64::NEG_INFINITY);
        let max = self.formula_or(node.at("max"), followed(), Wanted::BOUND, f64::INFINITY);
        self.check_order(node, ("min", min.as_constant()), ("max", max.as_constant()));
        let unwritten = if node.lacks("base") { 0.0 } else { f64::NAN };
        Attribute {
            base: self.formula_or(node.at("base"), followed(), Wanted::ANY, unwritten),
            min,
            max,
            finish: self.formula(node.at("final"), Scope { input: Some("value"), ..followed() }, Wanted::ANY),
            default: 0.0,
            rank: 0,
            modified_by: Vec::new(),
            dependents: Dependents::default(),
            base_dependents: Dependents::default(),
        }
    }

    pub(super) fn group(&mut self, node: &Node) -> Group {
        Group { weights: self.constants(node.at("weights"), Wanted::NOT_NEGATIVE) }
    }

    pub(super) fn vital(&mut self, node: &Node) -> Vital {
        let own = Scope::of(Whose::Own);
        let max = self.formula(node.at("max"), followed(), Wanted::ANY).unwrap_or_else(faulty);
        if is_left_out(&max) {
            let message = "this vital is left out, because its `max` is not above 0";
            self.report.warning(
                Code::EmptyVital,
                node.at("max").place,
                message,
                "raise `max`, or remove the vital",
            );
        }
        let bands = node.at("bands");
        if bands.items().len() > limits::BANDS {
            let message = format!("this vital has more than {} bands", limits::BANDS);
            self.report.error(bands.key, message, "merge some of them");
        }
        let bands = self.list(bands, Self::band);
        let moving_bands = bands.iter().take(limits::BANDS).enumerate();
        let moving_bands =
            moving_bands.map(|(index, band)| u32::from(band.moving_ends.is_some()) << index).sum();
        let toward = self.formula(node.at("toward"), followed(), Wanted::ANY);
        if toward.is_some() && node.lacks("regen") {
            let help = "add `regen`: its size is the change per second";
            self.report.error(
                node.at("toward").key,
                "this vital has `toward`, but no speed to move at",
                help,
            );
        }
        let site = Site::new(Scope::of(Whose::Parties));
        Vital {
            max,
            regen: self.formula_or(node.at("regen"), followed(), Wanted::ANY, 0.0),
            regen_delay: self.formula_or(node.at("regen_delay"), own, Wanted::NOT_NEGATIVE, 0.0),
            delay_on_loss_only: node.at("delay_on").is("loss"),
            regen_from_empty: node.at("regen_from_empty").flag_or(true),
            start: match node.at("start") {
                start if start.is("full") => None,
                start if start.is("empty") => Some(Formula::constant(0.0)),
                start => self.formula(start, own, Wanted::NOT_NEGATIVE),
            },
            on_max_change: match node.at("on_max_change") {
                policy if policy.is("keep_value") => OnMaxChange::KeepValue,
                policy if policy.is("keep_missing") => OnMaxChange::KeepMissing,
                _ => OnMaxChange::KeepFraction,
            },
            depleted_tag: self.tag(node.at("depleted_tag")),
            depleted_event: self.tag(node.at("depleted_event")),
            is_plain: toward.is_none() && moving_bands == 0,
            toward,
            bands,
            moving_bands,
            followed_steps: Vec::new(),
            step_dependents: Dependents::default(),
            on_depleted: self.actions(node.at("on_depleted"), site),
            on_full: self.actions(node.at("on_full"), site),
            cross_affects: node.at("cross_affects").flag_or(true),
        }
    }

    fn band(&mut self, node: &Node) -> Option<Band> {
        self.need_any(node, "band", &["at_most", "at_least"]);
        let are_fractions = node.at("fraction").flag_or(true);
        let wanted = if are_fractions { Wanted::FRACTION } else { Wanted::NOT_NEGATIVE };
        let ends = MovingEnds {
            at_least: self.formula(node.at("at_least"), followed(), wanted),
            at_most: self.formula(node.at("at_most"), followed(), wanted),
            are_fractions,
        };
        let at_least = ends.at_least.as_ref().and_then(Formula::as_constant);
        let at_most = ends.at_most.as_ref().and_then(Formula::as_constant);
        self.check_order(node, ("at_least", at_least), ("at_most", at_most));
        self.check_dead_tag(node.at("tag"));
        let tag = self.tag(node.at("tag"))?;
        Some(if are_fractions && ends.formulas().all(|end| end.as_constant().is_some()) {
            Band { tag, at_least, at_most, moving_ends: None }
        } else {
            Band { tag, at_least: None, at_most: None, moving_ends: Some(ends) }
        })
    }

    pub(super) fn role(&mut self, role: &str, default: &str) -> Option<VitalIx> {
        match self.tree.at("roles").get(role) {
            Some(node) => self.find(node, &self.names.vitals, "vital"),
            None => self.names.vitals.find(default),
        }
    }
}

/// Whether no entity has the vital with this maximum.
pub(super) fn is_left_out(max: &Formula) -> bool {
    max.as_constant().is_some_and(|max| max <= 0.0)
}
