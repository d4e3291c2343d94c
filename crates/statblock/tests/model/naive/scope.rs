//! What the formulas of effects, abilities and the funnel see, with dice and calculations.

use std::rc::Rc;

use super::formula::{Formula, Scope, at_most, round};
use super::rules::{Ability, Effect, Params};
use super::sheet::{Sheet, any_under};
use super::state::Serial;
use super::tree::Name;
use super::{Model, Outcome};

pub const NOBODY: Serial = 0;

/// On whose behalf something is done.
#[derive(Clone, Default)]
pub struct Context<'r> {
    pub source: Option<Serial>,
    pub target: Serial,
    pub other: Option<Serial>,
    pub applier: Option<Serial>,
    pub in_trigger: bool,
    /// The source (in a trigger, the applier) as it was, which is read unless `live`.
    pub captured: Option<Rc<Sheet>>,
    pub live: bool,
    /// Whether the source had despawned before the capture was passed on, so that nothing newer is known.
    pub is_hearsay: bool,
    pub magnitude: f64,
    pub stacks: u32,
    pub params: Rc<Params>,
    pub event: Option<Rc<Happening>>,
    pub effect: Option<&'r Effect>,
    pub instance: Option<Serial>,
    pub ability: Option<&'r Ability>,
    pub source_kind: Name,
    /// The origin's x plus the part that was hit, which is all that the native calculation reads of them.
    pub scene: f64,
}

/// What formulas call `event`.
#[derive(Clone, Default)]
pub struct Happening {
    /// Triggers answer in this order.
    pub serial: Serial,
    pub requested: f64,
    pub after_mitigation: f64,
    pub absorbed: f64,
    pub dealt: f64,
    pub overkill: f64,
    pub magnitude: f64,
    pub tags: Vec<Name>,
    pub params: Params,
    pub scene: f64,
}

pub fn lookup(params: &Params, name: Name) -> Option<f64> {
    params.iter().rev().find(|param| param.0 == name).map(|param| param.1)
}

/// The declared params, with the values that are given for them.
pub fn filled(declared: &Params, given: &Params) -> Params {
    declared.iter().map(|&(name, default)| (name, lookup(given, name).unwrap_or(default))).collect()
}

struct View<'a, 'r> {
    model: &'a Model<'r>,
    context: &'a Context<'r>,
    /// `amount` or `input`.
    running: f64,
}

impl Scope for View<'_, '_> {
    fn word(&self, word: Name) -> Option<f64> {
        match word {
            "magnitude" => Some(self.context.magnitude),
            "stacks" => Some(f64::from(self.context.stacks)),
            "amount" | "input" => Some(self.running),
            _ => None,
        }
    }

    fn ask(&self, owner: Option<Name>, question: Name, subject: Name) -> f64 {
        let (context, nothing) = (self.context, Happening::default());
        let event = context.event.as_deref().unwrap_or(&nothing);
        match (owner.unwrap_or("target"), subject) {
            ("params", _) => lookup(&context.params, subject).unwrap(),
            ("event.params", _) => {
                lookup(&event.params, subject).or(lookup(&self.model.rules.hit_params, subject)).unwrap()
            }
            ("event", _) if question == "has" => f64::from(any_under(&event.tags, &[subject])),
            ("event", "requested") => event.requested,
            ("event", "after_mitigation") => event.after_mitigation,
            ("event", "absorbed") => event.absorbed,
            ("event", "dealt") => event.dealt,
            ("event", "overkill") => event.overkill,
            ("event", "magnitude") => event.magnitude,
            (party, _) => self.model.read(context, party).answer(question, subject),
        }
    }

    fn roll(&self, low: f64, high: f64) -> f64 {
        self.model.saw("roll");
        if low == high { low } else { low + (self.model.draw() * (high - low + 1.0)).floor() }
    }
}

impl Context<'_> {
    pub fn own(id: Serial) -> Self {
        Self { source: Some(id), target: id, stacks: 1, source_kind: "world", ..Self::default() }
    }

    /// For the formulas that are never live, such as a duration.
    pub fn frozen(&self) -> Self {
        Self { live: false, ..self.clone() }
    }

    pub fn party(&self, party: Name) -> Option<Serial> {
        match party {
            "source" => self.source,
            "target" => Some(self.target),
            "other" => self.other,
            "applier" => self.applier,
            _ => panic!("no party {party}"),
        }
    }
}

