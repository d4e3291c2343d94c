//! What a client sends to a server, whose other client must come to no harm. The first byte picks the rules.
#![no_main]

use statblock_fuzz::network::{self, FRAME, Game, Move, Sender, WELCOME};
use statblock_fuzz::{play, rules, seeds, show};
use statblock_net::{Client, View};

libfuzzer_sys::fuzz_target!(init: seeds::plant(|| network::seeds(0)), |data: &[u8]| {
    let (rules, data) = rules::pick(data);
    let mut game = Game::new(rules);
    game.turn(FRAME);
    let id = game.server.connect();
    game.server.show_all(id, true);
    game.server.set_view(id, play::few_entities(&game.world)[0], View::Owner);
    game.server.handle_packet(id, &Client::new(rules.clone()).poll_packet().unwrap()).unwrap();
    let [_, sent] = game.turn(FRAME);
    let welcome = sent.iter().find(|packet| packet[0] == WELCOME).unwrap();
    let mut sender = Sender::new(*welcome.last_chunk().unwrap());
    for step in network::moves(data).chain([Move::Turn(0xc0)]) {
        for packet in sender.packets(step) {
            game.server.handle_packet(id, &packet).unwrap_or_else(show);
        }
        if let Move::Turn(turn) = step {
            game.turn(network::span(turn));
        }
    }
    assert!(game.client.is_connected());
    play::read(&game.world);
    play::read(game.client.world());
});
