//! Questions about cooldowns and running abilities.
