//! The inspector, with the test in the place of a browser.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread;

use bevy_statblock::InspectorOptions;

use super::*;

/// Plays frames until the whole response has come.
fn ask(app: &mut App, question: &str) -> String {
    let address = app.stats().inspector_address().unwrap().to_owned();
    let (host, path) = address.trim_start_matches("http://").split_once('/').unwrap();
    let mut stream = TcpStream::connect(host).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let headers = format!("Host: {host}\r\nConnection: close\r\nContent-Length: {}", question.len());
    write!(stream, "POST /{path}ask HTTP/1.1\r\n{headers}\r\n\r\n{question}").unwrap();
    let browser = thread::spawn(move || {
        let mut response = String::new();
        stream.read_to_string(&mut response).map(|_| response)
    });
    while !browser.is_finished() {
        app.update();
    }
    browser.join().unwrap().unwrap()
}

#[test]
fn the_page_and_the_game_each_get_every_event_once() {
    let plugin = StatblockPlugin::new(Rules::pack("adventure").unwrap());
    let mut app = app_with(plugin.with_inspector(InspectorOptions::default().allow_commands()));
    let goblin = app.listen::<Damaged>().spawn("Goblin");
    app.add_systems(
        bevy_app::Update,
        (move |mut stats: StatsMut| drop(stats.damage(goblin, 3.0))).run_if(run_once),
    );

    let bits = app.stats().handle(goblin).unwrap().to_bits();
    let command = format!(r#"{{"ask": "command", "verb": "damage", "number": 5, "entity": "{bits}"}}"#);
    app.update();
    assert!(ask(&mut app, &command).contains(r#""dealt":5"#));
    assert_eq!(ask(&mut app, r#"{"ask": "events", "after": 0}"#).matches(r#""damaged""#).count(), 2);
    let dealt: Vec<_> = app.seen::<Damaged>().iter().map(|hit| hit.result.dealt).collect();
    assert_eq!(dealt, [3.0, 5.0]);
}

#[test]
fn no_page_is_served_unless_the_game_asks() {
    assert_eq!(adventure().stats().inspector_address(), None);
}
