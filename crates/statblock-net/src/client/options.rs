//! A client's settings.

use std::time::Duration;

use crate::{Nanos, limits, nanos};

/// The settings of a [`Client`](super::Client).
#[derive(Clone, Debug)]
#[must_use]
pub struct ClientOptions {
    pub(super) timeout: Nanos,
    pub(super) margin: Nanos,
}

impl Default for ClientOptions {
    fn default() -> Self {
        Self { timeout: 10 * limits::SECOND, margin: 20 * limits::MILLISECOND }
    }
}

impl ClientOptions {
    /// How long the server may send nothing before the client gives up; at first 10 s.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: nanos(timeout), ..self }
    }

    /// How much earlier than needed a request aims to reach the server; at first 20 ms, and at most 500 ms.
    /// More margin means fewer corrections on a poor line, and that others see the ability later.
    pub fn margin(self, margin: Duration) -> Self {
        Self { margin: nanos(margin).min(limits::EARLIEST / 2), ..self }
    }
}
