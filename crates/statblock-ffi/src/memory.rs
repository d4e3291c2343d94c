//! The caller's memory. Every pointer from it is followed here.
//!
//! Only a foreign caller can make these types, and it promises what the header asks: a pointer is null or leads to
//! as much as its count and `size` say, for the length of the call. The methods are safe on that promise.

use std::ffi::{CStr, c_char};
use std::marker::PhantomData;
use std::{ptr, slice};

use crate::error::{Fault, Result, Status};

/// No struct will grow this large, so a larger `size` was never set.
const LARGEST_STRUCT: usize = 4096;
const SIZE_FIELD: usize = size_of::<u32>();

/// What can be copied across. It has no padding; if a caller can give it, any bytes are a value of it.
pub(crate) trait Value: Copy + Default {
    /// Whether it begins with the size that it has in the caller's header.
    const GROWS: bool;
}

plain!(u8, i32, u32, u64, usize, f64);

pub(crate) trait Listed: Sized {
    const NAME: &str;
    fn from_number(number: u32) -> Option<Self>;
}

/// An enum from the caller, which may hold any number.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(transparent)]
pub(crate) struct Raw<E>(u32, PhantomData<E>);

impl<E: Listed + Copy + Default> Value for Raw<E> {
    const GROWS: bool = false;
}

impl<E: Listed> Raw<E> {
    pub(crate) fn get(self) -> Result<E> {
        E::from_number(self.0).ok_or_else(|| Fault::invalid(format_args!("{} is no {}", self.0, E::NAME)))
    }
}

/// One value or a list from the caller.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(transparent)]
pub(crate) struct In<T>(*const T);

/// The same; the bindings declare it as a list.
pub(crate) type List<T> = In<T>;

impl<T: Value> In<T> {
    pub(crate) fn read(self, name: &'static str) -> Result<T> {
        read(self.0, stride(self.0, 1, name)?, name)
    }

    /// A null pointer gives all zeros.
    pub(crate) fn optional(self, name: &'static str) -> Result<T> {
        if self.0.is_null() { Ok(T::default()) } else { self.read(name) }
    }

    pub(crate) fn each(self, count: usize, name: &'static str) -> Result<impl Iterator<Item = Result<T>>> {
        let stride = stride(self.0, count, name)?;
        Ok((0..count).map(move |index| read(self.0.wrapping_byte_add(index * stride), stride, name)))
    }
}

impl In<u8> {
    pub(crate) fn bytes(&self, length: usize, name: &'static str) -> Result<&[u8]> {
        stride(self.0, length, name)?;
        // SAFETY: it is not null, and the caller promises that many bytes.
        Ok(if length == 0 { &[] } else { unsafe { slice::from_raw_parts(self.0, length) } })
    }
}

/// Text from the caller, which ends in a zero.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(transparent)]
pub(crate) struct Text(*const c_char);

impl Text {
    /// For text that the library lends out.
    pub(crate) fn lend(terminated: &str) -> Self {
        debug_assert!(terminated.ends_with('\0'));
        Self(terminated.as_ptr().cast())
    }

    pub(crate) fn read(&self, name: &'static str) -> Result<&str> {
        if self.0.is_null() {
            return Err(null(name));
        }
        // SAFETY: it is not null, and the caller promises the zero.
        unsafe { CStr::from_ptr(self.0) }.to_str().map_err(|error| {
            Fault::new(Status::BadText, format_args!("`{name}` is not UTF-8 at byte {}", error.valid_up_to()))
        })
    }
}

/// Where one result goes.
#[repr(transparent)]
pub(crate) struct Out<T>(*mut T);

/// Where a list goes.
#[repr(transparent)]
pub(crate) struct OutList<T>(*mut T);

/// Where text goes.
#[repr(transparent)]
pub(crate) struct OutText(*mut c_char);

/// Room for results that has been checked, so that a change is never made and then found to have no place to report to.
pub(crate) struct OutBuffer<T> {
    start: *mut T,
    stride: usize,
    capacity: usize,
}

impl<T: Value> Out<T> {
    pub(crate) fn open(self, name: &'static str) -> Result<OutBuffer<T>> {
        OutList(self.0).open(1, name)
    }

    /// A null pointer gives no room.
    pub(crate) fn optional(self, name: &'static str) -> Result<OutBuffer<T>> {
        OutList(self.0).optional(1, name)
    }

    pub(crate) fn write(self, name: &'static str, value: impl Into<T>) -> Result {
        self.open(name).map(|room| room.set(value))
    }
}

impl<T: Value> OutList<T> {
    pub(crate) fn open(self, capacity: usize, name: &'static str) -> Result<OutBuffer<T>> {
        Ok(OutBuffer { start: self.0, stride: stride(self.0, capacity, name)?, capacity })
    }

    pub(crate) fn optional(self, capacity: usize, name: &'static str) -> Result<OutBuffer<T>> {
        let capacity = if self.0.is_null() { 0 } else { capacity };
        self.open(capacity, name)
    }

    /// Writes as many as fit, and tells how many there are.
    pub(crate) fn write(
        self,
        name: &'static str,
        capacity: usize,
        count: Out<usize>,
        items: impl IntoIterator<Item: Into<T>>,
    ) -> Result {
        let (room, count) = (self.open(capacity, name)?, count.open("count")?);
        let total = items.into_iter().enumerate().map(|(index, item)| room.put(index, item)).count();
        count.set(total);
        fits(name, total, capacity)
    }
}

