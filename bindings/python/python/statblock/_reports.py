"""What simulations, searches and rankings give. The native module builds each dataclass from its members in order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Literal, TypeAlias

from . import _native
from ._types import require

Table: TypeAlias = dict[str, list[str | float | None]]
"""Columns by name, as `pandas.DataFrame` and `polars.DataFrame` take them. A figure that does not exist is `None`."""


@dataclass(frozen=True, slots=True)
class Estimate:
    """A figure that fights have measured."""

    value: float | None
    """`None` for a mean of no fights."""
    low: float | None
    """The low end of its 95% confidence interval. A mean has none until 30 fights have added to it."""
    high: float | None
    deviation: float | None
    """For a mean, the standard deviation from fight to fight."""
    fights: int
    """How many fights it rests on."""


class Results:
    """What a simulation's fights came to. It prints as `statblock sim` does, and a notebook shows its charts."""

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

    def table(self) -> Table:
        """A row for each figure at each point: the sweeps' values, `measure`, `who`, `what`, and an `Estimate`."""
        return _table(
            {**dict(point), "measure": measure, "who": who, "what": what, **asdict(estimate)}
            for point, measure, who, what, estimate in self._core.rows()
        )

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
        """The figures, for a spreadsheet."""
        return self._core.to_csv()

    def to_html(self) -> str:
        """One self-contained page of charts."""
        return self._core.to_html()

    def _repr_html_(self) -> str:
        return _for_notebook(self.to_html())

    def __repr__(self) -> str:
        return self._core.to_text().rstrip()

    def __eq__(self, other: object) -> bool:
        return self._core == other._core if isinstance(other, Results) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.to_part())

    def __reduce__(self) -> tuple[Callable[[str], Results], tuple[str]]:
        return Results, (self.to_part(),)


@dataclass(frozen=True, repr=False)
class _Report:
    _text: str
    _csv: str
    _html: str

    def to_csv(self) -> str:
        """The figures, for a spreadsheet."""
        return self._csv

    def to_html(self) -> str:
        """One self-contained page."""
        return self._html

    def _repr_html_(self) -> str:
        return _for_notebook(self._html)

    def __repr__(self) -> str:
        return self._text.rstrip()


@dataclass(frozen=True, slots=True)
class Answer:
    """A place in the range where the fights meet the goal, or may."""

    value: float
    """Of the values that were tried there, the one that came nearest to the goal."""
    low: float
    """The low end of the 95% confidence interval."""
    high: float
    kind: Literal["crossing", "jump", "touch"]
    """The figure passes through the goal; or jumps over it; or comes within chance of it, and is not seen to pass."""


@dataclass(frozen=True, repr=False)
class Solution(_Report):
    """What `solve` found. It prints as `statblock sim --solve` does, and a notebook shows its chart."""

    path: str
    answers: list[Answer]
    """Rising. It is empty if no value in the range meets the goal."""
    tried: list[tuple[float, Estimate]]
    """Each value that was tried, rising, with the win rate or the seconds that it gave."""

    def table(self) -> Table:
        """A row for each value that was tried: that value, and an `Estimate`."""
        return _table({self.path: value, **asdict(estimate)} for value, estimate in self.tried)


@dataclass(frozen=True, slots=True)
class AttributeWorth:
    """What a gain in one attribute changes."""

    attribute: str
    before: float
    """Its value as the fights begin, without the gain."""
    after: float
    """Its value with the gain, after the fighter's other modifiers and the attribute's bounds."""
    win_rate: Estimate
    """The change in the win rate of the fighter's side, from -1 to 1."""
    length: Estimate
    """The change in the seconds of a mean fight."""
    changed_fights: int
    """How many fights had another length or result."""


@dataclass(frozen=True, repr=False)
class Worth(_Report):
    """What `worth` found. It prints as a table, also in a notebook."""

    win_rate: Estimate
    """The win rate of the fighter's side, without any gain."""
    length: Estimate
    """The seconds of a mean fight, without any gain."""
    attributes: list[AttributeWorth]
    """The best first."""

    def table(self) -> Table:
        """Two rows for each attribute: `attribute`, `before`, `after`, `measure`, and an `Estimate`."""
        return _table(
            {"attribute": it.attribute, "before": it.before, "after": it.after, "measure": measure, **asdict(estimate)}
            for it in self.attributes
            for measure, estimate in (("win_rate_change", it.win_rate), ("length_change", it.length))
        )


def _table(rows: Iterable[Mapping[str, str | float | None]]) -> Table:
    columns: Table = {}
    for row in rows:
        for name, cell in row.items():
            columns.setdefault(name, []).append(cell)
    return columns


def _for_notebook(page: str) -> str:
    # A notebook's theme does not tell CSS whether it is light or dark, so the charts bring their own paper.
    paper = "color-scheme: light; background: #fff; padding: 0.5em 1em; width: 100%; box-sizing: border-box"
    tables = ".sb-report table { color: inherit !important } .sb-report tr { background: none !important }"
    return f'<div style="{paper}"><style>{tables}</style>{_native.fragment(page)}</div>'
