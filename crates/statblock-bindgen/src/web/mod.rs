//! The npm package: the module's half in Rust, and the methods and types in TypeScript.

mod module;
mod typescript;

use crate::Files;
use crate::api::{Api, Owner, Read, Type};
use crate::ffi::Plan;
use crate::released::JS_BY_HAND;

pub fn generate(api: &Api, plan: &Plan) -> Files {
    let mut files = typescript::generate(api, plan);
    files.push(("crates/statblock-web/src/generated.rs", module::generate(api, plan)));
    files
}

pub fn is_generated(row: &str) -> bool {
    !JS_BY_HAND.contains(&row)
}

/// Whether a read takes an entity and an id, and gives one number. It can then be asked without encoding a request.
pub fn is_quick(read: &Read) -> bool {
    let is_number = matches!(read.result, Type::Number | Type::Flag | Type::Time | Type::Whole(_));
    let takes_id = matches!(&read.parameters[..], [entity, id] if entity.ty == Type::entity()
        && matches!(id.ty, Type::Id(_)) && id.builder.is_none());
    read.owner == Owner::World && read.is_fallible && is_number && takes_id
}

/// Each is asked by its position here.
fn quick_reads(api: &Api) -> impl Iterator<Item = &Read> {
    api.reads.iter().filter(|read| is_quick(read))
}
