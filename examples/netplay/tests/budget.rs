//! A large world through renet as the example sets it up, on a link that loses nothing.

use std::time::Duration;

use renet::{ConnectionConfig, DefaultChannel, RenetClient, RenetServer};
use statblock::{Rules, World};
use statblock_net::{Client, Server};

const CONNECTION: renet::ClientId = 1;
const GOBLINS: usize = 5000;

#[test]
fn renets_default_budget_drops_no_packet() {
    let rules = Rules::pack("adventure").unwrap();
    let mut world = World::new(rules.clone());
    for _ in 0..GOBLINS {
        world.spawn_kit(rules.kit("Goblin").unwrap()).unwrap();
    }
    let mut server = Server::new();
    let mut client = Client::new(rules);
    let id = server.connect();
    server.show_all(id, true);
    let mut sender = RenetServer::new(ConnectionConfig::default());
    let mut receiver = RenetClient::new(ConnectionConfig::default());
    sender.add_connection(CONNECTION);
    receiver.set_connected();

    let mut largest_burst = 0;
    for _ in 0..10 {
        let frame = Duration::from_millis(16);
        while let Some(packet) = client.poll_packet() {
            server.handle_packet(id, &packet).unwrap();
        }
        server.advance(&mut world, frame);
        let sent: Vec<_> = std::iter::from_fn(|| server.poll_packet()).map(|(_, packet)| packet).collect();
        for packet in &sent {
            sender.send_message(CONNECTION, DefaultChannel::Unreliable, packet.clone());
        }
        for datagram in sender.get_packets_to_send(CONNECTION).unwrap() {
            receiver.process_packet(&datagram);
        }
        let arrived: Vec<_> =
            std::iter::from_fn(|| receiver.receive_message(DefaultChannel::Unreliable)).collect();
        assert_eq!(arrived.len(), sent.len());
        arrived.iter().for_each(|packet| client.handle_packet(packet).unwrap());
        client.advance(frame);
        largest_burst = largest_burst.max(sent.iter().map(Vec::len).sum());
    }
    assert!((50_000..=58_000).contains(&largest_burst), "{largest_burst}");
    assert_eq!(client.world().entity_count(), GOBLINS);
}
