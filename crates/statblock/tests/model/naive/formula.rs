//! Formulas: a recursive-descent parser, and a walk over its tree.

use super::rules::Rules;
use super::tree::{Name, name};

#[derive(Clone, Debug)]
pub enum Formula {
    Number(f64),
    /// `magnitude`, an argument, or an attribute of the entity at hand.
    Word(Name),
    /// `source.Might`, `params.rank`, `event.params.pierce`.
    Member(Name, Name),
    /// `target.has('Tag')`. Without an owner, it asks the entity at hand.
    Question(Option<Name>, Name, Name),
    /// `target.stacks('Bleed', source)` or `target.is(source)`: the owner, the question, any text, and the party.
    QuestionOfParty(Name, Name, Name, Name),
    /// An operator, a built-in function, a curve or a named function.
    Call(Option<Name>, Name, Vec<Formula>),
}

/// What a formula can see.
pub trait Scope {
    fn word(&self, word: Name) -> Option<f64>;
    /// The question `value` stands for a member.
    fn ask(&self, owner: Option<Name>, question: Name, subject: Name) -> f64;
    fn roll(&self, _low: f64, _high: f64) -> f64 {
        panic!("no dice here")
    }
    fn random(&self) -> f64 {
        panic!("no dice here")
    }
    fn ask_of_party(&self, _owner: Name, _question: Name, _subject: Name, _party: Name) -> f64 {
        panic!("no parties here")
    }
}

pub fn same(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= tolerance(a, b) && (a - b).is_finite()
}

fn tolerance(a: f64, b: f64) -> f64 {
    greater(1e-9, 1e-12 * greater(a.abs(), b.abs()))
}

pub fn at_most(a: f64, b: f64) -> bool {
    a <= b || a <= b + tolerance(a, b) && (a - b).is_finite()
}

pub fn greater(a: f64, b: f64) -> f64 {
    if a > b || a.is_nan() { a } else { b }
}

pub fn lesser(a: f64, b: f64) -> f64 {
    if a < b || a.is_nan() { a } else { b }
}

pub fn floor(x: f64) -> f64 {
    if same(x, x.round()) { x.round() } else { x.floor() }
}

pub fn round(x: f64) -> f64 {
    floor(x.abs() + 0.5) * x.signum()
}

impl Formula {
    pub fn parse(text: &str) -> Self {
        let mut parser = Parser(text);
        let formula = parser.level(0);
        assert_eq!(parser.0.trim(), "", "in {text}");
        formula
    }

    pub fn names(&self, word: Name) -> bool {
        match self {
            Self::Word(own) => *own == word,
            Self::Call(_, _, arguments) => arguments.iter().any(|argument| argument.names(word)),
            _ => false,
        }
    }

    pub fn value(&self, rules: &Rules, scope: &dyn Scope) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Word(word) => scope.word(word).unwrap_or_else(|| scope.ask(None, "value", word)),
            Self::Member(owner, member) => scope.ask(Some(owner), "value", member),
            Self::Question(owner, question, subject) => scope.ask(*owner, question, subject),
            Self::QuestionOfParty(owner, question, subject, party) => {
                scope.ask_of_party(owner, question, subject, party)
            }
            Self::Call(owner, function, arguments) => call(rules, scope, *owner, function, arguments),
        }
    }
}

fn call(rules: &Rules, scope: &dyn Scope, owner: Option<Name>, function: Name, arguments: &[Formula]) -> f64 {
    let at = |index: usize| arguments[index].value(rules, scope);
    let all = || (0..arguments.len()).map(at);
    // What is not a number is neither true nor false.
    let choose = |condition: f64, yes: &dyn Fn() -> f64, no: &dyn Fn() -> f64| match condition {
        _ if condition.is_nan() => condition,
        _ if same(condition, 0.0) => no(),
        _ => yes(),
    };
    let truth = |index| choose(at(index), &|| 1.0, &|| 0.0);
    let compare = |test: fn(f64, f64) -> bool| match (at(0), at(1)) {
        (a, b) if a.is_nan() || b.is_nan() => f64::NAN,
        (a, b) => f64::from(test(a, b)),
    };
    match function {
        "+" => at(0) + at(1),
        "-" => at(0) - at(1),
        "*" => at(0) * at(1),
        "/" => at(0) / unsigned_zero(at(1)),
        "%" => {
            let (a, b) = (at(0), at(1));
            let whole_times = b * floor(a / b);
            if a.is_finite() && same(a, whole_times) { 0.0 } else { a - whole_times }
        }
        "^" => match (unsigned_zero(at(0)), at(1)) {
            (a, b) if a.is_nan() || b.is_nan() => f64::NAN,
            (a, b) => libm::pow(a, b),
        },
        "negative" => 0.0 - at(0),
        "==" => compare(same),
        "!=" => compare(|a, b| !same(a, b)),
        "<=" => compare(at_most),
        ">=" => compare(|a, b| at_most(b, a)),
        "<" => compare(|a, b| !at_most(b, a)),
        ">" => compare(|a, b| !at_most(a, b)),
        "not" => 1.0 - truth(0),
        "and" => choose(at(0), &|| truth(1), &|| 0.0),
        "or" => choose(at(0), &|| 1.0, &|| truth(1)),
        "if" => choose(at(0), &|| at(1), &|| at(2)),
        "min" => all().reduce(lesser).unwrap(),
        "max" => all().reduce(greater).unwrap(),
        "clamp" => greater(lesser(at(0), at(2)), at(1)),
        "abs" => at(0).abs(),
        "floor" => floor(at(0)),
        "ceil" => -floor(-at(0)),
        "round" => round(at(0)),
        "sqrt" => at(0).sqrt(),
        "exp" => libm::exp(at(0)),
        "ln" => libm::log(at(0)),
        "roll" => scope.roll(at(0), at(1)),
        "random" => scope.random(),
        _ => match rules.curves.get(function) {
            Some(curve) => curve.at(at(0)),
            None => {
                let (names, body) = &rules.functions[function];
                body.value(rules, &Inside { outer: scope, owner, names, values: all().collect() })
            }
        },
    }
}

