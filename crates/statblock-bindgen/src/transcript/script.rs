//! The transcript's cases: those of `script.txt`, and calls with sample arguments for every row.

use crate::api::{Api, Command, Parameter, Read, Setting, Type};
use crate::ffi::item;
use crate::text::{commas, snake};

pub struct Case<'a> {
    pub title: String,
    pub steps: Vec<Step<'a>>,
}

pub enum Step<'a> {
    /// With the variable that keeps its result, if any does.
    Command(&'a Command, Call<'a>, Option<String>),
    Read(&'a Read, Call<'a>),
    Advance(f64),
}

pub struct Call<'a> {
    /// One for each parameter; `None` if it is left out.
    pub arguments: Vec<Option<Sample>>,
    pub options: Vec<(&'a Setting, Sample)>,
}

#[derive(Clone)]
pub enum Sample {
    Variable(String),
    /// Its kind without `Id`, and its name.
    Id(String, String),
    Number(f64),
    Whole(i64),
    Seconds(f64),
    Flag(bool),
    Text(String),
    /// Its type, and its variant.
    Enum(String, String),
    Vector,
    HitData,
    CustomHold,
    /// By the name of its effect.
    BulkEffect(String),
    /// With the type of its items.
    List(Type, Vec<Sample>),
    Pair(Box<Sample>, f64),
}

/// The first case is the setup.
pub fn cases<'a>(api: &'a Api, script: &str) -> Vec<Case<'a>> {
    let mut cases: Vec<Case<'_>> = Vec::new();
    for line in script
        .lines()
        .chain(sample_lines(api).lines())
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        match line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(title) => cases.push(Case { title: title.into(), steps: Vec::new() }),
            None => cases.last_mut().expect("the script starts with a title").steps.push(step(api, line)),
        }
    }
    cases
}

/// Each command in a case of its own: first with only what it needs, and then with all that it takes.
fn sample_lines(api: &Api) -> String {
    let mut lines = String::new();
    for command in &api.commands {
        for line in sample_calls(&command.name, &command.parameters, command.options()) {
            lines += &format!("[{line}]\n{line}\n");
        }
    }
    lines += "[reads]\n";
    for read in &api.reads {
        for line in
            sample_calls(&read.name, &read.parameters, read.parameters.iter().flat_map(Parameter::options))
        {
            lines += &format!("{line}\n");
        }
    }
    lines
}

fn sample_calls<'a>(
    name: &str,
    parameters: &[Parameter],
    options: impl Iterator<Item = &'a Setting>,
) -> Vec<String> {
    let (mut least, mut most, mut entities) = (name.to_owned(), name.to_owned(), 0);
    for (parameter, position) in parameters.iter().zip(1..) {
        let is_first_entity = parameter.ty == Type::entity() && entities == 0;
        entities += usize::from(is_first_entity);
        let word = if is_first_entity { "hero".into() } else { sample_word(&parameter.ty, position) };
        least += &format!(" {}", if parameter.can_be_left_out() { "-" } else { &word });
        most += &format!(" {word}");
    }
    for (option, position) in options.zip(5..) {
        most += &format!(" {}={}", option.name, sample_word(&option.ty, position));
    }
    if least == most { vec![least] } else { vec![least, most] }
}

/// Numbers differ by position, so that two which were swapped would show.
fn sample_word(ty: &Type, position: u32) -> String {
    match ty.required() {
        Type::Flag => "true".into(),
        Type::Number | Type::Time => (f64::from(position) / 4.0).to_string(),
        Type::Whole(_) => position.to_string(),
        Type::Text => "text".into(),
        Type::Handle(name) if name == "Entity" => "boss".into(),
        Type::Handle(name) if name == "BulkId" => "bulk_run".into(),
        Type::Handle(name) => snake(name.trim_end_matches("Id")),
        Type::Id(name) if matches!(&**name, "ParamId" | "ClockId" | "FunctionId") => {
            format!("some_{}", snake(name.trim_end_matches("Id")))
        }
        Type::Id(name) => format!("Some{}", name.trim_end_matches("Id")),
        Type::AnyId => "SomeEffect".into(),
        Type::Enum(_) => "2".into(),
        Type::Record(name) if name == "Activation" => "activation".into(),
        Type::Record(name) if name == "BulkEffect" => "Frost".into(),
        Type::Pairs(id) => format!("{}:{}", sample_word(id, position), sample_word(&Type::Number, position)),
        Type::List(item) => {
            commas([position, position + 1], |position| sample_word(item, position)).replace(' ', "")
        }
        _ => "-".into(),
    }
}