impl<'r> Model<'r> {
    /// A party as it was before the transaction, when it was captured, or when it despawned.
    pub fn read<'a>(&'a self, context: &'a Context, party: Name) -> &'a Rc<Sheet> {
        let captured_party = if context.in_trigger { "applier" } else { "source" };
        let id = context.party(party).unwrap_or(NOBODY);
        match (context.captured.as_ref().filter(|_| party == captured_party), self.before.get(&id)) {
            (Some(captured), _) if !context.live => captured,
            (_, Some(sheet)) => sheet,
            (Some(captured), None) => {
                self.saw_if(id != NOBODY, "despawned source");
                self.despawned.get(&id).filter(|_| !context.is_hearsay).unwrap_or(captured)
            }
            (None, None) => &self.nobody,
        }
    }

    pub fn evaluate(&self, formula: &Formula, context: &Context<'r>) -> Outcome<f64> {
        self.evaluate_on(0.0, formula, context)
    }

    pub fn evaluate_on(&self, running: f64, formula: &Formula, context: &Context<'r>) -> Outcome<f64> {
        finite(formula.value(self.rules, &View { model: self, context, running }))
    }

    pub fn optional(&self, formula: &Option<Formula>, context: &Context<'r>) -> Outcome<Option<f64>> {
        formula.as_ref().map(|formula| self.evaluate(formula, context)).transpose()
    }

    /// A span of time, or `None` for `inf` and for no formula.
    pub fn span(&self, formula: &Option<Formula>, context: &Context<'r>) -> Outcome<Option<f64>> {
        if let Some(Formula::Number(f64::INFINITY)) = formula {
            Ok(None)
        } else {
            self.optional(formula, context)
        }
    }

    pub fn whole(&self, formula: &Option<Formula>, context: &Context<'r>) -> Outcome<Option<u32>> {
        Ok(self.optional(formula, context)?.map(|number| round(number) as u32))
    }

    pub fn holds_true(&self, condition: &Option<Formula>, context: &Context<'r>) -> Outcome<bool> {
        Ok(self.optional(condition, context)? != Some(0.0))
    }

    pub fn is_lucky(&self, chance: &Option<Formula>, context: &Context<'r>) -> Outcome<bool> {
        let chance = self.optional(chance, context)?.unwrap_or(1.0);
        let is_lucky = at_most(1.0, chance) || !at_most(chance, 0.0) && self.draw() < chance;
        self.saw_if(!is_lucky, "chance missed");
        Ok(is_lucky)
    }

    pub fn calculate(&self, name: Option<Name>, input: f64, context: &Context<'r>) -> Outcome<f64> {
        let Some(name) = name else { return Ok(input) };
        let calculation = &self.rules.calculations[name];
        if let Some(reject_if) = &calculation.reject_if
            && self.evaluate_on(input, reject_if, context)? != 0.0
        {
            self.saw("calculation rejected");
            return Err("calculation_failed");
        }
        let (mechanic, result) = match &calculation.formula {
            _ if name == "Native" => {
                ("native calculation", input * (1.0 + (context.scene + f64::from(context.stacks)) / 64.0))
            }
            _ if calculation.native => ("unregistered calculation", f64::NAN),
            Some(formula) => ("formula calculation", self.evaluate_on(input, formula, context)?),
            None => ("linear calculation", input * calculation.scale + calculation.bias),
        };
        self.saw(mechanic);
        finite(result)
    }

    /// SplitMix64, as a fraction.
    fn draw(&self) -> f64 {
        self.dice.set(self.dice.get().wrapping_add(0x9e37_79b9_7f4a_7c15));
        let mut bits = self.dice.get();
        for (shift, factor) in [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)] {
            bits = (bits ^ (bits >> shift)).wrapping_mul(factor);
        }
        (bits >> 11) as f64 / (1u64 << 53) as f64
    }
}

pub fn finite(number: f64) -> Outcome<f64> {
    if number.is_finite() { Ok(number) } else { Err("calculation_failed") }
}
