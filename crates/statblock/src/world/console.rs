//! Formulas typed while a world runs: a scenario's expectations, or a game's own console.

use std::fmt;
use std::ops::Range;

use super::World;
use crate::base::handle::{Entity, EntityRef};
use crate::base::ids::AttributeId;
use crate::base::number;
use crate::formula::{self, Binary, Console, Env, Node, Problem, Query, Scope, Syntax, Var, Who, Whose};
use crate::rules::Listed;
use crate::state::{InstanceFlag, Slot};

/// The entities that a typed formula can name, and any queries of the host's own.
pub trait Bindings {
    /// The entity of this name.
    fn entity(&self, name: &str) -> Option<Entity>;

    /// Every name, for suggestions.
    fn names(&self) -> Vec<&str>;

    /// Answers `entity.query("argument", ...)`, or gives `None` to leave it to the library. The entity may
    /// have despawned.
    fn query(&self, entity: Entity, query: &str, arguments: &[&str]) -> Option<Result<f64, String>> {
        let _ = (entity, query, arguments);
        None
    }
}

impl<const N: usize> Bindings for [(&str, Entity); N] {
    fn entity(&self, name: &str) -> Option<Entity> {
        self.iter().find(|(known, _)| *known == name).map(|&(_, entity)| entity)
    }

    fn names(&self) -> Vec<&str> {
        self.iter().map(|&(name, _)| name).collect()
    }
}

/// The result of [`World::evaluate`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// A condition is 1 or 0.
    pub value: f64,
    /// Whether it holds as a condition, which is when the value is not 0.
    pub holds: bool,
    /// If it does not hold, the parts of it that are to blame.
    pub unmet: Vec<Comparison>,
}

/// A part of a condition that did not hold.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// Bytes of the formula's text.
    pub span: Range<usize>,
    /// Its left side, or all of it if it is no comparison.
    pub actual_span: Range<usize>,
    /// The value of the text at `actual_span`.
    pub actual: f64,
    /// The operator and the right side's value, if it is a comparison.
    pub expected: Option<(&'static str, f64)>,
    /// The attributes that it reads, for [`World::explain`].
    pub attributes: Vec<(Entity, AttributeId)>,
}

/// A typed formula that has a mistake, names a despawned entity, or gives no finite number.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EvaluationError {
    /// Bytes of the formula's text.
    pub span: Range<usize>,
    /// What is wrong.
    pub message: String,
    /// What to write instead.
    pub help: Option<String>,
    /// Whether the formula is sound, but reads an entity that has despawned.
    pub stale: bool,
}

impl fmt::Display for EvaluationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

impl std::error::Error for EvaluationError {}

impl From<Problem> for EvaluationError {
    fn from(Problem { span, message, help }: Problem) -> Self {
        Self { span, message, help, stale: false }
    }
}

impl World {
    /// Compiles and evaluates a formula over named entities. It is for consoles and tests, not for every frame.
    ///
    /// Beyond what rules can say, entities answer `charges`, `cooldown` and `score` of an ability and `var` of an effect, `==` allows
    /// a relative error of 1e-9, and `~=` compares to the digits written.
    ///
    /// ```
    /// # use statblock::{Rules, World};
    /// # let mut world = World::new(Rules::pack("adventure")?);
    /// let hero = world.spawn();
    /// assert_eq!(world.evaluate("hero.Health / 4", &[("hero", hero)])?.value, 25.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn evaluate(&self, text: &str, bindings: &impl Bindings) -> Result<Evaluation, EvaluationError> {
        let syntax = formula::parse(text)?;
        let mut session = Session { world: self, bindings, named: Vec::new() };
        session.bind(&syntax);
        let value = session.evaluate(&syntax)?.0;
        let holds = !number::equal(value, 0.0);
        let mut unmet = Vec::new();
        if !holds {
            session.blame(&syntax, &mut unmet)?;
        }
        Ok(Evaluation { value, holds, unmet })
    }
}

struct Session<'a> {
    world: &'a World,
    bindings: &'a dyn Bindings,
    /// The entities that the formula names, by their position in [`Who::Named`].
    named: Vec<(&'a str, Entity)>,
}

impl<'a> Session<'a> {
    fn bind(&mut self, syntax: &Syntax<'a>) {
        if let Node::Path(words, _) = &syntax.node
            && let [first] | [first, _] = &words[..]
            && let Some(entity) = self.bindings.entity(first.text)
        {
            self.named.push((first.text, entity));
        }
        syntax.children().iter().for_each(|child| self.bind(child));
    }

    fn evaluate(&self, syntax: &Syntax<'_>) -> Result<(f64, Vec<(Entity, AttributeId)>), EvaluationError> {
        let rules = self.world.rules.compiled();
        let error = |message: String| EvaluationError {
            span: syntax.span.clone(),
            message,
            help: None,
            stale: false,
        };
        let formula = formula::compile(syntax, rules.vocabulary(), Scope::of(Whose::Console(self))).map_err(
            |problems| {
                problems
                    .into_iter()
                    .next()
                    .map_or_else(|| error("this formula does not compile".into()), Into::into)
            },
        )?;
        let mut attributes = Vec::new();
        for &(who, query) in &formula.reads {
            let Who::Named(position) = who else { continue };
            let (name, entity) = self.named[usize::from(position)];
            if !self.world.contains(entity) {
                return Err(EvaluationError {
                    stale: true,
                    ..error(format!("`{name}` is stale: it has despawned"))
                });
            }
            if let Query::Attribute(attribute) | Query::Base(attribute) = query {
                attributes.push((entity, rules.id(attribute)));
            }
        }
        let value = number::tidy(formula.evaluate(&mut &*self));
        if value.is_finite() { Ok((value, attributes)) } else { Err(error(format!("the result is {value}"))) }
    }

