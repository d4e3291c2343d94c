//! Counting the memory that decoding takes, and stopping at the host's limit.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserialize, Deserializer, Error, SeqAccess, Visitor};

use super::image::List;
use super::{SaveError, SaveErrorKind};

thread_local! {
    /// The bytes that the running decoder may still allocate, or `None` once it has asked for more. Derived decoders
    /// take no argument, so the count cannot be passed down.
    static ROOM: Cell<Option<usize>> = const { Cell::new(Some(usize::MAX)) };
}

/// Text and flags are not counted one by one. They take at most this much for each stored byte.
const UNCOUNTED_PER_BYTE: usize = 2;
/// A list's stated length is believed up to this many items. Beyond that, the list grows as its items arrive.
const BELIEVED_ITEMS: usize = 1024;

/// Runs `decode` on `bytes`, and refuses them before their decoded form takes more than `limit` bytes.
pub(super) fn within<T>(
    limit: usize,
    bytes: &[u8],
    decode: impl FnOnce() -> Result<T, SaveError>,
) -> Result<T, SaveError> {
    ROOM.set(Some(limit));
    let decoded = take(bytes.len(), UNCOUNTED_PER_BYTE).then(decode);
    let has_fitted = ROOM.replace(Some(usize::MAX)).is_some();
    decoded.filter(|_| has_fitted).unwrap_or_else(|| {
        let mebibytes = limit >> 20;
        let message = format_args!("decoding it takes more than the {mebibytes} MiB that the game allows");
        Err(SaveError::new(SaveErrorKind::TooLarge, message))
    })
}

/// Whether there was room.
fn take(count: usize, size: usize) -> bool {
    let room = ROOM.get().and_then(|room| room.checked_sub(count.saturating_mul(size)));
    ROOM.set(room);
    room.is_some()
}

fn reserve<E: Error>(count: usize, size: usize) -> Result<(), E> {
    if take(count, size) { Ok(()) } else { Err(E::custom("it is over the limit on decoding")) }
}

/// Decodes a boxed field.
pub(super) fn boxed<'de, D: Deserializer<'de>, T: Deserialize<'de>>(decoder: D) -> Result<Box<T>, D::Error> {
    reserve(1, size_of::<T>())?;
    Box::deserialize(decoder)
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(decoder: D) -> Result<Self, D::Error> {
        decoder.deserialize_seq(Items(PhantomData))
    }
}

struct Items<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Items<T> {
    type Value = List<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a sequence")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut stored: A) -> Result<List<T>, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = stored.next_element()? {
            if items.len() == items.capacity() {
                let more = match stored.size_hint() {
                    Some(later) => (later + 1).min(items.len().max(BELIEVED_ITEMS)),
                    None => items.len().max(1),
                };
                reserve(more, size_of::<T>())?;
                items.reserve_exact(more);
            }
            items.push(item);
        }
        Ok(List(items))
    }
}
