//! What the grammar knows and an editor needs. It is for the project's other crates alone.

use std::ops::Range;
use std::path::PathBuf;

use statblock::Rules;
use statblock::editing::{Kind, Role};

use crate::case::Case;
pub use crate::completion::complete_with;
use crate::grammar::{ResultKind, Verb};
use crate::line::{Line, Word};
use crate::markdown;
use crate::statement::{Call, Statement};

/// What only a scenario can ask of an entity.
const QUERIES: [&str; 9] = [
    "entity.score('Ability')",
    "entity.var('Effect', 'Var')",
    "entity.count('EVENT', 'Effect')",
    "entity.count('EVENT', 'Ability')",
    "entity.count('EVENT', 'Attribute')",
    "entity.count('EVENT', 'Vital')",
    "entity.count('EVENT', 'DamageType')",
    "entity.count('EVENT', 'Tag')",
    "entity.count('EVENT', 'Cue')",
];

/// Each kind of name with the word for it in a command's usage.
static KINDS: [(&str, Kind); 13] = [
    ("ABILITY", Kind::Ability),
    ("AREA", Kind::Area),
    ("ATTRIBUTE", Kind::Attribute),
    ("CLOCK", Kind::Clock),
    ("CUE", Kind::Cue),
    ("EFFECT", Kind::Effect),
    ("ITEM", Kind::Item),
    ("KIT", Kind::Kit),
    ("SURFACE", Kind::Surface),
    ("TAG", Kind::Tag),
    ("TYPE", Kind::DamageType),
    ("VAR", Kind::Var),
    ("VITAL", Kind::Vital),
];

/// The phrases of rules, and those of scenarios alone.
pub fn phrases() -> impl Iterator<Item = String> {
    statblock::editing::phrases().chain(QUERIES.map(str::to_owned))
}

/// Whether only `expect` and `print` can ask this of an entity.
pub(crate) fn is_of_scenarios_alone(query: &str) -> bool {
    QUERIES.iter().any(|phrase| phrase.split(['.', '(']).nth(1) == Some(query))
}

/// What a word of a usage or of a phrase stands for, if the rules define those.
pub(crate) fn kind(word: &str) -> Option<Kind> {
    KINDS.iter().find(|(usage, kind)| *usage == word || format!("{kind:?}") == word).map(|&(_, kind)| kind)
}

/// What a line says about the rules.
#[derive(Debug)]
pub struct Parts {
    pub command: &'static str,
    pub command_span: Range<usize>,
    pub role: Role,
    pub names: Vec<NamePart>,
    pub formula: Option<Range<usize>>,
    pub expects_outcome: bool,
}

#[derive(Debug)]
pub struct NamePart {
    /// Bytes of the line, without quotes.
    pub span: Range<usize>,
    pub is_quoted: bool,
    pub kinds: Vec<Kind>,
}

/// Of a line that does not parse, the parts of a beginning that does.
pub fn parts(line: &str) -> Option<Parts> {
    const MOST_DROPPED_WORDS: usize = 4;

    let beginnings =
        std::iter::successors(Some(line), |line| Some(&line[..line.trim_end().rfind(char::is_whitespace)?]));
    let call = beginnings.take(MOST_DROPPED_WORDS + 1).find_map(|line| Statement::parse(line).ok())?.call?;
    let form = call.form;
    let role = match form.verb {
        Verb::Activate | Verb::Priority => Role::Names,
        Verb::Spawn | Verb::Tag | Verb::Emit | Verb::Damage | Verb::Heal => Role::Gives,
        _ if form.gives == ResultKind::Handle => Role::Gives,
        verb if verb.is_query() => Role::Tests,
        _ => Role::Changes,
    };
    Some(Parts {
        command: form.name,
        command_span: call.span.start..call.span.start + form.name.len(),
        role,
        names: names(&call),
        formula: call.formula().map(|word| word.span.clone()),
        expects_outcome: call.expected.is_some(),
    })
}

fn names(call: &Call<'_>) -> Vec<NamePart> {
    let part = |word: &Word<'_>, length: usize, kinds: Vec<Kind>| {
        let start = word.span.start + usize::from(word.is_quoted);
        NamePart { span: start..start + length, is_quoted: word.is_quoted, kinds }
    };
    let by_usage = |word: &Word<'_>, usage: &str| {
        let choices = usage.trim_matches(['[', ']']).split('|');
        let is_keyword =
            choices.clone().any(|choice| choice.starts_with(char::is_lowercase) && word.is(choice));
        part(word, word.text.len(), choices.filter(|_| !is_keyword).filter_map(kind).collect())
    };
    let mut names = Vec::new();
    if call.has_parts() {
        let typed = call.arguments[1..].iter().filter_map(|word| Some((word, word.text.rfind(':')?)));
        names.extend(typed.map(|(word, length)| part(word, length, vec![Kind::DamageType])));
    } else {
        names.extend(call.words().iter().zip(call.form.arguments).map(|(word, usage)| by_usage(word, usage)));
    }
    for (key, usage) in call.form.keys.iter().filter_map(|key| key.split_once('=')) {
        let usage = usage.split(',').next().unwrap_or_default();
        names.extend(call.values(key).iter().map(|word| by_usage(word, usage)));
    }
    names.extend(call.params().map(|(key, _)| part(key, key.text.len(), vec![Kind::Param])));
    names.retain(|name| !name.kinds.is_empty());
    names
}

/// Where a layer comes from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    /// A bundled pack.
    Pack(&'static str),
    /// A file or a folder.
    Path(PathBuf),
}

/// The layers that a case starts with, and then those that each of its `reload` lines leaves, without its blocks.
pub fn sources(case: &Case) -> Vec<Vec<Source>> {
    let named_by = |verb: Verb| {
        case.lines().iter().filter_map(move |line| {
            let call = Statement::parse(&line.text).ok()?.call.filter(|call| call.form.verb == verb)?;
            let word = &call.arguments[0];
            let pack = || Rules::packs().find(|pack| *pack == word.text).map(Source::Pack);
            line.resolve(word).map(Source::Path).or_else(pack)
        })
    };
    let first: Vec<Source> = named_by(Verb::Use).collect();
    let kept = &first[..first.len().saturating_sub(usize::from(case.block(None).is_none()))];
    let reloaded = named_by(Verb::Reload).map(|top| [kept, &[top]].concat());
    [first.clone()].into_iter().chain(reloaded).collect()
}

/// A fenced block of a Markdown section that has a scenario.
#[derive(Debug)]
pub struct Block {
    /// Otherwise it is a scenario.
    pub is_rules: bool,
    /// Counted from 0.
    pub lines: Range<usize>,
    /// Blocks of one section have the same number.
    pub section: usize,
}

pub fn blocks<'a>(page: impl Iterator<Item = &'a str>) -> Vec<Block> {
    let lines: Vec<Line> = page.zip(1..).map(|(text, number)| Line::new("", number, text)).collect();
    let mut found = Vec::new();
    for (section, markdown::Section { blocks, .. }) in markdown::sections(&lines).iter().enumerate() {
        if blocks.iter().any(|block| block.language() == "scenario") {
            let read = blocks.iter().filter(|block| matches!(&*block.language(), "scenario" | "toml"));
            found.extend(read.map(|block| Block {
                is_rules: block.language() == "toml",
                lines: block.fence.number..block.fence.number + block.lines.len(),
                section,
            }));
        }
    }
    found
}
