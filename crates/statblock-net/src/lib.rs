#![doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]

mod client;
mod frame;
mod limits;
mod link;
mod packet;
mod reasons;
mod request;
mod server;

pub use client::{Client, ClientEvent, ClientOptions, Prediction};
pub use limits::MAX_PACKET;
pub use reasons::{Disconnect, PacketError, Refusal};
pub use request::{Request, RequestId};
pub use server::{ClientId, Server, ServerEvent, ServerOptions, Traffic, View};

/// Times are whole nanoseconds, as the world's are.
type Nanos = u64;

fn nanos(duration: std::time::Duration) -> Nanos {
    duration.as_nanos().try_into().unwrap_or(Nanos::MAX)
}

/// How much time passes for a connection in a span of the game's. Nobody has been silent through a jump.
fn connection_time(span: Nanos) -> Nanos {
    if span > limits::JUMP { limits::HEARTBEAT } else { span }
}

/// Drops the oldest event of a host that never polls.
fn enqueue<T>(events: &mut std::collections::VecDeque<T>, event: T) {
    if events.len() >= limits::UNPOLLED_EVENTS {
        events.pop_front();
    }
    events.push_back(event);
}
