"""A world, with the methods that the API table lacks."""

from __future__ import annotations

import copy
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Literal, Self, TypeVar, Unpack

from . import _native
from ._calculation import Calculation
from ._errors import RefusalError
from ._methods import Command, GeneratedWorld
from ._native import Entity, Snapshot
from ._records import AimOptions, CustomHold, HitExplanation, WithOptions
from ._rules import Rules
from ._types import Change, require
from .events import Event, EventKind

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_Outcome = TypeVar("_Outcome")


@dataclass(frozen=True)
class Preview(Generic[_Outcome]):
    """What a command would do."""

    value: _Outcome | None
    """What it would give, unless it would be refused."""
    refusal: RefusalError | None
    events: list[Event]
    """Every event that it would raise, those of triggers and deaths included."""
    chances: list[str]
    """The places in the rules where it met a roll or a chance, and took the middle or the likelier side."""
    hits: list[HitExplanation]
    """The steps of each hit."""


class World(GeneratedWorld):
    """
    Every entity's stat block, on one clock.

    It does nothing by itself: commands change it, `advance` moves its time, and `drain_events` tells what happened.
    A copy or a pickle is an independent world that accepts the same handles.
    """

    def __init__(self, rules: Rules, *, seed: int = 0) -> None:
        """An empty world at time 0. Its rolls and chances follow from `seed`."""
        require("rules", rules, Rules)
        self._core = _native.World(rules._core, seed)
        self._settings = {}
        # The settings that the table lacks.
        self._event_settings: dict[str, tuple[object, ...]] = {}
        # Undrained events from before a reload or a pickle, which the native world can no longer name.
        self._earlier_events: list[Event] = []
        self._is_recording = False

    @property
    def rules(self) -> Rules:
        """The rules that it runs on."""
        return Rules._of(self._core.rules())

    def spawn(self, kit: str | None = None, **options: Unpack[WithOptions]) -> Entity:
        """Spawns an entity, as `spawn_kit` does. Without a kit it has the rules' bases, vitals and innate effects."""
        if kit is not None:
            return self.spawn_kit(kit, **options)
        if options:
            raise TypeError(f"`spawn` takes `{next(iter(options))}` only with a kit")
        return super().spawn()

    def advance(self, seconds: float) -> float:
        """
        Moves time on, and runs everything due. How a span is cut into calls changes no value and no event.

        Gives the seconds that are left, which is 0 unless runaway rules used up the work that one second may take.
        After Ctrl+C, `now` tells how far the world has come, and it can go on from there.
        """
        # A recording would hold each piece as a step, and so differ from run to run.
        return self._core.advance(seconds, is_in_one_piece=self._is_recording)

    def reseed(self, seed: int) -> None:
        """Starts the generator again from a seed."""
        self._core.call("reseed", (seed,))

    def events(self) -> list[Event]:
        """The events since the last drain, oldest first."""
        return self._earlier_events + self._core.events(drain=False, old=None)

    def drain_events(self) -> list[Event]:
        """Takes the events since the last drain, oldest first."""
        events = self._earlier_events + self._core.events(drain=True, old=None)
        self._earlier_events = []
        return events

    def set_recorded_events(self, kinds: Collection[EventKind]) -> None:
        """Records only these kinds of event from now on. The game plays the same."""
        self._core.call("set_recorded_events", (kinds,))
        self._event_settings["set_recorded_events"] = (tuple(kinds),)

    def set_event_limit(self, limit: int) -> None:
        """Sets how many events may wait undrained before later ones are dropped; at first 4,000,000."""
        self._core.call("set_event_limit", (limit,))
        self._event_settings["set_event_limit"] = (limit,)

    def run(self, command: Command[_Outcome]) -> _Outcome:
        """Runs a command, as its method would."""
        require("command", command, Command)
        outcome: _Outcome = self._core.run(command.name, command.arguments, command.options)
        return outcome

    def batch(self, commands: Collection[Command[Any]]) -> list[Any]:
        """Runs several commands as one transaction, and gives what each gave. If one is refused, nothing changes."""
        return self._core.batch(commands)

    def preview(self, command: Command[_Outcome]) -> Preview[_Outcome]:
        """Tells what a command would do, without doing it or using a random number."""
        return self._core.preview(command)

    def preview_batch(self, commands: Collection[Command[Any]]) -> Preview[list[Any]]:
        """As `preview`, for `batch`."""
        return self._core.preview_batch(commands)

    def can_activate(self, entity: Entity, ability: str, **options: Unpack[AimOptions]) -> bool:
        """Whether the entity can use the ability now. The actions are not tried; `preview` does that."""
        return self.why_not(entity, ability, **options) is None

    def why_not(self, entity: Entity, ability: str, **options: Unpack[AimOptions]) -> RefusalError | None:
        """Why the entity cannot use the ability now, or `None` if it can."""
        try:
            self._core.read("can_activate", (entity, ability), options)
        except RefusalError as refusal:
            return refusal.with_traceback(None)
        return None

    def evaluate(self, formula: str, entities: Mapping[str, Entity] | None = None) -> float:
        """Evaluates a formula over named entities, as in `evaluate("hero.Armour", {"hero": hero})`."""
        value: float = self._core.call("evaluate", (formula, entities or {}))
        return value

    def values(self, attribute: str, entities: Collection[Entity] | None = None) -> NDArray[np.float64]:
        """An attribute's value for each of the entities, or else for each in `entities()`."""
        return _array(self._core.call("values", (attribute, entities)))

    def pools(
        self,
        vital: str,
        entities: Collection[Entity] | None = None,
        *,
        part: Literal["value", "max", "fraction"] = "value",
    ) -> NDArray[np.float64]:
        """A pool of each of the entities, or else of each in `entities()`. It is NaN for one without the vital."""
        return _array(self._core.call("pools", (vital, part, entities)))

    def register(self, name: str, calculation: Calculation) -> None:
        """
        Supplies the code of a calculation with `native = true`. It stays through loads, reloads and copies.

        If it raises an exception, its transaction fails, and the call that led to it raises that exception.
        """
        if not callable(calculation):
            raise TypeError(f"`calculation` must be a function, not {type(calculation).__name__}")
        self._core.register(name, calculation)

    def reload(self, rules: Rules) -> list[Change]:
        """Swaps the rules under the running world, and tells which names in use were renamed or dropped."""
        require("rules", rules, Rules)
        old = self._core.rules()
        self._earlier_events = self.drain_events()
        try:
            return self._core.reload(rules._core)
        finally:
            self._earlier_events += self._core.events(drain=True, old=old)

    def save(self) -> bytes:
        """The whole state, in the format that every language and every later release opens."""
        save: bytes = self._core.call("save", ())
        return save

    def save_json(self) -> str:
        """As `save`, in JSON."""
        save: str = self._core.call("save_json", ())
        return save

    def load(self, save: bytes | str) -> list[Change]:
        """Replaces the state with a save's, and discards the undrained events."""
        changes: list[Change] = self._core.call("load", (save.encode() if isinstance(save, str) else save,))
        self._earlier_events = []
        return changes

    def export_entity(self, entity: Entity) -> bytes:
        """One entity, for `import_entity` in another world."""
        save: bytes = self._core.call("export", (entity,))
        return save

    def import_entity(self, save: bytes) -> tuple[Entity, list[Change]]:
        """Spawns an exported entity, with new handles and the times that it had left."""
        arrival: tuple[Entity, list[Change]] = self._core.call("import", (save,))
        return arrival

    def save_custom_hold(self, hold: CustomHold) -> bytes:
        """A custom hold as bytes, for loot in a bag."""
        save: bytes = self._core.call("save_custom_hold", (hold,))
        return save

    def load_custom_hold(self, save: bytes) -> tuple[CustomHold, list[Change]]:
        """Opens a saved custom hold. A part whose name these rules have dropped is left out."""
        loaded: tuple[CustomHold, list[Change]] = self._core.call("load_custom_hold", (save,))
        return loaded

    def state_hash(self) -> int:
        """A hash of the state and the rules, the same on every platform. It costs as much as a save."""
        state_hash: int = self._core.call("state_hash", ())
        return state_hash

    def snapshot(self) -> Snapshot:
        """Copies the state, for `restore`."""
        return self._core.snapshot()

    def restore(self, snapshot: Snapshot) -> None:
        """Goes back to a snapshot, and discards the undrained events. One taken under other rules is `foreign`."""
        require("snapshot", snapshot, Snapshot)
        self._core.restore(snapshot)
        self._earlier_events = []

    def start_recording(self, *, every_step: bool = False) -> None:
        """Records every change from now on. `every_step` hashes the state after each, which costs as much as a save."""
        self._core.call("start_recording", (every_step,))
        self._is_recording = True

    def stop_recording(self) -> bytes | None:
        """Ends the recording, if one was running, and gives a file for `statblock replay`."""
        self._is_recording = False
        recording: bytes | None = self._core.call("stop_recording", ())
        return recording

    def __copy__(self) -> Self:
        twin = type(self).__new__(type(self))
        vars(twin).update(vars(self))
        twin._core = self._core.copy()
        twin._settings = dict(self._settings)
        twin._event_settings = dict(self._event_settings)
        twin._earlier_events = list(self._earlier_events)
        return twin

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        twin = memo[id(self)] = copy.copy(self)
        for name, value in vars(self).items():
            if name != "_core":
                setattr(twin, name, copy.deepcopy(value, memo))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        attributes = vars(self) | {"_core": None, "_earlier_events": self.events(), "_is_recording": False}
        return {
            "rules": self.rules,
            "save": self.save(),
            "calculations": self._core.calculations,
            "attributes": attributes,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state["attributes"])
        self._core = _native.World(state["rules"]._core, 0)
        # A reload may have dropped a calculation that was registered.
        for name in self.rules.native_calculations():
            if name in state["calculations"]:
                self.register(name, state["calculations"][name])
        self._core.call("load", (state["save"],))
        for name, arguments in self._settings.items():
            self._core.read(name, arguments)
        for name, arguments in self._event_settings.items():
            self._core.call(name, arguments)

    def __repr__(self) -> str:
        return f"<World of {self.entity_count()} entities at {self.now():g} s>"


def _array(memory: bytearray) -> NDArray[np.float64]:
    # The `statblock` program starts without waiting for NumPy.
    import numpy as np  # noqa: PLC0415

    return np.frombuffer(memory, dtype=np.float64)
