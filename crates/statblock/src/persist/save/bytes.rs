//! Worlds and activations in the binary format.

use super::file::{self, Kind};
use super::image::{self, Image, List, Version};
use super::{Capturer, Resolver, SaveError};
use crate::api::Activation;
use crate::base::error::Error;
use crate::query::Reader;

impl Reader<'_> {
    /// The save whose checksum is the state's hash: without the extensions that came after `version`, and without
    /// those that no hash covers.
    pub(crate) fn save(self, version: Version) -> Vec<u8> {
        Self::save_with(Capturer::for_hash(self, version))
    }

    /// The save that a game keeps, with every extension.
    pub(crate) fn whole_save(self) -> Vec<u8> {
        Self::save_with(Capturer::new(self))
    }

    fn save_with(mut capturer: Capturer<'_, u32>) -> Vec<u8> {
        file::encode_image(Kind::World, &capturer.world(), &capturer.name_writer.list)
    }

    pub(crate) fn save_activation(self, activation: &Activation) -> Result<Vec<u8>, Error> {
        let (contents, names) = self.activation_image::<u32>(activation)?;
        Ok(file::encode_image(Kind::Activation, &Image { contents, extensions: List::default() }, &names))
    }

    pub(crate) fn load_activation(self, bytes: &[u8]) -> Result<Activation, SaveError> {
        let (image, names) =
            file::decode_image::<image::Activation<u32>>(Kind::Activation, bytes, self.host.decode_limit)?;
        self.activation_from(&image.contents, &mut Resolver::new(self.rules, &names))
    }
}
