//! A command as a recording stores it: a verb, and its arguments as a flat list of plain values and names.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use smallvec::{Array, SmallVec};

use crate::api::table::command_table;
use crate::api::{
    Activation, Aim, ApplyArgs, BulkEffect, Command, CommandKind, CustomHold, Hit, HitContext, HitData,
    SourceKind, With,
};
use crate::base::handle::{BulkId, Entity, HoldId, InstanceId};
use crate::base::ids::{EffectId, KitId};
use crate::base::time;
use crate::persist::save::image::Version;
use crate::persist::save::{SaveError, SaveErrorKind};
use crate::query::Reader;
use crate::rules::{Definition, Operation};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Call {
    verb: String,
    arguments: Vec<Token>,
    /// The earliest version of a recording that can hold the call. Known only while recording.
    #[serde(skip)]
    pub(super) version: Version,
}

/// Add variants at the end and never change one, since a recording stores a variant's position.
#[derive(Clone, Serialize, Deserialize)]
enum Token {
    /// How many items follow; for something optional, 0 or 1.
    Count(u64),
    Number(f64),
    Whole(u64),
    Entity(u64),
    Text(String),
    Bytes(Vec<u8>),
    /// The name of an optional argument, whose tokens follow. An argument that is not set has no token.
    Field(String),
}

struct Writer<'a> {
    reader: Reader<'a>,
    tokens: Vec<Token>,
    /// The latest version among the optional arguments so far.
    version: Version,
}

struct Parser<'a> {
    reader: Reader<'a>,
    tokens: std::slice::Iter<'a, Token>,
}

impl Writer<'_> {
    fn field(&mut self, name: &str, since: Version, value: &Option<impl Argument>) -> Option<()> {
        let Some(value) = value else { return Some(()) };
        self.version = self.version.max(since);
        self.tokens.push(Token::Field(name.to_owned()));
        value.write(self)
    }
}

impl Parser<'_> {
    /// Gives `Some(None)` if the argument was not set.
    fn field<T: Argument>(&mut self, name: &str) -> Option<Option<T>> {
        if !matches!(self.tokens.as_slice(), [Token::Field(next), ..] if next == name) {
            return Some(None);
        }
        self.tokens.next();
        T::parse(self).map(Some)
    }
}

