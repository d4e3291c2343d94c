//! Plain values that reads and hits give back.

use std::time::Duration;

/// What became of damage or healing on its way through the funnel.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct HitResult {
    /// The amount before any formula.
    pub requested: f64,
    /// After `outgoing` and `mitigation`, or after the healing formula.
    pub after_mitigation: f64,
    /// What shields took of that.
    pub absorbed: f64,
    /// What the pool lost or gained.
    pub dealt: f64,
    /// What was left over once the pool was empty or full.
    pub overkill: f64,
}

/// A pool at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// From 0 to `max`.
    pub value: f64,
    /// At least 0.
    pub max: f64,
}

impl Reading {
    /// From 0 to 1, and 0 when the maximum is 0.
    pub fn fraction(&self) -> f64 {
        if self.max > 0.0 { self.value / self.max } else { 0.0 }
    }
}

/// What a pool's value is computed from. Until the next change it is `value + rate × (now − since)` from `since`
/// on, within 0 and `max`, so a HUD can draw a smooth bar from it alone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Anchor {
    /// The value up to `since`.
    pub value: f64,
    /// The world's time from which it moves. It lies ahead during a delay.
    pub since: Duration,
    /// Per second of the world's time.
    pub rate: f64,
    /// The maximum.
    pub max: f64,
}
