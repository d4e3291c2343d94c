//! The authority.

use std::net::{SocketAddr, UdpSocket};
use std::path::Path;

use renet::{ConnectionConfig, RenetServer};
use renet_netcode::{NetcodeServerTransport, ServerAuthentication, ServerConfig};
use statblock::{Detail, Entity, Rules, World};
use statblock_net::{ClientId, Server, ServerEvent, View};

use crate::{CHANNEL, PROTOCOL_ID, Result, frames, secure, wall_clock};

struct Player {
    connection: renet::ClientId,
    client: ClientId,
    /// Once the client has joined.
    hero: Option<Entity>,
}

pub fn run(address: SocketAddr, wanted: usize, key: Option<&Path>) -> Result<()> {
    // renet drops what exceeds `available_bytes_per_tick`. The default of 60,000 is enough for statblock alone.
    let (mut renet, mut transport) =
        (RenetServer::new(ConnectionConfig::default()), listen(address, wanted, key)?);
    let rules = Rules::pack("adventure")?;
    let (mut world, mut server) = (World::new(rules.clone()), Server::new());
    let (mut players, mut shaman) = (Vec::<Player>::new(), None);

    for span in frames() {
        renet.update(span);
        transport.update(span, &mut renet)?;
        while let Some(event) = renet.get_event() {
            match event {
                renet::ServerEvent::ClientConnected { client_id } => {
                    players.push(Player { connection: client_id, client: server.connect(), hero: None });
                }
                renet::ServerEvent::ClientDisconnected { client_id, reason } => {
                    let gone = players.iter().filter(|player| player.connection == client_id);
                    gone.for_each(|player| server.disconnect(player.client, &reason.to_string()));
                }
            }
        }
        for player in &players {
            while let Some(packet) = renet.receive_message(player.connection, CHANNEL) {
                // A bad packet has changed nothing.
                let _ = server.handle_packet(player.client, &packet);
            }
        }

        // A real game checks range and line of sight here. This one forbids friendly fire.
        server.advance_with(&mut world, span, |_, request| {
            request.targets().iter().all(|&target| Some(target) == shaman)
        });

        while let Some((client, packet)) = server.poll_packet() {
            if let Some(player) = players.iter().find(|player| player.client == client) {
                renet.send_message(player.connection, CHANNEL, packet);
            }
        }
        transport.send_packets(&mut renet);

        while let Some(event) = server.poll_event() {
            match event {
                ServerEvent::Joined { client, .. } => {
                    let hero = world.spawn_kit(rules.kit("Cleric")?)?;
                    server.show_all(client, true);
                    server.set_view(client, hero, View::Owner);
                    players
                        .iter_mut()
                        .filter(|player| player.client == client)
                        .for_each(|player| player.hero = Some(hero));
                }
                ServerEvent::Left { client, reason, .. } => {
                    println!("a player is gone ({reason})");
                    for player in players.extract_if(.., |player| player.client == client) {
                        renet.disconnect(player.connection);
                        player.hero.map(|hero| world.despawn(hero)).transpose()?;
                    }
                }
                _ => {}
            }
        }
        for event in world.drain_events() {
            if let Detail::Damaged { result, .. } = event.detail() {
                println!("the shaman takes {}", result.dealt);
            }
        }
        if shaman.is_none() && players.iter().filter(|player| player.hero.is_some()).count() == wanted {
            shaman = Some(world.spawn_kit(rules.kit("Shaman")?)?);
        } else if shaman.is_some() && players.is_empty() {
            break;
        }
    }
    Ok(())
}

fn listen(address: SocketAddr, max_clients: usize, key: Option<&Path>) -> Result<NetcodeServerTransport> {
    let authentication = match key {
        Some(key) => ServerAuthentication::Secure { private_key: secure::read_key(key)? },
        None if address.ip().is_loopback() => ServerAuthentication::Unsecure,
        None => {
            return Err(
                "without --key anyone could join as anyone, so only a loopback address is allowed".into()
            );
        }
    };
    let socket = UdpSocket::bind(address).map_err(|error| format!("{address}: {error}"))?;
    let address = socket.local_addr()?;
    println!("listening on {address}");
    let (current_time, public_addresses) = (wall_clock(), vec![address]);
    let config = ServerConfig {
        current_time,
        max_clients,
        protocol_id: PROTOCOL_ID,
        public_addresses,
        authentication,
    };
    Ok(NetcodeServerTransport::new(config, socket)?)
}
