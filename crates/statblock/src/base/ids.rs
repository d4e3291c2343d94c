//! Each kind of definition has a bare index for use inside the library and a checked id for the host.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// A position in a [`Table`]. Definitions are sorted by name, so it never depends on the order of files.
pub(crate) trait Ix: Copy + Ord + 'static {
    fn new(position: usize) -> Self;
    fn get(self) -> usize;
}

/// The public face of an index, which also knows the ruleset that it came from.
pub(crate) trait Id: Copy {
    type Ix: Ix;
    fn pack(index: Self::Ix, ruleset: u32) -> Self;
    fn unpack(self) -> (Self::Ix, u32);
}

macro_rules! indices {
    ($($ix:ident($repr:ty) $(=> $id:ident $doc:literal)?;)*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $ix(pub(crate) $repr);

        impl Ix for $ix {
            #[inline]
            fn new(position: usize) -> Self {
                Self(position as $repr)
            }

            #[inline]
            fn get(self) -> usize {
                self.0 as usize
            }
        }

        $(
            #[doc = $doc]
            ///
            /// It is valid with every ruleset that defines the same names, and in a world that reloaded from one.
            #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct $id {
                index: $ix,
                ruleset: u32,
            }

            impl $id {
                /// Packs the id into a number, for a language boundary. Store names, not ids, in files.
                pub const fn to_bits(self) -> u64 {
                    (self.ruleset as u64) << 32 | self.index.0 as u64
                }

                /// The id that [`Self::to_bits`] packed. Other numbers give an id that is refused when used.
                pub const fn from_bits(bits: u64) -> Self {
                    let index = bits as u32;
                    let fits = index as $repr as u32 == index;
                    Self { index: $ix(if fits { index as $repr } else { <$repr>::MAX }), ruleset: (bits >> 32) as u32 }
                }
            }

            impl Id for $id {
                type Ix = $ix;

                #[inline]
                fn pack(index: $ix, ruleset: u32) -> Self {
                    Self { index, ruleset }
                }

                #[inline]
                fn unpack(self) -> ($ix, u32) {
                    (self.index, self.ruleset)
                }
            }

            /// As its position among the names of its kind, which is that in [`Rules::all`](crate::Rules::all).
            #[cfg(feature = "serde")]
            impl serde::Serialize for $id {
                fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    self.index.0.serialize(serializer)
                }
            }

            impl fmt::Debug for $id {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    write!(f, "{}({})", stringify!($id), self.index.0)
                }
            }
        )?
    )*};
}

indices! {
    AttributeIx(u16) => AttributeId "An attribute, from [`Rules::attribute`](crate::Rules::attribute).";
    VitalIx(u16) => VitalId "A vital, from [`Rules::vital`](crate::Rules::vital).";
    TagIx(u32) => TagId "A tag, from [`Rules::tag`](crate::Rules::tag).";
    EffectIx(u16) => EffectId "An effect, from [`Rules::effect`](crate::Rules::effect).";
    KitIx(u16) => KitId "A kit, from [`Rules::kit`](crate::Rules::kit).";
    ItemIx(u16) => ItemId "An item, from [`Rules::item`](crate::Rules::item).";
    AreaIx(u16) => AreaId "An area, from [`Rules::area`](crate::Rules::area).";
    SurfaceIx(u16) => SurfaceId "A surface, from [`Rules::surface`](crate::Rules::surface).";
    AbilityIx(u16) => AbilityId "An ability, from [`Rules::ability`](crate::Rules::ability).";
    DamageTypeIx(u16) => DamageTypeId "A damage type, from [`Rules::damage_type`](crate::Rules::damage_type).";
    ParamIx(u16) => ParamId "The name of a param, from [`Rules::param`](crate::Rules::param).";
    ClockIx(u16) => ClockId "A named clock, from [`Rules::clock`](crate::Rules::clock).";
    CueIx(u32) => CueId "A cue, from [`Rules::cue`](crate::Rules::cue).";
    FunctionIx(u16) => FunctionId "A named function, from [`Rules::function`](crate::Rules::function).";
    CalculationIx(u16) => CalculationId "A calculation, from [`Rules::calculation`](crate::Rules::calculation).";
    CrossAffectIx(u16);
    CurveIx(u16);
    GroupIx(u16);
    DiminishingIx(u16);
    CooldownIx(u16);
}

/// A list that only its own kind of index can address.
#[derive(Clone, Debug)]
pub(crate) struct Table<I, T> {
    rows: Vec<T>,
    index: PhantomData<fn(I)>,
}

impl<I: Ix, T> Table<I, T> {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    pub(crate) fn rows(&self) -> &[T] {
        &self.rows
    }

    pub(crate) fn indices(&self) -> impl DoubleEndedIterator<Item = I> + ExactSizeIterator + use<I, T> {
        (0..self.rows.len()).map(I::new)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (I, &T)> {
        self.indices().zip(&self.rows)
    }
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self { rows: Vec::new(), index: PhantomData }
    }
}

impl<I, T> From<Vec<T>> for Table<I, T> {
    fn from(rows: Vec<T>) -> Self {
        Self { rows, index: PhantomData }
    }
}

impl<I, T> FromIterator<T> for Table<I, T> {
    fn from_iter<R: IntoIterator<Item = T>>(rows: R) -> Self {
        Self { rows: rows.into_iter().collect(), index: PhantomData }
    }
}

impl<I: Ix, T> Index<I> for Table<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, index: I) -> &T {
        &self.rows[index.get()]
    }
}

impl<I: Ix, T> IndexMut<I> for Table<I, T> {
    #[inline]
    fn index_mut(&mut self, index: I) -> &mut T {
        &mut self.rows[index.get()]
    }
}
