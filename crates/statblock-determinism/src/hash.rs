//! A hash that is the same on every platform.

use std::fmt::Debug;

/// FNV-1a.
pub(crate) struct Hash(pub u64);

impl Default for Hash {
    fn default() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }
}

impl Hash {
    /// Takes in a value's `Debug` text, in which numbers with different bits differ.
    pub(crate) fn add(&mut self, fact: impl Debug) {
        for byte in format!("{fact:?}").bytes() {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }
}
