"""Where tasks run: on this machine's threads, or on the workers of a Dask client."""

from __future__ import annotations

import math
import pickle
import time
import zlib
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

from ._job import TASK_SECONDS, Job, fight

if TYPE_CHECKING:
    from distributed import Client

# The tasks a second that a scheduler is asked to handle, at most. A larger cluster gets longer tasks.
_TASK_RATE = 100


class Threads:
    """Threads of this process. A fight does not hold the interpreter, so each thread can use a core."""

    def __init__(self, job: Job, threads: int) -> None:
        self._job = job
        self._threads = threads
        self._executor = ThreadPoolExecutor(self._threads, thread_name_prefix="statblock")

    def slots(self) -> int:
        """How many tasks should be under way."""
        return self._threads

    def submit(self, point: tuple[float, ...], first: int, last: int) -> Future[str]:
        return self._executor.submit(fight, self._job, point, first, last, TASK_SECONDS)

    def close(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)


class Cluster:
    """The workers of a Dask client. Its scheduler runs a task again if the task's worker dies."""

    def __init__(self, job: Job, client: Client) -> None:
        self._client = client
        # Each task carries the job. The scheduler would send tasks that share data to the worker that has the data.
        self._job = zlib.compress(pickle.dumps(job))
        self._executor = client.get_executor(pure=False)
        self._threads = 1
        self._counted_at = -math.inf

    def slots(self) -> int:
        """How many tasks should be under way: for each thread, one that runs and one that waits."""
        # Workers come and go.
        if time.monotonic() - self._counted_at > 1:
            self._threads = max(1, sum(self._client.nthreads().values()))
            self._counted_at = time.monotonic()
        return 2 * self._threads

    def submit(self, point: tuple[float, ...], first: int, last: int) -> Future[str]:
        seconds = max(TASK_SECONDS, self._threads / _TASK_RATE)
        future: Future[str] = self._executor.submit(statblock_fights, self._job, point, first, last, seconds)
        return future

    def close(self) -> None:
        # Cancelling through a client that has lost its scheduler would hide the error that says so.
        if self._client.status == "running":
            self._executor.shutdown(wait=False)


def statblock_fights(job: bytes, point: tuple[float, ...], first: int, last: int, seconds: float) -> str:
    """A worker's task. Dask's dashboard shows it under this name."""
    return fight(pickle.loads(zlib.decompress(job)), point, first, last, seconds)
