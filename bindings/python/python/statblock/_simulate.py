"""Simulations, searches for a number, and rankings of attributes."""

from __future__ import annotations

import contextlib
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from . import _native
from ._errors import SimulationWarning
from ._job import Job
from ._parts import Parts
from ._reports import Results, Solution, Worth
from ._runner import finish
from ._scenario import Scenario
from ._settings import Tactics, check_client, job_of, number, refuse_unknown, scenario_of, seed_range, thread_count
from ._types import require
from ._waiting import interruptibly, reporter, watch
from ._workers import Cluster, Threads

if TYPE_CHECKING:
    from distributed import Client


def simulate(
    scenario: Scenario | str | os.PathLike[str],
    *,
    seeds: int | range = 10_000,
    sweep: Mapping[str, Iterable[float] | str] | None = None,
    threads: int | None = None,
    client: Client | None = None,
    resume: str | os.PathLike[str] | None = None,
    progress: bool | Callable[[int, int], object] = True,
    **tactics: Unpack[Tactics],
) -> Results:
    """
    Lets a scenario's entities fight many times. The results do not depend on `threads`, `client` or `resume`.

    `scenario`: A `Scenario`, or the path of one.
    `seeds`: How many fights at each point of the sweeps, or which: 1000 is `range(1, 1001)`.
    `sweep`: Values to try, by the path of a number in the rules. Several paths give every combination.
    `threads`: By default one for each core.
    `client`: A Dask client, whose workers fight in place of this machine's threads.
    `resume`: A folder that keeps the finished parts. The same call again fights only what is missing.
    `progress`: Whether a run of over a second shows a bar; or a function of the fights done and all the fights.
    `tactics`: `sides`, `aim`, `limit`, `reaction` and `best`, as the flags of `statblock sim`.
    """
    refuse_unknown(tactics, simulate.__kwdefaults__ or ())
    wanted, local_threads = seed_range(seeds), thread_count(threads)
    if client is not None:
        check_client(client, threads)
    job, _ = _prepare(scenario, tactics, sweep)
    parts = Parts(job, wanted, None if resume is None else Path(resume))
    total = len(wanted) * len(parts.points)
    missing = sum(len(gap) for index in range(len(parts.points)) for gap in parts.missing(index))
    workers = Threads(job, local_threads) if client is None else Cluster(job, client)
    with contextlib.closing(workers), reporter(progress, total - missing, total) as report:
        finish(parts, workers, report)
    return Results._of(parts.joined())


def solve(
    scenario: Scenario | str | os.PathLike[str],
    path: str,
    between: tuple[float, float],
    *,
    step: float | None = None,
    side: str | None = None,
    win_rate: float | None = None,
    length: float | None = None,
    seeds: int | range = 10_000,
    threads: int | None = None,
    progress: bool = True,
    **tactics: Unpack[Tactics],
) -> Solution:
    """
    Finds the values of a number in the rules at which the fights meet a goal.

    `path`, `between`: The number, and the lowest and highest value to try.
    `step`: Tries only values that are this far apart.
    `side`, `win_rate`: The goal that a side wins this share of the fights; by default the first side, and 0.5.
    `length`: Instead, the goal that the mean fight lasts so many seconds.
    The other arguments are those of `simulate`. Each value that is tried gets all the seeds.
    """
    refuse_unknown(tactics, solve.__kwdefaults__ or ())
    require("path", path, str)
    require("side", side or "", str)
    require("between", between, tuple, list)
    if len(between) != 2:
        raise ValueError(f"`between` must be the lowest and the highest value, not {between}")
    if length is not None and (side, win_rate) != (None, None):
        raise ValueError("give one goal: `length`, or else `side` and `win_rate`")
    written = "..".join(repr(number("between[..]", end)) for end in between)
    if step is not None:
        written += f":{number('step', step)!r}"
    share = 0.5 if win_rate is None else number("win_rate", win_rate)
    run = _run(seeds, threads)
    _, simulation = _prepare(scenario, tactics, None)
    return watch(run, lambda: simulation.solve(run, (path, written), (side, share), length), progress)


def worth(
    scenario: Scenario | str | os.PathLike[str],
    fighter: str,
    gains: Mapping[str, float] | None = None,
    *,
    seeds: int | range = 10_000,
    threads: int | None = None,
    progress: bool = True,
    **tactics: Unpack[Tactics],
) -> Worth:
    """
    Ranks attributes by what a gain in each does for a fighter.

    `gains`: The attributes to rank, each with the amount to add. By default every attribute gains a tenth.
    The other arguments are those of `simulate`. Every seed is fought without a gain, and with each.
    """
    refuse_unknown(tactics, worth.__kwdefaults__ or ())
    require("fighter", fighter, str)
    require("gains", gains or {}, Mapping)
    amounts = [(name, number(f"gains[{name!r}]", amount)) for name, amount in (gains or {}).items()]
    run = _run(seeds, threads)
    _, simulation = _prepare(scenario, tactics, None)
    return watch(run, lambda: simulation.worth(run, fighter, amounts), progress)


def _prepare(
    given: Scenario | str | os.PathLike[str], tactics: Tactics, sweep: Mapping[str, Iterable[float] | str] | None
) -> tuple[Job, _native.Simulation]:
    """Checks that the fights can start. Warnings name the line that called the public function."""
    scenario = scenario_of(given)
    job = job_of(scenario, tactics, sweep)
    simulation = interruptibly(job.whole)
    for warning in scenario._diagnostics + simulation.warnings():
        warnings.warn(warning.removeprefix("warning: "), SimulationWarning, stacklevel=3)
    return job, simulation


def _run(seeds: int | range, threads: int | None) -> _native.Run:
    wanted = seed_range(seeds)
    return _native.Run(wanted[0], wanted[-1], thread_count(threads))
