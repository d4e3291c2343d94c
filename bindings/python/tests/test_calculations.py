import gc
import weakref

import pytest

import statblock
from statblock import CalculationContext, Command, HitData, Rules, World

RULES = """
attributes.Power = 4
vitals.Health = 100
tags = ["Kind.Sharp"]
damage.params.pierce = 0
calculations.Own.native = true
effects.Shot.params.bonus = 1
effects.Shot.on_apply = [{ damage = 20, calculation = "Own", tags = ["Kind.Sharp"], params = { pierce = 3 } }]
effects.Bleed = { duration = 100, period = 1, on_pulse = [{ damage = 1, calculation = "Own" }] }
"""


@pytest.fixture
def world() -> World:
    return World(Rules.from_toml(RULES))


def test_a_function_sees_its_context_and_gives_the_number(world: World) -> None:
    archer, target = world.spawn(), world.spawn()
    hit_data = HitData((1, 2, 3), (0, 1, 0), 2**63)

    def shot(context: CalculationContext) -> float:
        assert (context.source, context.target, context.effect, context.ability) == (archer, target, "Shot", None)
        assert (context.origin, context.hit_data, context.magnitude, context.stacks) == ((7, 8, 9), hit_data, 5, 1)
        assert (context.index, context.attribute, context.vital, context.is_lasting) == (0, None, None, False)
        assert (context.hit.has("Kind"), context.hit.param("pierce"), context.event) == (True, 3, None)
        assert "Kind.Sharp" in context.hit.tags
        assert (context.world.vital(target, "Health").value, context.captured_vital("Health")) == (100, 100)
        return context.input + context.param("bonus") * context.captured("Power")

    world.register("Own", shot)
    world.apply(target, "Shot", source=archer, magnitude=5, params={"bonus": 2}, origin=(7, 8, 9), hit_data=hit_data)
    assert world.vital(target, "Health").value == 72


def test_its_exception_reaches_the_caller_and_undoes_the_command(world: World) -> None:
    target = world.spawn()
    world.register("Own", lambda context: context.input / 0)
    before = world.state_hash()
    shot = Command.apply(target, "Shot")
    for call in (lambda: world.run(shot), lambda: world.batch([shot]), lambda: world.preview(shot)):
        with pytest.raises(ZeroDivisionError) as raised:
            call()
        assert raised.traceback[-1].name == "<lambda>"
    assert world.state_hash() == before


def test_an_exception_in_a_pulse_skips_that_pulse_and_is_raised_after_the_span(world: World) -> None:
    target = world.spawn()
    world.register("Own", lambda context: 1 / (context.world.now() != 3))
    world.apply(target, "Bleed")
    with pytest.raises(ZeroDivisionError):
        world.advance(50)
    assert (world.now(), world.vital(target, "Health").value) == (50, 51)
    [failed] = [event for event in world.drain_events() if event.kind == "pulse_failed"]
    assert (failed.time, failed.failure.calculation) == (3, "Own")
    assert "ZeroDivisionError" in failed.failure.reason


def test_mistakes_in_a_calculation_are_named(world: World) -> None:
    target = world.spawn()
    with pytest.raises(statblock.CalculationFailedError) as refused:
        world.apply(target, "Shot")
    assert refused.value.failure == statblock.Failure("effects.Shot.on_apply[0]", "Own", "not registered")
    with pytest.raises(statblock.UnknownNameError, match="`Own`"):
        world.register("Onw", abs)
    world.register("Own", lambda _: None)
    with pytest.raises(TypeError, match=r"`Own\(context\)` must be a number, not None"):
        world.apply(target, "Shot")
    world.register("Own", lambda _: world.value(target, "Power"))
    with pytest.raises(RuntimeError, match=r"context\.world"):
        world.apply(target, "Shot")


def test_a_context_that_is_kept_does_not_answer(world: World) -> None:
    target = world.spawn()
    kept = []
    world.register("Own", lambda context: kept.append(context) or kept[0].captured("Power"))
    world.apply(target, "Shot")
    for call in (kept[0].world.now, lambda: world.apply(target, "Shot")):
        with pytest.raises(RuntimeError, match="until its calculation returns"):
            call()


def test_a_world_that_its_calculation_refers_to_is_collected() -> None:
    world = World(Rules.from_toml(RULES))
    world.register("Own", lambda _, owner=world: 1)
    reference = weakref.ref(world)
    del world
    gc.collect()
    assert reference() is None
