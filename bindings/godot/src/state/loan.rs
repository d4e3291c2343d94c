//! References that the library lends to a callback, for the script's calls that come back in through Godot.

#![expect(unsafe_code, reason = "a reference cannot be passed through a script")]

use std::cell::Cell;
use std::ptr::NonNull;

use statblock::{CalculationContext, World};

#[derive(Default)]
pub struct Loans {
    /// While a server checks a request.
    pub world: WorldLoan,
    pub calculation: CalculationLoan,
}

/// Ends a loan, also if the borrower panics.
struct Restore<'a>(&'a Cell<Option<NonNull<()>>>, Option<NonNull<()>>);

impl Drop for Restore<'_> {
    fn drop(&mut self) {
        self.0.set(self.1);
    }
}

macro_rules! loans {
    ($($name:ident: $type:ty;)*) => {$(
        #[derive(Default)]
        pub struct $name(Cell<Option<NonNull<()>>>);

        impl $name {
            pub fn lend<R>(&self, value: &$type, borrower: impl FnOnce() -> R) -> R {
                let _restore = Restore(&self.0, self.0.replace(Some(NonNull::from(value).cast())));
                borrower()
            }

            pub fn is_lent(&self) -> bool {
                self.0.get().is_some()
            }

            #[inline]
            pub fn with<R>(&self, read: impl FnOnce(&$type) -> R) -> Option<R> {
                // SAFETY: the pointer is set only while `lend` is further up this thread's stack and holds the
                // reference. `read` must accept any lifetime, so it cannot keep the reference.
                self.0.get().map(|value| read(unsafe { value.cast::<$type>().as_ref() }))
            }
        }
    )*};
}

loans! {
    WorldLoan: World;
    CalculationLoan: CalculationContext<'_>;
}
