//! What a server sends to a client. The first byte picks the rules.
#![no_main]

use statblock_fuzz::network::{self, FRAME, Move, Sender, WELCOME};
use statblock_fuzz::{play, rules, seeds, show};
use statblock_net::{Client, MAX_PACKET};

const TOKEN: [u8; 4] = [1, 2, 3, 4];

libfuzzer_sys::fuzz_target!(init: seeds::plant(|| network::seeds(1)), |data: &[u8]| {
    let (rules, data) = rules::pick(data);
    let (mut client, mut sender) = (Client::new(rules.clone()), Sender::new(TOKEN));
    let hello = client.poll_packet().unwrap();
    let nonce = hello.last_chunk::<8>().unwrap();
    client.handle_packet(&[&[WELCOME][..], nonce, &TOKEN].concat()).unwrap();
    for step in network::moves(data).chain([Move::Turn(0)]) {
        for packet in sender.packets(step) {
            client.handle_packet(&packet).unwrap_or_else(show);
        }
        if let Move::Turn(turn) = step {
            client.advance(network::span(turn));
            network::act(&mut client, turn);
            play::drain(client.world_mut());
            while let Some(packet) = client.poll_packet() {
                assert!(packet.len() <= MAX_PACKET);
            }
        }
    }
    play::read(client.world());
    client.advance(100 * FRAME);
    std::hint::black_box((client.server_time(), client.round_trip(), client.world().save()));
});
