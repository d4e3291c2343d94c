//! Parses `[at SECONDS] [repeat ...] [COMMAND] [key=value ...] [as NAME] [=> OUTCOME]`. It knows no rules.

use std::ops::Range;
use std::time::Duration;

use statblock::ErrorKind;

use crate::failure::Problem;
use crate::grammar::{FORMS, Form, PARAMS, ResultKind, Verb};
use crate::line::{Cursor, Word};
use crate::number;
use crate::repeat::Repeat;
use crate::text::{did_you_mean, suggest};

#[derive(Debug, Default)]
pub(crate) struct Statement<'a> {
    pub at: Option<(Duration, Word<'a>)>,
    pub repeat: Option<Repeat<'a>>,
    pub call: Option<Call<'a>>,
    /// Whether the line is the `end` of a `repeat`.
    pub is_end: bool,
    /// Only a comment with a line to itself.
    pub comment: Option<&'a str>,
}

#[derive(Debug)]
pub(crate) struct Call<'a> {
    pub form: &'static Form,
    /// Bytes of the line, from the verb to the handle's name.
    pub span: Range<usize>,
    /// At least as many as the form requires.
    pub arguments: Vec<Word<'a>>,
    /// Each key has one value or more.
    pub settings: Vec<(Word<'a>, Vec<Word<'a>>)>,
    pub handle: Option<Word<'a>>,
    pub expected: Option<(Expected, Word<'a>)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Expected {
    Refusal(ErrorKind),
    Number(f64),
    /// The text of the word.
    Text,
}

impl<'a> Statement<'a> {
    pub(crate) fn parse(text: &'a str) -> Result<Self, Problem> {
        let mut cursor = Cursor::new(text);
        let mut statement = Self { comment: cursor.comment(), ..Self::default() };
        let mut word = cursor.word()?;
        if word.as_ref().is_some_and(|word| word.is("end")) && cursor.is_done() {
            return Ok(Self { is_end: true, ..statement });
        }
        if word.as_ref().is_some_and(|word| word.is("at")) {
            statement.at = Some(time(&mut cursor)?);
            word = cursor.word()?;
        }
        if word.as_ref().is_some_and(|word| word.is("repeat")) {
            let repeat;
            (repeat, word) = Repeat::parse(&mut cursor)?;
            statement.repeat = Some(repeat);
        }
        let Some(verb) = word else {
            let help = if cursor.sees(",") { DECIMAL_POINT } else { "a line is `[at SECONDS] COMMAND ...`" };
            return if cursor.is_done() {
                Ok(statement)
            } else {
                Err(cursor.expected("a command").help(help))
            };
        };
        statement.call = Some(Call::parse(&verb, &mut cursor)?);
        Ok(statement)
    }

    /// Whether it repeats the lines below it.
    pub(crate) fn opens_block(&self) -> bool {
        self.repeat.is_some() && self.call.is_none()
    }
}

/// Where a world's clock stops.
pub(crate) const END_OF_TIME: Duration = Duration::from_nanos(i64::MAX as u64);

/// More than any command takes, with its params.
const MOST_KEYS: usize = 100;
const DECIMAL_POINT: &str = "decimals take a point, as in 0.5, and arguments are separated by spaces";

impl<'a> Call<'a> {
    /// The values of a key; none if it is not given.
    pub(crate) fn values(&self, key: &str) -> &[Word<'a>] {
        self.settings.iter().find(|(known, _)| known.is(key)).map_or(&[], |(_, values)| values)
    }

