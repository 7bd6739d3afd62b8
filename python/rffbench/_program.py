"""Calls the rffbench program that comes with the package."""

import os
import re
import signal
import site
import subprocess
import sys
import sysconfig
import tempfile
from collections import deque
from typing import Any, Iterator, Mapping, NamedTuple

PROGRAM = os.path.join(os.path.dirname(os.path.abspath(__file__)), "rffbench")
FAILED = 1  # the exit status after a failed row or check
# The program stops within two seconds of a signal.
SECONDS_TO_STOP = 5
LINES_IN_ERROR = 30


class Error(ValueError):
    """The program refused its input or could not finish. The message is the program's."""

    __module__ = "rffbench"


class Outcome(NamedTuple):
    failed: bool
    output: str
    messages: str


def options(**values: Any) -> Iterator[str]:
    """Words for the command line. None and False give none, and a list repeats its option."""
    for key, value in values.items():
        for item in value if isinstance(value, (list, tuple)) else [value]:
            if item is not None and item is not False:
                yield "--" + key.replace("_", "-") + ("" if item is True else f"={item}")


def added_folders() -> list[str]:
    """What a worker needs to import as we do. Our own libraries would break a sampler that runs another Python."""
    standard = sysconfig.get_path("stdlib")
    own = {standard, os.path.join(standard, "lib-dynload"), site.getusersitepackages(), *site.getsitepackages()}
    return [os.path.abspath(folder) for folder in sys.path if folder not in own]


def call(*words: str, quiet: bool = True, aliases: Mapping[str, str] | None = None) -> Outcome:
    """Runs a command to its end. In its messages, each pattern of `aliases` gives way to its text."""
    environment = {**os.environ, "RFFBENCH_PYTHON": sys.executable, "PYTHONPATH": os.pathsep.join(added_folders())}
    messages: deque[str] = deque(maxlen=LINES_IN_ERROR)
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as output:
        with subprocess.Popen([PROGRAM, *words], stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE,
                              env=environment, encoding="utf-8", errors="replace") as process:
            try:
                for line in process.stderr or ():
                    for pattern, text in (aliases or {}).items():
                        line = re.sub(pattern, lambda _: text, line)
                    messages.append(line)
                    if not quiet:
                        sys.stderr.write(line)
                process.wait()
            except BaseException:
                stop(process)
                raise
        if process.returncode == -signal.SIGINT:
            raise KeyboardInterrupt
        text = "".join(messages).strip()
        if process.returncode < 0:
            raise Error(f"{text}\nrffbench ended on the signal {signal.strsignal(-process.returncode)}".strip())
        if process.returncode > FAILED:
            raise Error(text)
        output.seek(0)
        return Outcome(process.returncode == FAILED, output.read(), text)


def stop(process: subprocess.Popen) -> None:
    """Lets the program keep its finished work and end its workers."""
    process.terminate()
    try:
        process.communicate(timeout=SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        process.kill()


def version() -> str:
    return call("--version").output.split()[-1]
