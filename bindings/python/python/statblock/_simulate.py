"""`simulate`: from its arguments to a job, and from the job to results."""

from __future__ import annotations

import contextlib
import itertools
import numbers
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias, TypeVar

from . import _native
from ._errors import SimulationError, SimulationWarning
from ._job import Job, Tactics, written_sweep
from ._parts import Parts
from ._results import Results
from ._runner import WAIT_SECONDS, finish
from ._scenario import Scenario
from ._types import require
from ._workers import Cluster, Threads

if TYPE_CHECKING:
    from distributed import Client

Aim: TypeAlias = Literal["enemy", "enemies", "ally", "allies", "user", "nobody"]
_Answer = TypeVar("_Answer")

_MOST_SEEDS = 10**12
# The library refuses far fewer. This only stops an endless iterator.
_MOST_VALUES = 100_000


def simulate(
    scenario: Scenario | str | os.PathLike[str],
    *,
    seeds: int | range = 10_000,
    sweep: Mapping[str, Iterable[float] | str] | None = None,
    sides: Iterable[str | Iterable[str]] = (),
    aim: Mapping[str, Aim] | None = None,
    limit: float | None = None,
    reaction: float | None = None,
    best: bool = False,
    threads: int | None = None,
    client: Client | None = None,
    resume: str | os.PathLike[str] | None = None,
    progress: bool | Callable[[int, int], object] = True,
) -> Results:
    """
    Lets a scenario's entities fight many times. The results do not depend on `threads`, `client` or `resume`.

    `scenario`: A `Scenario`, or the path of one.
    `seeds`: How many fights at each point of the sweeps, or which: 1000 is `range(1, 1001)`.
    `sweep`: Values to try, by the path of a number in the rules. Several paths give every combination.
    `sides`: For each side, an entity or a tag, or a list of them. By default by `Team.` tag, or each alone.
    `aim`: Whom an ability is for, in place of what its actions suggest.
    `limit`: The seconds after which a fight is a draw; by default 120.
    `reaction`: The mean seconds between a fighter's decisions; by default 0.25.
    `best`: Always use the ability with the highest score, instead of drawing in proportion to the scores.
    `threads`: By default one for each core.
    `client`: A Dask client, whose workers fight in place of this machine's threads.
    `resume`: A folder that keeps the finished parts. The same call again fights only what is missing.
    `progress`: Whether a run of over a second shows a bar; or a function of the fights done and all the fights.
    """
    wanted = _seed_range(seeds)
    _check_workers(threads, client)
    if not isinstance(scenario, Scenario):
        scenario = _read(scenario)
    job = Job(
        path=scenario.path,
        scenario=scenario.text,
        rules=scenario.rules.to_toml(),
        tactics=_tactics(sides, aim, limit, reaction, best),
        sweeps=_sweeps(sweep),
        release=_native.VERSION,
    )
    for warning in scenario._diagnostics + _interruptibly(job.whole).warnings():
        warnings.warn(warning.removeprefix("warning: "), SimulationWarning, stacklevel=2)
    parts = Parts(job, wanted, None if resume is None else Path(resume))
    total = len(wanted) * len(parts.points)
    missing = sum(len(gap) for index in range(len(parts.points)) for gap in parts.missing(index))
    workers = Threads(job, threads) if client is None else Cluster(job, client)
    with contextlib.closing(workers), _reporter(progress, total - missing, total) as report:
        finish(parts, workers, report)
    return Results._of(parts.joined())


def _read(path: str | os.PathLike[str]) -> Scenario:
    require("scenario", path, Scenario, str, os.PathLike)
    if "\n" in os.fspath(path):
        raise ValueError("`scenario` is taken as a path; give the lines of one as `Scenario(text)`")
    return Scenario.from_path(path)


def _seed_range(seeds: int | range) -> range:
    require("seeds", seeds, numbers.Integral, range)
    wanted = seeds if isinstance(seeds, range) else range(1, int(seeds) + 1)
    if wanted.step != 1 or not 0 <= wanted.start < wanted.stop <= min(2**64, wanted.start + _MOST_SEEDS):
        raise ValueError(f"`seeds` must be 1 to {_MOST_SEEDS:,} seeds in a row that fit 64 bits, not {seeds}")
    return wanted


def _check_workers(threads: int | None, client: Client | None) -> None:
    if client is not None and not hasattr(client, "get_executor"):
        raise TypeError(f"`client` must be a `distributed.Client`, not {type(client).__name__}")
    if client is not None and client.asynchronous:
        raise ValueError("`client` must not be asynchronous")
    if threads is not None:
        require("threads", threads, numbers.Integral)
        if threads < 1:
            raise ValueError(f"`threads` must be at least 1, not {threads}")
        if client is not None:
            raise ValueError("give `threads` or `client`; a cluster's workers have their own threads")


def _tactics(
    sides: Iterable[str | Iterable[str]],
    aim: Mapping[str, Aim] | None,
    limit: float | None,
    reaction: float | None,
    best: bool,
) -> Tactics:
    if isinstance(sides, str):
        raise TypeError('`sides` must be a list, as in `["hero", ["goblin", "wolf"]]`, not str')
    require("sides", sides, Iterable)
    require("aim", aim or {}, Mapping)
    members = []
    for side in sides:
        require("sides[..]", side, str, Iterable)
        members.append([side] if isinstance(side, str) else list(side))
    aims: list[tuple[str, str]] = list((aim or {}).items())
    for name in itertools.chain(*members, *aims):
        require("a name in `sides` or `aim`", name, str)
    return Tactics(members, aims, limit, reaction, bool(best))


def _sweeps(sweep: Mapping[str, Iterable[float] | str] | None) -> list[tuple[str, list[float]]]:
    require("sweep", sweep or {}, Mapping)
    sweeps = []
    for path, values in (sweep or {}).items():
        require("sweep.keys()", path, str)
        written = f"{path}={values}" if isinstance(values, str) else written_sweep(path, _numbers(path, values))
        try:
            sweeps.append((path.strip(), _native.sweep_values(written)))
        except SimulationError as error:
            raise SimulationError(f"in the sweep of `{path}`: {error}") from None
    return sweeps


def _numbers(path: str, values: Iterable[float]) -> list[float]:
    require(f"sweep[{path!r}]", values, Iterable, str)
    listed = list(itertools.islice(values, _MOST_VALUES))
    if not listed:
        raise ValueError(f"`sweep[{path!r}]` has no values")
    for value in listed:
        require(f"sweep[{path!r}][..]", value, numbers.Real)
    return [float(value) for value in listed]


def _interruptibly(work: Callable[[], _Answer]) -> _Answer:
    """Waits for native code on another thread, so that this one can answer Ctrl+C."""
    executor = ThreadPoolExecutor(1, thread_name_prefix="statblock")
    future = executor.submit(work)
    executor.shutdown(wait=False)
    while not future.done():
        wait([future], WAIT_SECONDS)
    return future.result()


@contextlib.contextmanager
def _reporter(
    progress: bool | Callable[[int, int], object], done: int, total: int
) -> Iterator[Callable[[int], object]]:
    """Gives a function that takes the number of fights that have just finished."""
    if callable(progress):

        def report(fights: int) -> None:
            nonlocal done
            done += fights
            progress(done, total)

        yield report
        return
    # The `statblock` program starts without waiting for tqdm.
    from tqdm import tqdm  # noqa: PLC0415

    with tqdm(initial=done, total=total, unit=" fights", unit_scale=True, delay=1, disable=not progress) as bar:
        yield bar.update
