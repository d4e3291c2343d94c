"""A simulation as it travels to a worker, and the task that a worker runs."""

from __future__ import annotations

import functools
import itertools
import time
from dataclasses import dataclass

from . import _native
from ._errors import SimulationError
from ._rules import Rules

# How long a task fights. A killed worker loses this much, and threads go on for this long after Ctrl+C.
TASK_SECONDS = 0.5


@dataclass(frozen=True)
class FightSettings:
    """How the fighters fight. The native module reads these attributes."""

    sides: list[list[str]]
    aims: list[tuple[str, str]]
    limit: float | None
    reaction: float | None
    best: bool


@dataclass(frozen=True)
class Job:
    """All that decides the fights but their seeds. It names no file."""

    path: str
    scenario: str
    rules: str
    settings: FightSettings
    sweeps: list[tuple[str, list[float]]]
    """Each path with its values, rising."""
    release: str

    def points(self) -> list[tuple[float, ...]]:
        """Every combination of the sweeps' values. The last sweep changes fastest."""
        return list(itertools.product(*(values for _, values in self.sweeps)))

    def whole(self) -> _native.Simulation:
        """Checks that a fight can start at every point."""
        return self._simulation([written_sweep(path, values) for path, values in self.sweeps])

    def at(self, point: tuple[float, ...]) -> _native.Simulation:
        """The simulation whose sweeps have only this point's values."""
        paths = (path for path, _ in self.sweeps)
        return self._simulation([written_sweep(path, [value]) for path, value in zip(paths, point, strict=True)])

    def _simulation(self, sweeps: list[str]) -> _native.Simulation:
        if self.release != _native.VERSION:
            raise SimulationError(f"a worker has statblock {_native.VERSION}, and the client has {self.release}")
        scenario = _native.Scenario(self.path, self.scenario)
        return _native.Simulation(scenario, _load(self.rules)._core, self.settings, sweeps)


def written_sweep(path: str, values: list[float]) -> str:
    """As the program's `--sweep` takes it."""
    return f"{path}={','.join(map(repr, values))}"


def fight(job: Job, point: tuple[float, ...], first: int, last: int, seconds: float) -> str:
    """Fights with the seeds from `first` on, up to `last` or until about so many seconds have passed. Gives a part."""
    began = time.monotonic()
    simulation = job.at(point)
    # Each call of `run` compiles the rules again, so large rules need a longer task.
    setup = time.monotonic() - began
    deadline = began + max(seconds, 10 * setup)
    results = None
    count = 1
    while True:
        count = min(count, last - first + 1)
        began = time.monotonic()
        latest = simulation.run(first, first + count - 1)
        now = time.monotonic()
        results = latest if results is None else results.merged(latest)
        first += count
        # The least share keeps a wrong guess at the setup from asking for far too many fights.
        fighting = max(now - began - setup, (now - began) / 16, 1e-6)
        count = min(int((deadline - now) / fighting * count), 64 * count)
        if first > last or count < 1 or deadline - now < seconds / 4:
            return results.to_part()


@functools.lru_cache(maxsize=2)
def _load(toml: str) -> Rules:
    return Rules.from_toml(toml)
