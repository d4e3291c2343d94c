from pathlib import Path

import pytest

from statblock import Results, SimulationError, simulate

DUEL = "examples/balance.scenario"
HEALTH = "kits.Witch.base.MaxHealth"
SWEEP = {HEALTH: [200, 220, 240]}

pytestmark = pytest.mark.usefixtures("examples")


def stop(_done: int, _total: int) -> None:
    raise KeyboardInterrupt


def stored() -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in Path("parts").iterdir()}


def test_an_interrupted_run_fights_only_what_is_missing() -> None:
    with pytest.raises(KeyboardInterrupt):
        simulate(DUEL, seeds=10, sweep=SWEEP, threads=1, resume="parts", progress=stop)
    [part] = stored().values()
    kept = sum(map(len, Results(part.decode()).seeds()))

    reports = []
    resumed = simulate(DUEL, seeds=10, sweep=SWEEP, resume="parts", progress=lambda *counts: reports.append(counts))
    assert resumed == simulate(DUEL, seeds=10, sweep=SWEEP)
    assert reports[0][0] > kept > 0
    assert reports[-1] == (30, 30)
    # With nothing missing, nothing is reported.
    assert simulate(DUEL, seeds=10, sweep=SWEEP, resume="parts", progress=stop) == resumed


def test_more_seeds_add_to_a_finished_run() -> None:
    simulate(DUEL, seeds=range(4, 8), resume="parts")
    assert simulate(DUEL, seeds=12, resume="parts") == simulate(DUEL, seeds=12)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"limit": 60}, "they differ in the time limit"),
        ({"sides": ["witch", "fencer"]}, "they differ in the sides"),
        ({"sweep": {HEALTH: [200, 230, 240]}}, "they differ in the sweeps"),
        ({"sweep": {HEALTH: [200, 220]}}, "they differ in the sweeps"),
        ({"seeds": 1}, "it holds the seeds 1..2"),
    ],
)
def test_parts_of_other_settings_are_refused_and_kept(settings: dict[str, object], words: str) -> None:
    same = {"seeds": 2, "sweep": SWEEP, "resume": "parts"}
    simulate(DUEL, **same)
    before = stored()
    with pytest.raises(SimulationError, match=rf"point-\d\.json: {words}"):
        simulate(DUEL, **same | settings)
    assert stored() == before


@pytest.mark.parametrize(
    ("path", "line", "words"),
    [
        ("examples/rules/balance.toml", "Spare = 1", "differ in the rules"),
        ("examples/balance.scenario", "damage witch 1", "differ in the scenario"),
        ("parts/point-0.json", "}", "damaged"),
    ],
)
def test_a_changed_file_is_refused(path: str, line: str, words: str) -> None:
    simulate(DUEL, seeds=2, resume="parts")
    with Path(path).open("a") as file:
        file.write(f"[attributes]\n{line}" if path.endswith(".toml") else line)
    with pytest.raises(SimulationError, match=words):
        simulate(DUEL, seeds=2, resume="parts")
