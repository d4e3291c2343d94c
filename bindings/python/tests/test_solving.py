import pickle
import re

import pandas as pd
import polars as pl
import pytest

from statblock import Rules, Scenario, SimulationError, solve, worth

# Each hits for its `Power` every 10 s, and starts within a reaction time. So the one who needs fewer hits wins.
RULES = """
attributes = { Power = 10, Luck = 1 }
vitals.Health = 30
abilities.Hit = { cooldown = 10, do = [{ damage = "source.Power" }] }
kits = { Red = { abilities = ["Hit"], base.Power = 10 }, Blue.abilities = ["Hit"] }
"""
POWER = "kits.Red.base.Power"


@pytest.fixture(scope="module")
def duel() -> Scenario:
    return Scenario("spawn red Red \n spawn blue Blue", rules=Rules.from_toml(RULES))


def test_it_finds_where_a_side_starts_to_win_every_fight(duel: Scenario) -> None:
    solution = solve(duel, POWER, (12, 18), step=1, win_rate=0.8, seeds=60)
    [answer] = solution.answers
    assert (answer.kind, answer.low, answer.high) == ("jump", 14, 15)
    assert pd.DataFrame(solution.table()).set_index(POWER)["value"][15] == 1
    assert "<svg" in solution._repr_html_()
    assert pickle.loads(pickle.dumps(solution)) == solution
    assert solve(duel, POWER, (12, 18), step=1, side="blue", win_rate=0.8, seeds=60).answers == []


def test_it_finds_a_length(duel: Scenario) -> None:
    [answer] = solve(duel, POWER, (28, 32), step=1, length=5, seeds=30).answers
    assert (answer.low, answer.high) == (29, 30)


def test_it_ranks_attributes(duel: Scenario) -> None:
    ranking = worth(duel, "red", {"Luck": 5, "Power": 5}, seeds=30)
    power, luck = ranking.attributes
    assert (power.attribute, power.before, power.after, luck.changed_fights) == ("Power", 10, 15, 0)
    assert ranking.win_rate.value + power.win_rate.value == pytest.approx(1)
    change = pl.DataFrame(ranking.table()).filter(attribute="Power", measure="length_change")["value"].item()
    assert change == power.length.value == pytest.approx(-10, abs=0.5)
    assert "Power" in repr(ranking)


@pytest.mark.parametrize(
    ("settings", "exception", "words"),
    [
        ({"between": (9, 1)}, SimulationError, "must go upward"),
        ({"between": (1, 2, 3)}, ValueError, "the lowest and the highest"),
        ({"side": "rde"}, SimulationError, "did you mean `red`?"),
        ({"side": "red", "length": 5}, ValueError, "give one goal"),
        ({"win_rate": 50}, SimulationError, "from 0 to 1"),
        ({"winrate": 0.5}, TypeError, 'did you mean "win_rate"?'),
    ],
)
def test_a_wrong_search_is_named(
    duel: Scenario, settings: dict[str, object], exception: type[Exception], words: str
) -> None:
    with pytest.raises(exception, match=re.escape(words)):
        solve(duel, POWER, **{"between": (1, 9)} | settings)
