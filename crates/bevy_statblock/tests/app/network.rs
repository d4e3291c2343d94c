//! A server's app and a client's, with packets handed across in memory.

use std::time::Duration;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_statblock::net::*;
use bevy_statblock::prelude::*;
use bevy_time::{Time, Virtual};

use crate::{STEP, Testing, adventure};

struct Game {
    server: App,
    client: App,
    id: ClientId,
    /// On the server, and then on the client.
    hero: [Entity; 2],
    goblin: [Entity; 2],
}

impl Game {
    /// The client owns the hero and sees the goblin, which is slowed.
    fn new() -> Result<Self> {
        let (mut server, mut client) = (adventure(), adventure());
        let [hero, goblin] = ["Cleric", "Goblin"].map(|kit| server.spawn(kit));
        let mut stats = server.listen::<StatServerEvent>().stats();
        stats.hold(goblin, "Slow")?;
        stats.start_server(Server::new());
        let id = stats.server_mut().unwrap().connect();
        stats.set_view(id, hero, View::Owner)?;
        stats.set_view(id, goblin, View::Public)?;

        client.listen::<StatClientEvent>().listen::<CueStarted>().add_observer(follow);
        let rules = client.stats().rules().clone();
        client.stats().start_client(Client::new(rules));

        let mut game = Self { server, client, id, hero: [hero; 2], goblin: [goblin; 2] };
        game.frames(10);
        for pair in [&mut game.hero, &mut game.goblin] {
            pair[1] =
                game.client.stats().entity(game.server.stats().handle(pair[0])?).ok_or("not in view")?;
        }
        Ok(game)
    }

    fn frames(&mut self, count: usize) {
        for _ in 0..count {
            while let Some(packet) = self.client.stats().client_mut().unwrap().poll_packet() {
                self.server.stats().server_mut().unwrap().handle_packet(self.id, &packet).unwrap();
            }
            self.server.update();
            while let Some((_, packet)) = self.server.stats().server_mut().unwrap().poll_packet() {
                self.client.stats().client_mut().unwrap().handle_packet(&packet).unwrap();
            }
            self.client.update();
        }
    }

    /// Whether each request since the last call was confirmed.
    fn answers(&mut self) -> Vec<(RequestId, bool)> {
        let answer = |StatClientEvent(event)| match event {
            ClientEvent::Confirmed { request, .. } => Some((request, true)),
            ClientEvent::Refused { request, .. } => Some((request, false)),
            _ => None,
        };
        self.client.seen().into_iter().filter_map(answer).collect()
    }
}

fn follow(event: On<StatClientEvent>, stats: Stats, mut commands: Commands) {
    match event.0 {
        ClientEvent::Appeared { entity, .. } => drop(commands.spawn(StatBlock::existing(entity))),
        ClientEvent::Vanished { entity, .. } => commands.entity(stats.entity(entity).unwrap()).despawn(),
        _ => {}
    }
}

#[test]
fn a_clients_entities_come_follow_and_go() -> Result {
    let mut game = Game::new()?;
    let [goblin, its_copy] = game.goblin;
    assert!(matches!(game.server.seen()[..], [StatServerEvent(ServerEvent::Joined { .. })]));
    assert_eq!(game.client.stats().value(its_copy, "MoveSpeed")?, 0.6);
    assert!(game.client.seen::<CueStarted>().iter().any(|cue| cue.entity == its_copy));

    game.client.listen::<Damaged>().listen::<CueStopped>();
    game.server.stats().damage(goblin, Hit::new(15.0).by(game.hero[0]))?;
    game.frames(5);
    assert_eq!(game.client.stats().vital(its_copy, "Health")?.value, 25.0);
    let hits: Vec<_> = game.client.seen::<Damaged>().iter().map(|hit| (hit.entity, hit.source)).collect();
    assert_eq!(hits, [(its_copy, Some(game.hero[1]))]);

    game.server.world_mut().despawn(goblin);
    game.frames(5);
    assert!(game.client.world().get_entity(its_copy).is_err());
    assert!(game.client.seen::<CueStopped>().iter().any(|cue| cue.entity == its_copy));
    Ok(())
}

#[test]
fn a_client_has_no_authority_until_it_leaves() -> Result {
    let mut game = Game::new()?;
    let hero = game.hero[1];
    let own = game.client.world_mut().spawn(StatBlock::default()).id();
    let mut stats = game.client.stats();
    assert_eq!([stats.owns(hero), stats.owns(game.goblin[1])], [true, false]);
    assert_eq!(stats.apply(hero, "Haste").allow_refusal().unwrap_err().kind(), Some(ErrorKind::NotAuthority));
    assert_eq!(stats.handle(own).unwrap_err().kind(), Some(ErrorKind::NotAuthority));
    assert_eq!(stats.set_view(game.id, hero, View::Owner), Err(StatError::NoServer));
    assert_eq!(game.server.stats().predict(game.hero[0], "Dodge"), Err(StatError::NoClient));

    game.client.world_mut().despawn(game.goblin[1]);
    assert_eq!(game.client.stats().unlinked().count(), 1);
    let mut stats = game.client.stats();
    stats.stop_networking();
    assert_eq!(stats.handle(hero), Err(StatError::Unlinked(hero)));
    assert!(stats.apply(own, "Haste")?.is_some());
    Ok(())
}

