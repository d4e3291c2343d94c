//! A custom hold as bytes, by names.

use serde::{Deserialize, Serialize};

use crate::api::CustomHold;
use crate::base::error::{Error, ErrorKind, finite};
use crate::base::ids::{AbilityId, AttributeId, EffectId, ParamId, TagId};
use crate::base::limits;
use crate::persist::save::file::{self, Kind};
use crate::persist::save::image::List;
use crate::persist::save::{Changes, Resolver, SaveError, SaveErrorKind};
use crate::query::Reader;
use crate::rules::{Listed, Params};
use crate::world::World;

/// Version 1. The bytes hold the fields in order, so a change here needs a new version.
#[derive(Serialize, Deserialize)]
struct StoredHold {
    label: String,
    kind: String,
    effects: List<StoredEffect>,
    /// The attribute, the operation and the value.
    modifiers: List<(String, String, f64)>,
    tags: List<String>,
    abilities: List<(String, StoredParams)>,
}

#[derive(Serialize, Deserialize)]
struct StoredEffect {
    effect: String,
    magnitude: Option<f64>,
    stacks: Option<u32>,
    source_kind: Option<String>,
    params: StoredParams,
}

type StoredParams = List<(String, f64)>;

impl World {
    /// A custom hold as bytes, for loot in a bag or a chest. They hold names, and every later release opens them.
    /// Sources and hit data are left out.
    ///
    /// ```
    /// # use statblock::{CustomHold, Operation, Rules, SourceKind, World};
    /// # let rules = Rules::pack("adventure")?;
    /// # let world = World::new(rules.clone());
    /// let helm = CustomHold::new("Helm", SourceKind::Item).modifier(rules.attribute("Armour")?, Operation::Add, 17.0);
    /// let bytes = world.save_custom_hold(&helm)?;
    /// let (again, changes) = world.load_custom_hold(&bytes)?;
    /// assert!(again == helm && changes.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save_custom_hold(&self, hold: &CustomHold) -> Result<Vec<u8>, Error> {
        let stored = StoredHold::of(hold, self.reader())?;
        match stored.excess() {
            Some(limit) => Err(Error::text(ErrorKind::LimitReached, limit)),
            None => Ok(file::encode(Kind::CustomHold, 1, &stored)),
        }
    }

    /// Opens what [`World::save_custom_hold`] gave, under this world's rules, and tells which names were renamed or
    /// dropped. A part whose name has gone is left out, as is a param that its effect or ability no longer declares.
    pub fn load_custom_hold(&self, bytes: &[u8]) -> Result<(CustomHold, Changes), SaveError> {
        let (stored, _) = file::decode::<StoredHold>(Kind::CustomHold, bytes, self.host.decode_limit)?;
        if let Some(limit) = stored.excess() {
            return Err(SaveError::new(SaveErrorKind::TooLarge, limit));
        }
        let mut resolver = Resolver::new(self.rules.compiled(), &());
        Ok((stored.resolve(&mut resolver)?, resolver.changes))
    }
}

impl StoredHold {
    fn of(hold: &CustomHold, reader: Reader<'_>) -> Result<Self, Error> {
        let params = |params: &[(ParamId, f64)]| -> Result<StoredParams, Error> {
            params
                .iter()
                .map(|&(param, value)| Ok((name(reader, param)?, finite("a param", value)?)))
                .collect()
        };
        let effects = hold.effects.iter().map(|with| {
            // A rank is stored as the param that holds it.
            let rank = reader.rules.rank.map(|param| reader.rules.id(param)).zip(with.given.rank);
            Ok(StoredEffect {
                effect: name(reader, with.what)?,
                magnitude: with
                    .given
                    .magnitude
                    .map(|magnitude| finite("a magnitude", magnitude))
                    .transpose()?,
                stacks: with.given.stacks,
                source_kind: with.given.source_kind.map(|kind| kind.name().to_owned()),
                params: params(&[&with.given.params[..], rank.as_slice()].concat())?,
            })
        });
        let modifiers = hold.modifiers.iter().map(|&(attribute, operation, value)| {
            Ok((name(reader, attribute)?, operation.name().to_owned(), finite("a modifier", value)?))
        });
        let abilities =
            hold.abilities.iter().map(|(ability, given)| Ok((name(reader, *ability)?, params(given)?)));
        Ok(Self {
            label: hold.label.clone(),
            kind: hold.kind.name().to_owned(),
            effects: effects.collect::<Result<_, Error>>()?,
            modifiers: modifiers.collect::<Result<_, Error>>()?,
            tags: hold.tags.iter().map(|&tag| name(reader, tag)).collect::<Result<_, Error>>()?,
            abilities: abilities.collect::<Result<_, Error>>()?,
        })
    }

