import pickle
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

from statblock import Results, Rules, Scenario, SimulationError, SimulationWarning, _waiting, _workers, simulate

DUEL = "examples/balance.scenario"
HEALTH, ARMOUR = "kits.Witch.base.MaxHealth", "kits.Fencer.base.Armour"

pytestmark = pytest.mark.usefixtures("examples")


def from_program(*arguments: str) -> str:
    command = [sys.executable, "-m", "statblock", "sim", DUEL, "--threads=1", "--part=part.json", *arguments]
    subprocess.run(command, check=True, capture_output=True)
    return Path("part.json").read_text("utf-8")


def test_results_are_those_of_the_program_to_the_byte(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(_workers, "TASK_SECONDS", 0)
    assert simulate(DUEL, seeds=40, threads=7).to_part() == from_program("--seeds=40")
    results = simulate(
        DUEL,
        seeds=range(5, 15),
        sweep={HEALTH: [240, 200.5, 240], ARMOUR: "0..20:10"},
        sides=["witch", ["fencer"]],
        aim={"Mend": "user"},
        limit=24,
        reaction=0.5,
        best=True,
    )
    flags = [
        "--seeds=5..14",
        "--side=witch",
        "--side=fencer",
        "--aim=Mend=user",
        "--limit=24",
        "--reaction=0.5",
        "--best",
    ]
    assert results.to_part() == from_program(*flags, f"--sweep={HEALTH}=200.5,240", f"--sweep={ARMOUR}=0,10,20")


def test_a_priority_list_decides_what_is_used() -> None:
    lines = Path(DUEL).read_text() + "priority witch Ember\n"
    table = pl.DataFrame(simulate(Scenario(lines, path=DUEL), seeds=3).table())
    assert table.filter(measure="uses", who="witch")["what"].to_list() == ["Ember"]


def test_a_long_run_shows_a_bar(capsys: pytest.CaptureFixture[str], monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(_waiting, "_BAR_DELAY", 0)
    simulate(DUEL, seeds=4, progress=False)
    assert capsys.readouterr().err == ""
    simulate(DUEL, seeds=4)
    assert "100%" in capsys.readouterr().err


def test_the_last_seed_of_all_can_be_fought() -> None:
    seeds = range(2**64 - 3, 2**64)
    assert simulate(DUEL, seeds=seeds).seeds() == [seeds]


def test_pandas_and_polars_take_the_table() -> None:
    table = simulate(DUEL, seeds=10, sweep={HEALTH: [1, 10_000]}, limit=60).table()
    assert list(table) == [HEALTH, "measure", "who", "what", "value", "low", "high", "deviation", "fights"]
    frame = pd.DataFrame(table)
    assert frame.query("measure == 'win_rate' and who == 'witch'")["value"].tolist() == [0, 1]
    assert [frame[name].dtype.kind for name in (HEALTH, "value", "low", "deviation", "fights")] == list("ffffi")
    other = pl.DataFrame(table)
    assert other.filter(measure="win_rate", who="fencer")["value"].to_list() == [1, 0]
    assert other.dtypes == [pl.Float64, *[pl.String] * 3, *[pl.Float64] * 4, pl.Int64]
    assert other["value"].null_count() == frame["value"].isna().sum() == 2


def test_names_stay_text_in_the_table_and_the_charts() -> None:
    name = "=<script>é, b"
    rules = f"""
        vitals.Health = 9
        abilities."{name}" = {{ cooldown = 1, do = [{{ damage = 5 }}] }}
        kits.Any.abilities = ["{name}"]
    """
    results = simulate(Scenario("spawn a Any \n spawn b Any", rules=Rules.from_toml(rules)), seeds=3)
    assert name in results.table()["what"]
    charts = results._repr_html_()
    assert "=&lt;script&gt;é, b" in charts
    assert 'class="sim-bar' in charts
    assert re.findall(r"<script|<html|\nbody ", charts) == []


def test_results_print_merge_and_pickle() -> None:
    whole, first, second = (simulate(DUEL, seeds=seeds) for seeds in (6, 2, range(3, 7)))
    assert first.merged(second) == whole == pickle.loads(pickle.dumps(whole)) == Results(whole.to_part()) != first
    assert repr(whole).startswith("fencer against witch\n6 fights")
    with pytest.raises(SimulationError, match="would count twice"):
        whole.merged(first)


def test_neither_table_library_nor_dask_is_imported() -> None:
    program = f"import sys, statblock; statblock.simulate({DUEL!r}, seeds=1).table(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], check=True, capture_output=True, text=True).stdout
    assert {"pandas", "polars", "dask", "distributed", "tqdm"} & set(modules.split()) == {"tqdm"}


def test_what_weakens_the_results_is_a_warning() -> None:
    with pytest.warns(SimulationWarning, match="`dummy` has no ability"):
        simulate(Scenario("use adventure \n spawn hero Warrior \n spawn dummy"), seeds=1)


@pytest.mark.parametrize(
    ("settings", "exception", "words"),
    [
        ({"sweep": {"kits.Wich.base.MaxHealth": [1]}}, SimulationError, "Witch"),
        ({"sweep": {HEALTH: 5}}, TypeError, "must be of type Iterable or str, not int"),
        ({"sweep": {HEALTH: []}}, ValueError, "has no values"),
        ({"sweep": {HEALTH: [float("nan")]}}, SimulationError, f"in the sweep of `{HEALTH}`: `nan` is not a number"),
        ({"sweep": {HEALTH: range(10**12)}}, SimulationError, "at most 1000 values"),
        ({"sides": ["fencer", "wich"]}, SimulationError, "did you mean `witch`?"),
        ({"sides": "fencer"}, TypeError, "`sides` must be a list"),
        ({"aim": {"Mend": "friend"}}, SimulationError, "ally"),
        ({"sweeps": {}}, TypeError, 'unknown option "sweeps"; did you mean "sweep"?'),
        ({"seeds": 0}, ValueError, "`seeds` must be 1 to"),
        ({"seeds": range(1, 9, 2)}, ValueError, "in a row"),
        ({"seeds": 1e4}, TypeError, "`seeds` must be"),
        ({"limit": "1m"}, TypeError, "`limit` must be a number of seconds, not str"),
        ({"threads": 0}, ValueError, "at least 1"),
        ({"client": "tcp://scheduler"}, TypeError, "must be a `distributed.Client`, not str"),
    ],
)
def test_a_wrong_setting_is_named(settings: dict[str, object], exception: type[Exception], words: str) -> None:
    with pytest.raises(exception, match=re.escape(words)):
        simulate(DUEL, **settings)


def test_a_wrong_scenario_is_named() -> None:
    with pytest.raises(FileNotFoundError):
        simulate("missing.scenario")
    with pytest.raises(ValueError, match=r"Scenario\(text\)"):
        simulate("use adventure \n spawn hero")
    with pytest.raises(SimulationError, match="Warrior"):
        simulate(Scenario("use adventure \n spawn a Warior \n spawn b"))
    with pytest.raises(SimulationError, match=r"missing\.toml"):
        Scenario('use "missing.toml"')