impl OutList<u8> {
    /// For bytes that cannot be put back: they are taken only if the most that there could be would fit.
    pub(crate) fn write_taken(
        self,
        capacity: usize,
        length: Out<usize>,
        most: usize,
        take: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result {
        let (room, length) = (self.open(capacity, "buffer")?, length.open("length")?);
        fits("buffer", most, capacity).inspect_err(|_| length.set(most))?;
        let bytes = take()?;
        length.set(bytes.len());
        room.copy(&bytes);
        Ok(())
    }

    /// Writes all or nothing, and tells how many bytes there are.
    pub(crate) fn write_bytes(self, capacity: usize, length: Out<usize>, bytes: &[u8]) -> Result {
        let room = self.open(capacity, "buffer")?;
        length.write("length", bytes.len())?;
        fits("buffer", bytes.len(), capacity).map(|()| room.copy(bytes))
    }
}

impl OutText {
    /// Writes as many whole characters as fit and a zero, and tells the full length without the zero.
    pub(crate) fn write(self, capacity: usize, length: Out<usize>, text: &str) -> Result {
        let room = OutList(self.0.cast::<u8>()).open(capacity, "buffer")?;
        length.optional("length")?.set(text.len());
        let end = text.floor_char_boundary(capacity.saturating_sub(1));
        room.copy(&text.as_bytes()[..end]);
        room.put(end, 0);
        fits("buffer", text.len() + 1, capacity)
    }
}

impl<T: Value> OutBuffer<T> {
    pub(crate) fn is_wanted(&self) -> bool {
        self.capacity > 0
    }

    pub(crate) fn set(&self, value: impl Into<T>) {
        self.put(0, value);
    }

    /// Beyond the capacity it does nothing. An older caller gets the fields that it knows, and a newer one
    /// zeros in the rest.
    pub(crate) fn put(&self, index: usize, value: impl Into<T>) {
        if index >= self.capacity {
            return;
        }
        let (value, shared): (T, _) = (value.into(), self.stride.min(size_of::<T>()));
        // SAFETY: the caller promises `stride` bytes for each element up to the capacity.
        unsafe {
            let place = self.start.cast::<u8>().add(index * self.stride);
            ptr::copy_nonoverlapping(ptr::from_ref(&value).cast(), place, shared);
            if T::GROWS {
                place.add(shared).write_bytes(0, self.stride - shared);
                place.cast::<u32>().write_unaligned(self.stride as u32);
            }
        }
    }
}

impl OutBuffer<u8> {
    fn copy(&self, bytes: &[u8]) {
        assert!(bytes.len() <= self.capacity);
        // SAFETY: the caller promises the capacity, and a copy of nothing may go to null.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), self.start, bytes.len()) };
    }
}

/// Checks the start of a list, and gives the bytes from one element to the next.
fn stride<T: Value>(start: *const T, count: usize, name: &'static str) -> Result<usize> {
    if count == 0 {
        return Ok(size_of::<T>());
    }
    if start.is_null() {
        return Err(null(name));
    }
    // SAFETY: it is not null, and the struct begins with its size.
    let stride =
        if T::GROWS { unsafe { start.cast::<u32>().read_unaligned() as usize } } else { size_of::<T>() };
    if T::GROWS && !(stride.is_multiple_of(8) && (8..=LARGEST_STRUCT).contains(&stride)) {
        return Err(Fault::invalid(format_args!("the `size` of `{name}` is {stride}: set it with sizeof")));
    }
    if count > isize::MAX as usize / stride {
        return Err(Fault::invalid(format_args!("`{name}` cannot have {count} elements")));
    }
    Ok(stride)
}

/// Fields that an older caller lacks are zero. Those that only a newer one knows must be, or they would be ignored.
fn read<T: Value>(place: *const T, stride: usize, name: &'static str) -> Result<T> {
    // SAFETY: `stride` has checked the pointer, and the caller promises that many bytes.
    let bytes = unsafe { slice::from_raw_parts(place.cast::<u8>(), stride) };
    let (known, unknown) = bytes.split_at(stride.min(size_of::<T>()));
    if T::GROWS && known[..SIZE_FIELD] != (stride as u32).to_ne_bytes() {
        return Err(Fault::invalid(format_args!("every element of `{name}` needs its `size` set")));
    }
    if unknown.iter().any(|&byte| byte != 0) {
        return Err(Fault::new(Status::Newer, format_args!("`{name}` sets a field of a later release")));
    }
    let mut value = T::default();
    // SAFETY: it fits, and any bytes are a value of a type that callers give.
    unsafe { ptr::copy_nonoverlapping(known.as_ptr(), ptr::from_mut(&mut value).cast(), known.len()) };
    Ok(value)
}

fn fits(name: &'static str, needed: usize, capacity: usize) -> Result {
    if needed <= capacity { Ok(()) } else { Err(Fault::TooSmall { name, needed, capacity }) }
}

pub(crate) fn null(name: &'static str) -> Fault {
    Fault::new(Status::NullPointer, format_args!("`{name}` is null"))
}
