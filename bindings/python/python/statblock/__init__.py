"""
The stats, status effects, vitals and abilities of a game, and simulations to balance them.

    >>> from statblock import Rules, World
    >>> world = World(Rules.pack("adventure"))
    >>> hero = world.spawn()
    >>> _ = world.apply(hero, "Slow", magnitude=0.5, duration=2)
    >>> world.value(hero, "MoveSpeed")
    0.5
"""

from . import _errors, _native, _records, _refusals, _types, events
from ._calculation import Calculation, CalculationContext, HitView
from ._errors import *
from ._methods import Command, WorldView
from ._native import BulkEffect, BulkId, Entity, HoldId, InstanceId, Snapshot
from ._records import *
from ._refusals import *
from ._reports import Answer, AttributeWorth, Estimate, Results, Solution, Table, Worth
from ._rules import Layer, Rules
from ._scenario import Scenario
from ._settings import Tactics
from ._simulate import simulate, solve, worth
from ._types import *
from ._world import Preview, World

__version__ = _native.VERSION

__all__ = [
    "Answer",
    "AttributeWorth",
    "BulkEffect",
    "BulkId",
    "Calculation",
    "CalculationContext",
    "Command",
    "Entity",
    "Estimate",
    "HitView",
    "HoldId",
    "InstanceId",
    "Layer",
    "Preview",
    "Results",
    "Rules",
    "Scenario",
    "Snapshot",
    "Solution",
    "Table",
    "Tactics",
    "World",
    "WorldView",
    "Worth",
    "events",
    "simulate",
    "solve",
    "worth",
]
__all__ += _errors.__all__
__all__ += _records.__all__
__all__ += _refusals.__all__
__all__ += _types.__all__

# A traceback then names each exception as a program would catch it.
for _name in _errors.__all__ + _refusals.__all__:
    globals()[_name].__module__ = __name__
