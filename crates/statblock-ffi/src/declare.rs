//! Macros for the kinds of type that cross the boundary. Each takes ordinary items, which the generator reads too.

/// Numbers that stand for something; 0 stands for nothing.
macro_rules! opaque {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct $name(pub(crate) u64);

        plain!($name);
    )*};
}

/// Handles to what the caller must free.
macro_rules! objects {
    ($($(#[$doc:meta])* pub struct $name:ident;)*) => { opaque!($($(#[$doc])* $name)*); };
}

/// Handles that the caller does not free.
macro_rules! handles {
    ($($(#[$doc:meta])* pub struct $name:ident;)*) => { opaque!($($(#[$doc])* $name)*); };
}

/// Gives handles the bits of the library's type of their name.
macro_rules! mirrored_handles {
    ($($name:ident),*) => {$(
        impl $name {
            pub(crate) fn get(self) -> statblock::$name {
                statblock::$name::from_bits(self.0)
            }
        }

        impl From<statblock::$name> for $name {
            fn from(handle: statblock::$name) -> Self {
                Self(handle.to_bits())
            }
        }

        impl crate::cross::Cross<$name> for statblock::$name {
            fn cross(handle: $name, _: &'static str) -> crate::error::Result<Self> {
                Ok(handle.get())
            }
        }

        impl crate::cross::Cross<u64> for statblock::$name {
            fn cross(bits: u64, _: &'static str) -> crate::error::Result<Self> {
                Ok(Self::from_bits(bits))
            }
        }

        from_option!($name);
    )*};
}

/// Converts a struct of an `id` and a `value` to and from the library's tuple.
macro_rules! pair {
    ($name:ident, $id:ident) => {
        plain!($name);

        impl From<(statblock::$id, f64)> for $name {
            fn from((id, value): (statblock::$id, f64)) -> Self {
                Self { id: id.into(), value }
            }
        }

        impl crate::cross::Cross<$name> for (statblock::$id, f64) {
            fn cross(pair: $name, _: &'static str) -> crate::error::Result<Self> {
                Ok((pair.id.try_into()?, pair.value))
            }
        }
    };
}

macro_rules! from_option {
    ($name:ident) => {
        impl From<Option<statblock::$name>> for $name {
            fn from(option: Option<statblock::$name>) -> Self {
                option.map_or_else(Self::default, Self::from)
            }
        }
    };
}

/// Enums. The first value must be 0. A caller's value arrives as [`Raw`](crate::memory::Raw).
macro_rules! enums {
    ($($(#[$doc:meta])* pub enum $name:ident { $($(#[$about:meta])* $variant:ident = $value:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u32)]
        pub enum $name { $($(#[$about])* $variant = $value,)* }

        impl crate::memory::Listed for $name {
            const NAME: &str = stringify!($name);

            fn from_number(number: u32) -> Option<Self> {
                match number { $($value => Some(Self::$variant),)* _ => None }
            }
        }

        impl Default for $name {
            fn default() -> Self {
                [$(Self::$variant),*][0]
            }
        }
    )*};
}

/// Enums with the values of the library's enum of their name, and `None` as 0.
macro_rules! mirrored_enums {
    ($($(#[$doc:meta])* pub enum $name:ident { $($(#[$about:meta])* $variant:ident = $value:literal,)* })*) => {$(
        enums! { $(#[$doc])* pub enum $name { None = 0, $($(#[$about])* $variant = $value,)* } }

        impl From<statblock::$name> for $name {
            fn from(value: statblock::$name) -> Self {
                match value { $(statblock::$name::$variant => Self::$variant,)* _ => Self::None }
            }
        }

        impl From<$name> for Option<statblock::$name> {
            fn from(value: $name) -> Self {
                match value { $($name::$variant => Some(statblock::$name::$variant),)* $name::None => None }
            }
        }

        from_option!($name);
    )*};
}

/// Types whose layout never changes.
macro_rules! plain {
    ($($name:ty),*) => {$(impl crate::memory::Value for $name { const GROWS: bool = false; })*};
}

/// Structs that begin with their size.
macro_rules! growable {
    ($($name:ty),*) => {$(
        impl crate::memory::Value for $name {
            const GROWS: bool = {
                assert!(std::mem::offset_of!($name, size) == 0);
                true
            };
        }
    )*};
}
