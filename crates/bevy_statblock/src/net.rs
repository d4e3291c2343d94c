//! Replication: all of [`statblock_net`], and what ties it to the app.
//!
//! The plugin gives a [`Server`] or a [`Client`] its time and publishes its events. The game carries the packets.

use std::time::Duration;

use bevy_app::{App, PostUpdate, PreUpdate};
use bevy_ecs::prelude::{Entity, Event, In, IntoScheduleConfigs, IntoSystem, Message, Res, Resource, World};
use bevy_ecs::system::SystemId;
use bevy_time::{Real, Time};
pub use statblock_net::*;

use crate::links::Links;
use crate::world::ServerTick;
use crate::{StatWorld, StatblockSystems, StatsMut};

/// How long a server goes without a fixed step before its connections are kept alive by real time.
const STANDSTILL: Duration = Duration::from_millis(250);

/// What the server tells, as a message and for observers.
#[derive(Message, Event, Clone, Debug, PartialEq)]
pub struct StatServerEvent(pub ServerEvent);

/// What the client tells, as a message and for observers. An entity that an observer spawns for a block that has
/// appeared gets that block's first events.
#[derive(Message, Event, Clone, Debug, PartialEq)]
pub struct StatClientEvent(pub ClientEvent);

/// A client's request to use an ability, with Bevy's entities.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AbilityRequest {
    /// Who is to use it. The client owns it.
    pub user: Entity,
    /// Its targets, which the client sees.
    pub targets: Vec<Entity>,
    /// The client, the ability, and any origin and hit data that it claims. Its [`Request::refuse`] tells the client
    /// why the check says no.
    pub request: Request,
}

impl AbilityRequest {
    pub(crate) fn new(request: &Request, links: &Links) -> Option<Self> {
        let targets = request.targets().iter().map(|&target| links.owner(target)).collect::<Option<_>>()?;
        Some(Self { user: links.owner(request.user())?, targets, request: request.clone() })
    }
}

/// Lets a server's game check what clients ask.
pub trait RequestCheckExt {
    /// Asks this system before each request is run, about range, line of sight and whatever else only the game knows.
    /// Without one, any target in view is allowed.
    ///
    /// It runs in the middle of a step, so it cannot take [`Stats`](crate::Stats). The request is refused if the
    /// system cannot run, or if the user or a target has no entity.
    fn check_requests_with<M>(
        &mut self,
        check: impl IntoSystem<In<AbilityRequest>, bool, M> + 'static,
    ) -> &mut Self;
}

impl RequestCheckExt for App {
    fn check_requests_with<M>(
        &mut self,
        check: impl IntoSystem<In<AbilityRequest>, bool, M> + 'static,
    ) -> &mut Self {
        let check = self.register_system(check);
        self.insert_resource(RequestCheck(check))
    }
}

#[derive(Resource)]
struct RequestCheck(SystemId<In<AbilityRequest>, bool>);

/// Real time since the server's last fixed step; `None` in a frame that has had one.
#[derive(Resource, Default)]
struct SinceStep(Option<Duration>);

pub(crate) fn register(app: &mut App) {
    use StatblockSystems::{Network, Publish, Reload};

    app.add_message::<StatServerEvent>()
        .add_message::<StatClientEvent>()
        .init_resource::<SinceStep>()
        .configure_sets(PreUpdate, Network.after(Reload).before(Publish))
        .configure_sets(PostUpdate, Network.before(Publish))
        .add_systems(PreUpdate, advance_client.in_set(Network))
        .add_systems(PostUpdate, keep_server_alive.in_set(Network));
}

/// Makes a server's fixed step, and says whether there was a server.
pub(crate) fn step_server(world: &mut World, span: Duration) -> bool {
    world.resource_mut::<SinceStep>().0 = None;
    serve(world, ServerTick::Step(span))
}

fn advance_client(time: Option<Res<Time<Real>>>, mut stats: StatsMut) {
    if let Some((client, time)) = stats.client_mut().zip(time) {
        client.advance(time.delta());
    }
}

fn keep_server_alive(world: &mut World) {
    let Some(frame) = world.get_resource::<Time<Real>>().map(Time::delta) else { return };
    let since_step = &mut world.resource_mut::<SinceStep>().into_inner().0;
    if *since_step.insert(since_step.map_or(Duration::ZERO, |before| before.saturating_add(frame)))
        >= STANDSTILL
    {
        serve(world, ServerTick::Standstill(frame));
    }
}

fn serve(world: &mut World, passing: ServerTick) -> bool {
    if world.get_resource::<StatWorld>().and_then(StatWorld::server).is_none() {
        return false;
    }
    let Some(&RequestCheck(check)) = world.get_resource() else {
        world.resource_mut::<StatWorld>().serve(passing, |_| true);
        return true;
    };
    world.resource_scope::<StatWorld, _>(|world, mut stats| {
        let mut ask = |request| {
            let answer = world.run_system_with(check, request);
            answer
                .inspect_err(|error| log::warn!("a request is refused, since its check did not run: {error}"))
        };
        stats.serve(passing, |request| request.is_some_and(|request| ask(request).unwrap_or(false)));
    });
    true
}
