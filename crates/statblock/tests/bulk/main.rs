//! The bulk path, against the ordinary one.

#[path = "../cap/mod.rs"]
mod cap;
mod equivalence;
mod periodic;
mod refusals;
#[path = "../world/generate/rng.rs"]
#[expect(dead_code, reason = "these tests need only some of its draws")]
mod rng;
mod twins;