    pub(crate) fn value(&self, key: &str) -> Option<&Word<'a>> {
        self.values(key).first()
    }

    /// The formula of a query, or the condition of a `priority` line.
    pub(crate) fn formula(&self) -> Option<&Word<'a>> {
        match self.form.verb {
            Verb::Priority => self.arguments.get(2),
            verb => self.arguments.first().filter(|_| verb.is_query()),
        }
    }

    /// The arguments before its formula.
    pub(crate) fn words(&self) -> &[Word<'a>] {
        &self.arguments[..self.arguments.len() - usize::from(self.formula().is_some())]
    }

    /// Whether it is a `damage` line that has `Type:N` in place of its amount, and so takes any number of those.
    pub(crate) fn has_parts(&self) -> bool {
        self.form.verb == Verb::Damage
            && self.arguments.get(1).is_some_and(|amount| amount.text.contains(':'))
    }

    /// The settings that are not the command's own keys. Quotes reach a param that is named like one.
    pub(crate) fn params(&self) -> impl Iterator<Item = (&Word<'a>, &Word<'a>)> {
        let params = self.settings.iter().filter(|(key, _)| !self.form.key_names().any(|own| key.is(own)));
        params.map(|(key, values)| (key, &values[0]))
    }

    fn parse(verb: &Word<'a>, cursor: &mut Cursor<'a>) -> Result<Self, Problem> {
        let form = FORMS.iter().find(|form| verb.is(form.name)).ok_or_else(|| unknown_command(verb))?;
        let span = verb.span.clone();
        let mut call =
            Self { form, span, arguments: Vec::new(), settings: Vec::new(), handle: None, expected: None };
        if form.verb.is_query() {
            call.arguments.extend(cursor.formula());
        } else if form.verb == Verb::Priority {
            call.parse_priority(cursor)?;
        } else {
            call.parse_words(cursor)?;
        }
        call.span.end = cursor.position();
        if cursor.sees(",") {
            return Err(cursor.expected("a space").help(DECIMAL_POINT));
        }
        if call.arguments.len() < form.required_arguments() {
            let message = format!("`{}` is missing its {}", form.name, form.arguments[call.arguments.len()]);
            return Err(Problem::new(call.span, message).help(form.usage()));
        }
        if cursor.eat("=>") {
            call.expected = Some(call.parse_outcome(cursor)?);
        }
        if cursor.is_done() {
            Ok(call)
        } else {
            Err(cursor.expected("the end of the line").help(form.usage()))
        }
    }

    fn parse_priority(&mut self, cursor: &mut Cursor<'a>) -> Result<(), Problem> {
        let usage = || self.form.usage();
        while self.arguments.len() < self.form.required_arguments() {
            let Some(word) = cursor.word()? else { return Ok(()) };
            self.arguments.push(word);
        }
        if cursor.is_done() {
            return Ok(());
        }
        if !cursor.eat_keyword("if") {
            return Err(cursor.expected("`if` or the end of the line").help(usage()));
        }
        // Other simulators write `if=`.
        cursor.eat("=");
        let formula = cursor.formula().ok_or_else(|| cursor.expected("a condition").help(usage()))?;
        self.arguments.push(formula);
        Ok(())
    }

    fn parse_words(&mut self, cursor: &mut Cursor<'a>) -> Result<(), Problem> {
        let form = self.form;
        while let Some(word) = cursor.word()? {
            if cursor.eat("=") {
                self.parse_setting(word, cursor)?;
            } else if word.is("as")
                && self.arguments.len() >= form.required_arguments()
                && self.handle.is_none()
            {
                if form.gives != ResultKind::Handle {
                    return Err(word
                        .problem(format!("`{}` gives no handle to name", form.name))
                        .help(form.usage()));
                }
                self.handle =
                    Some(cursor.word()?.ok_or_else(|| cursor.expected("a name").help(form.usage()))?);
            } else if self.arguments.len() < form.arguments.len() || self.has_parts() {
                self.arguments.push(word);
            } else {
                return Err(word
                    .problem(format!("`{}` is one argument too many", word.text))
                    .help(form.usage()));
            }
        }
        Ok(())
    }

    fn parse_setting(&mut self, key: Word<'a>, cursor: &mut Cursor<'a>) -> Result<(), Problem> {
        let form = self.form;
        if !form.keys.contains(&PARAMS) && !form.key_names().any(|own| key.is(own)) {
            let help = did_you_mean(key.text, form.key_names()).unwrap_or_else(|| form.usage());
            return Err(key.problem(format!("`{}` takes no key `{}`", form.name, key.text)).help(help));
        }
        if self.settings.len() == MOST_KEYS {
            let problem = key.problem(format!("this line has more than {MOST_KEYS} keys"));
            return Err(problem.help("an effect, an ability or a hit has at most 64 params"));
        }
        if self.settings.iter().any(|(known, _)| (known.text, known.is_quoted) == (key.text, key.is_quoted)) {
            return Err(key.problem(format!("`{}` is given twice", key.text)).help("keep one of them"));
        }
        let mut values = Vec::new();
        while values.is_empty() || form.takes_list(key.text) && cursor.eat(",") {
            values.push(cursor.word()?.ok_or_else(|| cursor.expected("a value").help(form.usage()))?);
        }
        self.settings.push((key, values));
        Ok(())
    }

    fn parse_outcome(&self, cursor: &mut Cursor<'a>) -> Result<(Expected, Word<'a>), Problem> {
        let name = self.form.name;
        let missing = "write a refusal, as in `=> immune`, or a number";
        let word = cursor.word()?.ok_or_else(|| cursor.expected("an outcome").help(missing))?;
        let refusal = ErrorKind::ALL.iter().find(|kind| kind.name() == word.text);
        let expected = match (refusal, number::parse(word.text), self.form.gives) {
            (_, _, ResultKind::Setup) => {
                return Err(word.problem(format!("`{name}` has no outcome")).help(self.form.usage()));
            }
            (_, _, ResultKind::Text) if word.is_quoted => Expected::Text,
            (Some(&kind), ..) => Expected::Refusal(kind),
            (None, _, ResultKind::Text) => {
                return Err(word.problem("a tooltip is text").help("write it in quotes"));
            }
            (None, Some(number), ResultKind::Number | ResultKind::Found) => Expected::Number(number),
            (None, Some(_), _) => {
                let help = if self.form.verb.is_query() {
                    "`=>` names an outcome; compare with `==` or `>=`"
                } else {
                    "check its result with `expect` on the next line"
                };
                return Err(word.problem(format!("`{name}` gives no number")).help(help));
            }
            (None, None, _) => {
                let help = suggest(word.text, "refusals", ErrorKind::ALL.iter().map(|kind| kind.name()));
                return Err(word.problem(format!("unknown outcome `{}`", word.text)).help(help));
            }
        };
        Ok((expected, word))
    }
}

