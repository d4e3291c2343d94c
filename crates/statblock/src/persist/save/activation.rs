//! Activations, which the host keeps, across saves and changed rules.

use smallvec::SmallVec;

use super::{Resolver, SaveError, SaveErrorKind, Speller, Spelling, image};
use crate::api::Activation;
use crate::base::error::{Error, ErrorKind};
use crate::base::handle::Entity;
use crate::base::ids::{AbilityId, AbilityIx};
use crate::query::Reader;
use crate::rules::{Book, Rules};

impl Reader<'_> {
    /// An activation's params and captures, as the rules in force lay them out.
    #[inline]
    pub(crate) fn activation_values(self, activation: &Activation) -> Result<SmallVec<[f64; 2]>, Error> {
        if activation.rules == self.book.fingerprint {
            return Ok(activation.values.clone());
        }
        let image = self.activation_image::<String>(activation)?.0;
        let current = self.activation_from(&image, &mut Resolver::new(self.book, &()));
        current.map(|current| current.values).map_err(|error| Error::text(ErrorKind::Foreign, error))
    }

    pub(crate) fn activation_image<N: Spelling>(
        self,
        activation: &Activation,
    ) -> Result<(image::Activation<N>, N::List), Error> {
        let mut books = std::iter::once(self.book).chain(self.host.earlier.iter().map(Rules::book));
        let book = books.find(|book| book.fingerprint == activation.rules);
        let (book, index) = book
            .and_then(|book| Some((book, book.index(activation.ability)?)))
            .ok_or(Error::plain(ErrorKind::Foreign))?;
        let mut speller = Speller::new(book);
        Ok((describe(book, index, activation, &mut speller), speller.list))
    }

    /// What new rules capture besides is read from the user as it is now.
    pub(crate) fn activation_from<N: Spelling>(
        self,
        image: &image::Activation<N>,
        resolver: &mut Resolver<'_, N>,
    ) -> Result<Activation, SaveError> {
        let Some(index) = resolver.find::<AbilityId>(&image.ability)? else {
            let message = format_args!("the ability `{}` no longer exists", resolver.text(&image.ability)?);
            return Err(SaveError::new(SaveErrorKind::Incompatible, message));
        };
        let (ability, user) = (&self.book.abilities[index], Entity::from_bits(image.user));
        let mut values = resolver.params(&ability.params, &image.params)?;
        values.extend(
            ability.captures.iter().map(|&query| self.kept_answer(self.state.find(user.reference()), query)),
        );
        for capture in &image.captures {
            if let Some(position) =
                resolver.query(&capture.query)?.and_then(|query| ability.captures.binary_search(&query).ok())
            {
                values[ability.params.len() + position] = capture.snapshot.unwrap_or(f64::NAN);
            }
        }
        let values = if ability.on_hit.is_empty() { SmallVec::new() } else { values.into() };
        let scene = image.scene.as_ref().map(image::Scene::checked).transpose()?.map(Box::new);
        Ok(Activation { ability: self.book.id(index), user, rules: self.book.fingerprint, values, scene })
    }
}

fn describe<N: Spelling>(
    book: &Book,
    index: AbilityIx,
    activation: &Activation,
    speller: &mut Speller<'_, N>,
) -> image::Activation<N> {
    let (ability, mut values) = (&book.abilities[index], activation.values.iter().copied());
    image::Activation {
        ability: speller.name::<AbilityId>(index),
        user: activation.user.to_bits(),
        params: speller.params(ability.params.0.iter().map(|&(param, _)| param).zip(&mut values)),
        captures: ability
            .captures
            .iter()
            .zip(values)
            .map(|(&query, answer)| speller.capture(query, answer, answer))
            .collect(),
        scene: activation.scene.as_deref().map(|&scene| scene.into()),
    }
}
