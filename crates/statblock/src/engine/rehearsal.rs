//! Running an ability or an effect for an estimate.
