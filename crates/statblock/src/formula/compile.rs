//! Resolves a formula's names, within what its scope allows.

use std::ops::Range;
use std::sync::Arc;

use super::builtin::{self, FUNCTIONS};
use super::code::Code;
use super::syntax::{Binary, Node, Syntax, Word, too_deep};
use super::{
    Curve, EventField, EventScope, Formula, Function, LATER_FUNCTIONS, Params, Problem, Query, Scope, Var,
    Who, Whose,
};
use crate::base::ids::{AttributeIx, CurveIx, EffectIx, FunctionIx, Ix, ParamIx, Table, TagIx, VitalIx};
use crate::base::names::{NameList, Names, did_you_mean, nearest};
use crate::base::{limits, sort};

/// The definitions that formulas can name. A curve or function is `None` if its own definition has an error.
#[derive(Clone, Copy)]
pub(crate) struct Vocabulary<'a> {
    pub names: &'a Names,
    pub curves: &'a Table<CurveIx, Option<Arc<Curve>>>,
    pub functions: &'a Table<FunctionIx, Option<Arc<Function>>>,
}

/// What the quoted name in a query names, and how to make the query from that definition.
#[derive(Clone, Copy)]
pub(super) enum QueryOf {
    Tag(fn(TagIx) -> Query),
    Attribute(fn(AttributeIx) -> Query),
    Vital(fn(VitalIx) -> Query),
    Effect(fn(EffectIx) -> Query),
}

pub(super) const QUERIES: [(&str, QueryOf); 8] = [
    ("has", QueryOf::Tag(Query::Has)),
    ("base", QueryOf::Attribute(Query::Base)),
    ("max", QueryOf::Vital(Query::Max)),
    ("fraction", QueryOf::Vital(Query::Fraction)),
    ("stacks", QueryOf::Effect(Query::Stacks)),
    ("remaining", QueryOf::Effect(Query::Remaining)),
    ("total", QueryOf::Effect(Query::Total)),
    ("shield", QueryOf::Effect(Query::Shield)),
];
pub(super) const PARTIES: [(&str, Who); 4] =
    [("source", Who::Source), ("target", Who::Target), ("other", Who::Other), ("applier", Who::Applier)];
/// A hook has the first two.
pub(super) const EVENT_FIELDS: [(&str, EventField); 8] = [
    ("requested", EventField::Requested),
    ("magnitude", EventField::Magnitude),
    ("after_outgoing", EventField::AfterOutgoing),
    ("after_mitigation", EventField::AfterMitigation),
    ("absorbed", EventField::Absorbed),
    ("dealt", EventField::Dealt),
    ("overkill", EventField::Overkill),
    ("killed", EventField::Killed),
];

fn query_named(word: &str) -> Option<QueryOf> {
    QUERIES.iter().find(|(name, _)| *name == word).map(|&(_, query)| query)
}

/// Whether a curve or function of this name could never be called, because formulas already use the word.
/// No word may join these, since rules that define it would stop loading.
pub(crate) fn is_reserved(name: &str) -> bool {
    matches!(name, "and" | "or" | "not" | "true" | "false")
        || query_named(name).is_some()
        || FUNCTIONS.iter().any(|(function, _)| *function == name)
}

/// Gives every mistake in the formula, not just the first. The list is empty if the only fault is a call
/// to a curve or function that has an error of its own.
pub(crate) fn compile(
    syntax: &Syntax<'_>,
    vocabulary: Vocabulary<'_>,
    scope: Scope<'_>,
) -> Result<Formula, Vec<Problem>> {
    let mut compiler =
        Compiler { vocabulary, scope, summary: Formula::constant(0.0), problems: Vec::new(), failed: false };
    let code = compiler.expression(syntax);
    let Compiler { mut summary, problems, failed, .. } = compiler;
    let size = code.size;
    if failed {
        Err(problems)
    } else if size.depth > 2 * limits::FORMULA_DEPTH {
        Err(vec![too_deep(syntax.span.clone())])
    } else if size.steps > limits::FORMULA_STEPS {
        let message =
            format!("with the functions it calls, this formula takes over {} steps", limits::FORMULA_STEPS);
        Err(vec![
            Problem::new(syntax.span.clone(), message).help("keep shared results in derived attributes"),
        ])
    } else {
        sort::distinct(&mut summary.reads);
        Ok(Formula {
            constant: code.as_number(),
            constant_time: super::time_of(code.as_number()),
            code,
            ..summary
        })
    }
}

