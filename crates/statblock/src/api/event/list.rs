//! The lists that events carry.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

/// A list in an event, which derefs to a slice. It takes one word, and an empty one allocates nothing.
#[derive(Clone, PartialEq)]
pub struct EventList<T>(Option<Arc<Vec<T>>>);

impl<T> Default for EventList<T> {
    #[inline]
    fn default() -> Self {
        Self(None)
    }
}

/// An `Arc` that is dropped in place needs the address of its event, so a loop over drained events would copy each one.
impl<T> Drop for EventList<T> {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn drop(&mut self) {
        #[inline(never)]
        fn release<T>(items: Option<Arc<Vec<T>>>) {
            drop(items);
        }
        release(self.0.take());
    }
}

impl<T> Deref for EventList<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.0.as_ref().map_or(&[], |items| items)
    }
}

impl<T> FromIterator<T> for EventList<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items: Vec<T> = items.into_iter().collect();
        Self((!items.is_empty()).then(|| Arc::new(items)))
    }
}

impl<T: fmt::Debug> fmt::Debug for EventList<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

#[cfg(feature = "serde")]
impl<T: serde::Serialize> serde::Serialize for EventList<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (**self).serialize(serializer)
    }
}
