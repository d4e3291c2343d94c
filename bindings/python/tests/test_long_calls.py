import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from statblock import Entity, Rules, World, simulate, solve, worth

YEARS = 200 * 365 * 24 * 3600


def earning() -> tuple[World, Entity]:
    rules = "attributes.Gold = 0 \n effects.Rent = { period = 0.01, on_pulse = [{ base = 'Gold', add = 1 }] }"
    world = World(Rules.from_toml(rules))
    world.set_recorded_events([])
    owner = world.spawn()
    world.apply(owner, "Rent")
    return world, owner


def interrupt(call: Callable[[], object], seconds: float) -> None:
    """The signal comes from a Python thread, which can run only if the call releases the interpreter."""
    timer = threading.Timer(seconds, os.kill, (os.getpid(), signal.SIGINT))
    # A process that was started in the background ignores the signal.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        timer.start()
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)


def test_ctrl_c_stops_advance_with_every_pulse_up_to_then_done() -> None:
    world, owner = earning()
    interrupt(lambda: world.advance(YEARS), 0.3)
    assert 0 < world.now() < YEARS
    world.advance(1)
    assert world.value(owner, "Gold") == 100 * world.now()


@pytest.mark.parametrize(
    ("function", "arguments"), [(simulate, ()), (solve, ("kits.Witch.base.Armour", (0, 9))), (worth, ("witch",))]
)
def test_ctrl_c_stops_fights_and_their_threads(
    examples: Path, function: Callable[..., object], arguments: tuple[object, ...]
) -> None:
    interrupt(lambda: function(examples / "balance.scenario", *arguments, seeds=10**9, threads=1), 1)
    for thread in threading.enumerate():
        if thread.name.startswith("statblock"):
            thread.join(60)
            assert not thread.is_alive()


def test_the_pieces_of_a_span_change_nothing() -> None:
    (pieces, _), (whole, _) = earning(), earning()
    whole.start_recording()
    assert (pieces.advance(123.456), whole.advance(123.456)) == (0, 0)
    assert pieces.state_hash() == whole.state_hash()


def test_a_quiet_world_reaches_the_end_of_time(world: World) -> None:
    assert world.advance(float("inf")) == 0
    assert world.now() > YEARS


def test_threads_take_turns_with_one_world() -> None:
    world, owner = earning()

    def play(_: int) -> None:
        world.advance(2)
        world.add_base(owner, "Gold", 1)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(play, range(40)))
    assert (world.now(), world.value(owner, "Gold")) == (80, 8040)
