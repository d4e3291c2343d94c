//! What a build for download does in fewer bytes. `--cfg statblock_small` chooses one, as the npm package does.
//!
//! Every value and event stays the same. Such a build also leaves out the short cuts, since each call from
//! JavaScript costs more than they save, and the readers of spreadsheets.
//!
//! For the same reason, some generic functions elsewhere hand their work to one that is not, which is compiled once.

#[cfg(any(statblock_small, test))]
mod decimal;
#[cfg(any(statblock_small, test))]
#[cfg_attr(not(statblock_small), expect(dead_code, reason = "its tests use only a part"))]
mod map;
mod sort;

#[cfg(not(statblock_small))]
pub(crate) use std::collections::{BTreeMap as Map, BTreeSet as Set};

#[cfg(statblock_small)]
pub(crate) use map::{Map, Set};
pub(crate) use sort::Sort;

pub(crate) const IS_SMALL: bool = cfg!(statblock_small);

/// An error's contents. Behind a pointer, each `?` compiles to far less; in place, a refusal allocates nothing.
#[cfg(statblock_small)]
pub(crate) type Payload<T> = Box<T>;
#[cfg(not(statblock_small))]
pub(crate) type Payload<T> = T;

#[inline]
pub(crate) fn payload<T>(contents: T) -> Payload<T> {
    #[cfg(statblock_small)]
    let contents = Box::new(contents);
    contents
}

pub(crate) fn parse_number(text: &str) -> Option<f64> {
    #[cfg(statblock_small)]
    return decimal::parse(text);
    #[cfg(not(statblock_small))]
    text.parse().ok()
}

/// For suggestions only, which can do without Unicode's tables.
pub(crate) fn without_case(text: &str) -> String {
    if IS_SMALL { text.to_ascii_lowercase() } else { text.to_lowercase() }
}
