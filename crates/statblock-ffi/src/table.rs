//! The objects that handles stand for. A handle is looked up, never followed, so a freed one is only an error.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError, RwLock};

use crate::error::{Fault, Result, Status};

/// A handle is its family in the top byte, then the generation of its slot, then the slot's index.
const INDEX_BITS: u32 = 24;
const FAMILY_SHIFT: u32 = 56;

static LIVE: AtomicUsize = AtomicUsize::new(0);

/// What a handle stands for. The numbers are far from those at the top of an entity or a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum HandleKind {
    Rules = 0xa1,
    World,
    View,
    Snapshot,
    Activation,
    BulkEffect,
    Server,
    Queue,
    Ticket,
}

impl HandleKind {
    pub(crate) fn has(self, handle: u64) -> bool {
        handle >> FAMILY_SHIFT == self as u64
    }

    pub(crate) fn mark(self, handle: u64) -> u64 {
        (self as u64) << FAMILY_SHIFT | handle & ((1 << FAMILY_SHIFT) - 1)
    }

    #[cold]
    pub(crate) fn refuse(self, handle: u64) -> Fault {
        let why = match handle {
            0 => "is 0",
            _ if self.has(handle) => "has been freed",
            _ => "is of another kind, or was never issued",
        };
        Fault::new(Status::BadHandle, format_args!("the {self:?} handle {why}"))
    }
}

/// How many objects exist, in all tables.
pub(crate) fn live() -> usize {
    LIVE.load(Ordering::Relaxed)
}

/// Each object has its own lock, so threads that use different ones never meet.
pub(crate) struct HandleTable<T> {
    handle_kind: HandleKind,
    /// Each is twice as long as the one before, and never moves.
    chunks: [OnceLock<Chunk<T>>; INDEX_BITS as usize],
    free_list: Mutex<FreeList>,
}

type Chunk<T> = Box<[RwLock<Slot<T>>]>;

struct Slot<T> {
    /// The last that was issued for it.
    handle: u64,
    object: Option<T>,
}

struct FreeList {
    freed: Vec<u32>,
    /// Indices start at 1, so that the logarithm of one is its chunk.
    next: u32,
}

impl<T> HandleTable<T> {
    pub(crate) const fn new(handle_kind: HandleKind) -> Self {
        Self {
            handle_kind,
            chunks: [const { OnceLock::new() }; INDEX_BITS as usize],
            free_list: Mutex::new(FreeList { freed: Vec::new(), next: 1 }),
        }
    }

    pub(crate) fn insert(&self, object: T) -> Result<u64> {
        let index = self.claim()?;
        let length = 1 << index.ilog2();
        let empty = |index| RwLock::new(Slot { handle: u64::from(index), object: None });
        let chunk =
            self.chunks[index.ilog2() as usize].get_or_init(|| (length..2 * length).map(empty).collect());
        let mut slot = chunk[(index - length) as usize].write().unwrap_or_else(PoisonError::into_inner);
        *slot = Slot { handle: self.handle_kind.mark(slot.handle + (1 << INDEX_BITS)), object: Some(object) };
        LIVE.fetch_add(1, Ordering::Relaxed);
        Ok(slot.handle)
    }

    pub(crate) fn read<R>(&self, handle: u64, read: impl FnOnce(&T) -> Result<R>) -> Result<R> {
        let slot = self.lock(handle)?.read().map_err(|_| broken())?;
        read(
            slot.object
                .as_ref()
                .filter(|_| slot.handle == handle)
                .ok_or_else(|| self.handle_kind.refuse(handle))?,
        )
    }

    pub(crate) fn write<R>(&self, handle: u64, write: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        let slot = &mut *self.lock(handle)?.write().map_err(|_| broken())?;
        write(
            slot.object
                .as_mut()
                .filter(|_| slot.handle == handle)
                .ok_or_else(|| self.handle_kind.refuse(handle))?,
        )
    }

    /// The object is dropped after its lock is let go, since that may run the host's code.
    pub(crate) fn remove(&self, handle: u64) -> Result {
        let lock = self.lock(handle)?;
        let mut slot = lock.write().unwrap_or_else(PoisonError::into_inner);
        let is_current = slot.handle == handle;
        let object = slot.object.take_if(|_| is_current).ok_or_else(|| self.handle_kind.refuse(handle))?;
        lock.clear_poison();
        drop(slot);
        self.free_list.lock().unwrap_or_else(PoisonError::into_inner).freed.push(index(handle));
        LIVE.fetch_sub(1, Ordering::Relaxed);
        drop(object);
        Ok(())
    }

    fn claim(&self) -> Result<u32> {
        let mut free_list = self.free_list.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(index) = free_list.freed.pop() {
            return Ok(index);
        }
        if free_list.next == 1 << INDEX_BITS {
            let (handle_kind, count) = (self.handle_kind, free_list.next - 1);
            return Err(Fault::new(
                Status::LimitReached,
                format_args!("{count} {handle_kind:?} handles are not freed"),
            ));
        }
        free_list.next += 1;
        Ok(free_list.next - 1)
    }

    fn lock(&self, handle: u64) -> Result<&RwLock<Slot<T>>> {
        let index = index(handle);
        let chunk = index.checked_ilog2().filter(|_| self.handle_kind.has(handle));
        chunk
            .and_then(|chunk| self.chunks[chunk as usize].get()?.get((index - (1 << chunk)) as usize))
            .ok_or_else(|| self.handle_kind.refuse(handle))
    }
}

fn index(handle: u64) -> u32 {
    handle as u32 & ((1 << INDEX_BITS) - 1)
}

fn broken() -> Fault {
    Fault::new(
        Status::Panicked,
        "an earlier call panicked while it changed this object, which can only be freed",
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::guard;

    #[test]
    fn a_panic_is_a_status_and_spoils_only_its_object() {
        let table = HandleTable::new(HandleKind::World);
        let (spoilt, sound) = (table.insert(1).ok().unwrap(), table.insert(2).ok().unwrap());
        assert_eq!(guard(|| table.write(spoilt, |_| panic!("a bug"))), Status::Panicked);
        assert_eq!(guard(|| table.read(spoilt, |_| Ok(()))), Status::Panicked);
        assert_eq!(table.read(sound, |number| Ok(*number)).ok(), Some(2));

        assert_eq!(guard(|| table.remove(spoilt)), Status::Ok);
        let next = table.insert(3).ok().unwrap();
        assert_eq!(index(next), index(spoilt));
        assert_eq!(table.read(next, |number| Ok(*number)).ok(), Some(3));
        assert_eq!(guard(|| table.read(spoilt, |_| Ok(()))), Status::BadHandle);
    }

    #[test]
    fn objects_are_found_across_chunks() {
        let table = HandleTable::new(HandleKind::Activation);
        let handles: Vec<_> = (0..1000).map(|number| table.insert(number).ok().unwrap()).collect();
        for (number, handle) in handles.into_iter().enumerate() {
            assert_eq!(table.read(handle, |stored| Ok(*stored)).ok(), Some(number));
        }
    }
}
