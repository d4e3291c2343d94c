"""The `statblock` program."""

import signal
import sys

from . import _native


def main() -> int:
    """Runs the program, and gives its exit status."""
    # Python's own handler would only note Ctrl+C, for an interpreter that is waiting for the program.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return 0 if _native.run_program(["statblock", *sys.argv[1:]]) else 1


if __name__ == "__main__":
    sys.exit(main())
