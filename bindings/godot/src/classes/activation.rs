use godot::prelude::*;
use statblock::{AbilityId, Activation, Entity, ErrorKind};
use statblock_net::RequestId;

use super::StatBlock;
use crate::fault::Fault;
use crate::results::{ToScript, typed};
use crate::state::{ask, peek};

/// One use of an ability, with its user's values at that moment.
///
/// Keep it with the projectile, and call `report_hit` for each one that is hit. It outlives its user. On a client it
/// stands for a request, and only the server can report hits.
#[derive(GodotClass)]
#[class(no_init)]
pub struct StatActivation {
    ability: AbilityId,
    user: Entity,
    origin: Origin,
}

enum Origin {
    World(Activation),
    Request(RequestId),
}

impl StatActivation {
    pub fn of(activation: Activation) -> Self {
        Self { ability: activation.ability(), user: activation.user(), origin: Origin::World(activation) }
    }

    pub fn of_request(request: RequestId, user: Entity, ability: AbilityId) -> Self {
        Self { ability, user, origin: Origin::Request(request) }
    }

    pub fn activation(&self) -> Result<Activation, Fault> {
        match &self.origin {
            Origin::World(activation) => Ok(activation.clone()),
            Origin::Request(_) => {
                Err(Fault::Refusal(ErrorKind::NotAuthority, "only the server has the activation"))
            }
        }
    }
}

#[godot_api]
impl StatActivation {
    /// The ability that was used.
    #[func]
    fn ability(&self) -> StringName {
        peek("StatActivation.ability", |state| state.names().name(self.ability))
    }

    /// Who used it; null once that node is freed.
    #[func]
    fn user(&self) -> Option<Gd<StatBlock>> {
        peek("StatActivation.user", |state| typed(self.user.to_script(&state.names())))
    }

    /// On a client, the number that `StatNetwork` will confirm or refuse. Otherwise 0.
    #[func]
    fn request_id(&self) -> i64 {
        if let Origin::Request(request) = self.origin { request.to_bits().cast_signed() } else { 0 }
    }

    /// For storing a projectile beside a save. `StatWorld.load_activation` opens it.
    #[func]
    fn to_bytes(&self) -> PackedByteArray {
        ask("StatActivation.to_bytes", |state, _| {
            state.with_world(|world| Ok(world.save_activation(&self.activation()?)?.into()))
        })
    }
}
