"""The `rffbench` command that pip installs. Python variants run in the interpreter that it was installed for."""

import os
import signal
import sys

from ._program import PROGRAM


def main() -> None:
    os.environ.setdefault("RFFBENCH_PYTHON", sys.executable)
    # Python ignores these signals, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(PROGRAM, [PROGRAM, *sys.argv[1:]])


if __name__ == "__main__":
    main()