    /// The limit, if the hold is larger than any entity could hold.
    fn excess(&self) -> Option<String> {
        let parts = self.effects.len() + self.modifiers.len() + self.tags.len() + self.abilities.len();
        (parts > limits::CUSTOM_PARTS || self.label.len() > limits::LABEL_BYTES).then(|| {
            format!(
                "a custom hold has at most {} parts and a label of {} bytes",
                limits::CUSTOM_PARTS,
                limits::LABEL_BYTES
            )
        })
    }

    fn resolve(&self, resolver: &mut Resolver<'_, String>) -> Result<CustomHold, SaveError> {
        let rules = resolver.rules;
        let mut hold = CustomHold::new(&self.label, resolver.source_kind(&self.kind)?);
        for stored in &self.effects {
            let Some(effect) = resolver.find::<EffectId>(&stored.effect)? else { continue };
            let mut with = rules.id::<EffectId>(effect).with();
            with.given.magnitude = stored.magnitude.map(stored_number).transpose()?;
            with.given.stacks = stored.stacks;
            with.given.source_kind =
                stored.source_kind.as_ref().map(|kind| resolver.source_kind(kind)).transpose()?;
            with.given.params =
                declared_params(resolver, &rules.effects[effect].params, &stored.params)?.into();
            let rank = with.given.params.iter().position(|&(param, _)| rules.index(param) == rules.rank);
            with.given.rank = rank.map(|position| with.given.params.remove(position).1);
            hold.effects.push(with);
        }
        for (attribute, operation, value) in &self.modifiers {
            let Some(attribute) = resolver.find::<AttributeId>(attribute)? else { continue };
            hold.modifiers.push((
                rules.id(attribute),
                resolver.operation(operation)?,
                stored_number(*value)?,
            ));
        }
        for tag in &self.tags {
            hold.tags.extend(resolver.find::<TagId>(tag)?.map(|tag| rules.id::<TagId>(tag)));
        }
        for (ability, params) in &self.abilities {
            let Some(ability) = resolver.find::<AbilityId>(ability)? else { continue };
            let params = declared_params(resolver, &rules.abilities[ability].params, params)?;
            hold.abilities.push((rules.id(ability), params));
        }
        Ok(hold)
    }
}

fn name<I: Listed>(reader: Reader<'_>, id: I) -> Result<String, Error> {
    Ok(I::list(&reader.rules.names)[reader.index(id)?].to_string())
}

fn declared_params(
    resolver: &mut Resolver<'_, String>,
    declared: &Params,
    stored: &StoredParams,
) -> Result<Vec<(ParamId, f64)>, SaveError> {
    let mut params = Vec::new();
    for (name, value) in stored {
        if let Some(param) =
            resolver.find::<ParamId>(name)?.filter(|&param| declared.position(param).is_some())
        {
            params.push((resolver.rules.id(param), stored_number(*value)?));
        }
    }
    Ok(params)
}

fn stored_number(value: f64) -> Result<f64, SaveError> {
    finite("a number", value).map_err(SaveError::contradiction)
}
