"""Checks the arguments of a simulation, and makes a job of them."""

from __future__ import annotations

import difflib
import itertools
import numbers
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Literal, TypedDict

from . import _native
from ._errors import SimulationError
from ._job import FightSettings, Job, written_sweep
from ._scenario import Scenario
from ._types import require

if TYPE_CHECKING:
    from distributed import Client

_MOST_SEEDS = 10**12
_MOST_THREADS = 1024
# The library refuses far fewer. This only stops an endless iterator.
_MOST_VALUES = 100_000


class Tactics(TypedDict, total=False):
    """The keyword arguments that say how the fighters fight."""

    sides: Iterable[str | Iterable[str]]
    """For each side, an entity or a tag, or a list of them. By default by `Team.` tag, or each alone."""
    aim: Mapping[str, Literal["enemy", "enemies", "ally", "allies", "user", "nobody"]]
    """Whom an ability is for, in place of what its actions suggest."""
    limit: float
    """The seconds after which a fight is a draw; by default 120."""
    reaction: float
    """The mean seconds between a fighter's decisions; by default 0.25."""
    best: bool
    """Always use the ability with the highest score, instead of drawing in proportion to the scores."""


def refuse_unknown(tactics: Tactics, other_keywords: Iterable[str]) -> None:
    known = [*Tactics.__annotations__, *other_keywords]
    for keyword in tactics:
        if keyword not in known:
            close = difflib.get_close_matches(keyword, known, 1)
            hint = f'did you mean "{close[0]}"?' if close else f"write one of {', '.join(known)}"
            raise TypeError(f'unknown option "{keyword}"; {hint}')


def job_of(scenario: Scenario, tactics: Tactics, sweep: Mapping[str, Iterable[float] | str] | None) -> Job:
    rules = scenario.rules.to_toml()
    return Job(scenario.path, scenario.text, rules, _fight_settings(tactics), _sweeps(sweep), _native.VERSION)


def scenario_of(given: Scenario | str | os.PathLike[str]) -> Scenario:
    if isinstance(given, Scenario):
        return given
    require("scenario", given, Scenario, str, os.PathLike)
    if "\n" in os.fspath(given):
        raise ValueError("`scenario` is taken as a path; give the lines of one as `Scenario(text)`")
    return Scenario.from_path(given)


def seed_range(seeds: int | range) -> range:
    require("seeds", seeds, numbers.Integral, range)
    wanted = seeds if isinstance(seeds, range) else range(1, int(seeds) + 1)
    if wanted.step != 1 or not 0 <= wanted.start < wanted.stop <= min(2**64, wanted.start + _MOST_SEEDS):
        raise ValueError(f"`seeds` must be 1 to {_MOST_SEEDS:,} seeds in a row that fit 64 bits, not {seeds}")
    return wanted


def thread_count(threads: int | None) -> int:
    if threads is None:
        threads = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    require("threads", threads, numbers.Integral)
    if threads < 1:
        raise ValueError(f"`threads` must be at least 1, not {threads}")
    return min(int(threads), _MOST_THREADS)


def check_client(client: Client, threads: int | None) -> None:
    if not hasattr(client, "get_executor"):
        raise TypeError(f"`client` must be a `distributed.Client`, not {type(client).__name__}")
    if client.asynchronous:
        raise ValueError("`client` must not be asynchronous")
    if threads is not None:
        raise ValueError("give `threads` or `client`; a cluster's workers have their own threads")


def number(name: str, value: float) -> float:
    require(name, value, numbers.Real)
    return float(value)


def _fight_settings(tactics: Tactics) -> FightSettings:
    sides, aim = tactics.get("sides", ()), tactics.get("aim", {})
    if isinstance(sides, str):
        raise TypeError('`sides` must be a list, as in `["hero", ["goblin", "wolf"]]`, not str')
    require("sides", sides, Iterable)
    require("aim", aim, Mapping)
    members = []
    for side in sides:
        require("sides[..]", side, str, Iterable)
        members.append([side] if isinstance(side, str) else list(side))
    aims: list[tuple[str, str]] = list(aim.items())
    for name in itertools.chain(*members, *aims):
        require("a name in `sides` or `aim`", name, str)
    return FightSettings(members, aims, tactics.get("limit"), tactics.get("reaction"), bool(tactics.get("best")))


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
    return [number(f"sweep[{path!r}][..]", value) for value in listed]
