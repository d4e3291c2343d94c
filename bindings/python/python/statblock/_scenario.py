"""The scenario that a simulation's fights begin from."""

from __future__ import annotations

import os
from pathlib import Path

from . import _native
from ._errors import SimulationError
from ._rules import Rules
from ._types import require

_FILE_BYTES = 256 << 20


class Scenario:
    """Spawns and equips the fighters. It holds its rules, so it needs no files once it is made."""

    text: str
    path: str
    rules: Rules

    def __init__(
        self, text: str, *, rules: Rules | None = None, path: str | os.PathLike[str] = "text.scenario"
    ) -> None:
        """
        Takes the lines of a scenario.

        `rules` take the place of its `use` lines. Those look for files beside `path`, which messages also name.
        """
        require("text", text, str)
        self.text = text
        self.path = os.fspath(path)
        self._diagnostics: list[str] = []
        core = _native.Scenario(self.path, text)
        if rules is None:
            loaded, self._diagnostics = core.rules()
            rules = Rules._of(loaded)
        require("rules", rules, Rules)
        self.rules = rules

    @staticmethod
    def from_path(path: str | os.PathLike[str], *, rules: Rules | None = None) -> Scenario:
        """Reads a `.scenario` file, or a `.md` file with one case."""
        with Path(path).open("rb") as file:
            data = file.read(_FILE_BYTES + 1)
        if len(data) > _FILE_BYTES:
            raise SimulationError(f"cannot read {os.fspath(path)}: too large: the limit is {_FILE_BYTES >> 20} MiB")
        return Scenario(_native.Scenario.decode(path, data), rules=rules, path=path)

    def __repr__(self) -> str:
        return f"<Scenario {self.path}>"
