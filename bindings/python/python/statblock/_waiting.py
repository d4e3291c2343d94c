"""Waiting for fights: Ctrl+C, and the progress bar."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from . import _native

_Answer = TypeVar("_Answer")

# Windows answers Ctrl+C only between waits, and a cluster may have grown meanwhile.
WAIT_SECONDS = 0.2
# In seconds. A shorter run shows no bar.
_BAR_DELAY = 1


def interruptibly(work: Callable[[], _Answer], meanwhile: Callable[[], object] = lambda: None) -> _Answer:
    """Waits for native code on another thread, so that this one can answer Ctrl+C."""
    executor = ThreadPoolExecutor(1, thread_name_prefix="statblock")
    future = executor.submit(work)
    executor.shutdown(wait=False)
    while not future.done():
        wait([future], WAIT_SECONDS)
        meanwhile()
    return future.result()


def watch(run: _native.Run, work: Callable[[], _Answer], is_shown: bool) -> _Answer:
    """Waits for a search or a ranking, whose fights cannot be counted beforehand. Ctrl+C stops its threads."""
    try:
        with _bar(is_shown, 0, None) as report:
            return interruptibly(work, lambda: report(run.take_fights()))
    finally:
        run.stop()


@contextlib.contextmanager
def reporter(progress: bool | Callable[[int, int], object], done: int, total: int) -> Iterator[Callable[[int], object]]:
    """Gives a function that takes the number of fights that have just finished."""
    if callable(progress):

        def call(fights: int) -> None:
            nonlocal done
            done += fights
            progress(done, total)

        yield call
    else:
        with _bar(progress, done, total) as report:
            yield report


@contextlib.contextmanager
def _bar(is_shown: bool, done: int, total: int | None) -> Iterator[Callable[[int], object]]:
    # The `statblock` program starts without waiting for tqdm.
    from tqdm import tqdm  # noqa: PLC0415

    with tqdm(initial=done, total=total, unit=" fights", delay=_BAR_DELAY, disable=not is_shown) as bar:
        yield bar.update
