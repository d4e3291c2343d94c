//! The words that formulas gained after the first release. A curve or function of the same name wins over each, unless
//! the call's first argument is quoted text or a party, which no curve or function takes.

use std::ops::Range;

use super::code::{Code, Combine};
use super::compile::{Compiler, PARTIES, find, quoted, text, unknown, wrong_arguments};
use super::syntax::{Node, Syntax, Word};
use super::{Matcher, Problem, Query, Var, Who};
use crate::base::names::{Names, did_you_mean, nearest};

pub(crate) const LATER_FUNCTIONS: [&str; 7] =
    ["effects", "holders", "is", "cooldown", "charges", "ended", "random"];

/// Whether a named value could not have this name, because its formulas may use the word without a call.
pub(crate) fn is_taken(name: &str) -> bool {
    let words = ["magnitude", "stacks", "amount", "targets", "event", "params", "vars", "pulse", "rank"];
    let keywords = ["and", "or", "not", "true", "false"];
    PARTIES.iter().any(|(party, _)| *party == name) || words.contains(&name) || keywords.contains(&name)
}

impl Matcher {
    pub(crate) fn find(names: &Names, name: &str) -> Option<Self> {
        names.effects.find(name).map(Self::Effect).or_else(|| names.tags.find(name).map(Self::Tag))
    }
}

