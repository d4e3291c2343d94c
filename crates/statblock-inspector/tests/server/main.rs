//! An inspector that each test starts, with the test in the place of both the game and the browser.

mod answers;
mod commands;
mod events;
mod guards;
mod lifetime;

use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use statblock::{Entity, Rules, World};
use statblock_inspector::{Inspector, Options};

/// Only a test that has failed waits so long.
const TIMEOUT: Duration = Duration::from_secs(60);

struct Game {
    world: World,
    inspector: Inspector,
    /// With its port.
    host: String,
    token: String,
    updates: usize,
}

struct Response {
    status: u16,
    head: String,
    body: String,
}

impl Game {
    fn new(options: Options) -> Self {
        Self::with_rules(Rules::pack("adventure").unwrap(), options)
    }

    fn with_rules(rules: Rules, options: Options) -> Self {
        let inspector = Inspector::start(options).unwrap();
        let parts: Vec<_> = inspector.address().split('/').map(str::to_owned).collect();
        let mut game = Self {
            world: World::new(rules),
            inspector,
            host: parts[2].clone(),
            token: parts[3].clone(),
            updates: 0,
        };
        game.update();
        game
    }

    fn update(&mut self) {
        self.inspector.update(&mut self.world);
        self.updates += 1;
    }

    fn connect(&self, text: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(TIMEOUT)).unwrap();
        stream.write_all(text.as_bytes()).unwrap();
        stream
    }

    /// Each header ends in a line break.
    fn send(&self, method: &str, path: &str, headers: &str, body: &str) -> TcpStream {
        let length = body.len();
        self.connect(&format!(
            "{method} {path} HTTP/1.1\r\n{headers}Connection: close\r\nContent-Length: {length}\r\n\r\n{body}"
        ))
    }

    fn post(&self, body: &str) -> TcpStream {
        self.send("POST", &format!("/{}/ask", self.token), &format!("Host: {}\r\n", self.host), body)
    }

    /// Updates the inspector until the response has come.
    fn finish(&mut self, stream: TcpStream) -> Response {
        let browser = thread::spawn(|| Response::read(stream));
        while !browser.is_finished() {
            self.update();
            thread::sleep(Duration::from_millis(1));
        }
        browser.join().unwrap()
    }

    fn ask(&mut self, question: Value) -> Value {
        let response = self.finish(self.post(&question.to_string()));
        assert_eq!(response.status, 200, "{}", response.body);
        serde_json::from_str(&response.body).unwrap()
    }

    /// The value of an answer that must be no refusal.
    fn value(&mut self, question: Value) -> Value {
        let mut answer = self.ask(question);
        assert_eq!(answer["error"], Value::Null);
        answer["value"].take()
    }
}

impl Response {
    /// A server that refuses a request before its end resets the connection, after the response.
    fn read(mut stream: TcpStream) -> Self {
        let mut bytes = Vec::new();
        let end = stream.read_to_end(&mut bytes);
        let text = String::from_utf8(bytes).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap_or_else(|| panic!("no response: {end:?}"));
        Self { status: head[9..12].parse().unwrap(), head: head.to_owned(), body: body.to_owned() }
    }
}

fn handle(entity: Entity) -> String {
    entity.to_bits().to_string()
}

/// One field of each item.
fn column(items: &Value, pointer: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item.pointer(pointer).unwrap().clone()).collect()
}

fn kill(entity: Entity) -> String {
    json!({ "ask": "command", "verb": "kill", "entity": handle(entity) }).to_string()
}
