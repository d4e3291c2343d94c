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
    /// In a trigger or a hook, where `source` is the holder.
    pub in_reaction: bool,
    /// What has entered a hook or a formula of the funnel.
    pub amount: f64,
    /// The named values of a trigger or a hook.
    pub named: Params,
    /// How many targets the ability was used on.
    pub targets: usize,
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
    /// Whether the ability's own transaction is over, so that hits name the ability but lack its tags.
    pub is_later: bool,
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
    pub after_outgoing: f64,
    pub after_mitigation: f64,
    pub absorbed: f64,
    pub dealt: f64,
    pub overkill: f64,
    pub magnitude: f64,
    pub tags: Vec<Name>,
    pub params: Params,
    pub scene: f64,
    /// For each loss of a pool to a part of a hit: the part's type, the vital and the amount.
    pub losses: Vec<(Option<Name>, Name, f64)>,
    /// The instance that an application landed on.
    pub instance: Option<Serial>,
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
    /// That of a calculation.
    input: f64,
}

impl Scope for View<'_, '_> {
    fn word(&self, word: Name) -> Option<f64> {
        match word {
            "magnitude" => Some(self.context.magnitude),
            "stacks" => Some(f64::from(self.context.stacks)),
            "amount" => Some(self.context.amount),
            "input" => Some(self.input),
            "targets" => Some(self.context.targets as f64),
            _ => lookup(&self.context.named, word),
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
            ("event", _) if question == "part" => {
                event.losses.iter().filter(|loss| loss.0 == Some(subject)).map(|loss| loss.2).sum()
            }
            ("event", _) if question == "dealt_to" => {
                event.losses.iter().filter(|loss| loss.1 == subject).map(|loss| loss.2).sum()
            }
            ("event", "killed") => f64::from(self.model.state.fatal_hits.contains(&event.serial)),
            ("event", "requested") => event.requested,
            ("event", "after_outgoing") => event.after_outgoing,
            ("event", "after_mitigation") => event.after_mitigation,
            ("event", "absorbed") => event.absorbed,
            ("event", "dealt") => event.dealt,
            ("event", "overkill") => event.overkill,
            ("event", "magnitude") => event.magnitude,
            (party, _) if question == "holders" => self.model.count_holders(context, party, subject),
            (party, _) if question == "effects" => {
                self.model.read(context, party).count_effects(self.model.rules, subject)
            }
            (party, _) => self.model.read(context, party).answer(question, subject),
        }
    }

    fn ask_of_party(&self, owner: Name, question: Name, subject: Name, party: Name) -> f64 {
        self.model.saw("question of a party");
        let Some(party) = self.context.party(party) else { return 0.0 };
        // No snapshot keeps who applied what.
        let holder = self.context.party(owner).and_then(|id| self.model.seen(id));
        let applied = || holder.unwrap_or_default().applied_by(party);
        match question {
            "is" => f64::from(self.context.party(owner) == Some(party)),
            "effects" => applied().count_effects(self.model.rules, subject),
            _ => applied().answer(question, subject),
        }
    }

    fn random(&self) -> f64 {
        self.model.saw("random");
        self.model.draw()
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
            "target" => Some(self.target).filter(|&id| id != NOBODY),
            "other" => self.other,
            "applier" => self.applier,
            "none" => None,
            _ => panic!("no party {party}"),
        }
    }
}

impl<'r> Model<'r> {
    /// A party as it was before the transaction, when it was captured, or when it despawned.
    pub fn read(&self, context: &Context, party: Name) -> Rc<Sheet> {
        let captured_party = if context.in_reaction { "applier" } else { "source" };
        let id = context.party(party).unwrap_or(NOBODY);
        match (context.captured.as_ref().filter(|_| party == captured_party), self.seen(id)) {
            (Some(captured), _) if !context.live => captured.clone(),
            (_, Some(sheet)) => sheet,
            (Some(captured), None) => {
                self.saw_if(id != NOBODY, "despawned source");
                self.despawned.get(&id).filter(|_| !context.is_hearsay).unwrap_or(captured).clone()
            }
            (None, None) => self.nobody.clone(),
        }
    }

    /// An entity as formulas see it now, unless it has despawned.
    pub fn seen(&self, id: Serial) -> Option<Rc<Sheet>> {
        let before = self.before.get(&id)?;
        Some(if self.pending.is_in_hook { Rc::new(self.sheet_so_far(id)) } else { before.clone() })
    }

    /// Works out named values in the order of dependence, and then of name.
    pub fn name_values(&self, formulas: &[(Name, Formula)], context: &mut Context<'r>) -> Outcome {
        let mut left = Vec::from_iter(formulas);
        while let Some(ready) = left.iter().position(|(_, it)| !left.iter().any(|(name, _)| it.names(name))) {
            let (name, formula) = left.remove(ready);
            let value = self.evaluate(formula, context)?;
            context.named.push((name, value));
            self.saw("named value");
        }
        Ok(())
    }

    pub fn evaluate(&self, formula: &Formula, context: &Context<'r>) -> Outcome<f64> {
        self.evaluate_on(0.0, formula, context)
    }

    fn evaluate_on(&self, input: f64, formula: &Formula, context: &Context<'r>) -> Outcome<f64> {
        finite(formula.value(self.rules, &View { model: self, context, input }))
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
