// What the wrapper adds to the C interface: ownership, results, growing buffers and callables.

#include "support.hpp"

#include <array>
#include <cmath>
#include <memory>

using namespace statblock;
using namespace std::chrono_literals;

namespace {

bool says(const Result<> &result, Status status, std::string_view words) {
    return result.status() == status && result.error().message.find(words) != std::string::npos;
}

struct Fixture {
    const Rules &rules;
    World world = *World::create(rules);
    Entity hero = *world.spawn(*rules.kit("Cleric")), goblin = *world.spawn(*rules.kit("Goblin"));
    AttributeId speed = *rules.attribute("MoveSpeed");
    VitalId health = *rules.vital("Health");

    void an_inspector_gives_its_address() {
        CHECK(world.start_inspector()->rfind("http://127.0.0.1:", 0) == 0);
        CHECK(world.start_inspector().status() == Status::Invalid);
        CHECK(world.stop_inspector().ok() && world.start_inspector(true).ok());
    }

    void a_move_hands_ownership_over() {
        const WorldView view = world;
        World moved = std::move(world);
        CHECK(world.now().status() == Status::BadHandle && *moved.contains(hero) && *view.contains(hero));
        moved = *World::create(rules);
        CHECK(says(view.now(), Status::BadHandle, "freed") && statblock_object_count() == 2);
    }

    void an_error_outlives_later_ones() {
        const auto refused =
            world.batch({Command::fill(hero, health), Command::modify(hero, *rules.vital("Stamina"), -500)});
        CHECK(says(rules.effect("Slwo"), Status::UnknownName, "`Slow`"));
        CHECK(says(refused, Status::Unpaid, "command 1") && refused.error().index == 1U &&
              refused.error().subject == "Stamina");
        CHECK(world.value(Entity::None, speed).value_or(7) == 7);
        CHECK(rules.effect(std::string_view("Slow\0er", 7)).status() == Status::BadText);
        CHECK(says(Rules::load(Layers().file("a.toml", "attributes.A = 1").and_file("b.toml", "attributes.A = 2")),
                   Status::BadRules, "b.toml"));
        CHECK(world.advance(seconds(std::nan(""))).status() == Status::Invalid && seconds(1e300) == forever);
        CHECK(world.activate(goblin, *rules.ability("Strike"), With().target(Entity::None)).status() == Status::Stale);
    }

    void lists_and_text_grow_to_fit() {
        for (int count = 0; count < 40; count++) {
            world.equip(hero, *rules.item("IronPlate")).value();
        }
        std::vector<HoldInfo> holds = *world.holds(hero);
        const HoldInfo *memory = holds.data();
        holds = *world.holds(hero, std::move(holds));
        CHECK(holds.size() == 41 && holds.data() == memory && holds[40].kind == HoldKind::Item);
        CHECK(*rules.name(holds[40].definition) == "IronPlate" && *world.hold_name(hero, holds[0].id) == "Cleric");
        const Breakdown why = *world.explain(hero, *rules.attribute("Armour"));
        CHECK(why.value == 800 && why.contributions.size() == 40 && why.contributions[39].value == 20);
        CHECK(world.explain_text(hero, *rules.attribute("Armour"))->size() > 400);
        const Preview farewell = world.preview(Command::despawn(hero));
        CHECK(farewell.outcomes && farewell.events.size() >= 40 && *world.contains(hero));
    }

    void a_hud_reads_typed_values() {
        const EffectId slow = *rules.effect("Slow");
        world.set_recorded_events({EventKind::StatusApplied}).value();
        world.drain_events().value();
        world.apply(goblin, slow, With().duration(2s)).value();
        world.advance(500ms).value();
        const Span<Event> events = *world.drain_events();
        CHECK(events.size() == 1 && events[0].effect == slow && events[0].duration == 2s &&
              world.drain_events()->empty());
        CHECK(world.statuses(goblin)->at(0).remaining == 1500ms && world.effect_info(goblin, slow)->total == 0.6);
        CHECK(*rules.icon(slow) == "slow" && *rules.description(slow) == "Moves slower." &&
              *rules.label(*rules.ability("WarChant")) == "War Chant");
        CHECK(*world.values(*world.entities(), speed) == std::vector<double>{1, 0.6} &&
              world.vitals({goblin}, health)->at(0).max == 40);
        CHECK(*world.call(goblin, *rules.function("move_speed"), {10.0}) == 6 && *world.base(goblin, speed) == 1);
        CHECK(*world.has_tag(goblin, world.tags(goblin)->at(0).tag) && world.cues(goblin)->size() == 1);
        CHECK(world.instances(goblin)->size() == 2 && world.entity_info(goblin)->kit == *rules.kit("Goblin"));
        CHECK(world.anchor(goblin, health)->value == world.vital_by_role(goblin, Role::Health)->value);
        CHECK(rules.all<VitalId>()->at(0) == *rules.role(Role::Health) && *rules.fingerprint() != 0 &&
              *world.now() == 500ms);
    }

