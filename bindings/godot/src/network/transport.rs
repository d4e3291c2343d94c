//! Godot's `MultiplayerAPI`, by dynamic calls: gdext generates its classes only with its default features.

use godot::prelude::*;

use crate::names::word;
use crate::results::{record, typed};

pub const SERVER: i32 = 1;

const PACKET_METHOD: &str = "_take_packet";
const PATHS_METHOD: &str = "_take_paths";
// These are constants of `MultiplayerAPI` and `MultiplayerPeer`.
const RPC_MODE_ANY_PEER: i32 = 1;
const TRANSFER_MODE_UNRELIABLE: i32 = 0;
const TRANSFER_MODE_RELIABLE: i32 = 2;
const CONNECTION_CONNECTED: i32 = 2;

/// A connection that is up.
#[derive(Clone, Copy, PartialEq)]
pub struct Session {
    /// That of the `MultiplayerPeer`, which tells one session from the next.
    id: InstanceId,
    pub is_server: bool,
}

/// Whoever takes a call checks its sender, so the node's multiplayer authority does not matter.
pub fn configure(node: &mut Node) {
    for (method, transfer_mode) in
        [(PACKET_METHOD, TRANSFER_MODE_UNRELIABLE), (PATHS_METHOD, TRANSFER_MODE_RELIABLE)]
    {
        let config = record(&[
            ("rpc_mode", RPC_MODE_ANY_PEER.to_variant()),
            ("transfer_mode", transfer_mode.to_variant()),
        ]);
        node.rpc_config(method, &config);
    }
}

pub fn session(node: &Gd<Node>) -> Option<Session> {
    let mut peer: Gd<Object> = ask(node, "get_multiplayer_peer").try_to().ok()?;
    let is_up = !peer.is_class("OfflineMultiplayerPeer")
        && typed::<i32>(peer.call("get_connection_status", &[])) == CONNECTION_CONNECTED;
    is_up.then(|| Session { id: peer.instance_id(), is_server: typed(ask(node, "is_server")) })
}

pub fn peers(node: &Gd<Node>) -> PackedInt32Array {
    typed(ask(node, "get_peers"))
}

/// Of the remote call that is running; 0 for none.
pub fn sender(node: &Gd<Node>) -> i32 {
    typed(ask(node, "get_remote_sender_id"))
}

pub fn send_packet(node: &Gd<Node>, peer: i32, packet: &[u8]) {
    node.clone().rpc_id(peer.into(), PACKET_METHOD, &[PackedByteArray::from(packet).to_variant()]);
}

/// A handle of 0 takes a path back.
pub fn send_paths(node: &Gd<Node>, peer: i32, entries: &[(String, u64)]) {
    let paths: PackedStringArray = entries.iter().map(|(path, _)| path.into()).collect();
    let handles: PackedInt64Array = entries.iter().map(|(_, bits)| bits.cast_signed()).collect();
    node.clone().rpc_id(peer.into(), PATHS_METHOD, &[paths.to_variant(), handles.to_variant()]);
}

fn ask(node: &Gd<Node>, method: &'static str) -> Variant {
    let api = node.clone().call(&word("get_multiplayer").name, &[]).try_to::<Gd<Object>>();
    api.map(|mut api| api.call(&word(method).name, &[])).unwrap_or_default()
}
