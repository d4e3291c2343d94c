//! The HTTP server, on a thread of its own. It never touches a world: it queues questions for the game's thread.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::io;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderName, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio::sync::{Semaphore, oneshot};

use crate::Options;
use crate::guard::Guard;
use crate::question::{Question, Request};

const MAX_CONNECTIONS: usize = 64;
/// A browser sends the cookies of every other server on this machine too, whatever their ports.
const MAX_HEADER_BYTES: usize = 64 * 1024;
const MAX_BODY_BYTES: usize = 4 * 1024;
/// How long a connection may take to send a request's headers, which includes lying idle.
const HEADER_TIMEOUT: Duration = Duration::from_secs(10);
/// The pause after accepting has failed, as it does while the process has no file descriptor to spare.
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

const HTML: &str = "text/html; charset=utf-8";
const PLAIN_TEXT: &str = "text/plain; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";

macro_rules! asset {
    ($name:literal, $media_type:expr) => {
        (concat!("/", $name), $media_type, include_str!(concat!("../assets/", $name)))
    };
}

/// Each file's path, media type and text.
const ASSETS: &[(&str, &str, &str)] = &[
    ("/", HTML, include_str!("../assets/index.html")),
    asset!("icon.svg", "image/svg+xml"),
    asset!("style.css", "text/css; charset=utf-8"),
    asset!("api.js", SCRIPT),
    asset!("commands.js", SCRIPT),
    asset!("dom.js", SCRIPT),
    asset!("entity.js", SCRIPT),
    asset!("events.js", SCRIPT),
    asset!("explain.js", SCRIPT),
    asset!("main.js", SCRIPT),
];

const COMMON_HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
         require-trusted-types-for 'script'",
    ),
    (header::CACHE_CONTROL, "no-store"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
];

type Response = hyper::Response<Full<Bytes>>;

pub(crate) struct Server {
    address: String,
    shared: Arc<Shared>,
    /// Dropping the sender ends the thread.
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

struct Shared {
    guard: Guard,
    allows_commands: bool,
    /// Holds at most one live request for each connection.
    requests: Mutex<VecDeque<Request>>,
}

impl Server {
    pub(crate) fn start(Options { allows_commands, port }: Options) -> io::Result<Self> {
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        let guard = Guard::new(listener.local_addr()?.port())?;
        let address = guard.address();
        let shared = Arc::new(Shared { guard, allows_commands, requests: Mutex::default() });

        let runtime = start_runtime(listener, shared.clone())?;
        let (stop, stopped) = oneshot::channel();
        // The runtime is dropped as the thread ends, which closes the listener and every connection.
        let serve = move || _ = runtime.block_on(stopped);
        let thread = thread::Builder::new().name("inspector".into()).spawn(serve)?;
        Ok(Self { address, shared, running: Some((stop, thread)) })
    }

    pub(crate) fn address(&self) -> &str {
        &self.address
    }

    /// The oldest request that a browser still waits for. While the server's thread has the queue, there is none.
    pub(crate) fn next_request(&self) -> Option<Request> {
        let mut requests = self.shared.requests.try_lock().ok()?;
        std::iter::from_fn(|| requests.pop_front()).find(|request| !request.reply.is_closed())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}

/// Making a runtime leaves a record on the calling thread that a C host's leak checker reports, so a passing thread
/// makes the runtime.
fn start_runtime(listener: std::net::TcpListener, shared: Arc<Shared>) -> io::Result<Runtime> {
    let start = move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = runtime.block_on(async { TcpListener::from_std(listener) })?;
        runtime.spawn(accept(listener, shared));
        Ok(runtime)
    };
    thread::Builder::new().spawn(start)?.join().map_err(|_| io::Error::other("its server did not start"))?
}

async fn accept(listener: TcpListener, shared: Arc<Shared>) {
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(place) = places.clone().acquire_owned().await {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(ACCEPT_RETRY).await;
            continue;
        };
        let shared = shared.clone();
        tokio::spawn(async move {
            serve_connection(stream, &shared).await;
            drop(place);
        });
    }
}

async fn serve_connection(stream: TcpStream, shared: &Shared) {
    let service = service_fn(|request| async { Ok::<_, Infallible>(shared.respond(request).await) });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEADER_TIMEOUT).max_header_size(MAX_HEADER_BYTES);
    // A connection that fails concerns only its browser.
    _ = http.serve_connection(TokioIo::new(stream), service).await;
}

impl Shared {
    async fn respond(&self, request: hyper::Request<Incoming>) -> Response {
        let path = match self.guard.admit(&request) {
            Ok(path) => path,
            Err(why) => return refusal(StatusCode::FORBIDDEN, why),
        };
        let asset = ASSETS.iter().find(|(known, ..)| *known == path);
        match (request.method(), path, asset) {
            (&Method::POST, "/ask", _) => self.ask(request.into_body()).await,
            (&Method::GET, _, Some(&(_, media_type, text))) => response(StatusCode::OK, media_type, text),
            (&Method::GET, "", _) => refusal(StatusCode::NOT_FOUND, "The address must end in `/`."),
            _ => refusal(StatusCode::NOT_FOUND, "The inspector has no such page."),
        }
    }

    /// Waits for as long as the game takes. A browser that gives up closes its connection, which drops this future.
    async fn ask(&self, body: Incoming) -> Response {
        let question = match Limited::new(body, MAX_BODY_BYTES).collect().await {
            Ok(body) => serde_json::from_slice(&body.to_bytes()).map_err(|error| error.to_string()),
            Err(error) if error.is::<LengthLimitError>() => {
                let why = format!("A request may have {MAX_BODY_BYTES} bytes.");
                return refusal(StatusCode::PAYLOAD_TOO_LARGE, why);
            }
            Err(error) => Err(error.to_string()),
        };
        let question = match question {
            Ok(Question::Command(_)) if !self.allows_commands => {
                return refusal(StatusCode::FORBIDDEN, "The game does not allow commands.");
            }
            Ok(question) => question,
            Err(why) => return refusal(StatusCode::BAD_REQUEST, format!("The request is malformed: {why}")),
        };
        let (reply, answer) = oneshot::channel();
        self.enqueue(Request { question, reply });
        match answer.await {
            Ok(answer) => {
                response(StatusCode::OK, "application/json", answer.into_json(self.allows_commands))
            }
            Err(_) => refusal(StatusCode::SERVICE_UNAVAILABLE, "The game has closed the inspector."),
        }
    }

    fn enqueue(&self, request: Request) {
        let mut requests = self.requests.lock().unwrap_or_else(PoisonError::into_inner);
        // A paused game takes nothing, so abandoned requests would pile up.
        requests.retain(|waiting| !waiting.reply.is_closed());
        requests.push_back(request);
    }
}

fn refusal(status: StatusCode, why: impl Into<Bytes>) -> Response {
    response(status, PLAIN_TEXT, why)
}

fn response(status: StatusCode, media_type: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()));
    *response.status_mut() = status;
    for (name, value) in COMMON_HEADERS.into_iter().chain([(header::CONTENT_TYPE, media_type)]) {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