struct Inside<'a> {
    outer: &'a dyn Scope,
    owner: Option<Name>,
    names: &'a [Name],
    values: Vec<f64>,
}

impl Scope for Inside<'_> {
    fn word(&self, word: Name) -> Option<f64> {
        self.names.iter().position(|name| *name == word).map(|index| self.values[index])
    }

    fn ask(&self, _: Option<Name>, question: Name, subject: Name) -> f64 {
        self.outer.ask(self.owner, question, subject)
    }
}

pub struct Curve {
    pub points: Vec<Vec<f64>>,
    pub steps: bool,
}

impl Curve {
    fn at(&self, x: f64) -> f64 {
        let passed =
            self.points.iter().filter(|point| if self.steps { at_most(point[0], x) } else { point[0] <= x });
        let passed = passed.count();
        let from = &self.points[passed.max(1) - 1];
        match self.points.get(passed) {
            _ if x.is_nan() => x,
            Some(to) if passed > 0 && !self.steps => {
                from[1] + (to[1] - from[1]) * (x - from[0]) / (to[0] - from[0])
            }
            _ => from[1],
        }
    }
}

/// From the loosest binding to the tightest.
const LEVELS: [&[Name]; 6] =
    [&["or"], &["and"], &[], &["==", "!=", "<=", ">=", "<", ">"], &["+", "-"], &["*", "/", "%"]];
const LEVEL_OF_NOT: usize = 2;

/// The text that is left.
struct Parser<'a>(&'a str);

impl Parser<'_> {
    fn eat(&mut self, token: &str) -> bool {
        let is_word = |text: &str| text.starts_with(|c: char| c.is_alphanumeric() || c == '_');
        let rest = self.0.trim_start().strip_prefix(token).filter(|rest| !(is_word(token) && is_word(rest)));
        rest.inspect(|rest| self.0 = rest).is_some()
    }

    fn take(&mut self, wanted: impl Fn(char) -> bool) -> Name {
        let text = self.0.trim_start();
        let (taken, rest) = text.split_at(text.find(|c| !wanted(c)).unwrap_or(text.len()));
        self.0 = rest;
        name(taken)
    }

    fn level(&mut self, level: usize) -> Formula {
        if level == LEVEL_OF_NOT && self.eat("not") {
            return Formula::Call(None, "not", vec![self.level(level)]);
        }
        let Some(operators) = LEVELS.get(level) else { return self.signed() };
        let mut left = self.level(level + 1);
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator)) {
            left = Formula::Call(None, operator, vec![left, self.level(level + 1)]);
        }
        left
    }

    fn signed(&mut self) -> Formula {
        if self.eat("-") {
            return Formula::Call(None, "negative", vec![self.signed()]);
        }
        let base = self.atom();
        if self.eat("^") { Formula::Call(None, "^", vec![base, self.signed()]) } else { base }
    }

    /// A party that ends the arguments of a question.
    fn last_party(&mut self) -> Name {
        let party = self.take(char::is_alphabetic);
        assert!(self.eat(")"));
        party
    }

    fn atom(&mut self) -> Formula {
        if self.eat("(") {
            let inner = self.level(0);
            assert!(self.eat(")"));
            return inner;
        }
        let path = self.take(|c| c.is_alphanumeric() || c == '_' || c == '.');
        if let Ok(number) = path.parse() {
            return Formula::Number(number);
        }
        let (owner, last) = path.rsplit_once('.').map_or((None, path), |(owner, last)| (Some(owner), last));
        if !self.eat("(") {
            return owner.map_or(Formula::Word(last), |owner| Formula::Member(owner, last));
        }
        if self.eat("'") {
            let subject = self.take(|c| c != '\'');
            assert!(self.eat("'"));
            if self.eat(")") {
                return Formula::Question(owner, last, subject);
            }
            assert!(self.eat(","));
            return Formula::QuestionOfParty(owner.unwrap(), last, subject, self.last_party());
        }
        if last == "is" {
            return Formula::QuestionOfParty(owner.unwrap(), last, "", self.last_party());
        }
        let mut arguments = Vec::new();
        while !self.eat(")") {
            arguments.push(self.level(0));
            self.eat(",");
        }
        Formula::Call(owner, last, arguments)
    }
}

fn unsigned_zero(value: f64) -> f64 {
    if value == 0.0 { 0.0 } else { value }
}
