"""Prints the transcript. It takes the path of the rules, and needs the generated `calls.py` on its path."""

import sys

import calls

from stage import Stage
from statblock import Rules

stage = Stage(Rules.from_path(sys.argv[1]))
calls.play(stage)
print(stage.printed)
