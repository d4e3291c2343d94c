//! What can be typed next. It follows the usage of each command, so it knows new commands by itself.

use std::collections::{BTreeMap, BTreeSet};

use statblock::editing::{ENTITY, Kind};
use statblock::{
    AbilityId, AreaId, AttributeId, ClockId, DamageTypeId, Definition, EffectId, ErrorKind, EventKind,
    FunctionId, ItemId, KitId, ParamId, Rules, SurfaceId, TagId, VitalId,
};

use crate::editing;
use crate::grammar::{FORMS, Form, PARAMS, ResultKind, Verb};
use crate::line::Cursor;
use crate::statement::Statement;

/// The ways to finish the word at the cursor.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Completions {
    /// The byte of the text at which the word begins. A candidate replaces everything from here to the cursor.
    pub start: usize,
    /// Sorted, and in quotes where they need them. Letter case does not matter in what was typed.
    pub candidates: Vec<String>,
}

/// Completes commands, keys, outcomes and names. `text` is a scenario up to the cursor: its earlier lines give the
/// entities, handles and saves, and `rules` all other names.
///
/// ```
/// # use statblock_scenario::complete;
/// let rules = statblock::Rules::pack("adventure")?;
/// assert_eq!(complete("spawn hero\napply h", Some(&rules)).candidates, ["hero"]);
/// assert_eq!(complete("spawn hero\nexpect hero.mov", Some(&rules)).candidates, ["MoveSpeed", "move_speed("]);
/// # Ok::<(), statblock::LoadError>(())
/// ```
pub fn complete(text: &str, rules: Option<&Rules>) -> Completions {
    complete_with(text, &|kind| rules.map(|rules| names_in(rules, kind)).unwrap_or_default())
}

/// As [`complete`], with the names of rules that need not load.
pub fn complete_with(text: &str, defined: &dyn Fn(Kind) -> Vec<String>) -> Completions {
    let (earlier, line) = text.split_at(text.rfind(['\n', '\r']).map_or(0, |at| at + 1));
    let (start, candidates) = Names::new(earlier, defined).line(line).unwrap_or((line.len(), Vec::new()));
    let fold = |word: &str| word.trim_start_matches(['"', '\'']).to_lowercase();
    let typed = fold(&line[start..]);
    let candidates: BTreeSet<_> =
        candidates.into_iter().filter(|word| fold(word).starts_with(&typed)).collect();
    Completions { start: earlier.len() + start, candidates: candidates.into_iter().collect() }
}

/// What an entity answers in a formula, with the arguments of each query as its phrase has them.
fn queries() -> impl Iterator<Item = (String, Vec<String>)> {
    editing::phrases().filter_map(|phrase| {
        let (query, arguments) = phrase.strip_prefix(ENTITY)?.strip_suffix(')')?.split_once('(')?;
        (!arguments.is_empty())
            .then(|| (query.to_owned(), arguments.split(", ").map(str::to_owned).collect()))
    })
}

/// Where a word begins in its line, and all that could stand there.
type Suggestions = (usize, Vec<String>);

struct Names<'a> {
    defined: &'a dyn Fn(Kind) -> Vec<String>,
    /// Those that earlier lines gave, by the word that stands for their kind in a command's usage.
    given: BTreeMap<&'static str, BTreeSet<&'a str>>,
}

impl<'a> Names<'a> {
    fn new(earlier: &'a str, defined: &'a dyn Fn(Kind) -> Vec<String>) -> Self {
        let mut given = BTreeMap::<_, BTreeSet<_>>::new();
        for call in earlier.split(['\n', '\r']).filter_map(|line| Statement::parse(line).ok()?.call) {
            let (first, handle) = (call.arguments.first(), call.handle.as_ref());
            let (kind, word) = match call.form.verb {
                Verb::Spawn | Verb::Despawn => ("ENTITY", first),
                Verb::Save => ("SAVE", first),
                Verb::Activate => ("ACTIVATION", handle),
                _ => ("HANDLE", handle),
            };
            let Some(word) = word else { continue };
            let names = given.entry(kind).or_default();
            _ = if call.form.verb == Verb::Despawn {
                names.remove(word.text)
            } else {
                names.insert(word.text)
            };
        }
        Self { defined, given }
    }

