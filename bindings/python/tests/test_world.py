import inspect
import math
from pathlib import Path

import numpy as np
import pytest

import statblock
from statblock import Command, CustomHold, CustomModifier, Entity, Layer, Rules, World, events


def test_an_effect_changes_a_value_until_it_expires(world: World) -> None:
    hero = world.spawn()
    world.apply(hero, "Slow", magnitude=0.5, duration=2)
    assert world.value(hero, "MoveSpeed") == 0.5
    assert world.advance(2) == 0
    assert world.value(hero, "MoveSpeed") == 1


def test_events_have_a_class_for_each_kind(world: World) -> None:
    goblin = world.spawn("Goblin")
    world.set_recorded_events(["damaged", "died"])
    world.drain_events()
    world.advance(1.5)
    result = world.damage(goblin, 10_000)
    assert world.events()[1] == events.Died(1.5, goblin, killer=None)
    damaged, died = world.drain_events()
    assert isinstance(damaged, events.Damaged)
    assert (damaged.kind, damaged.result, died.kind) == ("damaged", result, "died")
    assert world.drain_events() == []


def test_a_batch_happens_whole_or_not_at_all(world: World, hero: Entity) -> None:
    before = world.state_hash()
    with pytest.raises(statblock.UnpaidError) as refused:
        world.batch([Command.equip(hero, "IronPlate"), Command.modify(hero, "Stamina", -500)])
    assert (refused.value.index, refused.value.subject, world.state_hash()) == (1, "Stamina", before)
    hold, nothing = world.batch([Command.equip(hero, "IronPlate"), Command.modify(hero, "Stamina", -5)])
    assert (world.find_hold(hold)[1].name, nothing) == ("IronPlate", None)
    assert world.run(Command.unequip(hero, "IronPlate")) is True


def test_a_preview_tells_what_the_command_then_does(world: World, hero: Entity) -> None:
    world.drain_events()
    blow = Command.damage(hero, 30, type="Physical")
    seen, both = world.preview(blow), world.preview_batch([blow, Command.fill(hero, "Stamina")])
    assert (seen.value, seen.events, seen.refusal) == (world.run(blow), world.drain_events(), None)
    assert both.value == [seen.value, None]
    refused = world.preview(Command.modify(hero, "Stamina", -500))
    assert (refused.value, type(refused.refusal)) == (None, statblock.UnpaidError)


def test_can_activate_is_a_flag_and_why_not_has_the_reason(world: World, hero: Entity) -> None:
    goblin = world.spawn("Goblin")
    assert world.can_activate(hero, "FrostBolt", target=goblin) is True
    world.set_cooldown(hero, "FrostBolt", 2)
    assert world.can_activate(hero, "FrostBolt", target=goblin) is False
    refusal = world.why_not(hero, "FrostBolt", target=goblin)
    assert isinstance(refusal, statblock.CooldownError)
    assert (refusal.kind, refusal.wait) == ("cooldown", 2)


def test_an_explanation_has_each_step(world: World, hero: Entity) -> None:
    hold = world.stand(hero, "Mud")
    why = world.explain(hero, "MoveSpeed")
    [mud] = [part for part in why.contributions if part.name == "Slow"]
    assert (why.attribute, why.base, why.value) == ("MoveSpeed", 1, 0.6)
    assert (mud.hold, mud.held_by, mud.stacks, mud.inactive, mud.source) == (hold, "surface Mud", 1, None, None)
    assert "surface Mud" in str(why)


def test_many_entities_read_into_an_array() -> None:
    world = World(Rules.from_toml("attributes.Power = 1 \n vitals.Health = 50"))
    crowd = [world.spawn() for _ in range(5)]
    for index, entity in enumerate(crowd):
        world.add_base(entity, "Power", index)
        world.damage(entity, 10 * index)
    power = world.values("Power")
    assert (power.dtype, power.tolist(), power.flags.writeable) == (np.float64, [1, 2, 3, 4, 5], True)
    assert world.values("Power", np.array(crowd)[power > 3]).tolist() == [4, 5]
    assert world.values("Power", []).shape == (0,)
    assert world.pools("Health", crowd[::-2]).tolist() == [10, 30, 50]
    assert world.pools("Health", crowd[1:2], part="fraction").tolist() == [0.8]
    assert world.pools("Health", crowd[1:2], part="max").tolist() == [50]
    world.despawn(crowd[0])
    with pytest.raises(statblock.StaleError):
        world.values("Power", crowd)


