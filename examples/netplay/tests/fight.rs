//! The server and its clients as processes, over UDP on loopback.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

/// It is killed if the test fails first.
struct Process {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Process {
    fn start(folder: &Path, arguments: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_netplay"));
        let mut child = command.current_dir(folder).args(arguments).stdout(Stdio::piped()).spawn().unwrap();
        Self { output: BufReader::new(child.stdout.take().unwrap()), child }
    }

    fn server(folder: &Path, arguments: &[&str]) -> (Self, String) {
        let mut server = Self::start(folder, &[&["server", "--address", "127.0.0.1:0"], arguments].concat());
        let mut line = String::new();
        server.output.read_line(&mut line).unwrap();
        let address = line.trim().strip_prefix("listening on ").unwrap().to_owned();
        (server, address)
    }

    fn finish(mut self) -> String {
        let start = Instant::now();
        while self.child.try_wait().unwrap().is_none() {
            assert!(start.elapsed() < Duration::from_secs(60), "it does not end");
            std::thread::sleep(Duration::from_millis(20));
        }
        let mut text = String::new();
        self.output.read_to_string(&mut text).unwrap();
        assert!(self.child.wait().unwrap().success(), "{text}");
        text
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn hits(log: &str) -> Vec<f64> {
    log.lines().filter_map(|line| line.strip_prefix("the shaman takes ")?.parse().ok()).collect()
}

fn assert_same_fight(server: Process, clients: impl IntoIterator<Item = Process>) {
    let logs: Vec<_> = clients.into_iter().map(Process::finish).collect();
    let real = hits(&server.finish());
    assert_eq!(real.iter().sum::<f64>(), 60.0);
    for log in logs {
        // A client that is slow to start may find the shaman hurt already.
        assert!(!hits(&log).is_empty() && real.ends_with(&hits(&log)), "{log}");
        let position = |line| log.find(line).unwrap_or_else(|| panic!("no `{line}` in {log}"));
        assert!(position("FrostBolt at once, with 80 stamina left") < position("confirmed"));
        assert!(position("Cue.Status.Debuff.Slow starts") < position("the shaman is dead"));
    }
}

#[test]
fn two_clients_see_the_servers_fight() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let (server, address) = Process::server(folder, &[]);
    assert_same_fight(server, [0, 1].map(|_| Process::start(folder, &["client", "--address", &address])));
}

#[test]
fn a_secure_server_takes_only_a_client_with_its_token() {
    let folder = &Path::new(env!("CARGO_TARGET_TMPDIR")).join("netplay-secure");
    let _ = std::fs::remove_dir_all(folder);
    std::fs::create_dir(folder).unwrap();
    Process::start(folder, &["key", "server.key"]).finish();
    let (server, address) = Process::server(folder, &["--players", "1", "--key", "server.key"]);
    let mut stranger = Process::start(folder, &["client", "--address", &address]);
    // Time for it to take the only place, if it could.
    std::thread::sleep(Duration::from_millis(500));
    Process::start(folder, &["token", "player.token", "--key", "server.key", "--address", &address]).finish();
    assert_same_fight(server, [Process::start(folder, &["client", "--token", "player.token"])]);
    stranger.child.kill().unwrap();
    assert_eq!(stranger.output.fill_buf().unwrap(), b"");
}
