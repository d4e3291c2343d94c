"""What the generated calls of the transcript print to. `crates/statblock-transcript` describes the output."""

import contextlib
import dataclasses
import json
import math
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import statblock
from statblock import Activation, BulkId, Entity, HoldId, InstanceId, RefusalError, Rules, World

Handle = Entity | InstanceId | HoldId | BulkId
# For a record or a tuple: each part's key in JSON, with the keys within that part.
Keys = dict[str, "Keys"] | None


class Stage:
    world: World
    hero: Entity
    boss: Entity
    instance: InstanceId
    hold: HoldId
    bulk_run: BulkId
    activation: Activation

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.printed = ""
        self.is_muted = False
        self.custom_hold = statblock.CustomHold(
            'Yew "bow"',
            modifiers=[statblock.CustomModifier("SomeAttribute", "increase", 0.25)],
            effects=[statblock.CustomEffect("Aura", magnitude=1.5, stacks=2)],
            tags=["Mood.Calm"],
            abilities=[statblock.CustomGrant("Spare", {"some_param": 3})],
        )

    def mute(self) -> None:
        self.is_muted = True

    def unmute(self) -> None:
        self.is_muted = False

    def line(self, title: str) -> None:
        if not self.is_muted:
            self.printed += f"\n{title}"

    def text(self, words: str) -> None:
        if not self.is_muted:
            self.printed += f" {words}"

    def number(self, number: float | None) -> None:
        self.text(str(math.floor(number * 1e6 + 0.5)) if number is not None and math.isfinite(number) else "-")

    def whole(self, number: int | None) -> None:
        assert number is None or type(number) is int
        self.number(number)

    def flag(self, flag: bool) -> None:
        assert type(flag) is bool
        self.number(flag)

    def handle(self, handle: Handle | None) -> None:
        self.text("-" if handle is None else str(handle.to_bits()))

    def id(self, name: str | None) -> None:
        self.text("-" if name is None else name)

    def json(self, answer: object, keys: Keys) -> None:
        self.text(to_json(answer, keys))

    @contextlib.contextmanager
    def attempt(self) -> Iterator[None]:
        try:
            yield
        except RefusalError as refusal:
            self.text(str(refusal))

    def begin(self, title: str) -> None:
        self.line(title)
        self.world = World(self.rules)
        self.world.start_recording()

    def finish(self) -> None:
        checksum = 0x811C9DC5
        for byte in self.world.stop_recording() or b"":
            checksum = (checksum ^ byte) * 0x01000193 % 2**32
        self.line("recording")
        self.number(checksum)

    def ask_anchor(self) -> None:
        anchor = self.world.anchor(self.hero, "SomeVital")
        assert anchor is not None
        for number in (anchor.value, anchor.since, anchor.rate, anchor.max):
            self.number(number)

    def ask_explain(self) -> None:
        why = self.world.explain(self.hero, "SomeAttribute")
        for number in (why.base, why.value, why.contributions[0].value):
            self.number(number)

    def ask_can_activate(self) -> None:
        for ability in ("Channel", "Spare"):
            self.text(str(self.world.why_not(self.hero, ability, target=self.boss) or "-"))

    def ask_score(self) -> None:
        self.number(self.world.score(self.hero, "Spare", target=self.boss))

    def ask_best_ability(self) -> None:
        best = self.world.best_ability(self.hero, self.boss)
        self.id(best[0] if best else None)

    def ask_drain_activations(self) -> None:
        for made in self.world.drain_activations():
            self.number(made.time)
            self.id(made.activation.ability)
            self.handle(made.target)


def to_json(value: object, keys: Keys) -> str:
    """As the C interface writes it."""
    if dataclasses.is_dataclass(value):
        parts = {camel(field.name): getattr(value, field.name) for field in dataclasses.fields(value)}
    elif isinstance(value, tuple) and keys:
        parts = dict(zip(keys, value, strict=True))
    elif isinstance(value, dict):
        parts = value
    elif isinstance(value, list | tuple):
        return f"[{','.join(to_json(item, keys) for item in value)}]"
    else:
        return scalar(value)
    members = (f"{scalar(key)}:{to_json(part, (keys or {}).get(key))}" for key, part in parts.items())
    return f"{{{','.join(members)}}}"


def scalar(value: Any) -> str:  # noqa: ANN401
    if isinstance(value, float):
        return f"{Decimal(repr(value)).normalize():f}" if math.isfinite(value) else f'"{json.dumps(value)}"'
    if isinstance(value, Handle):
        return f'"{value.to_bits()}"'
    return json.dumps(value.hex() if isinstance(value, bytes) else value, ensure_ascii=False)


def camel(name: str) -> str:
    first, *others = name.split("_")
    return first + "".join(map(str.capitalize, others))
