"""The records that the API table does not describe. The native module builds each from its members in order."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, Literal, TypeAlias

from ._native import Entity, HoldId, InstanceId

if TYPE_CHECKING:
    from ._records import Inactive, Operation

__all__ = [
    "Activation",
    "Change",
    "Contribution",
    "Diagnostic",
    "Explanation",
    "Failure",
    "HitData",
    "Hold",
    "Id",
    "Label",
    "RuleValue",
    "Vector",
]

Vector: TypeAlias = tuple[float, float, float]
RuleValue: TypeAlias = bool | float | str | list["RuleValue"] | dict[str, "RuleValue"]
"""A value as a rule file has it. A formula is a string."""


def require(name: str, value: object, *classes: type) -> None:
    """Raises a `TypeError` that names the argument, unless the value is of one of the classes."""
    if not isinstance(value, classes):
        expected = " or ".join(kind.__name__ for kind in classes)
        raise TypeError(f"`{name}` must be of type {expected}, not {type(value).__name__}")


class Id(str):
    """A name that knows its kind, from a method of `Rules` such as `effect`. It serves wherever the name does."""

    __slots__ = ()
    _kind: ClassVar[int]


@dataclass(frozen=True, slots=True)
class HitData:
    """What your collision test found."""

    position: Vector
    normal: Vector
    part: int
    """Your own whole number for what was hit: a bone, a collider, a material."""


@dataclass(frozen=True, slots=True)
class Activation:
    """An ability's user as it was at activation, for a projectile to carry to `report_hit`."""

    ability: str
    user: Entity
    data: bytes = field(repr=False)
    """In the save format, so it can be stored with the projectile."""


@dataclass(frozen=True, slots=True)
class Failure:
    """Where a formula or a calculation failed, and why."""

    place: str
    """In the rules, such as `effects.Finish.on_apply[1]`."""
    calculation: str | None
    reason: str


@dataclass(frozen=True, slots=True)
class Label:
    """How an effect or an ability presents itself."""

    name: str
    description: str | None
    icon: str | None


@dataclass(frozen=True, slots=True)
class Hold:
    """What keeps effects and tags on an entity until it is released."""

    id: HoldId
    kind: Literal["kit", "item", "area", "surface", "effect", "cross_affect", "ability", "custom"]
    name: str
    source: Entity | None


@dataclass(frozen=True, slots=True)
class Contribution:
    """One modifier of an attribute."""

    operation: Operation
    value: float
    """With stacks worked in."""
    name: str
    """The effect's name, or a custom hold's label."""
    instance: InstanceId | None
    stacks: int
    hold: HoldId | None
    held_by: str | None
    """That hold in words, such as `surface Mud`."""
    source: Entity | None
    group: tuple[str, float] | None
    """Its group, and the weight of its rank there."""
    inactive: Inactive | None
    """`None` if it counts."""
    tag: str | None
    """The tag that suspends it, makes it immune or is missing."""


@dataclass(frozen=True, slots=True)
class Explanation:
    """Every step from an attribute's base to its value. It prints as a small table."""

    attribute: str
    base: float
    kit: str | None
    """The kit, if it gives this base."""
    permanent: float
    """What `base` actions have added for good."""
    contributions: list[Contribution]
    """Every modifier, counting or not, in the order of the operations."""
    combined: float
    """The base with the contributions that count."""
    finished: float | None
    """What the `final` formula made of that, if there is one."""
    min: float | None
    max: float | None
    value: float
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Change:
    """A name that the state used, and that the rules have renamed or dropped."""

    section: str
    old: str
    new: str | None
    """`None` if it was dropped."""


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """A mistake in the rules, or a warning. It prints with its line of the file."""

    severity: Literal["error", "warning", "note"]
    code: str | None
    file: str
    line: int
    column: int
    message: str
    help: str | None
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text
