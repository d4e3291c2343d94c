//! A server's limits for each client.

use std::time::Duration;

use crate::{Nanos, limits, nanos};

/// The limits that a [`Server`](super::Server) sets for each client.
#[derive(Clone, Debug)]
#[must_use]
pub struct ServerOptions {
    pub(super) timeout: Nanos,
    pub(super) backlog: usize,
    /// The bytes that the changes of a jump in time may take before their events are abridged.
    pub(super) jump_budget: usize,
    pub(super) requests_per_second: u32,
}

impl Default for ServerOptions {
    fn default() -> Self {
        Self { timeout: 10 * limits::SECOND, backlog: 0, jump_budget: 0, requests_per_second: 60 }
            .backlog(8 << 20)
    }
}

impl ServerOptions {
    /// How long a client may send nothing before it is dropped; at first 10 s.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: nanos(timeout), ..self }
    }

    /// How many bytes may wait for a client before it is dropped; at first 8 MiB, and at most 64 MiB.
    /// The events of a jump in time may take an eighth of `bytes`, and at most 32 MiB.
    pub fn backlog(self, bytes: usize) -> Self {
        let jump_budget = (bytes / 8).min(limits::FRAME_BYTES / 2);
        Self { backlog: bytes.min(limits::FRAME_BYTES), jump_budget, ..self }
    }

    /// How many requests a client may make in a second, and at once; at first 60. Those beyond are refused.
    pub fn requests_per_second(self, requests_per_second: u32) -> Self {
        Self { requests_per_second, ..self }
    }
}
