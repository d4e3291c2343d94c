"""The finished parts of a run: one for each point of the sweeps, in memory and in the folder that it resumes from."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path

from . import _native
from ._errors import SimulationError
from ._job import Job

_FILE_NAME = re.compile(r"point-(0|[1-9][0-9]*)\.json")


class Parts:
    """Sums are exact integers, so neither the parts' sizes nor their order changes the results."""

    def __init__(self, job: Job, seeds: range, folder: Path | None) -> None:
        self._job = job
        self._seeds = seeds
        self._folder = folder
        self.points = job.points()
        self._results: dict[int, _native.Results] = {}
        if folder is not None:
            folder.mkdir(parents=True, exist_ok=True)
            for path in sorted(folder.iterdir()):
                if match := _FILE_NAME.fullmatch(path.name):
                    self._resume(int(match[1]), path)

    def missing(self, index: int) -> list[range]:
        """The seeds that a point still needs."""
        gaps = []
        start = self._seeds.start
        for first, last in self._results[index].seeds() if index in self._results else []:
            gaps.append(range(start, first))
            start = last + 1
        gaps.append(range(start, self._seeds.stop))
        return [gap for gap in gaps if gap]

    def add(self, index: int, part: _native.Results) -> None:
        known = self._results.get(index)
        self._results[index] = part if known is None else known.merged(part)
        if self._folder is not None:
            _write_whole(self._folder / f"point-{index}.json", self._results[index].to_part())

    def joined(self) -> _native.Results:
        """What one simulation with all the points would have given."""
        parts = [json.loads(self._results[index].to_part()) for index in range(len(self.points))]
        whole = parts[0]
        whole["plan"]["sweeps"] = [{"path": path, "values": values} for path, values in self._job.sweeps]
        whole["plan"]["starts"] = [part["plan"]["starts"][0] for part in parts]
        whole["points"] = [part["points"][0] for part in parts]
        return _native.Results(json.dumps(whole))

    def _resume(self, index: int, path: Path) -> None:
        try:
            self._results[index] = self._checked(index, _native.Results(path.read_text("utf-8", "replace")))
        except SimulationError as error:
            raise SimulationError(
                f"cannot resume this run from {path}: {error}; name another folder, or empty this one"
            ) from None

    def _checked(self, index: int, stored: _native.Results) -> _native.Results:
        if index >= len(self.points):
            raise SimulationError("they differ in the sweeps")
        sample = self._job.at(self.points[index]).run(self._seeds.start, self._seeds.start)
        if _plan(sample) != _plan(stored):
            # The library refuses this, and names the difference.
            sample.merged(stored)
        for first, last in stored.seeds():
            if first not in self._seeds or last not in self._seeds:
                raise SimulationError(f"it holds the seeds {first}..{last}, and this run lacks some of those")
        return stored


def _plan(results: _native.Results) -> object:
    return json.loads(results.to_part())["plan"]


def _write_whole(path: Path, text: str) -> None:
    """A crash leaves the old file or the new one."""
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with temporary.open("wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
