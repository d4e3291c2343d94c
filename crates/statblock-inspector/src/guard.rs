//! Who may talk to the inspector.

use std::io;

use constant_time_eq::constant_time_eq;
use hyper::Request;
use hyper::header::{HOST, HeaderValue, ORIGIN};

const TOKEN_BYTES: usize = 16;

pub(crate) struct Guard {
    /// The values of `Host` that are accepted. Any other name may be a web site's own, pointed at this machine.
    hosts: Vec<String>,
    token: String,
}

impl Guard {
    pub(crate) fn new(port: u16) -> io::Result<Self> {
        let mut random = [0; TOKEN_BYTES];
        getrandom::fill(&mut random).map_err(io::Error::other)?;
        // A browser leaves HTTP's usual port out of its headers.
        let suffix = if port == 80 { String::new() } else { format!(":{port}") };
        Ok(Self {
            hosts: vec![format!("127.0.0.1{suffix}"), format!("localhost{suffix}")],
            token: random.iter().map(|byte| format!("{byte:02x}")).collect(),
        })
    }

    pub(crate) fn address(&self) -> String {
        format!("http://{}/{}/", self.hosts[0], self.token)
    }

    /// Gives the rest of the path after the token, or why the request is refused.
    pub(crate) fn admit<'a, B>(&self, request: &'a Request<B>) -> Result<&'a str, &'static str> {
        let host = match request.headers().get_all(HOST).iter().collect::<Vec<_>>()[..] {
            [given] if request.uri().authority().is_none() => self.hosts.iter().find(|host| given == *host),
            _ => None,
        };
        let host = host.ok_or("The inspector answers only at 127.0.0.1 and localhost, on its own port.")?;
        let is_own = |origin: &HeaderValue| *origin == format!("http://{host}");
        if !request.headers().get_all(ORIGIN).iter().all(is_own) {
            return Err("The inspector answers only its own page.");
        }
        let path = request.uri().path().strip_prefix('/').unwrap_or_default();
        let (token, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
        if !constant_time_eq(token.as_bytes(), self.token.as_bytes()) {
            return Err(
                "The token is wrong. Open the whole address that the game printed when it last started.",
            );
        }
        Ok(rest)
    }
}