    fn line(&self, line: &str) -> Option<Suggestions> {
        let start = match open_quote(line)? {
            Some(quote) => quote,
            None => line.trim_end_matches(|c: char| !c.is_whitespace() && !"=,>".contains(c)).len(),
        };
        let mut cursor = Cursor::new(&line[..start]);
        // The words that may still stand in place of a command. Each but `end` is followed by a number.
        let mut openers: &[&str] = &["at", "repeat", "end"];
        let verb = loop {
            let Some(word) = cursor.word().ok()? else {
                let words = FORMS.iter().map(|form| form.name).chain(openers.iter().copied());
                return Some((start, words.map(str::to_owned).collect()));
            };
            openers = match openers.iter().find(|opener| word.is(opener)) {
                Some(&"at") => &["repeat"],
                Some(&"repeat") => &["every"],
                Some(&"every") => &[],
                _ => break word,
            };
            cursor.word().ok()??;
        };
        let form = FORMS.iter().find(|form| verb.is(form.name))?;
        if line[..start].trim_end().ends_with("=>") {
            return Some((start, ErrorKind::ALL.iter().map(|kind| kind.name().to_owned()).collect()));
        }
        if form.verb.is_query() {
            return self.formula(line, form.verb);
        }
        if form.verb == Verb::Priority {
            return self.priority(line, start, form, &mut cursor);
        }
        Some((start, self.argument(form, &mut cursor)?))
    }

    /// `cursor` is after the verb, and the word to complete begins at `start`.
    fn priority(
        &self,
        line: &str,
        start: usize,
        form: &Form,
        cursor: &mut Cursor<'_>,
    ) -> Option<Suggestions> {
        for usage in &form.arguments[..form.required_arguments()] {
            if cursor.word().ok()?.is_none() {
                return Some((start, self.words(usage)));
            }
        }
        if cursor.is_done() { Some((start, vec!["if".to_owned()])) } else { self.formula(line, form.verb) }
    }

    /// `cursor` has the words between the verb and the one to complete.
    fn argument(&self, form: &Form, cursor: &mut Cursor<'_>) -> Option<Vec<String>> {
        let (mut position, mut keys) = (0, Vec::new());
        while let Some(word) = cursor.word().ok()? {
            if word.is("as") && position >= form.required_arguments() {
                return None;
            }
            if !cursor.eat("=") {
                position += 1;
                continue;
            }
            keys.push(word.text);
            loop {
                if cursor.word().ok()?.is_none() {
                    let usage =
                        form.keys.iter().find_map(|key| key.strip_prefix(word.text)?.strip_prefix('='))?;
                    return Some(self.words(usage.split(',').next()?));
                }
                if !cursor.eat(",") {
                    break;
                }
            }
        }
        let mut words = match form.arguments.get(position) {
            _ if !cursor.is_done() => return None,
            Some(_) if form.verb == Verb::Load => self.words("SAVE"),
            Some(usage) => self.words(usage.trim_matches(['[', ']'])),
            None => Vec::new(),
        };
        // The keys that `spawn` takes depend on the kit.
        if position >= if form.verb == Verb::Spawn { 2 } else { form.required_arguments() } {
            let params = if form.keys.contains(&PARAMS) { (self.defined)(Kind::Param) } else { Vec::new() };
            let free = params.iter().map(String::as_str).chain(form.key_names().map(|key| -> &str { key }));
            words.extend(free.filter(|key| !keys.contains(key)).map(|key| format!("{key}=")));
            words.extend((form.gives == ResultKind::Handle).then(|| "as".to_owned()));
        }
        Some(words)
    }

