import doctest
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import statblock

PAGE = (Path(__file__).parents[3] / "docs/python.md").read_text("utf-8")
EXAMPLES = re.findall(r"^```python\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)


def test_the_package_is_the_installed_one(repository: Path) -> None:
    assert repository not in Path(statblock.__file__).parents


def test_the_example_in_the_docstring_holds() -> None:
    assert doctest.testmod(statblock) == (0, 5)


def test_the_page_has_examples() -> None:
    assert len(EXAMPLES) == PAGE.count("```python") > 0


@pytest.mark.usefixtures("examples", "only_loopback")
@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example_of_the_page_holds(example: str) -> None:
    Path("example.py").write_text(example, "utf-8")
    subprocess.run([sys.executable, "example.py"], check=True)


@pytest.mark.usefixtures("only_loopback")
def test_the_notebook_runs_and_draws(repository: Path, examples: Path) -> None:
    notebook = nbformat.read(repository / "examples/balance.ipynb", as_version=4)
    NotebookClient(notebook, startup_timeout=300, resources={"metadata": {"path": examples}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    assert [mark for mark in ('class="sim-bars"', "<svg", 'class="dataframe"') if mark not in shown] == []


def test_a_type_checker_finds_mistakes_through_the_installed_types(tmp_path: Path) -> None:
    lines = [
        "from statblock import Command, Rules, World",
        "world = World(Rules.pack('adventure'))",
        "dealt: float = world.run(Command.damage(world.spawn(), 1, type='Fire')).dealt",
        "world.apply(world.spawn(), 'Slow', magnitud=1)",
        "world.release(world.spawn())",
    ]
    (tmp_path / "game.py").write_text("\n".join(lines))
    command = [sys.executable, "-m", "mypy", "--strict", "game.py"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stdout
    assert re.findall(r"game\.py:(\d+): error", report) == ["4", "5"]