def test_a_pool_that_an_entity_lacks_is_nan() -> None:
    world = World(Rules.from_toml("vitals = { Health = 50, Mana = 9 } \n kits.Brute.vitals = ['Health']"))
    np.testing.assert_equal(world.pools("Mana", [world.spawn(), world.spawn("Brute")]), [9, math.nan])


def test_numpy_scalars_serve_as_numbers(world: World, hero: Entity) -> None:
    world.apply(hero, "Slow", magnitude=np.float32(0.5), duration=np.int64(2), stacks=np.int64(1), origin=np.ones(3))
    assert (world.value(hero, "MoveSpeed"), world.remaining(hero, "Slow")) == (0.5, 2)


def test_a_bulk_effect_takes_options_when_it_is_compiled() -> None:
    rules = Rules.from_toml("vitals.Health = 50 \n effects.Acid.on_apply = [{ vital = 'Health', add = '-magnitude' }]")
    world = World(rules)
    crowd = [world.spawn(), world.spawn()]
    world.apply_bulk_to(rules.compile_bulk("Acid", magnitude=7), crowd[1:])
    assert world.pools("Health").tolist() == [50, 43]


def test_a_custom_hold_is_built_read_and_stored(world: World, hero: Entity) -> None:
    boots = CustomHold("Boots", modifiers=[CustomModifier("MoveSpeed", "add", 0.25)])
    hold = world.hold_custom(hero, boots)
    assert (world.value(hero, "MoveSpeed"), world.custom_hold(hold)) == (1.25, boots)
    assert world.load_custom_hold(world.save_custom_hold(boots)) == (boots, [])


def test_a_formula_reads_named_entities(world: World, hero: Entity) -> None:
    assert world.evaluate("2 * who.MoveSpeed", {"who": hero}) == 2
    with pytest.raises(statblock.InvalidError, match="MoveSpeed"):
        world.evaluate("who.MoveSped", {"who": hero})


def test_the_seed_decides_the_rolls() -> None:
    rules = Rules.from_toml("vitals.Health = 1e9 \n effects.Die.on_apply = [{ damage = 'roll(1, 1000000)' }]")

    def rolled(world: World) -> float:
        world.apply(world.spawn(), "Die")
        return float(world.pools("Health")[0])

    reseeded = World(rules)
    reseeded.reseed(2**64 - 1)
    assert rolled(reseeded) == rolled(World(rules, seed=2**64 - 1)) != rolled(World(rules))


def test_rules_load_from_layers_and_tell_what_they_define(tmp_path: Path) -> None:
    (tmp_path / "own.toml").write_text("effects.Slow.data.tint = 'blue'", "utf-16")
    rules = Rules([Layer.pack("adventure"), Layer.from_path(tmp_path), Layer({"a.toml": "attributes.Luck = 7"})])
    assert rules.data(rules.effect("Slow"), "tint") == "blue"
    assert "Luck" in rules.names(statblock.AttributeId)
    assert rules.numbers()["attributes.Luck.base"] == 7
    assert Rules.from_toml(rules.to_toml()) == rules != Rules.pack("adventure")
    assert "adventure" in Rules.packs()
    assert (rules.effect_label("Slow").icon, rules.ability_label("Mend").name) == ("slow", "Mend")
    assert rules.role("health") == "Health"


def test_events_keep_their_names_through_a_reload() -> None:
    world = World(Rules.from_toml("effects.Old.duration = 9 \n effects.Kept.duration = 9"))
    hero = world.spawn()
    world.set_recorded_events(["status_applied", "status_removed"])
    world.apply(hero, "Old")
    new = Rules.from_toml("effects.Kept.duration = 9")
    assert (world.reload(new), world.rules) == ([statblock.Change("effects", "Old", None)], new)
    world.apply(hero, "Kept")
    happened = [(event.kind, event.effect) for event in world.drain_events()]
    assert happened == [("status_applied", "Old"), ("status_removed", "Old"), ("status_applied", "Kept")]


def test_everything_public_has_a_docstring() -> None:
    exported = [getattr(statblock, name) for name in statblock.__all__]
    classes = [item for item in exported if inspect.isclass(item)]
    methods = [method for item in classes for name, method in inspect.getmembers(item, callable) if name[0] != "_"]
    assert len(methods) > 150
    assert [item for item in classes + methods if not item.__doc__ and inspect.getmodule(item)] == []
    assert "`magnitude=`: Its strength" in World.apply.__doc__