    fn formula(&self, line: &str, verb: Verb) -> Option<Suggestions> {
        let before_word = |text| str::trim_end_matches(text, |c: char| c.is_alphanumeric() || c == '_');
        let is_condition = verb == Verb::Priority;
        let mut parties = self.of_kind("ENTITY");
        parties.extend(is_condition.then(|| "target".to_owned()));
        let quote = open_quote(line)?;
        let start = quote.unwrap_or(before_word(line).len());
        if let Some((call, earlier_arguments)) = line[..start].rsplit_once('(')
            && let (owner, query) = call.split_at(before_word(call).len())
            && owner.ends_with('.')
            && !earlier_arguments.contains(')')
        {
            let position = earlier_arguments.matches(',').count();
            let mark = quote.map_or("\"", |at| &line[at..=at]);
            let mut names = Vec::new();
            for (_, arguments) in queries().filter(|(known, _)| known == query) {
                match arguments.get(position).map(|argument| argument.strip_prefix('\'')) {
                    Some(Some(kind)) => {
                        let of_kind = self.of_kind(kind.trim_end_matches('\''));
                        names.extend(of_kind.iter().map(|name| format!("{mark}{name}{mark}")));
                    }
                    _ => names.extend(parties.clone()),
                }
            }
            if !names.is_empty() {
                return Some((start, names));
            }
        }
        if quote.is_some() {
            return None;
        }
        let Some(path) = line[..start].strip_suffix('.') else {
            let owners = parties.iter().map(|name| format!("{name}."));
            return Some((start, owners.chain(is_condition.then(|| "time".to_owned())).collect()));
        };
        parties.iter().find(|name| **name == path[before_word(path).len()..])?;
        let mut words = [Kind::Attribute, Kind::Vital].map(self.defined).concat();
        if verb != Verb::Explain {
            let has_vars = !(self.defined)(Kind::Var).is_empty();
            let queries = queries().map(|(query, _)| query).filter(|query| has_vars || query != "var");
            let queries = queries.filter(|query| !(is_condition && editing::is_of_scenarios_alone(query)));
            let calls = (self.defined)(Kind::Function).into_iter().chain(queries);
            words.extend(calls.map(|name| format!("{name}(")));
        }
        Some((start, words))
    }

    /// What a part of a usage stands for: `SURFACE|none` is any surface, or that keyword.
    fn words(&self, usage: &str) -> Vec<String> {
        let (keywords, kinds): (Vec<_>, Vec<_>) =
            usage.split('|').partition(|part| part.starts_with(char::is_lowercase));
        let names = kinds.into_iter().flat_map(|kind| self.of_kind(kind)).map(|name| {
            let needs_quotes = name.contains(|c: char| c.is_whitespace() || "#=,\"'".contains(c));
            let mark = if name.contains('"') { '\'' } else { '"' };
            if needs_quotes || keywords.contains(&&*name) { format!("{mark}{name}{mark}") } else { name }
        });
        names.chain(keywords.iter().map(|&keyword| keyword.to_owned())).collect()
    }

    fn of_kind(&self, usage: &str) -> Vec<String> {
        match (usage, editing::kind(usage)) {
            (_, Some(kind)) => (self.defined)(kind),
            ("PACK", _) => Rules::packs().map(str::to_owned).collect(),
            ("EVENT", _) => EventKind::ALL.iter().map(|kind| kind.name().to_owned()).collect(),
            _ => self.given.get(usage).into_iter().flatten().map(|&name| name.to_owned()).collect(),
        }
    }
}

fn names_in(rules: &Rules, kind: Kind) -> Vec<String> {
    fn all<I: Definition>(rules: &Rules) -> Vec<String> {
        rules.all::<I>().filter_map(|id| rules.name(id)).map(str::to_owned).collect()
    }
    match kind {
        Kind::Ability => all::<AbilityId>(rules),
        Kind::Area => all::<AreaId>(rules),
        Kind::Attribute => all::<AttributeId>(rules),
        Kind::Clock => all::<ClockId>(rules),
        Kind::DamageType => all::<DamageTypeId>(rules),
        Kind::Effect => all::<EffectId>(rules),
        Kind::Function => all::<FunctionId>(rules),
        Kind::Item => all::<ItemId>(rules),
        Kind::Kit => all::<KitId>(rules),
        Kind::Param => all::<ParamId>(rules),
        Kind::Surface => all::<SurfaceId>(rules),
        Kind::Tag => all::<TagId>(rules),
        Kind::Vital => all::<VitalId>(rules),
        _ => Vec::new(),
    }
}

/// The quote that is open at the end of the line, if any. `None` inside a comment.
fn open_quote(line: &str) -> Option<Option<usize>> {
    let mut open = None;
    for (at, c) in line.char_indices() {
        match open {
            Some((_, mark)) if c == mark => open = None,
            // An apostrophe inside a word does not start a quotation.
            None if "\"'".contains(c) && !line[..at].ends_with(char::is_alphanumeric) => open = Some((at, c)),
            None if c == '#' => return None,
            _ => {}
        }
    }
    Some(open.map(|(at, _)| at))
}
