"""Plants the faults of mutants/mutants.yaml in right variants, and counts those that `verify` catches.

    python3 tools/studies/mutation.py build [WORDS]

It needs a C compiler, NumPy and PyYAML. With WORDS, it tries only the faults whose names contain them.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[2]
# What the faults in C use to change a matrix w.
PRELUDE = """#include <math.h>
#include <sys/param.h>
#define W(i, j) rfb_matrix_row(w, i)[j]
#define EACH(statement) for (size_t i = 0; i < w.rows; i++) for (size_t j = 0; j < w.cols; j++) { statement; }
"""
TABLE = """
static rfb_variant mutant;
__attribute__((constructor)) static void name_mutant(void) {{ mutant = {}; mutant.name = "mutant"; }}
const rfb_plugin rfb_plugin_table = {{RFB_ABI, (const rfb_variant *const[]){{&mutant, NULL}}}};
"""


def load_options(source: Path, variant: str | None, edits: dict[str, str], folder: Path) -> list[str]:
    """Writes the mutant into `folder`, and returns the options that load it."""
    text = source.read_text()
    for old, new in edits.items():
        if old not in text:
            sys.exit(f"{source} no longer contains {old!r}")
        text = text.replace(old, new)
    path = folder / f"mutant{source.suffix}"
    path.write_text(PRELUDE + text + TABLE.format(variant) if source.suffix == ".c" else text)
    if source.suffix == ".py":
        sampler = shlex.join([sys.executable, str(path)])
        return ["--python", f"mutant={path}:{variant}"] if variant else ["--sampler", f"mutant={sampler}"]
    siblings = [other for other in source.parent.glob("*.c") if other != source and source.parent.name != "methods"]
    subprocess.run(["cc", "-O1", "-w", "-shared", "-fPIC", "-Wl,-Bsymbolic", f"-I{ROOT}/variants",
                    f"-I{ROOT}/variants/include", path, *siblings, "-o", folder / "mutant.so", "-lm"], check=True)
    return ["--plugin", str(folder / "mutant.so")]


def verdict(build: Path, source: Path, variant: str | None, edits: dict[str, str]) -> str | None:
    """The line with which `verify` fails the mutant, if it does."""
    with tempfile.TemporaryDirectory() as folder:
        options = load_options(source, variant, edits, Path(folder))
        done = subprocess.run([str(build / "rffbench"), "verify", "mutant", "--kernel", "gaussian", *options],
                              capture_output=True, text=True, env={**os.environ, "RFFBENCH_PYTHON": sys.executable})
    if done.returncode not in (0, 1):
        sys.exit(done.stderr)
    return next((line.split(None, 2)[2] for line in done.stdout.splitlines() if line.startswith("FAIL")), None)


def main() -> None:
    build, words = Path(sys.argv[1]).resolve(), " ".join(sys.argv[2:])
    tried = caught = 0
    for entry in yaml.safe_load((ROOT / "tools/studies/mutants/mutants.yaml").read_text()):
        source, variant = ROOT / entry["source"], entry.get("variant")
        if not words and (line := verdict(build, source, variant, {})):
            sys.exit(f"{source} fails without a fault: {line}")
        for name, edits in entry["faults"].items():
            if words in name:
                line = verdict(build, source, variant, edits)
                tried, caught = tried + 1, caught + bool(line)
                print(f"{variant or 'sampler'}: {name}\n    {line or 'MISSED'}", flush=True)
    print(f"{caught} of {tried} caught")


if __name__ == "__main__":
    main()
