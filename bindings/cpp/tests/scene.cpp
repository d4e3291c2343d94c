// Plays crates/statblock-determinism/src/bin/bindings_scene.rs through the C++ binding.

#include "support.hpp"

#include <cinttypes>

using namespace statblock;
using namespace std::chrono_literals;

namespace {

struct Scene {
    Rules rules = load_rules();
    World world = *World::create(rules, 7);
    Entity hero{}, boss{};

    template <class T> T step(Result<T> result) {
        const std::size_t count = world.drain_events()->size();
        for (std::size_t index = 0; index < count; index++) {
            std::puts(world.event_text(index)->c_str());
        }
        std::printf("%016" PRIx64 "\n", *world.state_hash());
        return std::move(result).value();
    }

    void begin() {
        const auto falloff = [power = *rules.attribute("AttackPower"), radius = *rules.param("radius"),
                              health = *rules.vital("Health")](const Calculation &c) {
            const double aim = c.hit_data.position.y + c.hit_data.normal.z * static_cast<double>(c.hit_data.part);
            return (c.input * *c.captured(power) + aim) / (*c.param(radius) + c.origin.x) +
                   c.view().vital(c.target, health)->value / 100;
        };
        world.register_calculation("Falloff", falloff).value();
        hero = step(world.spawn(*rules.kit("Warrior")));
        boss = step(world.spawn());
        step(world.set_kit(boss, *rules.kit("Boss")));
    }

    void play_effects() {
        const With slow = With().source(boss).magnitude(0.5).duration(2500ms).source_kind(SourceKind::Ability);
        const InstanceId slowed = step(world.apply(hero, *rules.effect("Slow"), slow));
        step(world.apply(boss, *rules.effect("Venom"), With().stacks(2).param(*rules.param("bite"), 1.5)));
        const HitData skull{{0, 2, 0}, {0, 0, 4}, 3};
        step(world.apply(boss, *rules.effect("Blast"), With().source(hero).origin({2, 0, 0}).hit_data(skull)));
        step(world.apply(hero, *rules.effect("Hex")));
        step(world.advance(1500ms));
        step(world.remove(slowed));
        CHECK(step(world.cleanse(boss, *rules.tag("Status.Debuff"), 1)) == 1);
    }

    void play_holds() {
        step(world.release(step(world.hold(hero, *rules.effect("Haste"), With().magnitude(0)))));
        const CustomHold bow = CustomHold("Yew bow")
                                   .modifier(*rules.attribute("AttackPower"), Operation::Increase, 0.25)
                                   .effect(*rules.effect("Focused"), With().magnitude(1.5).source(boss))
                                   .tag(*rules.tag("Surface.Ice"))
                                   .ability(*rules.ability("Arrow"), With().param(*rules.param("rank"), 3));
        step(world.hold(hero, bow));
        step(world.equip(hero, *rules.item("IronPlate")));
        CHECK(step(world.unequip(hero, *rules.item("IronPlate"))));
        step(world.enter(hero, *rules.area("PoisonBog"), With().magnitude(2)));
        step(world.stand(hero, *rules.surface("Mud")));
        step(world.tag(hero, *rules.tag("Mood.Angry")));
        step(world.set_cross_affects(false));
        step(world.untag(hero, *rules.tag("Mood.Angry")));
        step(world.emit(hero, *rules.tag("Event.Shout"), With().source(boss).magnitude(9)));
        step(world.tick(hero, *rules.clock("turn")));
        step(world.set_time_scale(hero, 0.5));
        step(world.advance(seconds(2.1)));
        step(world.leave(hero, *rules.area("PoisonBog")));
        step(world.step_off(hero));
    }

    void play_fight() {
        const VitalId stamina = *rules.vital("Stamina");
        step(world.modify(hero, stamina, -12));
        CHECK(step(world.drain(hero, stamina, 500)) == 88);
        step(world.set(hero, stamina, 33));
        step(world.fill(hero, stamina));
        const With blow = With().source(boss).tag(*rules.tag("Hit.Critical")).param(*rules.param("bonus"), 2);
        step(world.damage(hero, 10, *rules.damage_type("Physical"), blow));
        CHECK(step(world.heal(hero, 5, With().source(hero))).dealt == 5);
        step(world.activate(hero, *rules.ability("Dodge")));
        step(world.cancel(hero, *rules.ability("Dodge")));
        Activation shot = step(world.launch(hero, *rules.ability("Arrow"), With().target(boss).target(hero)));
        shot = *world.load_activation(*world.save_activation(shot));
        step(world.report_hit(shot, boss, With().origin({1, 0, 0})));
        step(world.batch({Command::equip(boss, *rules.item("IronPlate")), Command::modify(boss, stamina, -1)}));
        step(world.kill(boss, hero));
        step(world.revive(boss, 0.25));
    }

    void play_bulk() {
        step(world.set_bulk(boss, true));
        const BulkId run = step(world.apply_bulk(*rules.compile_bulk(*rules.effect("Frost"), With().magnitude(4))));
        step(world.apply_bulk(*rules.compile_bulk(*rules.effect("Chill")), {hero, boss}));
        step(world.advance(1200ms));
        step(world.stop_bulk(run));
    }

    void play_saves() {
        const Snapshot snapshot = *world.snapshot();
        const Bytes saved = *world.save(Format::Json);
        step(world.despawn(boss));
        step(world.restore(snapshot));
        step(world.import_entity(*world.export_entity(hero)));
        step(world.load(saved));
        step(world.reload(load_rules("attributes.Armour.base = 5")));
        step(world.reseed(11));
        step(world.apply(boss, *rules.effect("Venom")));
        step(world.advance(9s));
    }
};

} // namespace

int main() {
    {
        Scene scene;
        scene.begin();
        scene.play_effects();
        scene.play_holds();
        scene.play_fight();
        scene.play_bulk();
        scene.play_saves();
    }
    CHECK(statblock_object_count() == 0);
}
