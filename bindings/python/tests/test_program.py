import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from statblock import Entity, World, __version__

PROGRAM = Path(sys.executable).with_name("statblock")


def run(*arguments: str | Path, given: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run([PROGRAM, *arguments], input=given, capture_output=True, text=True, check=False)


def test_it_has_every_promised_command(repository: Path) -> None:
    promised = set(re.findall(r"^statblock ([a-z]+)", (repository / "surface/flags.txt").read_text(), re.MULTILINE))
    offered = set(re.findall(r"^  ([a-z]+)  ", run("--help").stdout, re.MULTILINE))
    assert offered >= promised >= {"sim", "lsp"}
    assert run("--version").stdout == f"statblock {__version__}\n"


def test_it_starts_and_tests_a_game(tmp_path: Path) -> None:
    game = tmp_path / "mon jeu é"
    assert [run(command, game).returncode for command in ("new", "check", "test")] == [0, 0, 0]
    (game / "wrong.scenario").write_text("use adventure \n spawn hero \n expect hero.MoveSpeed == 2")
    assert (run("test", game).returncode, run("tset").returncode) == (1, 2)


def test_it_reads_standard_input() -> None:
    assert "Slow" in run("repl", "adventure", given="spawn hero\napply hero Slow\n").stdout


def test_it_replays_a_recording_from_python(world: World, hero: Entity, tmp_path: Path) -> None:
    world.start_recording(every_step=True)
    world.apply(hero, "Poisoned")
    world.advance(30)
    (tmp_path / "game.recording").write_bytes(world.stop_recording())
    replayed = run("replay", tmp_path / "game.recording")
    assert (replayed.returncode, world.stop_recording()) == (0, None)
    assert "2 steps" in replayed.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_ctrl_c_ends_it(tmp_path: Path) -> None:
    scenario = tmp_path / "endless.scenario"
    scenario.write_text("use adventure \n spawn hero Warrior \n spawn dummy")
    # A process that was started in the background would pass on that it ignores the signal.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen([PROGRAM, "sim", scenario, "--seeds=1000000000", "--threads=1"], stderr=subprocess.PIPE)
    signal.signal(signal.SIGINT, previous)
    try:
        assert b"warning" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
    finally:
        process.kill()
        process.communicate()