/// `write` and `parse` give `None` for a value that does not fit the world's rules.
trait Argument: Sized {
    fn write(&self, writer: &mut Writer<'_>) -> Option<()>;
    fn parse(parser: &mut Parser<'_>) -> Option<Self>;
}

/// The highest number of a command that version 1 of a recording can hold.
const LAST_OF_VERSION_1: u32 = 36;

/// The verbs and the order of their arguments, in the table and in the lists of fields below, are the stored format.
macro_rules! verbs {
    ($(
        $(#[doc = $doc:literal])+
        #[command($number:literal, $variant:ident $($rest:tt)*)]
        fn $name:ident($($(#[$($mark:tt)*])? $argument:ident: $type:ty),* $(,)?) $(-> $result:ty)?;
    )*) => {
        /// Writes the arguments, and gives the verb and the command's number.
        fn write_row(kind: &CommandKind, writer: &mut Writer<'_>) -> Option<(&'static str, u32)> {
            match kind {$(
                CommandKind::$variant($($argument),*) => {
                    $($argument.write(writer)?;)*
                    Some((stringify!($name), $number))
                }
            )*}
        }

        fn parse_row(verb: &str, parser: &mut Parser<'_>) -> Option<CommandKind> {
            match verb {
                $(stringify!($name) => {
                    $(let $argument = Argument::parse(parser)?;)*
                    Some(CommandKind::$variant($($argument),*))
                })*
                _ => None,
            }
        }
    };
}

command_table!(verbs);

/// Version 1 stores two pairs of commands under one verb each, with an optional last argument.
impl Call {
    pub(crate) fn of(reader: Reader<'_>, kind: &CommandKind) -> Option<Self> {
        let mut writer = Writer { reader, tokens: Vec::new(), version: 1 };
        let verb = match kind {
            CommandKind::Spawn() => None::<With<KitId>>.write(&mut writer).map(|()| "spawn")?,
            CommandKind::SpawnKit(kit) => Some(kit.clone()).write(&mut writer).map(|()| "spawn")?,
            CommandKind::ApplyBulk(effect) => {
                (effect.clone(), None::<Arc<[Entity]>>).write(&mut writer).map(|()| "apply_bulk")?
            }
            CommandKind::ApplyBulkTo(effect, targets) => {
                (effect.clone(), Some(targets.clone())).write(&mut writer).map(|()| "apply_bulk")?
            }
            _ => {
                let (verb, number) = write_row(kind, &mut writer)?;
                // Version 1 stands for another order of switching cross-affects.
                let is_later = number > LAST_OF_VERSION_1 || matches!(kind, CommandKind::SetCrossAffects(_));
                writer.version = writer.version.max(if is_later { 2 } else { 1 });
                verb
            }
        };
        Some(Self { verb: verb.to_owned(), arguments: writer.tokens, version: writer.version })
    }

    fn kind(&self, parser: &mut Parser<'_>) -> Option<CommandKind> {
        match self.verb.as_str() {
            "spawn" => Some(Option::parse(parser)?.map_or(CommandKind::Spawn(), CommandKind::SpawnKit)),
            "apply_bulk" => match Argument::parse(parser)? {
                (effect, None) => Some(CommandKind::ApplyBulk(effect)),
                (effect, Some(targets)) => Some(CommandKind::ApplyBulkTo(effect, targets)),
            },
            verb => parse_row(verb, parser),
        }
    }

    pub(crate) fn command(&self, reader: Reader<'_>) -> Result<Command, SaveError> {
        let mut parser = Parser { reader, tokens: self.arguments.iter() };
        let kind = self.kind(&mut parser).filter(|_| parser.tokens.len() == 0);
        kind.map(Command).ok_or_else(|| {
            SaveError::new(
                SaveErrorKind::Incompatible,
                format_args!("`{self}` is no command under its rules"),
            )
        })
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.verb.escape_debug())?;
        self.arguments.iter().try_for_each(|token| match token {
            Token::Count(_) | Token::Bytes(_) => Ok(()),
            Token::Number(number) => write!(f, " {number}"),
            Token::Whole(number) => write!(f, " {number}"),
            Token::Entity(bits) => write!(f, " {:?}", Entity::from_bits(*bits)),
            Token::Text(text) => write!(f, " {}", text.escape_debug()),
            Token::Field(name) => write!(f, " {}:", name.escape_debug()),
        })
    }
}

macro_rules! single_tokens {
    ($($type:ty: $token:ident, |$value:ident, $reader:pat_param| $write:expr, |$stored:ident| $parse:expr;)*) => {$(
        impl Argument for $type {
            fn write(&self, writer: &mut Writer<'_>) -> Option<()> {
                let ($value, $reader) = (self, writer.reader);
                writer.tokens.push(Token::$token($write));
                Some(())
            }

            fn parse(parser: &mut Parser<'_>) -> Option<Self> {
                let ($reader, Token::$token($stored)) = (parser.reader, parser.tokens.next()?) else { return None };
                $parse
            }
        }
    )*};
}

single_tokens! {
    f64: Number, |number, _| *number, |number| Some(*number);
    u64: Whole, |number, _| *number, |number| Some(*number);
    u32: Whole, |number, _| (*number).into(), |number| (*number).try_into().ok();
    i32: Number, |number, _| (*number).into(), |number| Some(*number as i32);
    Duration: Whole, |span, _| time::from_duration(*span), |nanos| Some(Self::from_nanos(*nanos));
    bool: Whole, |flag, _| (*flag).into(), |number| Some(*number != 0);
    String: Text, |text, _| text.clone(), |text| Some(text.clone());
    Entity: Entity, |handle, _| handle.to_bits(), |bits| Some(Self::from_bits(*bits));
    InstanceId: Whole, |handle, _| handle.to_bits(), |bits| Some(Self::from_bits(*bits));
    HoldId: Whole, |handle, _| handle.to_bits(), |bits| Some(Self::from_bits(*bits));
    BulkId: Whole, |handle, _| handle.to_bits(), |bits| Some(Self::from_bits(*bits));
    SourceKind: Text, |kind, _| kind.name().into(), |name| Self::ALL.iter().copied().find(|kind| kind.name() == name);
    Operation: Text, |operation, _| operation.name().into(), |name| Self::ALL.into_iter().find(|known| known.name() == name);
    Activation: Bytes, |activation, reader| reader.save_activation(activation).ok()?, |bytes| reader.load_activation(bytes).ok();
}

impl<I: Definition> Argument for I {
    fn write(&self, writer: &mut Writer<'_>) -> Option<()> {
        let reader = writer.reader;
        I::list(&reader.rules.names)[reader.index(*self).ok()?].to_string().write(writer)
    }

    fn parse(parser: &mut Parser<'_>) -> Option<Self> {
        let rules = parser.reader.rules;
        I::list(&rules.names).find(&String::parse(parser)?).map(|index| rules.id(index))
    }
}

impl Argument for BulkEffect {
    fn write(&self, writer: &mut Writer<'_>) -> Option<()> {
        self.request().write(writer)
    }

    fn parse(parser: &mut Parser<'_>) -> Option<Self> {
        BulkEffect::compile(parser.reader.rules, With::<EffectId>::parse(parser)?).ok()
    }
}

/// A field that came after version 1 is an `Option`, and follows the others as `; field "name" since version`.
/// Its name must differ from those of all other optional arguments, since records nest with no token between them.
macro_rules! records {
    ($([$($generic:ident),*] $type:ty { $($field:tt),* $(; $optional:ident $name:literal since $since:literal)* } => $make:expr;)*) => {$(
        impl<$($generic: Argument),*> Argument for $type {
            fn write(&self, writer: &mut Writer<'_>) -> Option<()> {
                $(self.$field.write(writer)?;)*
                $(
                    const { assert!($since > 1 && $since <= crate::persist::save::image::LATEST) };
                    writer.field($name, $since, &self.$optional)?;
                )*
                Some(())
            }

            fn parse(parser: &mut Parser<'_>) -> Option<Self> {
                Some($make($(records!(@next parser $field),)* $(parser.field($name)?,)*))
            }
        }
    )*};
    (@next $parser:ident $field:tt) => { Argument::parse($parser)? };
}

records! {
    [T] With<T> { what, given } => |what, given| With { what, given };
    [] ApplyArgs { source, magnitude, duration, stacks, source_kind, params, hit_context; rank "rank" since 2 } =>
        |source, magnitude, duration, stacks, source_kind, params, hit_context, rank| ApplyArgs { source, magnitude, duration, stacks, source_kind, params, hit_context, rank };
    [] HitContext { origin, hit_data } => |origin, hit_data| HitContext { origin, hit_data };
    [] HitData { position, normal, part } => HitData::new;
    [] Hit { amount, damage_type, source, tags, params, hit_context; parts "parts" since 2; is_raw "raw" since 2 } =>
        |amount, damage_type, source, tags, params, hit_context, parts, is_raw| Hit { amount, damage_type, source, tags, params, hit_context, parts, is_raw };
    [] Aim { ability, targets, hit_context; rank "use_rank" since 2 } => |ability, targets, hit_context, rank| Aim { ability, targets, hit_context, rank };
    [] CustomHold { label, kind, effects, modifiers, tags, abilities } =>
        |label, kind, effects, modifiers, tags, abilities| CustomHold { label, kind, effects, modifiers, tags, abilities };
    [A, B] (A, B) { 0, 1 } => |a, b| (a, b);
    [A, B, C] (A, B, C) { 0, 1, 2 } => |a, b, c| (a, b, c);
}

macro_rules! lists {
    ($([$($bounds:tt)*] $type:ty: |$list:ident| $items:expr, |$parsed:ident| $make:expr;)*) => {$(
        impl<$($bounds)*> Argument for $type {
            fn write(&self, writer: &mut Writer<'_>) -> Option<()> {
                let $list = self;
                let items: &[_] = $items;
                writer.tokens.push(Token::Count(items.len() as u64));
                items.iter().try_for_each(|item| item.write(writer))
            }

            fn parse(parser: &mut Parser<'_>) -> Option<Self> {
                let Token::Count(count) = parser.tokens.next()? else { return None };
                let $parsed: Vec<_> = (0..*count).map(|_| Argument::parse(parser)).collect::<Option<_>>()?;
                $make
            }
        }
    )*};
}

lists! {
    [T: Argument] Vec<T>: |list| list, |items| Some(items);
    [T: Argument] Arc<[T]>: |list| list, |items| Some(items.into_iter().collect::<Arc<[T]>>());
    [T: Argument] Option<T>: |list| list.as_slice(), |items| Some(items.into_iter().next());
    [A: Array<Item: Argument>] SmallVec<A>: |list| list, |items| Some(SmallVec::from_vec(items));
    [] [f64; 3]: |list| list, |items| Vec::<f64>::try_into(items).ok();
    [] Box<HitContext>: |list| std::slice::from_ref(&**list), |items| items.into_iter().next().map(Box::new);
    [] Box<With<CustomHold>>: |list| std::slice::from_ref(&**list), |items| items.into_iter().next().map(Box::new);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::persist::record::{Recording, Step};
    use crate::persist::save::file;
    use crate::{Rules, World};

    /// A record that had only `amount` in version 1.
    #[derive(Debug, PartialEq)]
    struct Cast {
        amount: f64,
        level: Option<u32>,
        rank: Option<u32>,
    }

    records! {
        [] Cast { amount; level "level" since 2; rank "rank" since 2 } => |amount, level, rank| Cast { amount, level, rank };
    }

    fn recorded(world: &World, argument: &impl Argument) -> Vec<u8> {
        let mut writer = Writer { reader: world.reader(), tokens: Vec::new(), version: 1 };
        argument.write(&mut writer).unwrap();
        let call = Call { verb: "cast".to_owned(), arguments: writer.tokens, version: writer.version };
        let mut recording = Recording::from_here(world.reader());
        recording.push(Step::Batch(vec![call]), None);
        recording.ending_in(world.reader()).to_bytes()
    }

    #[test]
    fn an_optional_argument_is_recorded_by_name_and_only_when_set() {
        let world = World::new(Rules::from_toml("").unwrap());
        assert_eq!(recorded(&world, &Cast { amount: 5.0, level: None, rank: None }), recorded(&world, &5.0));
        for (level, rank, version, words) in [
            (None, None, 1, "cast 5"),
            (Some(3), None, 2, "cast 5 level: 3"),
            (None, Some(4), 2, "cast 5 rank: 4"),
            (Some(3), Some(4), 2, "cast 5 level: 3 rank: 4"),
        ] {
            let cast = Cast { amount: 5.0, level, rank };
            let bytes = recorded(&world, &cast);
            assert_eq!(file::stated_version(&bytes), version);
            let recording = Recording::from_bytes(&bytes).unwrap();
            let Step::Batch(calls) = &recording.0.steps[0].0 else { panic!("not a batch") };
            assert_eq!(calls[0].to_string(), words);
            let mut parser = Parser { reader: world.reader(), tokens: calls[0].arguments.iter() };
            assert_eq!(Cast::parse(&mut parser), Some(cast));
            assert_eq!(parser.tokens.len(), 0);
        }
    }

    #[test]
    fn an_unknown_optional_argument_is_refused() {
        let world = World::new(Rules::from_toml("").unwrap());
        let mut call = Call::of(world.reader(), &CommandKind::SetCrossAffects(true)).unwrap();
        assert!(call.command(world.reader()).is_ok());
        call.arguments.extend([Token::Field("level".to_owned()), Token::Whole(3)]);
        assert_eq!(call.command(world.reader()).unwrap_err().kind(), SaveErrorKind::Incompatible);
    }
}
