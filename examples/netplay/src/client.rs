//! A player, who attacks as fast as the rules allow.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::path::Path;

use renet::{ConnectionConfig, RenetClient};
use renet_netcode::{ClientAuthentication, NetcodeClientTransport};
use statblock::{Detail, Rules};
use statblock_net::{Client, ClientEvent};

use crate::{CHANNEL, PROTOCOL_ID, Result, frames, random_id, secure, wall_clock};

pub fn run(address: SocketAddr, token: Option<&Path>) -> Result<()> {
    let (mut renet, mut transport) =
        (RenetClient::new(ConnectionConfig::default()), connect(address, token)?);
    let rules = Rules::pack("adventure")?;
    let (enemy, stamina) = (rules.tag("Body.Enemy")?, rules.vital("Stamina")?);
    let attacks = [rules.ability("FrostBolt")?, rules.ability("Strike")?];
    let (mut client, mut hero, mut shaman) = (Client::new(rules.clone()), None, None);

    for span in frames() {
        renet.update(span);
        transport.update(span, &mut renet)?;
        while let Some(packet) = renet.receive_message(CHANNEL) {
            // A bad packet has changed nothing.
            let _ = client.handle_packet(&packet);
        }
        client.advance(span);

        while let Some(event) = client.poll_event() {
            match event {
                ClientEvent::Appeared { entity, .. } if client.owns(entity) => hero = Some(entity),
                ClientEvent::Appeared { entity, .. } if client.world().has_tag(entity, enemy)? => {
                    shaman = Some(entity)
                }
                ClientEvent::Confirmed { .. } => println!("confirmed"),
                ClientEvent::Refused { reason, .. } => println!("refused ({reason})"),
                ClientEvent::Mispredicted { prediction, .. } => println!("mispredicted ({prediction:?})"),
                ClientEvent::Left { reason, .. } => return Err(reason.to_string().into()),
                _ => {}
            }
        }
        let mut has_won = false;
        for event in client.world_mut().drain_events() {
            match event.detail() {
                Detail::Damaged { result, .. } => println!("the shaman takes {}", result.dealt),
                Detail::CueStarted { cue, .. } => println!("{} starts", rules.name(*cue).unwrap_or_default()),
                Detail::Died { .. } => has_won = true,
                _ => {}
            }
        }
        if has_won {
            println!("the shaman is dead");
            client.disconnect();
        }
        for ((hero, shaman), attack) in hero.zip(shaman).into_iter().cycle().zip(attacks) {
            // On cooldown, it is refused here and nothing is sent.
            if client.activate(hero, attack.at(shaman)).is_ok() {
                let left = client.world().vital(hero, stamina)?.value;
                println!("{} at once, with {left:.0} stamina left", rules.name(attack).unwrap_or_default());
            }
        }

        if renet.is_connected() {
            std::iter::from_fn(|| client.poll_packet())
                .for_each(|packet| renet.send_message(CHANNEL, packet));
            transport.send_packets(&mut renet)?;
        }
        if has_won {
            break;
        }
    }
    transport.disconnect();
    Ok(())
}

fn connect(address: SocketAddr, token: Option<&Path>) -> Result<NetcodeClientTransport> {
    let token = token.map(secure::read_token).transpose()?;
    let server = token.as_ref().and_then(|token| token.server_addresses[0]).unwrap_or(address);
    let authentication = match token {
        Some(connect_token) => ClientAuthentication::Secure { connect_token },
        None => ClientAuthentication::Unsecure {
            protocol_id: PROTOCOL_ID,
            client_id: random_id(),
            server_addr: server,
            user_data: None,
        },
    };
    let local = match server.ip() {
        ip if ip.is_loopback() => ip,
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    Ok(NetcodeClientTransport::new(wall_clock(), authentication, UdpSocket::bind((local, 0))?)?)
}
