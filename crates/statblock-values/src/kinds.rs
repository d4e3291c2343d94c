//! Ids and enums, by number and by name. `generated.rs` lists them.

use statblock::{Rules, UnknownName};

/// One type of id.
pub trait IdKind: Sized {
    /// Its `statblock_id_kind`.
    const NUMBER: u32;

    /// As the id's own `from_bits`.
    fn unpack(bits: u64) -> Self;

    /// The definition of this name.
    fn find(rules: &Rules, name: &str) -> Result<Self, UnknownName>;
}

/// An enum that other languages spell as text.
pub trait Named: Copy + 'static {
    /// What a message calls it.
    const WHAT: &'static str;
    /// Each value with its name.
    const NAMES: &'static [(Self, &'static str)];
}

macro_rules! ids {
    ($($kind:ident($id:ident) = $number:literal, $find:ident;)*) => {
        /// An id of any kind.
        #[derive(Clone, Copy)]
        #[expect(missing_docs, reason = "each variant is named as its id")]
        pub enum AnyId { $($kind(statblock::$id),)* }

        impl AnyId {
            /// `None` if no kind has this [number](crate::IdKind::NUMBER).
            pub fn unpack(kind: u32, bits: u64) -> Option<Self> {
                match kind { $($number => Some(Self::$kind(statblock::$id::from_bits(bits))),)* _ => None }
            }

            /// The bits of the id of this name; `None` if no kind has this number.
            pub fn find(kind: u32, rules: &statblock::Rules, name: &str) -> Option<Result<u64, statblock::UnknownName>> {
                match kind { $($number => Some(rules.$find(name).map(statblock::$id::to_bits)),)* _ => None }
            }
        }

        $(
            impl crate::IdKind for statblock::$id {
                const NUMBER: u32 = $number;

                fn unpack(bits: u64) -> Self {
                    Self::from_bits(bits)
                }

                fn find(rules: &statblock::Rules, name: &str) -> Result<Self, statblock::UnknownName> {
                    rules.$find(name)
                }
            }

            impl Describe for statblock::$id {
                fn describe(&self, names: Names<'_>) -> Value {
                    names.rules.name(*self).into()
                }
            }
        )*
    };
}

macro_rules! named {
    ($type:ident, $what:literal, { $($variant:ident: $name:literal),* }) => {
        impl crate::Named for statblock::$type {
            const WHAT: &'static str = $what;
            const NAMES: &'static [(Self, &'static str)] = &[$((Self::$variant, $name)),*];
        }

        impl Describe for statblock::$type {
            fn describe(&self, _: Names<'_>) -> Value {
                <Self as crate::Named>::NAMES.iter().find(|(value, _)| value == self).map(|(_, name)| *name).into()
            }
        }
    };
}
