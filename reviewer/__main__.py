"""The `reviewer` program: a command if one is named, and otherwise the window."""

import sys
from typing import NoReturn

from reviewer.model.read_options import Launch


def main() -> NoReturn:
    if getattr(sys, "frozen", False):  # a worker process starts as this same program
        import multiprocessing

        multiprocessing.freeze_support()
        from reviewer.readers import parquet_decoder

        if sys.argv[1:] == [parquet_decoder.ARGUMENT]:
            parquet_decoder.main()
            sys.exit()
    from reviewer.cli.main import run

    sys.exit(run(sys.argv[1:], _open_window))


def _open_window(launch: Launch) -> int:
    from reviewer.gui.preflight import problem

    if missing := problem():
        print(missing, file=sys.stderr)
        return 2
    from reviewer.gui.application import run

    return run(launch)


if __name__ == "__main__":
    main()