#[test]
fn a_wrong_prediction_is_published() -> Result {
    let mut game = Game::new()?;
    game.server.check_requests_with(|_: In<AbilityRequest>| false);
    game.client.stats().predict(game.hero[1], "Dodge")?;
    game.frames(10);
    let undone = Prediction::Activation(game.client.stats().rules().ability("Dodge")?);
    let is_undone = |StatClientEvent(event)| match event {
        ClientEvent::Mispredicted { prediction, .. } => prediction == undone,
        _ => false,
    };
    assert!(game.client.seen().into_iter().any(is_undone));
    Ok(())
}

#[test]
fn a_check_tells_the_client_why_it_refuses() -> Result {
    let mut game = Game::new()?;
    game.server.check_requests_with(|In(asked): In<AbilityRequest>| asked.request.refuse("out of range"));
    game.client.stats().request(game.hero[1], "Dodge")?;
    game.frames(10);
    let message = game.client.seen().into_iter().find_map(|StatClientEvent(event)| match event {
        ClientEvent::Refused { message, .. } => message,
        _ => None,
    });
    assert_eq!(message.as_deref(), Some("out of range"));
    Ok(())
}

#[test]
fn an_inspector_sees_what_only_an_owner_would_but_no_label() -> Result {
    let mut game = Game::new()?;
    let [goblin, its_copy] = game.goblin;
    assert_eq!(game.client.stats().abilities(its_copy)?.count(), 0);
    game.server.stats().set_label(goblin, "secret")?;
    game.server.stats().set_view(game.id, goblin, View::Inspector)?;
    game.frames(5);
    let mut stats = game.client.stats();
    assert_eq!((stats.abilities(its_copy)?.count(), stats.owns(its_copy)), (1, false));
    assert_eq!(stats.label(its_copy)?, "");
    assert_eq!(stats.set_label(its_copy, "mine").unwrap_err().kind(), Some(ErrorKind::NotAuthority));
    Ok(())
}

#[test]
fn an_entity_may_come_before_its_block() -> Result {
    let mut game = Game::new()?;
    let boss = game.server.spawn("Boss");
    let early = game.client.world_mut().spawn(StatBlock::existing(game.server.stats().handle(boss)?)).id();
    assert!(!game.client.stats().contains(early));
    game.server.stats().set_view(game.id, boss, View::Public)?;
    game.frames(5);
    assert_eq!(game.client.stats().vital(early, "Health")?.value, 600.0);
    Ok(())
}

#[test]
fn a_prediction_shows_at_once_and_the_games_check_decides() -> Result {
    #[derive(Component)]
    struct InRange;

    let mut game = Game::new()?;
    let (hero, goblin) = (game.hero, game.goblin);
    game.server.check_requests_with(move |In(asked): In<AbilityRequest>, in_range: Query<&InRange>| {
        asked.user == hero[0] && asked.targets.iter().all(|&target| in_range.contains(target))
    });
    let too_far = game.client.stats().predict(hero[1], "FrostBolt".against(goblin[1]))?;
    assert_eq!(game.client.stats().vital(hero[1], "Stamina")?.value, 80.0);
    game.frames(6);
    assert_eq!(game.answers(), [(too_far, false)]);
    assert_eq!(game.client.stats().vital(hero[1], "Stamina")?.value, 100.0);

    game.server.world_mut().entity_mut(goblin[0]).insert(InRange);
    let near = game.client.stats().request(hero[1], "FrostBolt".against(goblin[1]))?;
    assert_eq!(game.client.stats().cooldown(hero[1], "FrostBolt")?, Duration::ZERO);
    game.frames(6);
    assert_eq!(game.answers(), [(near, true)]);
    assert_eq!(game.client.stats().vital(goblin[1], "Health")?.value, 25.0);

    // A check that cannot run lets nothing through.
    game.server.check_requests_with(|_: In<AbilityRequest>, _: Stats| true);
    let unchecked = game.client.stats().request(hero[1], "Dodge")?;
    game.frames(6);
    assert_eq!(game.answers(), [(unchecked, false)]);
    Ok(())
}

#[test]
fn surfaces_and_cancels_are_predicted() -> Result {
    let mut game = Game::new()?;
    let (hero, mut stats) = (game.hero[1], game.client.stats());
    let mud = stats.rules().surface("Mud")?;
    stats.predict_surface(hero, Some(mud))?;
    assert_eq!(stats.value(hero, "MoveSpeed")?, 0.6);
    let dodge = stats.predict(hero, "Dodge")?;
    assert_eq!(stats.value(hero, "MoveSpeed")?, 1.0);
    let cancel = stats.predict_cancel(hero, "Dodge")?;
    assert_eq!(stats.running(hero, "Dodge")?, None);
    game.frames(6);
    assert_eq!(game.answers(), [(dodge, true), (cancel, true)]);
    Ok(())
}

#[test]
fn a_paused_server_keeps_its_clients_and_sends_them_new_rules() -> Result {
    let mut game = Game::new()?;
    game.client.listen::<RulesLoaded>();
    game.server.world_mut().resource_mut::<Time<Virtual>>().pause();
    game.frames(600);
    assert_eq!(game.server.stats().world().now(), STEP * 10);

    let layers = [
        statblock::Layer::pack("adventure")?,
        statblock::Layer::new().file("", "attributes.MoveSpeed.base = 2"),
    ];
    game.server.stats().reload(Rules::from_layers(layers)?)?;
    game.frames(20);
    assert_eq!(game.client.seen::<RulesLoaded>().len(), 1);
    let (server, client) = (game.server.stats(), game.client.stats());
    assert_eq!(client.value(game.hero[1], "MoveSpeed")?, 2.0);
    assert_eq!(client.client().unwrap().find_difference(server.world()), None);
    Ok(())
}
