//! A command as a recording stores it: a verb, and its arguments as a flat list of plain values and names.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::{Array, SmallVec};

use crate::api::{
    Activation, Aim, BulkEffect, Command, CustomHold, Given, Hit, HitData, Order, Scene, SourceKind, With,
};
use crate::base::handle::{BulkId, Entity, HoldId, InstanceId};
use crate::base::ids::EffectId;
use crate::persist::save::{SaveError, SaveErrorKind};
use crate::query::Reader;
use crate::rules::{Definition, Operation};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Call {
    verb: String,
    arguments: Vec<Token>,
}

#[derive(Clone, Serialize, Deserialize)]
enum Token {
    /// How many items follow; for something optional, 0 or 1.
    Count(u64),
    Number(f64),
    Whole(u64),
    Entity(u64),
    Text(String),
    Bytes(Vec<u8>),
}

struct Writer<'a> {
    reader: Reader<'a>,
    tokens: Vec<Token>,
}

struct Parser<'a> {
    reader: Reader<'a>,
    tokens: std::slice::Iter<'a, Token>,
}

/// Both directions give `None` for what does not fit the world's rules.
trait Argument: Sized {
    fn write(&self, writer: &mut Writer<'_>) -> Option<()>;
    fn parse(parser: &mut Parser<'_>) -> Option<Self>;
}

macro_rules! verbs {
    ($($verb:literal $variant:ident($($argument:ident),*),)*) => {
        impl Call {
            pub(crate) fn of(reader: Reader<'_>, order: &Order) -> Option<Self> {
                let mut writer = Writer { reader, tokens: Vec::new() };
                let verb = match order {$(
                    Order::$variant($($argument),*) => {
                        $($argument.write(&mut writer)?;)*
                        $verb
                    }
                )*};
                Some(Self { verb: verb.to_owned(), arguments: writer.tokens })
            }

            fn order(&self, parser: &mut Parser<'_>) -> Option<Order> {
                match self.verb.as_str() {
                    $($verb => {
                        $(let $argument = Argument::parse(parser)?;)*
                        Some(Order::$variant($($argument),*))
                    })*
                    _ => None,
                }
            }
        }
    };
}

// The verbs and the order of their arguments, here and in the lists of fields below, are the stored format.
verbs! {
    "spawn" Spawn(kit),
    "despawn" Despawn(entity),
    "set_kit" SetKit(entity, kit),
    "apply" Apply(entity, effect),
    "remove" Remove(instance),
    "cleanse" Cleanse(entity, tag, count),
    "hold" Hold(entity, effect),
    "hold_custom" HoldCustom(entity, hold),
    "release" Release(hold),
    "equip" Equip(entity, item),
    "unequip" Unequip(entity, item),
    "enter" Enter(entity, area),
    "leave" Leave(entity, area),
    "stand" Stand(entity, surface),
    "step_off" StepOff(entity),
    "tag" Tag(entity, tag),
    "untag" Untag(entity, tag),
    "emit" Emit(entity, tag, other, magnitude),
    "modify" Modify(entity, vital, delta),
    "drain" Drain(entity, vital, amount),
    "set" Set(entity, vital, value),
    "fill" Fill(entity, vital),
    "damage" Damage(entity, hit),
    "heal" Heal(entity, hit),
    "kill" Kill(entity, killer),
    "revive" Revive(entity, fraction),
    "activate" Activate(entity, aim),
    "cancel" Cancel(entity, ability),
    "report_hit" ReportHit(activation, target),
    "tick" Tick(entity, clock),
    "set_time_scale" SetTimeScale(entity, scale),
    "set_cross_affects" SetCrossAffects(on),
    "set_bulk" SetBulk(entity, on),
    "apply_bulk" ApplyBulk(effect, targets),
    "stop_bulk" StopBulk(run),
}

impl Call {
    pub(crate) fn command(&self, reader: Reader<'_>) -> Result<Command, SaveError> {
        let mut parser = Parser { reader, tokens: self.arguments.iter() };
        let order = self.order(&mut parser).filter(|_| parser.tokens.len() == 0);
        order.map(Command).ok_or_else(|| {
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
        I::list(&reader.book.names)[reader.index(*self).ok()?].to_string().write(writer)
    }

    fn parse(parser: &mut Parser<'_>) -> Option<Self> {
        let book = parser.reader.book;
        I::list(&book.names).find(&String::parse(parser)?).map(|index| book.id(index))
    }
}

impl Argument for BulkEffect {
    fn write(&self, writer: &mut Writer<'_>) -> Option<()> {
        self.request().write(writer)
    }

    fn parse(parser: &mut Parser<'_>) -> Option<Self> {
        BulkEffect::compile(parser.reader.book, With::<EffectId>::parse(parser)?).ok()
    }
}

macro_rules! records {
    ($([$($generic:ident),*] $type:ty { $($field:tt),* } => $make:expr;)*) => {$(
        impl<$($generic: Argument),*> Argument for $type {
            fn write(&self, writer: &mut Writer<'_>) -> Option<()> {
                $(self.$field.write(writer)?;)*
                Some(())
            }

            fn parse(parser: &mut Parser<'_>) -> Option<Self> {
                Some($make($(records!(@next parser $field)),*))
            }
        }
    )*};
    (@next $parser:ident $field:tt) => { Argument::parse($parser)? };
}

records! {
    [T] With<T> { what, given } => |what, given| With { what, given };
    [] Given { source, magnitude, duration, stacks, source_kind, params, scene } =>
        |source, magnitude, duration, stacks, source_kind, params, scene| Given { source, magnitude, duration, stacks, source_kind, params, scene };
    [] Scene { origin, hit_data } => |origin, hit_data| Scene { origin, hit_data };
    [] HitData { position, normal, part } => HitData::new;
    [] Hit { amount, damage_type, source, tags, params, scene } =>
        |amount, damage_type, source, tags, params, scene| Hit { amount, damage_type, source, tags, params, scene };
    [] Aim { ability, targets, scene } => |ability, targets, scene| Aim { ability, targets, scene };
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
    [] Box<Scene>: |list| std::slice::from_ref(&**list), |items| items.into_iter().next().map(Box::new);
    [] Box<With<CustomHold>>: |list| std::slice::from_ref(&**list), |items| items.into_iter().next().map(Box::new);
}
