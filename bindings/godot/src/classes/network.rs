use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use statblock_net::View;

use super::{StatActivation, StatBlock};
use crate::fault::{Fault, push_error};
use crate::names::one_of;
use crate::network::{self, transport};
use crate::state::{ask, peek, state};

const VIEWS: [(View, &str); 3] =
    [(View::Hidden, "hidden"), (View::Public, "public"), (View::Inspector, "inspector")];

/// Keeps each client's stats in step with the server's, and predicts the player's own abilities.
///
/// Put one at the same path in the server's tree and in each client's. It follows `multiplayer.multiplayer_peer` by
/// itself. A `StatBlock` on a client shows the one that has its path on the server.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct StatNetwork {
    /// Whether a client sees every block that `set_view` has not been called for. Set it before clients join.
    #[export]
    #[init(val = true)]
    pub shows_all: bool,
    /// On the server, this is asked before each activation that a client requests, to check range, sight and teams. It
    /// takes a dictionary with `peer`, `user`, `ability`, `targets`, `origin` and `hit_data`. It gives true to allow the
    /// request, and false or a message to refuse it. It can read the world, but not change it.
    #[var]
    #[init(val = Callable::invalid())]
    pub request_check: Callable,
    base: Base<Node>,
}

#[godot_api]
impl INode for StatNetwork {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE if state().network.borrow().is_some() => {
                push_error("StatNetwork: the tree has one already, so this one does nothing");
            }
            NodeNotification::ENTER_TREE => {
                transport::configure(&mut self.base_mut());
                state().network.replace(Some(self.to_gd()));
            }
            NodeNotification::EXIT_TREE if self.is_in_charge() => {
                let _lets_scripts_in = self.base_mut();
                let state = state();
                network::stop(&state);
                state.network.take();
            }
            _ => {}
        }
    }
}

impl StatNetwork {
    fn is_in_charge(&self) -> bool {
        *state().network.borrow() == Some(self.to_gd())
    }
}

#[godot_api(no_typed_signals)]
impl StatNetwork {
    /// On the server: a client has joined with the same rules.
    #[signal]
    fn peer_joined(peer: i64);

    /// On the server: a client is gone, as with the reason `left`, `timed_out` or `rules`.
    #[signal]
    fn peer_left(peer: i64, reason: StringName);

    /// On the server: a client's request has run. Launch the projectile with this activation.
    #[signal]
    fn request_granted(request: VarDictionary, activation: Gd<StatActivation>);

    /// On a client: it has joined.
    #[signal]
    fn joined();

    /// On a client: it is out, as with the reason `left`, `timed_out` or `rules`.
    #[signal]
    fn left(reason: StringName);

    /// On a client: the server has run the request that has this `StatActivation.request_id`.
    #[signal]
    fn confirmed(request_id: i64);

    /// On a client: the server has refused a request, and all that was predicted of it is undone.
    #[signal]
    fn refused(request_id: i64, reason: StringName, message: GString);

    /// On a client: something was shown wrongly, so stop its animation. `what` is `activation`, `ability_end`, `cooldown`,
    /// `status`, `status_end`, `pulse`, `cue` or `vital`, and `name` is that of its definition.
    #[signal]
    fn mispredicted(block: Gd<StatBlock>, what: StringName, name: StringName);

    /// On the server, sets what a peer that does not own a block sees of it: `hidden`, `public` or `inspector`, which is
    /// everything.
    #[func]
    fn set_view(&self, peer: i64, block: Variant, view: StringName) -> bool {
        ask("StatNetwork.set_view", |state, _| {
            let block =
                StatBlock::of(block).ok_or_else(|| Fault::Mistake("`block` must be a StatBlock".into()))?;
            let link = &block.bind().link;
            link.views.borrow_mut().insert(peer, one_of("view", &view, &VIEWS, |(_, name)| name)?.0);
            state.links.note_change(link);
            Ok(true)
        })
    }

    #[func]
    fn _take_packet(&self, packet: PackedByteArray) {
        peek("StatNetwork", |state| {
            network::take_packet(state, transport::sender(&self.base()), packet.as_slice())
        });
    }

    #[func]
    fn _take_paths(&self, paths: PackedStringArray, handles: PackedInt64Array) {
        peek("StatNetwork", |state| {
            network::take_paths(state, transport::sender(&self.base()), &paths, &handles)
        });
    }
}
