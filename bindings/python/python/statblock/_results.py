"""What a simulation's fights came to."""

from __future__ import annotations

import csv
import io
from collections.abc import Callable

from . import _native
from ._types import require

_TEXT_COLUMNS = ("measure", "who", "what")


class Results:
    """It prints as `statblock sim` does, and a notebook shows its charts."""

    _core: _native.Results

    def __init__(self, part: str) -> None:
        """Reads a part, from `to_part` or from `statblock sim --part`."""
        require("part", part, str)
        self._core = _native.Results(part)

    @staticmethod
    def _of(core: _native.Results) -> Results:
        results = Results.__new__(Results)
        results._core = core
        return results

    def table(self) -> dict[str, list[str | float | None]]:
        """
        A row for each figure at each point of the sweeps, as columns for `pandas.DataFrame` or `polars.DataFrame`.

        There is a column for each sweep, and then `measure`, `who`, `what`, `value`, `low`, `high`, `deviation` and
        `fights`. A figure that does not exist is `None`.
        """
        names, *rows = csv.reader(io.StringIO(self.to_csv().removeprefix("\ufeff")))
        return {name: [_cell(name, row[index]) for row in rows] for index, name in enumerate(names)}

    def seeds(self) -> list[range]:
        """The seeds that were fought. More than one range means that some between them are missing."""
        return [range(first, last + 1) for first, last in self._core.seeds()]

    def merged(self, other: Results) -> Results:
        """Both together, exactly as one run would give them. They must have other seeds of the same simulation."""
        require("other", other, Results)
        return Results._of(self._core.merged(other._core))

    def to_part(self) -> str:
        """The exact results, as JSON that every later release opens."""
        return self._core.to_part()

    def to_csv(self) -> str:
        """The table, for a spreadsheet."""
        return self._core.to_csv()

    def to_html(self) -> str:
        """One self-contained page of charts."""
        return self._core.to_html()

    def _repr_html_(self) -> str:
        # The charts are drawn for a page, and a notebook's theme does not say whether it is light or dark.
        frame = (
            "color-scheme: light; background: #fff; padding: 0.5em 1em; flex: 1; width: 100%; box-sizing: border-box"
        )
        return f'<div style="{frame}">{self._core.to_fragment()}</div>'

    def __repr__(self) -> str:
        return self._core.to_text().rstrip()

    def __eq__(self, other: object) -> bool:
        return self._core == other._core if isinstance(other, Results) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.to_part())

    def __reduce__(self) -> tuple[Callable[[str], Results], tuple[str]]:
        return Results, (self.to_part(),)


def _cell(column: str, text: str) -> str | float | None:
    if column in _TEXT_COLUMNS:
        return text
    if column == "fights":
        return int(text)
    return float(text) if text else None