fn time<'a>(cursor: &mut Cursor<'a>) -> Result<(Duration, Word<'a>), Problem> {
    const HELP: &str = "write the seconds since the start, without a unit, as in `at 2.5`";
    let word = cursor.word()?.ok_or_else(|| cursor.expected("a time").help(HELP))?;
    match number::parse_seconds(word.text) {
        // `at +2` looks like "two seconds later", which it would not be.
        Some(_) if word.text.starts_with('+') => Err(word.problem("`at` takes no sign").help(HELP)),
        Some(time) if time <= END_OF_TIME => Ok((time, word)),
        Some(_) => Err(past_the_end(&word)),
        None => Err(word.problem(format!("`{}` is not a time", word.text)).help(HELP)),
    }
}

pub(crate) fn past_the_end(time: &Word<'_>) -> Problem {
    time.problem("the clock does not run that far").help("stay within 292 years")
}

fn unknown_command(verb: &Word<'_>) -> Problem {
    let help = match verb.text {
        "at" => "a line takes one `at`, at its start".to_owned(),
        "repeat" => "a line takes one `repeat`; put the second on a line below".to_owned(),
        "end" => "`end` takes a line of its own".to_owned(),
        text if text.starts_with("//") || text.starts_with("--") => "a comment starts with `#`".to_owned(),
        text if number::parse(text).is_some() => format!("write `at {text}`"),
        text => did_you_mean(text, FORMS.iter().map(|form| form.name).chain(["at", "repeat"]))
            .unwrap_or_else(|| {
                format!(
                    "the commands are: {}",
                    FORMS.iter().map(|form| form.name).collect::<Vec<_>>().join(", ")
                )
            }),
    };
    verb.problem(format!("unknown command `{}`", verb.text)).help(help)
}
