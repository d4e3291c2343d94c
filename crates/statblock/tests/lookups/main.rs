//! What editors and a game's interface ask of the rules and of a world.

mod catalog;
mod holds;
