//! The classes that scripts see, with the methods that are no row of the API's table.
//!
//! The comments on classes, properties, signals and methods are the editor's help.
//!
//! A method that is called often takes `gd_self`: with gdext's threads, borrowing `self` costs a system call.

mod activation;
mod block;
mod context;
mod network;
mod rules;
mod world;

pub use activation::StatActivation;
pub use block::StatBlock;
pub use context::ScriptCalculation;
pub use network::StatNetwork;
pub use rules::StatRules;
pub use world::StatWorld;
