//! Passing a long span in pieces, between which Python can answer Ctrl+C. The pieces change no value and no event.

use std::time::{Duration, Instant};

use pyo3::prelude::*;

use super::World;
use crate::calculation::is_interruption;
use crate::fault::Result;

/// In the world's time. The library's limit on the work of one call holds for a piece of this length.
const SHORTEST_PIECE: Duration = Duration::from_secs(1);
/// In real time. The next piece is twice as long as a piece that took less, and half as long as one that took more.
const WANTED_TIME: Duration = Duration::from_millis(30);

impl World {
    /// Gives the part of the span that is left. A calculation's exception is raised once the span has passed, so
    /// that the pieces cannot decide where the world stops. Only an interruption is raised sooner.
    pub(super) fn advance_in_pieces(
        &self,
        py: Python<'_>,
        span: Duration,
        is_in_one_piece: bool,
    ) -> Result<Duration> {
        let (mut left, mut raised) = (span, None);
        let mut length = if is_in_one_piece { span } else { SHORTEST_PIECE };
        loop {
            let (piece, began) = (length.min(left), Instant::now());
            let mut undone = None;
            let entered = self.enter(py, |world| {
                undone = Some(py.detach(|| world.advance(piece)));
                Ok(())
            });
            if let Err(error) = entered.map_err(PyErr::from) {
                if undone.is_none() || is_interruption(py, &error) {
                    return Err(error.into());
                }
                raised.get_or_insert(error);
            }
            let undone = undone.unwrap_or_default();
            left -= piece - undone;
            let has_run_away = !undone.is_zero() && (is_in_one_piece || piece <= SHORTEST_PIECE);
            if left.is_zero() || has_run_away {
                return raised.map_or(Ok(left), |error| Err(error.into()));
            }
            py.check_signals()?;
            length = match (undone.is_zero(), began.elapsed() < WANTED_TIME) {
                (true, true) => piece.saturating_mul(2),
                (true, false) => SHORTEST_PIECE.max(piece / 2),
                (false, _) => SHORTEST_PIECE,
            };
        }
    }
}
