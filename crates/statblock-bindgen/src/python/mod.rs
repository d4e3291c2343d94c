//! The Python package: the native module's half in Rust, and the methods and types in Python.

mod methods;
mod native;
mod spelling;
mod types;

pub use spelling::identifier;

use crate::Files;
use crate::api::{Api, Command, Parameter};
use crate::ffi::Plan;
use crate::released;

pub fn generate(api: &Api, plan: &Plan) -> Files {
    let mut files = types::generate(api, plan);
    files.push(("bindings/python/python/statblock/_methods.py", methods::generate(api, plan)));
    files.push(("bindings/python/src/generated.rs", native::generate(api, plan)));
    files
}

/// The options of a command's builder that the command does not take.
fn omitted(command: &Command) -> Vec<&str> {
    let names = command.parameters.iter().flat_map(Parameter::options).map(|option| &*option.name);
    names.filter(|name| released::is_omitted(&command.name, name)).collect()
}
