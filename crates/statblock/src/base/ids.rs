//! Each kind of definition has a bare index for use inside the library and a checked id for the host.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU64;
use std::ops::{Index, IndexMut};

use crate::base::hash::StableHasher;

/// A position in a [`Table`]. Definitions are sorted by name, so it never depends on the order of files.
pub(crate) trait Ix: Copy + Ord + Hash + 'static {
    fn new(position: usize) -> Self;
    fn get(self) -> usize;
}

/// The public face of an index, which also knows its name's key and the ruleset that it came from.
pub(crate) trait Id: Copy {
    type Ix: Ix;
    fn pack(index: Self::Ix, key: NameKey) -> Self;
    fn unpack(self) -> (Self::Ix, NameKey);
}

/// 48 bits of a name's hash, and 16 of its ruleset's. Ids compare by the name alone, so a reload that moves an index
/// changes no comparison. Packing keeps an id, and so an event, small.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, packed(2))]
pub(crate) struct NameKey(NonZeroU64);

impl NameKey {
    /// The key is of no ruleset yet.
    pub(crate) fn of(name: &str) -> Self {
        let mut hasher = StableHasher::new();
        hasher.text(name);
        // The hash's last byte reaches few of its high bits until it is mixed.
        Self::from_name_bits(hasher.finish().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 16)
    }

    /// `ruleset` is never 0.
    #[inline]
    pub(crate) fn in_ruleset(self, ruleset: u16) -> Self {
        Self(self.0 | u64::from(ruleset))
    }

    /// That is so for an id that was unpacked from bits, which every ruleset with its name accepts.
    pub(crate) fn is_of_no_ruleset(self) -> bool {
        self.0.get() as u16 == 0
    }

    #[inline]
    pub(crate) const fn name_bits(self) -> u64 {
        self.0.get() >> 16
    }

    const fn from_name_bits(bits: u64) -> Self {
        match NonZeroU64::new(bits << 16) {
            Some(bits) => Self(bits),
            None => Self::from_name_bits(u64::MAX),
        }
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
            }

            impl $id {
                /// Packs the id into a number, for a language boundary. Store names, not ids, in files.
                ///
                /// The upper 48 bits follow from the name alone. The lower 16 only speed up a lookup.
                pub const fn to_bits(self) -> u64 {
                    let index = self.index.0 as u64;
                    self.key.name_bits() << 16 | if index < 0xffff { index } else { 0xffff }
                }

                /// The id that [`Self::to_bits`] packed, which is valid with any rules that define its name.
                /// Other numbers give an id that is refused when used.
                pub const fn from_bits(bits: u64) -> Self {
                    let key = NameKey::from_name_bits(bits >> 16);
                    Self { index: $ix(bits as u16 as $repr), key }
                }
            }

            impl Id for $id {
                type Ix = $ix;

                #[inline]
                fn pack(index: $ix, key: NameKey) -> Self {
                    Self { index, key }
                }

                #[inline]
                fn unpack(self) -> ($ix, NameKey) {
                    (self.index, self.key)
                }
            }

            impl PartialEq for $id {
                #[inline]
                fn eq(&self, other: &Self) -> bool {
                    self.key.name_bits() == other.key.name_bits()
                }
            }

            impl Eq for $id {}

            impl Hash for $id {
                fn hash<H: Hasher>(&self, state: &mut H) {
                    self.key.name_bits().hash(state);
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
                    (self.index, self.key.name_bits()).cmp(&(other.index, other.key.name_bits()))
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
