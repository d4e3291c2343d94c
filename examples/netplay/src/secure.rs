//! Keys and tokens for renet's secure mode.

use std::fs::{self, File};
use std::io::Write;
use std::net::SocketAddr;
use std::path::Path;

use renet_netcode::{ConnectToken, NETCODE_KEY_BYTES, generate_random_bytes};

use crate::{PROTOCOL_ID, Result, random_id, wall_clock};

const TOKEN_SECONDS: u64 = 300;
const TIMEOUT_SECONDS: i32 = 10;

pub fn write_key(path: &Path) -> Result<()> {
    Ok(create_private(path)?.write_all(&generate_random_bytes::<NETCODE_KEY_BYTES>())?)
}

pub fn read_key(path: &Path) -> Result<[u8; NETCODE_KEY_BYTES]> {
    let key = read(path)?.try_into();
    Ok(key.map_err(|_| format!("{}: a key has {NETCODE_KEY_BYTES} bytes", path.display()))?)
}

pub fn write_token(path: &Path, key: &Path, server: SocketAddr) -> Result<()> {
    let (now, key) = (wall_clock(), read_key(key)?);
    let token = ConnectToken::generate(
        now,
        PROTOCOL_ID,
        TOKEN_SECONDS,
        random_id(),
        TIMEOUT_SECONDS,
        vec![server],
        None,
        &key,
    )?;
    Ok(token.write(&mut create_private(path)?)?)
}

pub fn read_token(path: &Path) -> Result<ConnectToken> {
    let token = ConnectToken::read(&mut &read(path)?[..]);
    Ok(token.map_err(|error| format!("{}: this is no token: {error}", path.display()))?)
}

fn read(path: &Path) -> Result<Vec<u8>> {
    Ok(fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?)
}

/// It never replaces a file, which may be a key in use.
fn create_private(path: &Path) -> Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    Ok(options
        .write(true)
        .create_new(true)
        .open(path)
        .map_err(|error| format!("{}: {error}", path.display()))?)
}