    /// Collects the parts that make a false condition false.
    fn blame(&self, syntax: &Syntax<'_>, unmet: &mut Vec<Comparison>) -> Result<(), EvaluationError> {
        // A side that `and` or `or` never reached may have no value; it is not to blame.
        let Ok((value, attributes)) = self.evaluate(syntax) else { return Ok(()) };
        let (actual, expected) = match &syntax.node {
            _ if !number::equal(value, 0.0) => return Ok(()),
            Node::Chain(operators, sides) if matches!(operators[0], Binary::And | Binary::Or) => {
                return sides.iter().try_for_each(|side| self.blame(side, unmet));
            }
            Node::Chain(operators, sides) if operators[0].is_comparison() => {
                (&sides[0], Some((operators[0].symbol(), self.evaluate(&sides[1])?.0)))
            }
            _ => (syntax, None),
        };
        let span = syntax.span.clone();
        let actual_span = actual.span.clone();
        unmet.push(Comparison { span, actual_span, actual: self.evaluate(actual)?.0, expected, attributes });
        Ok(())
    }

    fn party(&self, who: Who) -> EntityRef {
        if let Who::Named(position) = who {
            self.named[usize::from(position)].1.reference()
        } else {
            EntityRef::NONE
        }
    }

    fn slot(&self, who: Who) -> Option<Slot> {
        let Who::Named(position) = who else { return None };
        self.world.reader().slot(self.named[usize::from(position)].1).ok()
    }

    /// A var of the effect's newest instance, or 0 without an instance.
    fn var_of(&self, entity: Entity, arguments: &[&str]) -> Result<f64, String> {
        let &[effect, name] = arguments else {
            return Err("`var` takes the name of an effect and of one of its vars".into());
        };
        let reader = self.world.reader();
        let found = self
            .world
            .rules
            .effect(effect)
            .map_err(crate::base::error::Error::from)
            .and_then(|effect| Ok((reader.slot(entity)?, reader.index(effect)?)));
        let (slot, index) = found.map_err(|error| error.to_string())?;
        let definition = &reader.rules.effects[index];
        let var = definition
            .vars
            .iter()
            .position(|var| *var.name == *name)
            .ok_or_else(|| format!("`{effect}` has no var `{name}`"))?;
        let instances = reader.state.instances_of(slot, index).map(|(_, instance)| instance);
        let newest = instances.filter(|instance| !instance.is(InstanceFlag::Spent)).last();
        Ok(newest.map_or(0.0, |instance| {
            definition.var_in(reader.state.cells(definition, instance), var, reader.state.own_now(slot))
        }))
    }

    fn ask_of_ability(&self, entity: Entity, query: &str, arguments: &[&str]) -> Result<f64, String> {
        let &[name] = arguments else {
            return Err(format!("`{query}` takes the name of one {}", crate::base::ids::AbilityId::KIND));
        };
        let world = self.world;
        let ability = self.world.rules.ability(name).map_err(|error| error.to_string())?;
        let answer = match query {
            "charges" => world.charges(entity, ability).map(f64::from),
            "cooldown" => world.cooldown(entity, ability).map(|wait| wait.as_secs_f64()),
            _ => world.score(entity, ability),
        };
        answer.map_err(|error| error.to_string())
    }
}

impl Console for Session<'_> {
    fn position(&self, name: &str) -> Option<usize> {
        self.named.iter().position(|(known, _)| *known == name)
    }

    fn entities(&self) -> Vec<&str> {
        self.bindings.names()
    }

    fn query(&self, position: usize, query: &str, arguments: &[&str]) -> Option<Result<f64, String>> {
        let entity = self.named[position].1;
        let is_ours = matches!(query, "charges" | "cooldown" | "score") && !arguments.is_empty();
        let ours = || match query {
            "var" if !arguments.is_empty() => Some(self.var_of(entity, arguments)),
            _ => is_ours.then(|| self.ask_of_ability(entity, query, arguments)),
        };
        self.bindings.query(entity, query, arguments).or_else(ours)
    }
}

impl Env for &Session<'_> {
    fn read(&self, who: Who, query: Query) -> f64 {
        self.world.reader().answer(self.slot(who), query)
    }

    fn read_by(&self, who: Who, query: Query, by: Who) -> f64 {
        self.world.reader().answer_by(self.slot(who), query, Some(self.party(by)))
    }

    fn is_same(&self, one: Who, other: Who) -> bool {
        self.party(one) == self.party(other)
    }

    fn var(&self, _: Var) -> f64 {
        f64::NAN
    }
}
