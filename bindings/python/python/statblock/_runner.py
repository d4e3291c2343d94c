"""Hands the missing seeds out as short tasks, until every point has all of them."""

from __future__ import annotations

import heapq
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait

from . import _native
from ._errors import SimulationError
from ._parts import Parts
from ._waiting import WAIT_SECONDS
from ._workers import Cluster, Threads


class _Backlog:
    """Ranges of seeds that no task has, each with the index of its point. The longest comes first."""

    def __init__(self) -> None:
        self._heap: list[tuple[int, int, int]] = []

    def add(self, index: int, seeds: range) -> None:
        if seeds:
            heapq.heappush(self._heap, (-len(seeds), index, seeds.start))

    def take(self, count: int) -> list[tuple[int, range]]:
        """So many ranges, or else one for each seed."""
        while 0 < len(self._heap) < count and self._heap[0][0] < -1:
            index, seeds = self._pop()
            self.add(index, seeds[: len(seeds) // 2])
            self.add(index, seeds[len(seeds) // 2 :])
        return [self._pop() for _ in range(min(count, len(self._heap)))]

    def _pop(self) -> tuple[int, range]:
        negative_length, index, start = heapq.heappop(self._heap)
        return index, range(start, start - negative_length)


def finish(parts: Parts, workers: Threads | Cluster, report: Callable[[int], object]) -> None:
    """Calls `report` with the number of fights in each part, once the part is kept."""
    backlog = _Backlog()
    for index in range(len(parts.points)):
        for seeds in parts.missing(index):
            backlog.add(index, seeds)
    tasks: dict[Future[str], tuple[int, range]] = {}
    while True:
        for index, seeds in backlog.take(workers.slots() - len(tasks)):
            tasks[workers.submit(parts.points[index], seeds[0], seeds[-1])] = (index, seeds)
        if not tasks:
            return
        for task in wait(tasks, WAIT_SECONDS, FIRST_COMPLETED).done:
            if task.cancelled():
                raise SimulationError("the cluster has cancelled the run, or the client has lost its scheduler")
            index, seeds = tasks.pop(task)
            part = _native.Results(task.result())
            parts.add(index, part)
            # A task stops when its time is up, and leaves the rest of its seeds.
            [(first, last)] = part.seeds()
            backlog.add(index, range(last + 1, seeds.stop))
            report(last - first + 1)