pub(super) struct Compiler<'a> {
    pub vocabulary: Vocabulary<'a>,
    pub scope: Scope<'a>,
    pub summary: Formula,
    problems: Vec<Problem>,
    failed: bool,
}

impl Compiler<'_> {
    pub(super) fn expression(&mut self, syntax: &Syntax<'_>) -> Code {
        if self.problems.len() >= limits::FORMULA_PROBLEMS {
            return self.placeholder();
        }
        match self.node(syntax) {
            Ok(code) => code.folded(),
            Err(problem) => {
                self.problems.push(problem);
                self.placeholder()
            }
        }
    }

    fn placeholder(&mut self) -> Code {
        self.failed = true;
        Code::number(0.0)
    }

    fn node(&mut self, syntax: &Syntax<'_>) -> Result<Code, Problem> {
        let span = syntax.span.clone();
        let in_console = matches!(self.scope.whose, Whose::Console(_));
        Ok(match &syntax.node {
            Node::Number(value, _) => Code::number(*value),
            Node::Text(text) => {
                let help =
                    format!("quoted names belong in queries, as in `has('{text}')`; others take no quotes");
                return Err(Problem::new(span, "expected a number, found text").help(help));
            }
            Node::Negate(inner) => builtin::negate(self.expression(inner)),
            Node::Not(inner) => builtin::not(self.expression(inner)),
            Node::Chain(operators, _) if operators[0] == Binary::About && !in_console => {
                return Err(Problem::new(span, "`~=` is for scenarios only").help("write `==` or `!=`"));
            }
            Node::Chain(operators, sides) if operators[0] == Binary::About => {
                let left = self.expression(&sides[0]);
                let right = self.expression(&sides[1]);
                let written = literal(&sides[1]).or(literal(&sides[0])).ok_or_else(|| {
                    Problem::new(span, "`~=` compares to the digits of a number")
                        .help("write it as `~= 119.56`")
                })?;
                builtin::about(left, right, written)
            }
            Node::Chain(operators, operands) => {
                let mut code = self.expression(&operands[0]);
                for (&operator, operand) in operators.iter().zip(&operands[1..]) {
                    code = builtin::operator(operator, code, self.expression(operand), in_console).folded();
                }
                code
            }
            Node::Path(words, arguments) => self.path(words, arguments.as_deref(), span)?,
        })
    }

    fn path(
        &mut self,
        words: &[Word<'_>],
        arguments: Option<&[Syntax<'_>]>,
        span: Range<usize>,
    ) -> Result<Code, Problem> {
        match (words, arguments) {
            ([word], None) => self.bare_name(word),
            ([word], Some(arguments)) => self.bare_call(word, arguments, span),
            ([first, rest @ ..], _) if self.party(first.text).is_none() && first.text == "event" => {
                self.event(rest, arguments, span)
            }
            ([first, name], None) if self.party(first.text).is_none() && first.text == "params" => {
                let param = self.param(name, self.scope.params)?;
                Ok(self.var(Var::Param(param)))
            }
            ([first, name], None) if self.party(first.text).is_none() && first.text == "vars" => {
                self.memory(name)
            }
            ([first, name], None) if self.party(first.text).is_none() && first.text == "pulse" => {
                self.pulse(name)
            }
            ([first, name], None) if first.text == "costs" && self.scope.words.costs.is_some() => {
                self.cost(name)
            }
            ([entity, member], _) => {
                let who = self.party(entity.text).ok_or_else(|| self.unknown_party(entity, member))?;
                match arguments {
                    None => self.member(who, member),
                    Some(arguments) => self.method(who, member, arguments, span),
                }
            }
            _ => Err(Problem::new(span, "this dotted name is not a value")
                .help("a tag is tested in quotes, as in `target.has('State.Dead')`")),
        }
    }

    pub(super) fn party(&self, name: &str) -> Option<Who> {
        let offered = match self.scope.whose {
            Whose::Console(console) => {
                let position = console.position(name)?;
                return Some(Who::Named(u16::try_from(position).ok()?));
            }
            Whose::Trigger => &PARTIES[..],
            Whose::Ending => &PARTIES[..3],
            Whose::Parties => &PARTIES[..2],
            Whose::Nobody | Whose::Own | Whose::Function(_) => &[],
        };
        offered.iter().find(|(known, _)| *known == name).map(|&(_, who)| who)
    }

    fn unknown_party(&self, entity: &Word<'_>, member: &Word<'_>) -> Problem {
        let help = match self.scope.whose {
            Whose::Nobody => "only a constant fits here".to_owned(),
            Whose::Own | Whose::Function(_) => {
                format!("here a bare name is the entity's own: write `{}`", member.text)
            }
            Whose::Console(console) => did_you_mean(nearest(entity.text, console.entities()))
                .unwrap_or_else(|| "name an entity that has been spawned".to_owned()),
            Whose::Parties => {
                "write `source` or `target`; only triggers have `other` and `applier`".to_owned()
            }
            Whose::Ending => "write `source`, `target` or `other`".to_owned(),
            Whose::Trigger => "write `source`, `target`, `other` or `applier`".to_owned(),
        };
        Problem::new(entity.span.clone(), format!("there is no entity `{}` here", entity.text)).help(help)
    }

    /// The entity that a bare name belongs to, if the scope has one.
    pub(super) fn own(&self) -> Option<Who> {
        match self.scope.whose {
            Whose::Own => Some(Who::Target),
            Whose::Function(_) => Some(Who::This),
            _ => None,
        }
    }

    pub(super) fn say_whose(&self, word: &Word<'_>, suffix: &str) -> Problem {
        let name = word.text;
        let help = match self.scope.whose {
            Whose::Nobody => {
                return Problem::new(word.span.clone(), "only a constant fits here").help("write a number");
            }
            Whose::Console(console) => {
                format!("write `{}.{name}{suffix}`", console.entities().first().unwrap_or(&"hero"))
            }
            _ => format!("write `target.{name}{suffix}` or `source.{name}{suffix}`"),
        };
        Problem::new(word.span.clone(), format!("say whose `{name}` this is")).help(help)
    }

    fn bare_name(&mut self, word: &Word<'_>) -> Result<Code, Problem> {
        let arguments = if let Whose::Function(arguments) = self.scope.whose { arguments } else { &[] };
        if let Some(position) = arguments.iter().position(|argument| *argument == word.text) {
            return Ok(Code::argument(position));
        }
        let vars = [
            self.scope.input.map(|name| (name, Var::Input)),
            self.scope.magnitude.then_some(("magnitude", Var::Magnitude)),
            self.scope.stacks.then_some(("stacks", Var::Stacks)),
        ];
        let vars = || vars.iter().flatten().chain(self.scope.words.named);
        if let Some(&(_, var)) = vars().find(|(name, _)| *name == word.text) {
            return Ok(self.var(var));
        }
        if let "true" | "false" = word.text {
            return Ok(Code::number(f64::from(word.text == "true")));
        }
        if let Some(query) = self.stat(word.text) {
            let who = self.own().ok_or_else(|| self.say_whose(word, ""))?;
            return self.read(who, query, word.span.clone());
        }
        let names = self.vocabulary.names;
        let offered = vars().map(|(name, _)| *name).chain(arguments.iter().copied());
        let help =
            if let "magnitude" | "stacks" | "amount" | "input" | "value" | "targets" | "rank" = word.text {
                Some(format!("`{}` has no value in this place", word.text))
            } else if names.params.find(word.text).is_some() {
                Some(format!("a param is written `params.{}`", word.text))
            } else {
                did_you_mean(nearest(
                    word.text,
                    offered.chain(names.attributes.texts()).chain(names.vitals.texts()),
                ))
            };
        Err(unknown("name", word.text, word.span.clone(), help))
    }

    fn stat(&self, name: &str) -> Option<Query> {
        let names = self.vocabulary.names;
        names
            .attributes
            .find(name)
            .map(Query::Attribute)
            .or_else(|| names.vitals.find(name).map(Query::Vital))
    }

    fn member(&mut self, who: Who, word: &Word<'_>) -> Result<Code, Problem> {
        let names = self.vocabulary.names;
        let query = self.stat(word.text).ok_or_else(|| {
            let suggestion = nearest(word.text, names.attributes.texts().chain(names.vitals.texts()));
            unknown("attribute or vital", word.text, word.span.clone(), did_you_mean(suggestion))
        })?;
        self.read(who, query, word.span.clone())
    }

    fn bare_call(
        &mut self,
        word: &Word<'_>,
        arguments: &[Syntax<'_>],
        span: Range<usize>,
    ) -> Result<Code, Problem> {
        let builtin = FUNCTIONS.iter().find(|(name, _)| *name == word.text);
        if let Some(code) = self.later_call(None, word, arguments, &span) {
            return code;
        }
        if query_named(word.text).is_some() && (builtin.is_none() || quoted(arguments).is_some()) {
            let who = self.own().ok_or_else(|| self.say_whose(word, "(...)"))?;
            return self.method(who, word, arguments, span);
        }
        if let Some((name, usage)) = builtin {
            let arguments = self.arguments(arguments);
            if *name == "roll" {
                self.allow_roll(word)?;
            }
            return builtin::call(name, arguments).ok_or_else(|| wrong_arguments(word, span, usage));
        }
        if let Some(curve) = self.vocabulary.names.curves.find(word.text) {
            let [x] = self
                .arguments(arguments)
                .try_into()
                .map_err(|_| wrong_arguments(word, span, &format!("{}(x)", word.text)))?;
            return Ok(match &self.vocabulary.curves[curve] {
                Some(curve) => Code::curve(x, curve.clone()),
                None => self.placeholder(),
            });
        }
        self.named_function(None, word, arguments, span)
    }

    /// `word` is `roll`, `random` or a function that calls one of those.
    pub(super) fn allow_roll(&mut self, word: &Word<'_>) -> Result<(), Problem> {
        if !self.scope.roll {
            return Err(Problem::new(word.span.clone(), format!("`{}` is not allowed here", word.text))
                .help("roll in an action, in `let`, or in an effect's `magnitude` or `duration`"));
        }
        self.summary.rolls = true;
        Ok(())
    }

    fn method(
        &mut self,
        who: Who,
        word: &Word<'_>,
        arguments: &[Syntax<'_>],
        span: Range<usize>,
    ) -> Result<Code, Problem> {
        let Some(query_of) = query_named(word.text) else {
            let texts: Option<Vec<&str>> = arguments.iter().map(|argument| Some(text(argument)?.0)).collect();
            if let (Whose::Console(console), Who::Named(entity), Some(texts)) = (self.scope.whose, who, texts)
                && let Some(answer) = console.query(entity.into(), word.text, &texts)
            {
                return answer.map(Code::number).map_err(|message| Problem::new(span, message));
            }
            let later = self.later_call(Some(who), word, arguments, &span);
            return later.unwrap_or_else(|| self.named_function(Some(who), word, arguments, span));
        };
        if let ("fraction", [vital, steps]) = (word.text, arguments)
            && let Some((name, place)) = text(vital)
        {
            let vital = find(&self.vocabulary.names.vitals, "vital", name, place)?;
            let steps = self.fraction_steps(steps)?;
            return self.read(who, Query::SteppedFraction(vital, steps), span);
        }
        let is_of_effect = matches!(query_of, QueryOf::Effect(_));
        let (arguments, by) = if is_of_effect { self.split_party(arguments)? } else { (arguments, None) };
        let (name, place) = quoted(arguments)
            .ok_or_else(|| wrong_arguments(word, span.clone(), &format!("{}('Name')", word.text)))?;
        let names = self.vocabulary.names;
        let query = match query_of {
            QueryOf::Tag(query) => query(find(&names.tags, "tag", name, place)?),
            QueryOf::Attribute(query) => query(find(&names.attributes, "attribute", name, place)?),
            QueryOf::Vital(query) => query(find(&names.vitals, "vital", name, place)?),
            QueryOf::Effect(query) => query(find(&names.effects, "effect", name, place)?),
        };
        self.read_by(who, query, by, span)
    }

    fn fraction_steps(&mut self, steps: &Syntax<'_>) -> Result<u16, Problem> {
        let most = limits::FRACTION_STEPS;
        let count = self.node(steps)?.folded().as_number();
        let count = count.filter(|&count| (1.0..=f64::from(most)).contains(&count) && count.fract() == 0.0);
        count.map(|count| count as u16).ok_or_else(|| {
            Problem::new(
                steps.span.clone(),
                format!("the steps are a constant whole number from 1 to {most}"),
            )
            .help("for steps of 5%, write `fraction('Name', 20)`")
        })
    }

    fn named_function(
        &mut self,
        who: Option<Who>,
        word: &Word<'_>,
        arguments: &[Syntax<'_>],
        span: Range<usize>,
    ) -> Result<Code, Problem> {
        let names = self.vocabulary.names;
        let index = names.functions.find(word.text).ok_or_else(|| {
            let known = names.functions.texts().chain(QUERIES.map(|(name, _)| name)).chain(LATER_FUNCTIONS);
            let bare_only =
                names.curves.texts().chain(FUNCTIONS.map(|(name, _)| name)).filter(|_| who.is_none());
            let help = did_you_mean(nearest(word.text, known.chain(bare_only)));
            unknown("function", word.text, word.span.clone(), help)
        })?;
        let arguments = self.arguments(arguments);
        let Some(function) = &self.vocabulary.functions[index] else { return Ok(self.placeholder()) };
        if function.arity != arguments.len() {
            let usage = format!("{}({})", word.text, vec!["_"; function.arity].join(", "));
            return Err(wrong_arguments(word, span, &usage));
        }
        if function.body.rolls {
            self.allow_roll(word)?;
        }
        let reads = &function.body.reads;
        let who = match (who.or(self.own()), self.scope.whose) {
            (Some(who), _) => who,
            (None, Whose::Nobody | Whose::Console(_)) if !reads.is_empty() => {
                return Err(self.say_whose(word, "(...)"));
            }
            (None, _) => Who::Target,
        };
        for &(_, query) in reads {
            self.read(who, query, span.clone())?;
        }
        Ok(Code::call(function, who, arguments))
    }

    fn event(
        &mut self,
        rest: &[Word<'_>],
        arguments: Option<&[Syntax<'_>]>,
        span: Range<usize>,
    ) -> Result<Code, Problem> {
        let (params, fields) = match self.scope.event {
            EventScope::Hit(params) => (params, &[][..]),
            EventScope::Hook(params) => (params, &EVENT_FIELDS[..2]),
            EventScope::Result(params) => (params, &EVENT_FIELDS[..]),
            EventScope::None => {
                return Err(Problem::new(span, "there is no `event` here")
                    .help("it belongs to triggers, `then` and the damage funnel"));
            }
        };
        let names = self.vocabulary.names;
        let has_result = matches!(self.scope.event, EventScope::Result(_));
        let var = match (rest, arguments.map(quoted)) {
            ([word], Some(Some((name, place)))) if word.text == "part" && has_result => {
                Some(Var::EventPart(find(&names.damage_types, "damage type", name, place)?))
            }
            ([word], Some(Some((name, place)))) if word.text == "dealt_to" && has_result => {
                Some(Var::EventDealtTo(find(&names.vitals, "vital", name, place)?))
            }
            ([word], Some(Some((tag, place)))) if word.text == "has" => {
                Some(Var::EventHas(find(&names.tags, "tag", tag, place)?))
            }
            ([word, name], None) if word.text == "params" => {
                Some(Var::EventParam(self.param(name, Params::Only(params))?))
            }
            ([word], None) => {
                fields.iter().find(|(name, _)| *name == word.text).map(|&(_, field)| Var::Event(field))
            }
            _ => None,
        };
        var.map(|var| self.var(var)).ok_or_else(|| {
            let offered: Vec<&str> =
                fields.iter().map(|(name, _)| *name).chain(["has('Tag')", "params.name"]).collect();
            Problem::new(span, "the event has no such part")
                .help(format!("here it has {}", offered.join(", ")))
        })
    }

    fn param(&self, word: &Word<'_>, offered: Params<'_>) -> Result<ParamIx, Problem> {
        let names = &self.vocabulary.names.params;
        let is_offered = |param: &ParamIx| match offered {
            Params::None => false,
            Params::Only(params) => params.contains(param),
            Params::Any => true,
        };
        names.find(word.text).filter(is_offered).ok_or_else(|| {
            let known = names.indices().filter(is_offered).map(|param| &*names[param]);
            let help = did_you_mean(nearest(word.text, known)).unwrap_or_else(|| match offered {
                Params::None => "no params can be read in this place".to_owned(),
                _ => format!("declare it with a default: `params = {{ {} = 0 }}`", word.text),
            });
            unknown("param", word.text, word.span.clone(), Some(help))
        })
    }

    fn arguments(&mut self, arguments: &[Syntax<'_>]) -> Vec<Code> {
        arguments.iter().map(|argument| self.expression(argument)).collect()
    }

    pub(super) fn read(&mut self, who: Who, query: Query, span: Range<usize>) -> Result<Code, Problem> {
        if self.scope.followed && !query.can_be_followed() {
            return Err(Problem::new(
                span,
                "this formula cannot follow a vital, a remaining time or a shield",
            )
            .help(
                "read the vital in steps, as in `fraction('Health', 20)`, or give it a band and test the tag; \
                 for a maximum, read the attribute that it follows",
            ));
        }
        self.summary.reads.push((who, query));
        Ok(Code::read(who, query))
    }

    pub(super) fn var(&mut self, var: Var) -> Code {
        if !self.summary.names(var) {
            self.summary.vars.push(var);
        }
        Code::var(var)
    }
}

fn literal<'a>(syntax: &Syntax<'a>) -> Option<&'a str> {
    match &syntax.node {
        Node::Number(_, written) => Some(written),
        Node::Negate(inner) => literal(inner),
        _ => None,
    }
}

/// A quoted name, with the place of what is between the quotes.
pub(super) fn text<'a>(syntax: &Syntax<'a>) -> Option<(&'a str, Range<usize>)> {
    if let Node::Text(text) = syntax.node {
        Some((text, syntax.span.start + 1..syntax.span.end - 1))
    } else {
        None
    }
}

pub(super) fn quoted<'a>(arguments: &[Syntax<'a>]) -> Option<(&'a str, Range<usize>)> {
    if let [only] = arguments { text(only) } else { None }
}

pub(super) fn find<I: Ix>(
    list: &NameList<I>,
    kind: &str,
    name: &str,
    span: Range<usize>,
) -> Result<I, Problem> {
    list.find(name).ok_or_else(|| unknown(kind, name, span, did_you_mean(list.nearest(name))))
}

pub(super) fn unknown(kind: &str, name: &str, span: Range<usize>, help: Option<String>) -> Problem {
    let help = help.unwrap_or_else(|| format!("the rules define no {kind} like it"));
    Problem::new(span, format!("unknown {kind} `{name}`")).help(help)
}

pub(super) fn wrong_arguments(word: &Word<'_>, span: Range<usize>, usage: &str) -> Problem {
    Problem::new(span, format!("wrong arguments for `{}`", word.text)).help(format!("write `{usage}`"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A user's definition must shadow any later word, as `docs/compatibility.md` promises.
    #[test]
    fn only_the_words_of_the_first_release_are_reserved() {
        let words = QUERIES.map(|(name, _)| name).into_iter().chain(FUNCTIONS.map(|(name, _)| name));
        let reserved: Vec<&str> = words.filter(|word| is_reserved(word)).collect();
        let queries = "has base max fraction stacks remaining total shield";
        let functions = "if min max clamp abs floor ceil round sqrt exp ln roll";
        assert_eq!(reserved.join(" "), format!("{queries} {functions}"));
    }
}
