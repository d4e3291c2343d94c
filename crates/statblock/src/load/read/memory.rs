//! Named values and vars.

use super::Reader;
use super::number::{Wanted, faulty};
use crate::base::ids::ParamIx;
use crate::base::limits;
use crate::formula::{self, Formula, Params, Scope, Var, Who, Whose, Words};
use crate::load::declare::{check_word, let_name};
use crate::load::tree::Node;
use crate::rules::{Let, LetStage, Memory, Rank};

/// The names in a `let` table in the order in which they are worked out: by dependence, and then by name. The second
/// list has those that wait for each other.
pub(super) fn let_order(table: &Node) -> (Vec<&str>, Vec<&str>) {
    let mut waiting: Vec<(&str, Vec<&str>)> = Vec::new();
    for (name, node) in table.fields().take(limits::NAMED_VALUES) {
        let mut needs = Vec::new();
        if let Some(Ok(syntax)) = node.text().map(|text| formula::parse(text)) {
            syntax.bare_names(&mut |word| {
                needs.extend((table.has(word) && !needs.contains(&word)).then_some(word))
            });
        }
        waiting.push((name, needs));
    }
    let mut order = Vec::new();
    while let Some(next) = waiting.iter().position(|(_, needs)| needs.iter().all(|need| order.contains(need)))
    {
        order.push(waiting.remove(next).0);
    }
    (order, waiting.into_iter().map(|(name, _)| name).collect())
}

/// Each name of a `let` table with how formulas read it, which `var` gives for the name's position in the order.
pub(super) fn let_names(table: &Node, var: impl Fn(usize, &str) -> Var) -> Vec<(&str, Var)> {
    let (order, stuck) = let_order(table);
    order.into_iter().chain(stuck).enumerate().map(|(position, name)| (name, var(position, name))).collect()
}

impl Reader<'_> {
    /// Reads the `let` of `owner`. `own` is from [`let_names`], and `scope` offers those names already.
    /// The values are added to `lets`.
    pub(super) fn lets(
        &mut self,
        owner: &Node,
        own: &[(&str, Var)],
        scope: Scope<'_>,
        mut lets: Vec<Let>,
    ) -> Vec<Let> {
        let table = owner.at("let");
        self.check_count(table, "named values");
        if let [first, ..] = let_order(table).1[..] {
            let help = "work one of them out without the others";
            self.report.error(
                table.at(first).place,
                format!("`{first}` needs a named value that depends on itself"),
                help,
            );
        }
        let scope = Scope { roll: true, ..scope };

        for &(name, var) in own {
            let (Var::Let(offset) | Var::Local(offset)) = var else { continue };
            let node = table.at(name);
            check_word(name, node.key, self.report);
            let is_offered_twice = scope.words.named.iter().filter(|(known, _)| *known == name).count() > 1;
            if formula::is_taken(name) || is_offered_twice {
                self.report.error(
                    node.key,
                    format!("these formulas already have the word `{name}`"),
                    "choose another name",
                );
            }
            let formula = self.formula(node, scope, Wanted::ANY.or_failing()).unwrap_or_else(faulty);
            let needed = || Let::named_by(&lets, &formula);
            let own_stage = match (formula.names(Var::Magnitude), formula.names(Var::Stacks)) {
                (true, _) => LetStage::AfterMagnitude,
                (false, true) => LetStage::AfterStacks,
                (false, false) => LetStage::First,
            };
            let param = self.names.params.find(&let_name(name)).filter(|_| matches!(var, Var::Let(_)));
            let is_random = formula.rolls || needed().any(|named| named.is_random);
            let reads_target = formula.reads_from(Who::Target) || needed().any(|named| named.reads_target);
            let stage = needed().map(|named| named.stage).fold(own_stage, Ord::max);
            let needs = needed().fold(1_u128 << lets.len().min(127), |needs, named| needs | named.needs);
            lets.push(Let { formula, offset, param, is_random, reads_target, stage, needs });
        }
        lets
    }

    /// The key `rank`, which can read the parties and the params.
    fn rank_formula(&mut self, owner: &Node, params: &[ParamIx]) -> Option<Formula> {
        self.formula(
            owner.at("rank"),
            Scope { params: Params::Only(params), ..Scope::of(Whose::Parties) },
            Wanted::ANY,
        )
    }

    /// Adds the rank to the params that the effect keeps.
    pub(super) fn effect_rank(
        &mut self,
        effect: &Node,
        params: &[ParamIx],
        kept: &mut crate::rules::Params,
    ) -> Rank {
        if params.len() == limits::PARAMS {
            let message = format!("an effect with a rank has at most {} params", limits::PARAMS - 1);
            self.report.error(effect.at("params").key, message, "keep the rest in attributes");
        }
        kept.0.push((self.names.params.find(Let::RANK).unwrap_or_default(), 1.0));
        Rank { position: kept.len() - 1, formula: self.rank_formula(effect, params) }
    }

    /// An ability's rank is its first named value, which a grant or a use may have given already.
    pub(super) fn ability_rank(&mut self, ability: &Node, params: &[ParamIx]) -> Let {
        Let {
            formula: self.rank_formula(ability, params).unwrap_or(Formula::constant(1.0)),
            offset: params.len() as u16,
            param: self.names.params.find(Let::RANK),
            is_random: false,
            reads_target: false,
            stage: LetStage::First,
            needs: 1,
        }
    }

    /// Reports a formula that names a value which is not there in time. `why` says why a named value is unfit.
    pub(super) fn check_lets(
        &mut self,
        node: &Node,
        formula: Option<&Formula>,
        lets: &[Let],
        why: impl Fn(&Let) -> Option<&'static str>,
    ) {
        for named in formula.into_iter().flat_map(|formula| Let::named_by(lets, formula)) {
            if let Some((reason, name)) = why(named).zip(named.param) {
                let name = self.names.params[name].trim_start_matches(Let::PREFIX);
                let help = "give this formula a named value of its own, or read that one in an action";
                self.report.error(node.place, format!("`{name}` cannot be read here: {reason}"), help);
            }
        }
    }

    pub(super) fn vars(&mut self, table: &Node, scope: Scope<'_>) -> Vec<Memory> {
        self.check_count(table, "vars");
        let scope = Scope { roll: true, words: Words { vars: &[], ..scope.words }, ..scope };
        let wanted = Wanted::ANY.or_failing();
        let vars = table.fields().take(limits::NAMED_VALUES).map(|(name, node)| {
            check_word(name, node.key, self.report);
            Memory {
                name: name.clone(),
                start: self.formula_or(node.at("start"), scope, wanted, 0.0),
                rate: self.formula(node.at("rate"), scope, wanted),
                ends_at: self.formula(node.at("ends_at"), scope, wanted),
            }
        });
        vars.collect()
    }

    fn check_count(&mut self, table: &Node, noun: &str) {
        if table.keys().count() > limits::NAMED_VALUES {
            let message = format!("there are more than {} {noun} here", limits::NAMED_VALUES);
            self.report.error(table.key, message, "keep the rest in attributes or in another effect");
        }
    }
}