fn step<'a>(api: &'a Api, line: &str) -> Step<'a> {
    let (kept, call) = line.split_once(" = ").map_or((None, line), |(kept, call)| (Some(kept.into()), call));
    let (name, words) = call.split_once(' ').unwrap_or((call, ""));
    if name == "advance" {
        Step::Advance(number(words))
    } else if let Some(command) = api.commands.iter().find(|command| command.name == name) {
        Step::Command(command, Call::parse(api, &command.parameters, words), kept)
    } else {
        let read =
            api.reads.iter().find(|read| read.name == name).unwrap_or_else(|| panic!("no row is `{name}`"));
        Step::Read(read, Call::parse(api, &read.parameters, words))
    }
}

impl<'a> Call<'a> {
    fn parse(api: &Api, parameters: &'a [Parameter], words: &str) -> Self {
        let (options, arguments): (Vec<_>, Vec<_>) =
            words.split_whitespace().partition(|word| word.contains('='));
        assert_eq!(arguments.len(), parameters.len(), "the arguments in `{words}`");
        let arguments = parameters.iter().zip(arguments).map(|(parameter, word)| {
            (word != "-" || !parameter.can_be_left_out()).then(|| sample(api, &parameter.ty, word))
        });
        let options = options.iter().filter_map(|word| word.split_once('=')).map(|(name, word)| {
            let option = parameters.iter().flat_map(Parameter::options).find(|option| option.name == name);
            let option = option.unwrap_or_else(|| panic!("no option is `{name}`"));
            (option, sample(api, &option.ty, word))
        });
        Self { arguments: arguments.collect(), options: options.collect() }
    }

    /// For a language without defaults: each argument, or else its default, or else nothing.
    pub fn with_defaults(&self, parameters: &[Parameter]) -> Vec<Option<Sample>> {
        let default = |parameter: &Parameter| {
            let written = parameter.default.as_ref()?;
            Some(written.parse().map_or_else(|_| Sample::Number(number(written)), Sample::Flag))
        };
        self.arguments
            .iter()
            .zip(parameters)
            .map(|(given, parameter)| given.clone().or_else(|| default(parameter)))
            .collect()
    }

    /// The arguments without those that are left out at the end. `none` spells the others that are left out.
    pub fn listed(&self, spell: impl Fn(&Sample) -> String, none: &str) -> Vec<String> {
        let count = self.arguments.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        self.arguments[..count].iter().map(|argument| argument.as_ref().map_or(none.into(), &spell)).collect()
    }
}

fn sample(api: &Api, ty: &Type, word: &str) -> Sample {
    match ty.required() {
        Type::Flag => Sample::Flag(word == "true"),
        Type::Number => Sample::Number(number(word)),
        Type::Whole(_) => Sample::Whole(number(word) as i64),
        Type::Time => Sample::Seconds(number(word)),
        Type::Text => Sample::Text(word.into()),
        Type::Vector => Sample::Vector,
        Type::Handle(_) => Sample::Variable(word.into()),
        Type::Id(name) => Sample::Id(name.trim_end_matches("Id").into(), word.into()),
        Type::AnyId => Sample::Id("Effect".into(), word.into()),
        Type::Enum(name) => {
            Sample::Enum(name.clone(), api.enums[name].variants[number(word) as usize - 1].0.clone())
        }
        Type::Record(name) => match &**name {
            "HitData" => Sample::HitData,
            "CustomHold" => Sample::CustomHold,
            "BulkEffect" => Sample::BulkEffect(word.into()),
            _ => Sample::Variable(word.into()),
        },
        Type::Tuple(parts) => {
            let (id, value) = word.split_once(':').unwrap_or_else(|| panic!("`{word}` is no pair"));
            Sample::Pair(Box::new(sample(api, &parts[0].1, id)), number(value))
        }
        list if list.is_list() => {
            Sample::List(item(list), word.split(',').map(|word| sample(api, &item(list), word)).collect())
        }
        other => panic!("the transcript has no sample of {other:?}"),
    }
}

fn number(word: &str) -> f64 {
    word.parse().unwrap_or_else(|_| panic!("`{word}` is no number"))
}
