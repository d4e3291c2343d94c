//! The parts of a hit: how they are converted, and what they take from the pools.

use std::collections::BTreeMap;

use super::formula::{at_most, greater, same};
use super::funnel::Blow;
use super::pools::bounded;
use super::rules::{Conversion, Rules};
use super::scope::Happening;
use super::tree::{Name, name};
use super::{Model, Outcome};

#[derive(Clone)]
pub struct Part {
    pub damage_type: Option<Name>,
    pub amount: f64,
    /// The tags of the types that it was converted from.
    pub former_tags: Vec<Name>,
}

impl Part {
    pub fn new(damage_type: Option<Name>, amount: f64) -> Self {
        Self { damage_type, amount, former_tags: Vec::new() }
    }

    pub fn tag(&self) -> Name {
        self.damage_type.map_or("Damage", |damage_type| name(&format!("Damage.{damage_type}")))
    }

    /// The pools that it comes off in turn, each with its factor.
    pub fn layers(&self, rules: &Rules) -> Vec<(Name, f64)> {
        match self.damage_type.map(|name| &rules.damage_types[name]) {
            Some(kind) if self.is_layered(rules) => {
                kind.layers.iter().map(|it| (it.vital, it.factor)).collect()
            }
            kind => vec![(kind.and_then(|kind| kind.vital).unwrap_or(rules.health), 1.0)],
        }
    }

    fn is_layered(&self, rules: &Rules) -> bool {
        self.damage_type.is_some_and(|name| !rules.damage_types[name].layers.is_empty())
    }
}

/// One part for each type, in the order of the types' names.
pub fn join(parts: impl IntoIterator<Item = Part>) -> Vec<Part> {
    let mut sums = BTreeMap::new();
    for part in parts {
        *sums.entry(part.damage_type).or_insert(0.0) += part.amount;
    }
    sums.into_iter().map(|(damage_type, amount)| Part::new(damage_type, amount)).collect()
}

impl<'r> Model<'r> {
    pub fn convert(&self, blow: &Blow<'r>) -> Outcome<Vec<Part>> {
        let conversions = &self.rules.conversions;
        let mut parts = blow.parts.clone();
        // What each conversion makes is worked out with the first from its type, and appears in its own turn.
        let mut made = vec![Vec::new(); conversions.len()];
        for (turn, conversion) in conversions.iter().enumerate() {
            if !conversions[..turn].iter().any(|earlier| earlier.from == conversion.from) {
                let (taken, others) =
                    parts.into_iter().partition(|part| part.damage_type == Some(conversion.from));
                parts = others;
                for part in taken {
                    parts.extend(self.split(blow, part, &mut made)?);
                }
            }
            parts.append(&mut made[turn]);
        }
        Ok(parts)
    }

    /// Adds to `made` what each conversion makes of the part, and gives what is left of the part.
    fn split(&self, blow: &Blow<'r>, part: Part, made: &mut [Vec<Part>]) -> Outcome<Option<Part>> {
        let context = blow.context_of(&part);
        let read = |formula| Ok(greater(self.optional(formula, &context)?.unwrap_or(0.0), 0.0));
        let mut rates = Vec::new();
        for (turn, Conversion { from, to, share, extra }) in self.rules.conversions.iter().enumerate() {
            if part.damage_type == Some(from) {
                rates.push((turn, *to, read(share)?, read(extra)?));
            }
        }
        let shares: f64 = rates.iter().map(|rate| rate.2).sum();
        self.saw_if(shares > 1.0, "shares over 1");
        let former_tags = [part.former_tags.clone(), vec![part.tag()]].concat();
        for (turn, to, share, extra) in rates {
            let amount = part.amount * (share / greater(shares, 1.0) + extra);
            if amount > 0.0 {
                self.saw("conversion");
                made[turn].push(Part { damage_type: Some(to), amount, former_tags: former_tags.clone() });
            }
        }
        let is_gone = part.amount > 0.0 && at_most(1.0, shares);
        Ok((!is_gone).then(|| Part { amount: part.amount * greater(1.0 - shares, 0.0), ..part }))
    }

    /// Takes a hit off these pools, each a name, a value and a maximum. Gives the hit's result, and each value that
    /// a part leaves in a pool. A layer is among those even if it loses nothing, since its delay starts over.
    pub fn drain(&self, blow: &Blow<'r>, pools: &mut [(Name, f64, f64)]) -> (Happening, Vec<(Name, f64)>) {
        let mut event = blow.event.clone();
        let mut steps = Vec::new();
        for part in &blow.parts {
            let mut rest = part.amount;
            for (vital, factor) in part.layers(self.rules) {
                let Some((_, value, max)) = pools.iter_mut().find(|pool| pool.0 == vital) else { continue };
                let is_layer = rest > 0.0 && part.is_layered(self.rules);
                self.saw_if(is_layer, "layered pool");
                if factor == 0.0 {
                    steps.extend(is_layer.then_some((vital, *value)));
                    continue;
                }
                let wanted = if blow.heals { *value + rest } else { *value - rest * factor };
                let new = bounded(wanted, *max);
                let moved = if new == wanted { rest * factor } else { (new - *value).abs() };
                event.dealt += moved;
                event.losses.extend((!blow.heals).then_some((part.damage_type, vital, moved)));
                rest = if same(wanted, new) { 0.0 } else { (wanted - new).abs() / factor };
                steps.extend((is_layer || new != *value).then_some((vital, new)));
                *value = new;
            }
            event.overkill += rest;
        }
        (event, steps)
    }
}
