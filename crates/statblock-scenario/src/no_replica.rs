//! Stands in for the clients in a build without the `replicate` feature, where no option can ask for them.

use statblock::World;

use crate::roster::Roster;

pub(crate) enum Replicas {}

impl Replicas {
    pub(crate) fn note(&mut self, _: &World) {
        match *self {}
    }

    pub(crate) fn note_jump(&mut self) {
        match *self {}
    }

    pub(crate) fn compare(&mut self, _: &mut World, _: &Roster) -> Result<(), String> {
        match *self {}
    }
}
