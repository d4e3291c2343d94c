//! Activations, which the host keeps, across saves and changed rules.

use smallvec::SmallVec;

use super::{NameWriter, Resolver, SaveError, SaveErrorKind, Spelling, image};
use crate::api::Activation;
use crate::base::error::{Error, ErrorKind};
use crate::base::handle::Entity;
use crate::base::ids::{AbilityId, AbilityIx};
use crate::query::Reader;
use crate::rules::{RuleSet, Rules};

impl Reader<'_> {
    /// An activation's params and captures, as the rules in force lay them out.
    #[inline]
    pub(crate) fn activation_values(self, activation: &Activation) -> Result<SmallVec<[f64; 2]>, Error> {
        if activation.rules == self.rules.fingerprint {
            return Ok(activation.values.clone());
        }
        let image = self.activation_image::<String>(activation)?.0;
        let current = self.activation_from(&image, &mut Resolver::new(self.rules, &()));
        current.map(|current| current.values).map_err(|error| Error::text(ErrorKind::Foreign, error))
    }

    pub(crate) fn activation_image<N: Spelling>(
        self,
        activation: &Activation,
    ) -> Result<(image::Activation<N>, N::List), Error> {
        let mut rule_sets = std::iter::once(self.rules).chain(self.host.earlier.iter().map(Rules::compiled));
        let rules = rule_sets.find(|rules| rules.fingerprint == activation.rules);
        let (rules, index) = rules
            .and_then(|rules| Some((rules, rules.index(activation.ability)?)))
            .ok_or(Error::plain(ErrorKind::Foreign))?;
        let mut name_writer = NameWriter::new(rules);
        Ok((describe(rules, index, activation, &mut name_writer), name_writer.list))
    }

    /// A capture that the rules need and the image lacks is read from the ability's user in its present state.
    pub(crate) fn activation_from<N: Spelling>(
        self,
        image: &image::Activation<N>,
        resolver: &mut Resolver<'_, N>,
    ) -> Result<Activation, SaveError> {
        let Some(index) = resolver.find::<AbilityId>(&image.ability)? else {
            let message = format_args!("the ability `{}` no longer exists", resolver.text(&image.ability)?);
            return Err(SaveError::new(SaveErrorKind::Incompatible, message));
        };
        let ability = &self.rules.abilities[index];
        let user = Entity::from_bits(image.user);
        let mut values = resolver.params(&ability.params, &image.params)?;
        values.extend(
            ability.captures.iter().map(|&query| self.kept_answer(self.state.find(user.reference()), query)),
        );
        for capture in &image.captures {
            if let Some(position) = resolver.capture_position(&ability.captures, &capture.query)? {
                values[ability.params.len() + position] = capture.snapshot.unwrap_or(f64::NAN);
            }
        }
        let values = if ability.on_hit.is_empty() { SmallVec::new() } else { values.into() };
        let hit_context = image.scene.as_ref().map(image::Scene::checked).transpose()?.map(Box::new);
        Ok(Activation {
            ability: self.rules.id(index),
            user,
            rules: self.rules.fingerprint,
            values,
            hit_context,
        })
    }
}

fn describe<N: Spelling>(
    rules: &RuleSet,
    index: AbilityIx,
    activation: &Activation,
    name_writer: &mut NameWriter<'_, N>,
) -> image::Activation<N> {
    let ability = &rules.abilities[index];
    let mut values = activation.values.iter().copied();
    image::Activation {
        ability: name_writer.name::<AbilityId>(index),
        user: activation.user.to_bits(),
        params: name_writer.params(ability.params.0.iter().map(|&(param, _)| param).zip(&mut values)),
        captures: ability
            .captures
            .iter()
            .zip(values)
            .map(|(&query, answer)| name_writer.capture(query, answer, answer))
            .collect(),
        scene: activation.hit_context.as_deref().map(|&hit_context| hit_context.into()),
    }
}
