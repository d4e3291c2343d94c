"""The package's exceptions. `_refusals.py` has one more for each kind of refusal."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, Literal

from ._types import Diagnostic, Failure

__all__ = [
    "RefusalError",
    "RulesError",
    "SaveError",
    "SimulationError",
    "SimulationWarning",
    "StatblockError",
    "UnknownNameError",
]


class StatblockError(Exception):
    """The base of the package's own exceptions. A wrong argument is a `TypeError` or a `ValueError`."""


class RefusalError(StatblockError):
    """The world refused a command or a read. Nothing has changed, except that an immunity raises an event."""

    kind: ClassVar[str]
    """Such as `no_vital`. Each kind has a subclass, such as `NoVitalError`."""
    subject: str | None = None
    """The tag, vital, effect, area or ability that stood in the way."""
    wait: float | None = None
    """For a cooldown, the seconds until the next charge returns."""
    failure: Failure | None = None
    """For a formula or a calculation, what failed and why."""
    index: int | None = None
    """In a batch, the position of the command that was refused."""


class UnknownNameError(StatblockError, LookupError):
    """The rules define no such name."""

    suggestion: str | None = None
    """A name that they do define, if one is close."""


class RulesError(StatblockError):
    """Rules do not load."""

    diagnostics: Sequence[Diagnostic] = ()
    """Each mistake, with its place."""


class SaveError(StatblockError):
    """Stored data cannot be used. The world is as it was."""

    kind: Literal["wrong_format", "newer", "truncated", "corrupted", "too_large", "contradictory", "incompatible"]


class SimulationError(StatblockError):
    """A scenario, a setting, a fight or a stored part cannot be used."""


class SimulationWarning(UserWarning):
    """Something may make the results of a simulation mean less than they seem to."""