    void an_ai_picks_an_ability() {
        const AbilityId strike = *world.best_ability(goblin, hero);
        CHECK(strike == world.abilities(goblin)->at(0) && *world.score(goblin, strike, {hero}) > 0);
        const Activation blow = *world.launch(goblin, strike, With().target(hero));
        CHECK(*blow.user() == goblin && *blow.ability() == strike &&
              world.ability_info(goblin, strike)->cooldown == 1s);
        CHECK(world.can_activate(goblin, strike, {hero}) == Status::Cooldown && Error::last().wait == 1s);
    }

    void a_refused_preview_keeps_its_events() {
        world.equip(hero, *rules.item("TrailBoots")).value();
        const Preview preview = world.preview(Command::apply(hero, *rules.effect("Slow")));
        CHECK(preview.outcomes.status() == Status::Immune && preview.events.at(0).kind == EventKind::StatusBlocked);
    }

    void a_calculation_is_kept_until_it_is_replaced() {
        const EffectId blast = *rules.effect("Blast");
        const auto token = std::make_shared<int>();
        world
            .register_calculation("Falloff",
                                  [this, token](const Calculation &) { return world.drain(hero, health, 1); })
            .value();
        CHECK(says(world.apply(goblin, blast), Status::CalculationFailed, "cannot call into a world") &&
              token.use_count() == 2);
        world.register_calculation("Falloff", [](const Calculation &) { return Error::rejection("too far"); }).value();
        CHECK(says(world.apply(goblin, blast), Status::CalculationFailed, "rejected: too far") &&
              token.use_count() == 1);
#if defined(__cpp_exceptions)
        world.register_calculation("Falloff", [](const Calculation &) -> double { throw std::runtime_error("thrown"); })
            .value();
        CHECK(says(world.apply(goblin, blast), Status::CalculationFailed, "rejected: thrown"));
#endif
        CHECK(world.vital(goblin, health)->value == 40 && world.vital(hero, health)->value == 100);
    }

    void a_queue_is_recorded_and_replayed() {
        Queue queue = *Queue::create();
        const Ticket blow = *queue.push(Command::damage(goblin, 7));
        const Ticket dodge = *queue.push(Command::activate(goblin, *rules.ability("Dodge")));
        world.start_recording(true).value();
        CHECK(!*blow.is_done() && *world.run_queue(queue) == 2 && *blow.is_done());
        CHECK(blow.result()->hit.dealt == 7 && says(dodge.result(), Status::NotGranted, "Dodge"));
        World other = *World::create(rules);
        other.replay(*world.stop_recording()).value();
        CHECK(*other.state_hash() == *world.state_hash() && world.stop_recording()->empty());
    }

    void loot_and_casts_are_handed_on() {
        const HoldId boots = *world.hold(hero, CustomHold("Boots").modifier(speed, Operation::Add, 2));
        world.hold_saved(goblin, *world.save_custom_hold(boots)).value();
        CHECK(*world.value(goblin, speed) == 3);
        const Entity warrior = *world.spawn(*rules.kit("Warrior"));
        const AbilityId dodge = *rules.ability("Dodge");
        CHECK(world.cast_activation(warrior, dodge)->handle() == 0);
        world.activate(warrior, dodge).value();
        CHECK(*world.cast_activation(warrior, dodge)->user() == warrior);
    }

    void a_group_travels_and_a_snapshot_saves() {
        world.apply(goblin, *rules.effect("Slow"), With().source(hero)).value();
        world.set_label(goblin, "Rex").value();
        const Snapshot snapshot = *world.snapshot();
        const Bytes before = *world.save();
        const std::vector<Arrival> arrivals = *world.import_group(*world.export_group({goblin, hero}));
        CHECK(arrivals.size() == 2 && arrivals[1].old_entity == goblin && arrivals[0].new_entity != hero);
        CHECK(world.statuses(arrivals[1].new_entity)->at(0).source == arrivals[0].new_entity);
        CHECK(*world.label(arrivals[1].new_entity) == "Rex" && *snapshot.save() == before);
        CHECK(says(world.import_group(before), Status::WrongFormat, "not a statblock group"));
    }

    void a_calculation_sees_its_hit() {
        const Rules own = load_rules("effects.Zap.on_apply = [{ damage = 1, calculation = 'Falloff', "
                                     "tags = ['Hit.Critical'], params = { bonus = 4 } }]");
        world.reload(own).value();
        double seen = 0;
        world.register_calculation("Falloff", [&](const Calculation &c) {
            seen = *c.hit_has_tag(*own.tag("Hit")) && !*c.hit_has_tag(*own.tag("Mood"))
                       ? *c.hit_param(*own.param("bonus"))
                       : -1;
            return c.input;
        });
        world.apply(goblin, *own.effect("Zap")).value();
        CHECK(seen == 4);
    }

