"""What a calculation sees. The native module builds each class from its members in order."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

from . import _native
from ._methods import WorldView
from ._native import Entity
from ._types import HitData, Vector


@dataclass(frozen=True, slots=True)
class HitView:
    """A hit or an event inside a calculation."""

    _core: _native.Context = field(repr=False)
    _which: str = field(repr=False)
    tags: list[str]
    """The tags of its types, its own, and those of its effect and ability."""
    ability: str | None
    """The ability behind it."""

    def has(self, tag: str) -> bool:
        """Whether it has this tag or one below it."""
        answer: bool = self._core.read(f"{self._which}.has", (tag,))
        return answer

    def param(self, param: str) -> float | None:
        """Its value of a param that `[damage]` declares."""
        answer: float | None = self._core.read(f"{self._which}.param", (param,))
        return answer


@dataclass(frozen=True, slots=True)
class CalculationContext:
    """All that a calculation may look at. Its methods, and those of its parts, answer until the calculation returns."""

    _core: _native.Context = field(repr=False)
    input: float
    """The modifier's or action's resolved number."""
    source: Entity | None
    """Who it comes from. That entity may have despawned; `captured` still answers."""
    target: Entity
    effect: str | None
    """The effect whose modifier or action it is."""
    ability: str | None
    """The ability whose action it is, or that applied the effect."""
    index: int
    """Which modifier or action it is, counted from 0."""
    attribute: str | None
    """The attribute of a modifier or a `base` action."""
    vital: str | None
    """The vital of a `vital` action."""
    is_lasting: bool
    """Whether it feeds a lasting modifier rather than an instant change."""
    magnitude: float
    stacks: int
    origin: Vector | None
    hit_data: HitData | None
    hit: HitView | None
    """The hit whose amount this is, in a `damage` or `heal` action."""
    event: HitView | None
    """The hit or the event that a trigger, a hook or a `then` answers."""

    @property
    def world(self) -> WorldView:
        """The world as it was before the transaction."""
        return WorldView(self._core)

    def param(self, param: str) -> float | None:
        """A param of the effect or ability, if it declares it."""
        answer: float | None = self._core.read("context.param", (param,))
        return answer

    def captured(self, attribute: str) -> float:
        """The source's attribute, as `source.X` would read it here."""
        answer: float = self._core.read("context.captured", (attribute,))
        return answer

    def captured_vital(self, vital: str) -> float:
        """As `captured`, for a vital's value."""
        answer: float = self._core.read("context.captured_vital", (vital,))
        return answer


Calculation: TypeAlias = Callable[[CalculationContext], float]
"""The code of a calculation with `native = true`. It must give the same number for the same context."""
