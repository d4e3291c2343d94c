"""Rules, and the layers that they are loaded from."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Unpack

from . import _native
from ._methods import GeneratedRules
from ._records import Role, WithEffectOptions
from ._types import Diagnostic, Id, Label, require


class Layer:
    """One level of a ruleset. A higher layer changes a lower."""

    def __init__(self, files: Mapping[str, str]) -> None:
        """Takes the text of TOML, CSV and TSV files by their names."""
        require("files", files, Mapping)
        self._core = _native.Layer(list(files.items()))

    @staticmethod
    def pack(name: str) -> Layer:
        """A bundled pack."""
        return Layer._of(_native.Layer.pack(name))

    @staticmethod
    def from_path(path: str | os.PathLike[str]) -> Layer:
        """A rule file, a spreadsheet, or a folder of them."""
        return Layer._of(_native.Layer.from_path(path))

    @staticmethod
    def _of(core: _native.Layer) -> Layer:
        layer = Layer.__new__(Layer)
        layer._core = core
        return layer


class Rules(GeneratedRules):
    """A compiled ruleset. It never changes, and any number of worlds can share it."""

    def __init__(self, layers: Iterable[Layer]) -> None:
        """Loads layers, lowest first, or raises a `RulesError`."""
        self._core = _native.Rules(_cores(layers))

    @staticmethod
    def packs() -> list[str]:
        """The names of the bundled packs."""
        return _native.packs()

    @staticmethod
    def pack(name: str) -> Rules:
        """Loads a bundled pack."""
        return Rules([Layer.pack(name)])

    @staticmethod
    def from_toml(text: str) -> Rules:
        """Loads the text of one file."""
        require("text", text, str)
        return Rules([Layer({"rules.toml": text})])

    @staticmethod
    def from_path(path: str | os.PathLike[str]) -> Rules:
        """Loads a rule file, a spreadsheet, or a folder of them."""
        return Rules([Layer.from_path(path)])

    @staticmethod
    def check(layers: Iterable[Layer]) -> tuple[Rules | None, list[Diagnostic]]:
        """Loads layers, lowest first, and gives every diagnostic. There are rules unless one of those is an error."""
        core, diagnostics = _native.check(_cores(layers))
        return None if core is None else Rules._of(core), diagnostics

    @staticmethod
    def _of(core: _native.Rules) -> Rules:
        rules = Rules.__new__(Rules)
        rules._core = core
        return rules

    def names(self, kind: type[Id]) -> list[str]:
        """The names of one kind in their order, as in `rules.names(EffectId)`."""
        if not hasattr(kind, "_kind"):
            raise TypeError(f"`kind` must be a class such as `statblock.EffectId`, not {kind!r}")
        return self._core.names(kind._kind)

    def effect_label(self, effect: str) -> Label:
        """What a tooltip shows of an effect."""
        label: Label = self._core.read("effect_label", (effect,))
        return label

    def ability_label(self, ability: str) -> Label:
        """What a button shows of an ability."""
        label: Label = self._core.read("ability_label", (ability,))
        return label

    def role(self, role: Role) -> str | None:
        """The vital that plays a role, if any does."""
        vital: str | None = self._core.read("role", (role,))
        return vital

    def numbers(self) -> dict[str, float]:
        """Every number in the rules, by the path that a sweep takes."""
        return self._core.numbers()

    def compile_bulk(self, effect: str, **options: Unpack[WithEffectOptions]) -> _native.BulkEffect:
        """Prepares an effect for `World.apply_bulk`, with the options of `World.apply`."""
        return self._core.compile_bulk((effect,), options)

    def fingerprint(self) -> int:
        """A hash of what the rules say. Comments, spacing and the split into files do not change it."""
        return self._core.fingerprint()

    def to_toml(self) -> str:
        """The rules as one file, with the layers merged and without comments."""
        return self._core.to_toml()

    def __eq__(self, other: object) -> bool:
        return self.fingerprint() == other.fingerprint() if isinstance(other, Rules) else NotImplemented

    def __hash__(self) -> int:
        return self.fingerprint()

    def __reduce__(self) -> tuple[Callable[[str], Rules], tuple[str]]:
        return Rules.from_toml, (self.to_toml(),)

    def __repr__(self) -> str:
        return f"<Rules {self.fingerprint():016x}>"


def _cores(layers: Iterable[Layer]) -> list[_native.Layer]:
    require("layers", layers, Iterable)
    cores = []
    for layer in layers:
        require("layers[..]", layer, Layer)
        cores.append(layer._core)
    return cores