    void a_calculation_sees_the_hit_that_its_trigger_answers() {
        const Rules own =
            load_rules("effects.Zap.on_apply = [{ damage = 1, tags = ['Hit.Critical'], params = { bonus = 4 } }]\n"
                       "effects.Salve.duration = 5\n"
                       "effects.Salve.triggers = [{ on = 'damaged', do = [{ heal = 1, calculation = 'Falloff' }] }]");
        world.reload(own).value();
        double seen = 0;
        world.register_calculation("Falloff", [&](const Calculation &c) {
            const TagId hit = *own.tag("Hit");
            seen = *c.event_has_tag(hit) && !*c.hit_has_tag(hit) ? *c.event_param(*own.param("bonus")) : -1;
            return c.input;
        });
        world.apply(goblin, *own.effect("Salve")).value();
        world.apply(goblin, *own.effect("Zap")).value();
        CHECK(seen == 4);
    }

    void a_client_predicts_and_the_server_decides() {
        Server server = *Server::create();
        Client client = *Client::create(*world.rules());
        const ClientId player = *server.connect();
        server.show_all(player, true).value();
        server.set_view(player, hero, View::Owner).value();
        const auto is_unhurt = [&](WorldView view, const Request &request, Span<Entity> targets) {
            return (request.client == player && view.vital(targets[0], health)->value == 40) ||
                   Server::refuse(view, "already hurt");
        };
        const auto play_until = [&](ClientEventKind kind) {
            for (int frame = 0; frame < 20; frame++) {
                client.send_packets([&](Span<std::uint8_t> packet) { server.handle_packet(player, packet); }).value();
                server.advance(world, 50ms, is_unhurt).value();
                server.send_packets([&](ClientId, Span<std::uint8_t> packet) { client.handle_packet(packet).value(); })
                    .value();
                client.advance(50ms).value();
                while (const auto event = client.poll_event()) {
                    if (event->kind == kind) {
                        return *event;
                    }
                }
            }
            fail("the event never came", __FILE__, __LINE__);
        };

        play_until(ClientEventKind::Joined);
        const RequestId request = *client.activate(hero, *rules.ability("FrostBolt"), With().target(goblin));
        CHECK(client.vital_by_role(hero, Role::Stamina)->value == 80 && *client.owns(hero));
        CHECK(play_until(ClientEventKind::Confirmed).request == request && *client.value(goblin, speed) == 0.6);
        CHECK(server.poll_event().value_or(ServerEvent()).kind == ServerEventKind::Joined && server.poll_event());
        const Activated shot = *server.event_activated();
        CHECK(shot.targets == std::vector{goblin} && *shot.activation.user() == shot.request.user &&
              !server.poll_event());

        client.request(hero, *rules.ability("Strike"), With().target(goblin)).value();
        CHECK(play_until(ClientEventKind::Refused).refusal == Refusal::Target);
        CHECK(*client.event_message() == "already hurt" && client.abilities(goblin)->empty());
        server.set_default_view(player, View::Inspector).value();
        client.activate(hero, *rules.ability("Strike"), With().target(goblin)).value();
        const ClientEvent undone = play_until(ClientEventKind::Mispredicted);
        CHECK(undone.prediction == Prediction::Activation && undone.ability == *rules.ability("Strike"));
        CHECK(client.abilities(goblin)->size() == 1 && !*client.owns(goblin));
        client.predict_surface(hero, *rules.surface("Mud")).value();
        CHECK(*client.value(hero, speed) == 0.6 && client.connection()->is_connected);
        server.disconnect(player, "bedtime").value();
        play_until(ClientEventKind::Left);
        CHECK(client.reason()->find("bedtime") != std::string::npos);
    }
};

} // namespace

int main() {
    const Rules rules = load_rules();
    const std::array tests = {&Fixture::a_move_hands_ownership_over,
                              &Fixture::an_inspector_gives_its_address,
                              &Fixture::an_error_outlives_later_ones,
                              &Fixture::lists_and_text_grow_to_fit,
                              &Fixture::a_hud_reads_typed_values,
                              &Fixture::an_ai_picks_an_ability,
                              &Fixture::a_refused_preview_keeps_its_events,
                              &Fixture::a_calculation_is_kept_until_it_is_replaced,
                              &Fixture::a_queue_is_recorded_and_replayed,
                              &Fixture::loot_and_casts_are_handed_on,
                              &Fixture::a_group_travels_and_a_snapshot_saves,
                              &Fixture::a_calculation_sees_its_hit,
                              &Fixture::a_calculation_sees_the_hit_that_its_trigger_answers,
                              &Fixture::a_client_predicts_and_the_server_decides};
    for (const auto test : tests) {
        (Fixture{rules}.*test)();
        CHECK(statblock_object_count() == 1);
    }
    std::printf("%zu passed, 0 failed\n", tests.size());
}
