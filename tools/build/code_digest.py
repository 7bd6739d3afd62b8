"""Writes a header with the SHA-256 of what decides a pass's numbers: the sources, the compiler and its flags.

Usage: code_digest.py SOURCE_ROOT BUILD_ROOT HEADER COMPILER...
"""

import hashlib
import json
import shlex
import subprocess
import sys
from pathlib import Path

# Every file under these folders counts, so a new one cannot be forgotten.
DECIDING = ("variants", "common", "datasets", "harness")
# A pass is a function of its description, which is in its key. The exceptions only write descriptions, start passes or
# read their results, and must never compute a number that goes to the journal.
NOT_DECIDING = ("harness/cli", "harness/config", "harness/model", "harness/report", "harness/results", "harness/stats",
                "harness/sweep", "harness/verify")
# These files of theirs, named without their endings, decide what a journal's bytes mean.
STILL_DECIDING = ("harness/results/column", "harness/results/record", "harness/sweep/journal", "harness/sweep/key")
# Paths, warnings, debugging information and the version string change no number.
IDLE_FLAGS = ("-I", "-isystem", "-M", "-W", "-g", "-fdiagnostics", "-ffile-prefix-map", "-fdebug-prefix-map",
              "-DRFFBENCH_VERSION=")


def decides(path: Path, root: Path) -> bool:
    def under(folders: tuple[str, ...]) -> bool:
        return any(root / folder in path.parents for folder in folders)

    # What a meson.build decides shows in the flags.
    idle = path.name == "meson.build" or path.name.startswith((".", "#")) or path.name.endswith((".md", "~"))
    excepted = under(NOT_DECIDING) and path.with_suffix("") not in [root / name for name in STILL_DECIDING]
    return under(DECIDING) and not excepted and not idle


def code_digest(root: Path, build: Path, compiler: list[str]) -> str:
    files = [path for folder in DECIDING for path in (root / folder).rglob("*")]
    sources = {str(path.relative_to(root)): hashlib.sha256(path.read_bytes()).hexdigest()
               for path in files if path.is_file() and decides(path, root)}
    flags = []
    for unit in json.loads((build / "compile_commands.json").read_bytes()):
        path = (build / unit["file"]).resolve()
        if decides(path, root):
            words = [word for word in shlex.split(unit["command"]) if word.startswith("-")]
            flags.append([str(path.relative_to(root))] + [word for word in words if not word.startswith(IDLE_FLAGS)])
    version = subprocess.run([*compiler, "--version"], check=True, capture_output=True, text=True).stdout
    # The first word is the name that the compiler was called by, and later lines are translated.
    description = [sources, sorted(flags), version.splitlines()[0].split()[1:]]
    return hashlib.sha256(json.dumps(description, sort_keys=True).encode()).hexdigest()


def main() -> None:
    root, build, header = (Path(argument).resolve() for argument in sys.argv[1:4])
    text = f'#define RFFBENCH_CODE_DIGEST "{code_digest(root, build, sys.argv[4:])}"\n'
    # A header that is left alone causes no rebuild.
    if not header.exists() or header.read_text() != text:
        header.write_text(text)


if __name__ == "__main__":
    main()
