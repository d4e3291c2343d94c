//! Clerics against a shaman, each in a process of its own. `docs/multiplayer.md` tells how to run it.

mod client;
mod secure;
mod server;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant, SystemTime};

use clap::Parser;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Tells this game's packets from those of other programs that use renet.
const PROTOCOL_ID: u64 = u64::from_le_bytes(*b"statblck");
/// statblock-net repeats what is lost by itself. A reliable channel would do so again, and disconnect when full.
const CHANNEL: u8 = renet::DefaultChannel::Unreliable as u8;
const LOOPBACK: &str = "127.0.0.1:5000";

/// Clerics against a shaman, each in a process of its own
#[derive(Parser)]
enum Role {
    /// Wait for the players, host one fight, and stop when they have left
    Server {
        /// The address to listen on, which must be the one that clients use; port 0 takes a free one
        #[arg(long, default_value = LOOPBACK)]
        address: SocketAddr,
        /// How many to wait for
        #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..))]
        players: u8,
        /// Accept only clients that have a token made with this key
        #[arg(long, value_name = "FILE")]
        key: Option<PathBuf>,
    },
    /// Join, and fight until the shaman is dead
    Client {
        /// The server
        #[arg(long, default_value = LOOPBACK)]
        address: SocketAddr,
        /// Join the secure server that this token names
        #[arg(long, value_name = "FILE", conflicts_with = "address")]
        token: Option<PathBuf>,
    },
    /// Write a new private key for a secure server
    Key { file: PathBuf },
    /// Write a token that lets one client join within five minutes, as a login service would
    Token {
        file: PathBuf,
        /// The server's key
        #[arg(long, value_name = "FILE")]
        key: PathBuf,
        /// The server
        #[arg(long, default_value = LOOPBACK)]
        address: SocketAddr,
    },
}

fn main() -> ExitCode {
    let outcome = match Role::parse() {
        Role::Server { address, players, key } => server::run(address, players.into(), key.as_deref()),
        Role::Client { address, token } => client::run(address, token.as_deref()),
        Role::Key { file } => secure::write_key(&file),
        Role::Token { file, key, address } => secure::write_token(&file, &key, address),
    };
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// The time that each frame took, at about 60 frames a second.
fn frames() -> impl Iterator<Item = Duration> {
    let mut last = Instant::now();
    std::iter::repeat_with(move || {
        std::thread::sleep(Duration::from_millis(16));
        let now = Instant::now();
        now - std::mem::replace(&mut last, now)
    })
}

/// Tokens expire by this clock.
fn wall_clock() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

fn random_id() -> u64 {
    u64::from_le_bytes(renet_netcode::generate_random_bytes())
}
