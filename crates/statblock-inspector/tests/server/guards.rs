//! Who gets an answer.

use super::*;

const QUESTION: &str = r#"{"ask": "rules"}"#;

#[test]
fn the_address_is_loopback_with_a_new_token_of_128_bits() {
    let [one, other] = [(); 2].map(|()| Game::new(Options::default()));
    assert!(one.host.starts_with("127.0.0.1:"), "{}", one.host);
    assert!(one.token.len() == 32 && one.token.chars().all(|digit| digit.is_ascii_hexdigit()));
    assert_ne!(one.token, other.token);
    assert!(!format!("{:?}", one.inspector).contains(&one.token));
}

/// Linux counts all of 127.0.0.0/8 as its own, and lets a second address have a port only if no wildcard has it.
#[cfg(target_os = "linux")]
#[test]
fn it_listens_on_no_other_address() {
    let game = Game::new(Options::default());
    std::net::TcpListener::bind(game.host.replace("127.0.0.1", "127.0.0.2")).unwrap();
}

#[test]
fn nothing_is_served_without_the_whole_token() {
    let mut game = Game::new(Options::default());
    let (host, token) = (format!("Host: {}\r\n", game.host), game.token.clone());
    let last_changed = format!("/{}x", &token[..31]);
    let (short, long, late) = (format!("/{}", &token[..31]), format!("/{token}0"), format!("/x/{token}"));
    for prefix in ["", "/", &last_changed, &short, &long, &late] {
        for (method, file) in [("GET", "/"), ("GET", "/main.js"), ("POST", "/ask")] {
            let response = game.finish(game.send(method, &format!("{prefix}{file}"), &host, QUESTION));
            assert_eq!(response.status, 403, "{prefix}{file}");
            assert!(response.body.contains("token is wrong") && !response.body.contains(&token));
        }
    }
    let mut status = |file: &str| game.finish(game.send("GET", &format!("/{token}{file}"), &host, "")).status;
    assert_eq!(["/", "/main.js", "", "/ask", "/../Cargo.toml"].map(&mut status), [200, 200, 404, 404, 404]);
}

#[test]
fn other_hosts_and_origins_are_refused_even_with_the_token() {
    let mut game = Game::new(Options::default());
    let (own, path) = (game.host.clone(), format!("/{}/ask", game.token));
    let local = own.replace("127.0.0.1", "localhost");
    let cases = [
        (format!("Host: {own}\r\n"), 200),
        (format!("Host: {own}\r\nOrigin: http://{own}\r\n"), 200),
        (format!("Host: {local}\r\nOrigin: http://{local}\r\n"), 200),
        (String::new(), 403),
        ("Host: 127.0.0.1\r\n".to_owned(), 403),
        (format!("Host: {}\r\n", own.replace("127.0.0.1", "site.invalid")), 403),
        (format!("Host: {own}.site.invalid\r\n"), 403),
        (format!("Host: {own}\r\nHost: site.invalid\r\n"), 403),
        (format!("Host: {own}\r\nOrigin: http://site.invalid\r\n"), 403),
        (format!("Host: {own}\r\nOrigin: null\r\n"), 403),
        (format!("Host: {own}\r\nOrigin: http://127.0.0.1:1\r\n"), 403),
        (format!("Host: {own}\r\nOrigin: https://{own}\r\n"), 403),
        (format!("Host: {own}\r\nOrigin: http://{own}\r\nOrigin: null\r\n"), 403),
    ];
    for (headers, status) in cases {
        let response = game.finish(game.send("POST", &path, &headers, QUESTION));
        assert_eq!(response.status, status, "{headers}");
        assert!(!response.head.contains("access-control"));
    }
    let absolute =
        game.send("POST", &format!("http://site.invalid{path}"), &format!("Host: {own}\r\n"), QUESTION);
    assert_eq!(game.finish(absolute).status, 403);
}

#[test]
fn the_page_cannot_be_framed_or_cached_and_runs_no_other_script() {
    let game = Game::new(Options::default());
    let page = Response::read(game.send(
        "GET",
        &format!("/{}/", game.token),
        &format!("Host: {}\r\n", game.host),
        "",
    ));
    for words in
        ["default-src 'self'", "frame-ancestors 'none'", "no-store", "nosniff", "policy: same-origin"]
    {
        assert!(page.head.contains(words), "{words}");
    }
}

#[test]
fn requests_are_held_to_their_limits() {
    let mut game = Game::new(Options::default());
    let mut with_body = |length: usize| game.finish(game.post(&format!("{QUESTION:length$}"))).status;
    assert_eq!([4096, 4097].map(&mut with_body), [200, 413]);

    let mut with_cookie = |length: usize| {
        let headers = format!("Host: {}\r\nCookie: {}\r\n", game.host, "a".repeat(length));
        game.finish(game.send("GET", &format!("/{}/", game.token), &headers, "")).status
    };
    assert_eq!([65_000, 65_536].map(&mut with_cookie), [200, 431]);
}

#[test]
fn a_malformed_question_is_told_why() {
    let mut game = Game::new(Options::default());
    let cases = [
        ("", "EOF"),
        (r#"{"ask": "save"}"#, "unknown variant `save`"),
        (r#"{"ask": "entity", "filter": ""}"#, "missing field `entity`"),
        (r#"{"ask": "entity", "filter": "", "entity": "hero"}"#, "invalid digit"),
        (r#"{"ask": "entities", "search": "", "page": -1}"#, "invalid value"),
    ];
    for (body, words) in cases {
        let response = game.finish(game.post(body));
        assert!(response.status == 400 && response.body.contains(words), "{body}: {}", response.body);
    }
    assert_eq!(
        game.finish(game.post(&format!(r#"{{"ask": "rules", "a": {}"#, "[".repeat(4000)))).status,
        400
    );
}

#[test]
fn commands_are_refused_unless_the_game_allows_them() {
    let mut game = Game::new(Options::default());
    let hero = game.world.spawn();
    let response = game.finish(game.post(&kill(hero)));
    assert_eq!((response.status, &*response.body), (403, "The game does not allow commands."));
    assert!(!game.world.is_dead(hero).unwrap());
    assert_eq!(game.value(json!({ "ask": "rules" }))["allowsCommands"], false);
}
