//! An effect compiled for the bulk path, as the host holds it.

use std::fmt;
use std::sync::Arc;

use super::With;
use crate::base::error::{Error, ErrorKind, finite};
use crate::base::ids::{EffectId, EffectIx, ParamIx};
use crate::rules::{Program, RuleSet, Rules};

/// An effect compiled for [`World::apply_bulk`](crate::World::apply_bulk). A clone shares it.
///
/// ```
/// let rules = statblock::Rules::from_toml("vitals.Food = 9 \n effects.Day.on_apply = [{ vital = 'Food', add = -2 }]")?;
/// let mut world = statblock::World::new(rules.clone());
/// let ant = world.spawn();
/// world.set_bulk(ant, true)?;
/// world.apply_bulk(&rules.compile_bulk(rules.effect("Day")?)?)?;
/// assert_eq!(world.vital(ant, rules.vital("Food")?)?.value, 7.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct BulkEffect {
    pub(crate) program: Arc<Program>,
    request: Arc<With<EffectId>>,
}

impl Rules {
    /// Compiles an effect for the bulk path, with the magnitude, params and duration that it is given.
    ///
    /// It must be instant or periodic, and consist only of `add`, `set` and `multiply` on vitals and bases, by
    /// numbers that depend on no entity. Anything else is `invalid`, with the reason.
    ///
    /// ```
    /// # use statblock::{Rules, World};
    /// let rules = Rules::from_toml(r#"
    ///     vitals.Health.max = 100
    ///     effects.Frost.on_apply = [{ vital = "Health", add = -5 }]
    /// "#)?;
    /// let frost = rules.compile_bulk(rules.effect("Frost")?)?;
    /// let mut world = World::new(rules.clone());
    /// let soldier = world.spawn();
    /// world.set_bulk(soldier, true)?;
    /// world.apply_bulk(&frost)?;
    /// assert_eq!(world.vital(soldier, rules.vital("Health")?)?.value, 95.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn compile_bulk(&self, effect: impl Into<With<EffectId>>) -> Result<BulkEffect, Error> {
        BulkEffect::compile(self.compiled(), effect.into())
    }
}

impl BulkEffect {
    pub(crate) fn compile(rules: &RuleSet, request: With<EffectId>) -> Result<Self, Error> {
        let foreign = || Error::plain(ErrorKind::Foreign);
        let program =
            Program::of_request(rules, &request, rules.index(request.what).ok_or_else(foreign)?, |param| {
                rules.index(param).ok_or_else(foreign)
            })?;
        Ok(Self { program: program.into(), request: request.into() })
    }

    /// What it was compiled from.
    pub(crate) fn request(&self) -> &With<EffectId> {
        &self.request
    }
}

impl PartialEq for BulkEffect {
    fn eq(&self, other: &Self) -> bool {
        self.request == other.request
    }
}

impl fmt::Debug for BulkEffect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("BulkEffect").field(&self.request).finish()
    }
}

impl Program {
    pub(crate) fn of_request(
        rules: &RuleSet,
        With { given, .. }: &With<EffectId>,
        effect: EffectIx,
        index: impl Fn(crate::base::ids::ParamId) -> Result<ParamIx, Error>,
    ) -> Result<Self, Error> {
        if given.source.is_some()
            || given.stacks.is_some()
            || given.hit_context.is_some()
            || given.source_kind.is_some()
        {
            return Err(Error::invalid("a bulk effect takes only a magnitude, params and a duration"));
        }
        let mut params = Vec::new();
        for &(param, value) in &given.params {
            let param = index(param)?;
            if rules.effects[effect].params.position(param).is_none() {
                return Err(Error::invalid(format_args!(
                    "the effect has no param `{}`",
                    rules.names.params[param]
                )));
            }
            params.push((param, finite("a param", value)?));
        }
        Self::compile(
            rules,
            effect,
            given.magnitude.map(|magnitude| finite("a magnitude", magnitude)).transpose()?,
            params,
            given.duration,
        )
    }
}