impl Compiler<'_> {
    /// `None` if the call is none of these words. `who` is the entity before the dot.
    pub(super) fn later_call(
        &mut self,
        who: Option<Who>,
        word: &Word<'_>,
        arguments: &[Syntax<'_>],
        span: &Range<usize>,
    ) -> Option<Result<Code, Problem>> {
        let names = self.vocabulary.names;
        let is_curve = who.is_none() && names.curves.find(word.text).is_some();
        let is_defined = is_curve || names.functions.find(word.text).is_some();
        let is_question =
            arguments.first().is_some_and(|first| text(first).is_some() || self.as_party(first).is_some());
        if word.text == "damage" && self.scope.words.is_tooltip && who.is_none() && !is_defined {
            return Some(self.outgoing(word, arguments, span.clone()));
        }
        let is_ours = LATER_FUNCTIONS.contains(&word.text) && (is_question || !is_defined);
        is_ours.then(|| match (word.text, who) {
            ("random", None) if arguments.is_empty() => self.allow_roll(word).map(|()| Code::random()),
            ("random", _) => Err(wrong_arguments(word, span.clone(), "random()")),
            ("ended", None) => self.ended(word, arguments, span.clone()),
            ("ended", _) => Err(wrong_arguments(word, span.clone(), "ended('cleansed')")),
            _ => {
                let who = who.or(self.own()).ok_or_else(|| self.say_whose(word, "(...)"))?;
                self.question(who, word, arguments, span.clone())
            }
        })
    }

    fn question(
        &mut self,
        who: Who,
        word: &Word<'_>,
        arguments: &[Syntax<'_>],
        span: Range<usize>,
    ) -> Result<Code, Problem> {
        if word.text == "is" {
            let other = if let [only] = arguments { self.as_party(only) } else { None };
            let other = other.ok_or_else(|| wrong_arguments(word, span, "other.is(applier)"))?;
            self.name_party(who);
            self.name_party(other);
            return Ok(Code::is_same(who, other));
        }
        let (arguments, by) =
            if word.text == "effects" { self.split_party(arguments)? } else { (arguments, None) };
        let (name, place) = quoted(arguments)
            .ok_or_else(|| wrong_arguments(word, span.clone(), &format!("{}('Name')", word.text)))?;
        let names = self.vocabulary.names;
        let matcher = || {
            Matcher::find(names, name).ok_or_else(|| {
                let suggestion = nearest(name, names.effects.texts().chain(names.tags.texts()));
                unknown("effect or tag", name, place.clone(), did_you_mean(suggestion))
            })
        };
        let ability = || find(&names.abilities, "ability", name, place.clone());
        let query = match word.text {
            "effects" => Query::Effects(matcher()?),
            "holders" => Query::Holders(matcher()?),
            "cooldown" => Query::Cooldown(ability()?),
            _ => Query::Charges(ability()?),
        };
        self.read_by(who, query, by, span)
    }

    /// Takes the party off the end of `('Name', source)`.
    pub(super) fn split_party<'s, 't>(
        &self,
        arguments: &'s [Syntax<'t>],
    ) -> Result<(&'s [Syntax<'t>], Option<Who>), Problem> {
        let [_, last] = arguments else { return Ok((arguments, None)) };
        let party = self.as_party(last).ok_or_else(|| {
            Problem::new(last.span.clone(), "expected the party whose instances count")
                .help("write `source` or `target`, or in a trigger `other` or `applier`")
        })?;
        Ok((&arguments[..1], Some(party)))
    }

    pub(super) fn read_by(
        &mut self,
        who: Who,
        query: Query,
        by: Option<Who>,
        span: Range<usize>,
    ) -> Result<Code, Problem> {
        let of_all = self.read(who, query, span)?;
        let Some(by) = by else { return Ok(of_all) };
        self.name_party(by);
        Ok(Code::read_by(who, query, by))
    }

    fn as_party(&self, syntax: &Syntax<'_>) -> Option<Who> {
        let Node::Path(words, None) = &syntax.node else { return None };
        if let [only] = &words[..] { self.party(only.text) } else { None }
    }

    fn name_party(&mut self, who: Who) {
        if !self.summary.parties.contains(&who) {
            self.summary.parties.push(who);
        }
    }

    fn ended(
        &mut self,
        word: &Word<'_>,
        arguments: &[Syntax<'_>],
        span: Range<usize>,
    ) -> Result<Code, Problem> {
        let causes = self.scope.words.endings;
        if causes.is_empty() {
            return Err(Problem::new(span, "nothing has ended here").help("`ended` belongs to `on_remove`"));
        }
        let (name, place) =
            quoted(arguments).ok_or_else(|| wrong_arguments(word, span, "ended('cleansed')"))?;
        let number = causes.iter().position(|cause| *cause == name).ok_or_else(|| {
            unknown("cause", name, place, Some(format!("write one of {}", causes.join(", "))))
        })?;
        let is_equal = Combine::Function(|actual, wanted| f64::from(actual == wanted));
        Ok(self.var(Var::Local(0)).binary(is_equal, Code::number(number as f64)))
    }

    /// `damage(x, 'Fire')`, or `damage(x)` without a type.
    fn outgoing(
        &mut self,
        word: &Word<'_>,
        arguments: &[Syntax<'_>],
        span: Range<usize>,
    ) -> Result<Code, Problem> {
        let wrong = || wrong_arguments(word, span.clone(), "damage(20, 'Fire')");
        let (amount, rest) = arguments.split_first().ok_or_else(wrong)?;
        let mut kind = None;
        if !rest.is_empty() {
            let (name, place) = quoted(rest).ok_or_else(wrong)?;
            kind = Some(find(&self.vocabulary.names.damage_types, "damage type", name, place)?);
        }
        Ok(self.expression(amount).outgoing(kind))
    }

    /// `costs.Mana`
    pub(super) fn cost(&mut self, name: &Word<'_>) -> Result<Code, Problem> {
        let vital = find(&self.vocabulary.names.vitals, "vital", name.text, name.span.clone())?;
        Ok(self.var(Var::Local(self.scope.words.costs.unwrap_or(0).saturating_add(vital.0))))
    }

    /// `vars.name`
    pub(super) fn memory(&mut self, name: &Word<'_>) -> Result<Code, Problem> {
        let vars = self.scope.words.vars;
        let position = vars.iter().position(|(known, _)| *known == name.text).ok_or_else(|| {
            let help =
                did_you_mean(nearest(name.text, vars.iter().map(|(known, _)| *known))).unwrap_or_else(|| {
                    "an effect declares `vars`, which its actions, modifiers, triggers and hooks can read"
                        .to_owned()
                });
            unknown("var", name.text, name.span.clone(), Some(help))
        })?;
        let (_, has_rate) = vars[position];
        if has_rate && self.scope.followed {
            return Err(Problem::new(
                name.span.clone(),
                "this formula cannot follow a var that has a `rate`",
            )
            .help("read it in an action, a trigger or a hook"));
        }
        Ok(self.var(Var::Memory(position as u16)))
    }

    /// `pulse.share`
    pub(super) fn pulse(&mut self, name: &Word<'_>) -> Result<Code, Problem> {
        match self.scope.words.pulse.filter(|_| name.text == "share") {
            Some(true) => Ok(self.var(Var::Local(0))),
            Some(false) => Ok(Code::number(1.0)),
            None => Err(Problem::new(name.span.clone(), format!("there is no `pulse.{}` here", name.text))
                .help("`on_pulse` has `pulse.share`")),
        }
    }
}
