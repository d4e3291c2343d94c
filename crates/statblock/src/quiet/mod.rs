//! Short cuts for changes that set nothing off.
//!
//! Most hits, pulses, applications and expiries move a number and no more: no threshold, no shield, no trigger,
//! nothing that follows from it. Such a change is *quiet*, and needs no staging, journal or settling. Each function
//! here first makes sure of that, and otherwise declines with nothing changed, which leaves the change to the full
//! path. A property test plays random games both ways and compares every value and event.

mod effect;
mod parties;
mod pool;
mod sum;

pub(crate) use effect::QuietEffect;
pub(crate) use pool::QuietPulse;
pub(crate) use sum::PlainSum;

use crate::store::Flag;

/// An entity with any of these always takes the full path.
const UNUSUAL: u16 = Flag::Dead as u16 | Flag::Paced as u16 | Flag::Leased as u16 | Flag::Unsettled as u16;
