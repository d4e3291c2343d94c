//! A game that pauses or quits, and a browser that stalls or leaves.

use std::io::ErrorKind;
use std::net::Shutdown;

use super::*;

fn port(game: &Game) -> u16 {
    game.host.rsplit(':').next().unwrap().parse().unwrap()
}

#[test]
fn dropping_it_closes_every_connection_and_frees_the_port() {
    let mut game = Game::new(Options::default());
    let half_sent = game.connect("GET / HT");
    game.value(json!({ "ask": "rules" }));
    let unanswered = game.post(r#"{"ask": "rules"}"#);
    let port = port(&game);

    let taken = Inspector::start(Options::default().port(port)).unwrap_err();
    assert_eq!(taken.kind(), ErrorKind::AddrInUse);
    assert!(taken.to_string().contains(&game.host), "{taken}");

    drop(game);
    for mut stream in [half_sent, unanswered] {
        let end = stream.read(&mut [0]).map_err(|error| error.kind());
        assert!(matches!(end, Ok(0) | Err(ErrorKind::ConnectionReset)), "{end:?}");
    }
    let mut next = Game::new(Options::default().port(port));
    assert_eq!(next.value(json!({ "ask": "events", "after": 0 }))["entityCount"], 0);
}

#[test]
fn a_command_waits_for_a_paused_game_unless_its_browser_has_left() {
    let mut game = Game::new(Options::default().allow_commands());
    let [spared, doomed] = [(); 2].map(|()| game.world.spawn());
    let (mut abandoned, waiting) = (game.post(&kill(spared)), game.post(&kill(doomed)));
    // The page needs no update. The server has one thread, so serving the page shows that its earlier work is done.
    let load_page = || {
        let page = game.send("GET", &format!("/{}/", game.token), &format!("Host: {}\r\n", game.host), "");
        assert_eq!(Response::read(page).status, 200);
    };
    load_page();
    abandoned.shutdown(Shutdown::Write).unwrap();
    assert_eq!(abandoned.read(&mut [0]).unwrap(), 0);
    load_page();

    assert_eq!(game.finish(waiting).status, 200);
    assert_eq!([spared, doomed].map(|entity| game.world.is_dead(entity).unwrap()), [false, true]);
}

#[test]
fn a_browser_that_stalls_holds_up_neither_the_game_nor_another_browser() {
    // Each answer with these rules is larger than a socket's buffers.
    let rules = format!("attributes.Lore = {{ base = 1, data = {{ text = '{}' }} }}", "a".repeat(5_000_000));
    let mut game = Game::with_rules(Rules::from_toml(&rules).unwrap(), Options::default());
    let never_reads = game.post(r#"{"ask": "rules"}"#);
    let head =
        format!("POST /{}/ask HTTP/1.1\r\nHost: {}\r\nContent-Length: 9\r\n\r\n{{", game.token, game.host);
    let _never_finishes = [game.connect("POST /"), game.connect(&head)];
    never_reads.set_nonblocking(true).unwrap();
    while never_reads.peek(&mut [0]).is_err() {
        assert!(game.updates < 60_000, "the rules never came");
        game.update();
        thread::sleep(Duration::from_millis(1));
    }
    assert_eq!(game.value(json!({ "ask": "events", "after": 0 }))["entityCount"], 0);
}

#[test]
fn one_update_answers_at_most_eight_requests() {
    let mut game = Game::new(Options::default().allow_commands());
    let victims: Vec<_> = (0..30).map(|_| game.world.spawn()).collect();
    let _browsers: Vec<_> = victims.iter().map(|&victim| game.post(&kill(victim))).collect();
    let mut dead = 0;
    while dead < victims.len() {
        thread::sleep(Duration::from_millis(50));
        game.update();
        let before =
            std::mem::replace(&mut dead, victims.iter().filter(|&&e| game.world.is_dead(e).unwrap()).count());
        assert!(dead - before <= 8 && game.updates < 1000, "{before} dead became {dead}");
    }
}
