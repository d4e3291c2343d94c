"""With a scheduler and workers that are processes of their own."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest
from distributed import Client

from statblock import Results, Rules, Scenario, SimulationError, _native, simulate

SETTINGS = {"seeds": 25, "sweep": {"kits.Witch.base.MaxHealth": "200..240:10", "kits.Witch.base.Armour": [0, 20]}}


class Processes:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.scheduler_file = folder / "scheduler.json"
        self.by_name: dict[str, subprocess.Popen[bytes]] = {}
        self.start("scheduler", "scheduler", "--port=0")

    def start(self, name: str, *arguments: str) -> None:
        shared = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *shared, f"--scheduler-file={self.scheduler_file}"]
        self.by_name[name] = subprocess.Popen(command, cwd=self.folder)

    def start_worker(self, name: str) -> None:
        self.start(name, "worker", "--no-nanny", "--nthreads=1", f"--name={name}", f"--local-directory={name}")

    def kill(self, name: str) -> None:
        process = self.by_name.pop(name)
        process.kill()
        process.wait()

    def workers(self) -> list[str]:
        return [name for name in self.by_name if name != "scheduler"]


@pytest.fixture(scope="module")
def processes(only_loopback: None, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Processes]:
    started = Processes(tmp_path_factory.mktemp("cluster"))
    try:
        started.start_worker("first")
        started.start_worker("second")
        yield started
    finally:
        for name in list(started.by_name):
            started.kill(name)


@pytest.fixture
def client(processes: Processes) -> Iterator[Client]:
    with Client(scheduler_file=processes.scheduler_file, timeout=120) as connected:
        connected.wait_for_workers(len(processes.workers()), timeout=120)
        yield connected


@pytest.fixture(scope="module")
def duel(repository: Path, tmp_path_factory: pytest.TempPathFactory) -> Scenario:
    """Its files are gone, so no worker can read them."""
    folder = tmp_path_factory.mktemp("files")
    shutil.copytree(repository / "examples/rules", folder / "rules")
    scenario = Scenario.from_path(shutil.copy(repository / "examples/balance.scenario", folder))
    shutil.rmtree(folder)
    return scenario


@pytest.fixture(scope="module")
def one_core(duel: Scenario) -> Results:
    return simulate(duel, threads=1, **SETTINGS)


def executed(client: Client) -> list[int]:
    return list(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.parametrize("settings", [{"seeds": 50}, SETTINGS | {"seeds": 1}], ids=["seeds", "points"])
def test_both_workers_get_a_share(client: Client, duel: Scenario, settings: dict[str, object]) -> None:
    before = executed(client)
    assert simulate(duel, client=client, **settings) == simulate(duel, threads=1, **settings)
    assert all(now > then for now, then in zip(executed(client), before, strict=True))


def test_an_interrupted_run_resumes(client: Client, duel: Scenario, one_core: Results, tmp_path: Path) -> None:
    def stop(done: int, total: int) -> None:
        if done > total / 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        simulate(duel, client=client, resume=tmp_path, progress=stop, **SETTINGS)
    reports = []
    resumed = simulate(duel, client=client, resume=tmp_path, progress=lambda done, _: reports.append(done), **SETTINGS)
    assert (resumed, reports[-1]) == (one_core, 250)
    assert reports[0] > 250 / 3


def test_a_fight_that_fails_on_a_worker_names_its_seed(client: Client) -> None:
    rules = """
        vitals.Health = 9
        calculations.Own.native = true
        abilities.Zap.do = [{ damage = 1, calculation = "Own" }]
        kits.Any.abilities = ["Zap"]
    """
    with pytest.raises(SimulationError, match=r"seed 7.*not registered"):
        simulate(Scenario("spawn a Any \n spawn b Any", rules=Rules.from_toml(rules)), seeds=range(7, 8), client=client)


def test_a_worker_of_another_release_is_refused(client: Client, duel: Scenario) -> None:
    def claim(version: str) -> None:
        sys.modules["statblock._native"].VERSION = version

    client.run(exec, "import statblock")
    client.run(claim, "0.0.1")
    try:
        with pytest.raises(SimulationError, match=r"a worker has statblock 0\.0\.1"):
            simulate(duel, seeds=1, client=client)
    finally:
        client.run(claim, _native.VERSION)


def test_killed_workers_change_nothing(client: Client, processes: Processes, duel: Scenario, one_core: Results) -> None:
    """The run goes on with one worker, then waits with none, and a new one finishes it."""
    killed_at = []

    def kill_one(done: int, _total: int) -> None:
        if len(killed_at) < 2:
            killed_at.append(done)
            processes.kill(processes.workers()[0])
        if not processes.workers():
            processes.start_worker("third")

    assert simulate(duel, client=client, progress=kill_one, **SETTINGS).to_part() == one_core.to_part()
    assert processes.workers() == ["third"]
    assert killed_at[1] <= 50


def test_a_lost_scheduler_ends_the_run(processes: Processes, duel: Scenario) -> None:
    """It is the last test, since it ends the cluster."""

    def kill_scheduler(_done: int, _total: int) -> None:
        if "scheduler" in processes.by_name:
            processes.kill("scheduler")

    with (
        Client(scheduler_file=processes.scheduler_file, timeout=5) as client,
        pytest.raises(SimulationError, match="lost"),
    ):
        simulate(duel, seeds=10**9, client=client, progress=kill_scheduler)
