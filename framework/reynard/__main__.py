"""Where the `reynard` command and `python -m reynard` begin."""

import sys

from .app.signals import holdSignals


def main() -> None:
    if sys.argv[1:2] == ["serve"]:
        holdSignals()
    # Only now, since it takes most of a second.
    from .cli.main import main as run

    run(prog_name="reynard")


if __name__ == "__main__":
    main()
