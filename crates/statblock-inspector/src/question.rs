//! What the page asks and the game answers. `assets/api.js` has the page's side.

use std::collections::BTreeSet;
use std::num::ParseIntError;

use serde::Deserialize;
use statblock::{Entity, Error, Rules, World};
use statblock_values::{Value, object};
use tokio::sync::oneshot;

use crate::command::PageCommand;
use crate::{entity, listing, rules};

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "snake_case")]
pub(crate) enum Question {
    Rules,
    Entities(listing::Query),
    Rows { entities: Vec<Handle> },
    Entity { entity: Handle, filter: String },
    Attribute { entity: Handle, name: String },
    Events { after: u64, entity: Option<Handle> },
    Hit { event: u64 },
    Command(PageCommand),
}

/// An entity as the digits of its bits, since a number in JavaScript cannot hold 64 bits.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Handle(pub Entity);

impl TryFrom<String> for Handle {
    type Error = ParseIntError;

    fn try_from(digits: String) -> Result<Self, ParseIntError> {
        digits.parse().map(Entity::from_bits).map(Self)
    }
}

/// Is closed once the browser has stopped waiting.
pub(crate) type Reply = oneshot::Sender<Answer>;

pub(crate) struct Request {
    pub question: Question,
    pub reply: Reply,
}

/// The server's thread turns an answer into JSON, which spares the game's thread that work.
pub(crate) enum Answer {
    Value(Value),
    /// Rules can be large and are shared, so the server's thread describes them too.
    Rules(Rules),
}

impl Answer {
    /// Adds the name of each entity that the result mentions.
    pub(crate) fn new(world: &World, result: Result<Value, Error>) -> Self {
        let (value, error) = match result {
            Ok(value) => (value, None),
            Err(error) => (Value::Null, Some(error.to_string())),
        };
        let mut mentioned = BTreeSet::new();
        find_entities(&value, &mut mentioned);
        let name = |bits: u64| (bits.to_string().into(), entity::name(world, Entity::from_bits(bits)));
        let names = Value::table(mentioned.into_iter().map(name));
        Self::Value(object! { "value": value, "error": error, "names": names })
    }

    pub(crate) fn into_json(self, allows_commands: bool) -> String {
        match self {
            Self::Value(value) => value.to_json(),
            Self::Rules(rules) => object! { "value": rules::describe(&rules, allows_commands) }.to_json(),
        }
    }
}

fn find_entities(value: &Value, found: &mut BTreeSet<u64>) {
    match value {
        Value::Handle('e', bits) => _ = found.insert(*bits),
        Value::List(items) => items.iter().for_each(|item| find_entities(item, found)),
        Value::Object(members) => members.iter().for_each(|(_, member)| find_entities(member, found)),
        _ => {}
    }
}
