import inspect
import math
import pickle
import random
import re
from collections.abc import Callable

import pytest

import statblock
from statblock import Command, CustomHold, Entity, Layer, Rules, UnknownNameError, World

Call = Callable[[World, Entity], object]

MISTAKES: list[tuple[Call, type[Exception], str]] = [
    (lambda w, e: w.apply(e, "Slwo"), UnknownNameError, "did you mean `Slow`?"),
    (lambda w, e: w.damage(e, 1, type="Fier"), UnknownNameError, "did you mean `Fire`?"),
    (lambda w, e: w.values("Movespeed"), UnknownNameError, "did you mean `MoveSpeed`?"),
    (lambda w, e: w.rules.kit("Clerc"), UnknownNameError, "did you mean `Cleric`?"),
    (lambda w, e: w.apply(e, "Slow", magnitud=1), TypeError, 'unknown option "magnitud"; did you mean "magnitude"?'),
    (lambda w, e: w.hold(e, "Slow", duration=1), TypeError, 'unknown option "duration"; write one of source, '),
    (lambda w, e: w.heal(e, 1, type="Fire"), TypeError, 'unknown option "type"'),
    (lambda w, e: w.batch([Command.damage(e, 1, sorce=e)]), TypeError, 'did you mean "source"?'),
    (lambda w, e: w.spawn(magnitude=2), TypeError, "only with a kit"),
    (lambda w, e: w.vital_by_role(e, "Health"), ValueError, 'did you mean "health"?'),
    (lambda w, e: w.set_recorded_events(["dead"]), ValueError, 'did you mean "died"?'),
    (lambda w, e: w.pools("Health", part="maks"), ValueError, 'did you mean "max"?'),
    (lambda w, e: w.value("MoveSpeed", e), TypeError, "`entity` must be an Entity, not str"),
    (lambda w, e: w.value(e, None), TypeError, "`attribute` must be a str, not None"),
    (lambda w, e: w.release(e), TypeError, "`hold` must be a HoldId, not Entity"),
    (lambda w, e: w.damage(e, "5"), TypeError, "`amount` must be a number, not str"),
    (lambda w, e: w.damage(e, 5, tags="Fire"), TypeError, "`tags` must be a list, not str"),
    (lambda w, e: w.damage(e, 5, parts=[1]), TypeError, "`parts` must be a dict, not list"),
    (lambda w, e: w.damage(e, 5, origin=(1, 2)), ValueError, "`origin` must be three numbers, not (1, 2)"),
    (lambda w, e: w.values("Armour", iter([e])), TypeError, "`entities` must be a list, not list_iterator"),
    (lambda w, e: w.apply(e, "Slow", stacks=1.5), TypeError, "`stacks` must be a whole number"),
    (lambda w, e: w.apply(e, "Slow", stacks=-1), ValueError, "to 4294967295, not -1"),
    (lambda w, e: w.advance(math.nan), ValueError, "`seconds` must be a number of seconds, at least 0, not nan"),
    (lambda w, e: w.damage(e, math.inf), statblock.InvalidError, "must be a finite number"),
    (lambda w, e: w.batch([("kill", e)]), TypeError, "`commands[..]` must be a Command, not tuple"),
    (lambda w, e: w.hold_custom(e, CustomHold("a", effects=["Slow"])), TypeError, "must be a `CustomEffect`, not str"),
    (lambda w, e: w.rules.data("Slow", "tint"), TypeError, "such as `rules.effect(name)` gives, not str"),
    (lambda w, e: w.load(b"statblk"), statblock.SaveError, ""),
    (lambda w, e: World("adventure"), TypeError, "`rules` must be of type Rules, not str"),
    (lambda w, e: World(w.rules).is_dead(e), statblock.ForeignError, "another world"),
    (lambda w, e: Rules.pack("adventur"), statblock.RulesError, "adventure"),
    (lambda w, e: Rules.from_path("no such file.toml"), statblock.RulesError, "no such file.toml"),
]


@pytest.mark.parametrize(("call", "exception", "words"), MISTAKES)
def test_a_mistake_is_named_and_changes_nothing(
    world: World, hero: Entity, call: Call, exception: type[Exception], words: str
) -> None:
    before = world.state_hash()
    with pytest.raises(exception, match=re.escape(words) or None):
        call(world, hero)
    assert world.state_hash() == before


def test_mistakes_in_rules_come_with_their_places() -> None:
    layers = [Layer({"game.toml": "\neffects.Slow.duraton = 2"})]
    with pytest.raises(statblock.RulesError) as raised:
        Rules(layers)
    [found] = raised.value.diagnostics
    assert (found.severity, found.file, found.line, found.column) == ("error", "game.toml", 2, 14)
    assert "duration" in found.help
    assert Rules.check(layers) == (None, [found])


def test_exceptions_pickle_with_what_they_carry(world: World, hero: Entity) -> None:
    with pytest.raises(UnknownNameError) as unknown:
        world.apply(hero, "Slwo")
    assert pickle.loads(pickle.dumps(unknown.value)).suggestion == "Slow"
    refusal = pickle.loads(pickle.dumps(world.preview(Command.modify(hero, "Stamina", -500)).refusal))
    assert (type(refusal), refusal.subject) == (statblock.UnpaidError, "Stamina")


def test_no_arguments_make_any_method_panic(world: World, hero: Entity) -> None:
    """A panic would be a `BaseException`, which nothing here catches."""
    odd = [None, True, -1, 2**70, 1e308, math.nan, "", "\0", "\ud800", "é" * 999, b"x", [], [[]], {1: 2}, object()]
    plausible = [hero] * 6 + [1, 0.5, "Slow", "Health", "Armour", "FrostBolt", [hero], world.apply(hero, "Haste")]
    options = ["source", "magnitude", "params", "origin", "hit_data", "duration", "stacks", "targets", "parts"]
    dice = random.Random(1)
    successes = 0
    for owner in (world, world.rules):
        for name, method in inspect.getmembers(owner, inspect.isroutine):
            if name.startswith("_") or name in ("despawn", "from_path"):
                continue
            parameters = inspect.signature(method).parameters.values()
            count = sum(parameter.kind is parameter.POSITIONAL_OR_KEYWORD for parameter in parameters)
            takes_options = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
            for _ in range(60 if count else 1):
                keywords = {dice.choice(options): dice.choice(odd + plausible)} if takes_options else {}
                try:
                    method(*dice.choices(odd + plausible * 2, k=count), **keywords)
                    successes += 1
                except (statblock.StatblockError, TypeError, ValueError):
                    pass
    assert successes > 200
