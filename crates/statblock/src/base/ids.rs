//! Each kind of definition has a bare index for use inside the library and a checked id for the host.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

use crate::base::hash::StableHasher;

/// A position in a [`Table`]. Definitions are sorted by name, so it never depends on the order of files.
pub(crate) trait Ix: Copy + Ord + 'static {
    fn new(position: usize) -> Self;
    fn get(self) -> usize;
}

/// The public face of an index, which also knows its name's key and the ruleset that it came from.
pub(crate) trait Id: Copy {
    type Ix: Ix;
    fn pack(index: Self::Ix, key: NameKey, ruleset: u32) -> Self;
    fn unpack(self) -> (Self::Ix, u32);
    fn key(self) -> NameKey;
}

/// The ruleset of an id that was unpacked from bits, which every ruleset with its name accepts.
pub(crate) const ANY_RULESET: u32 = 0;

/// 48 bits of a name's hash. Ids compare by their keys, so a reload that moves an index changes no comparison.
/// The two packed fields keep an `Option` of an id, and so an event, small.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(C, packed(2))]
pub(crate) struct NameKey {
    high: NonZeroU32,
    low: u16,
}

impl NameKey {
    pub(crate) fn of(name: &str) -> Self {
        let mut hasher = StableHasher::new();
        hasher.text(name);
        // The hash's last byte reaches few of its high bits until it is mixed.
        Self::from_bits(hasher.finish().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 16)
    }

    pub(crate) const fn to_bits(self) -> u64 {
        (self.high.get() as u64) << 16 | self.low as u64
    }

    const fn from_bits(bits: u64) -> Self {
        let high = match NonZeroU32::new((bits >> 16) as u32) {
            Some(high) => high,
            None => NonZeroU32::MAX,
        };
        Self { high, low: bits as u16 }
    }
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
            /// Ids of the same name are equal and hash alike, also across a reload. Ids sort by their names only
            /// within one ruleset, so keep those of two rulesets out of one sorted collection.
            #[derive(Clone, Copy)]
            pub struct $id {
                index: $ix,
                key: NameKey,
                ruleset: u32,
            }

            impl $id {
                /// Packs the id into a number, for a language boundary. Store names, not ids, in files.
                ///
                /// The upper 48 bits follow from the name alone. The lower 16 only speed up a lookup.
                pub const fn to_bits(self) -> u64 {
                    let index = self.index.0 as u64;
                    self.key.to_bits() << 16 | if index < 0xffff { index } else { 0xffff }
                }

                /// The id that [`Self::to_bits`] packed, which is valid with any rules that define its name.
                /// Other numbers give an id that is refused when used.
                pub const fn from_bits(bits: u64) -> Self {
                    let key = NameKey::from_bits(bits >> 16);
                    Self { index: $ix(bits as u16 as $repr), key, ruleset: ANY_RULESET }
                }
            }

            impl Id for $id {
                type Ix = $ix;

                #[inline]
                fn pack(index: $ix, key: NameKey, ruleset: u32) -> Self {
                    Self { index, key, ruleset }
                }

                #[inline]
                fn unpack(self) -> ($ix, u32) {
                    (self.index, self.ruleset)
                }

                #[inline]
                fn key(self) -> NameKey {
                    self.key
                }
            }

            impl PartialEq for $id {
                #[inline]
                fn eq(&self, other: &Self) -> bool {
                    self.key == other.key
                }
            }

            impl Eq for $id {}

            impl Hash for $id {
                fn hash<H: Hasher>(&self, state: &mut H) {
                    self.key.hash(state);
                }
            }

            impl PartialOrd for $id {
                fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                    Some(self.cmp(other))
                }
            }

            impl Ord for $id {
                fn cmp(&self, other: &Self) -> Ordering {
                    if self == other {
                        return Ordering::Equal;
                    }
                    (self.index, self.key).cmp(&(other.index, other.key))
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
