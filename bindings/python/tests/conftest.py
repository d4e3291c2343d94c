import shutil
import socket
from pathlib import Path

import pytest

from statblock import Entity, Rules, World


@pytest.fixture(scope="session")
def repository() -> Path:
    return Path(__file__).parents[3]


@pytest.fixture(scope="session")
def adventure() -> Rules:
    return Rules.pack("adventure")


@pytest.fixture
def world(adventure: Rules) -> World:
    return World(adventure)


@pytest.fixture
def hero(world: World) -> Entity:
    return world.spawn("Cleric")


@pytest.fixture
def examples(repository: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """A copy of the example of balance, in the folder `examples` of an empty working folder."""
    folder = tmp_path / "examples"
    (folder / "rules").mkdir(parents=True)
    for name in ("balance.scenario", "rules/balance.toml"):
        shutil.copy(repository / "examples" / name, folder / name)
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture(scope="session")
def only_loopback() -> None:
    """For tests that start a cluster or a notebook's kernel, which run the code of whoever connects."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.fail("this test opens ports; run pytest through bindings/python/scripts/isolated")
