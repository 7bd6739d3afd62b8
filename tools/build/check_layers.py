"""Fails if a source file includes a header that its layer may not use. docs/architecture.md describes the layers."""

import re
import sys
from pathlib import Path
from typing import Iterator, Optional

# Each layer may include itself and those before it.
LAYERS = [
    "variants/numerics", "variants/kernels", "variants/steps", "variants/core", "variants/methods",
    "common",
    "datasets/read", "datasets/sources", "datasets/prepare",
    "harness/results", "harness/measure", "harness/learners", "harness/metrics", "harness/plugins", "harness/config",
    "harness/sweep", "harness/model", "harness/stats", "harness/verify", "harness/report", "harness/cli",
]
# Other parts see these only through their public headers, which belong to no layer.
SEALED = ("variants", "datasets")
# The built-in variants use the library as a plugin does.
PUBLIC_ONLY = "variants/methods"
INCLUDE_ROOTS = ("", "variants", "harness")


def layer_of(path: Path) -> Optional[str]:
    return next((layer for layer in LAYERS if path.is_relative_to(layer)), None)


def is_public(header: Path) -> bool:
    return header.is_relative_to("variants/include") or header == Path("datasets/datasets.h")


def may_include(source: Path, header: Path) -> bool:
    own, other = layer_of(source), layer_of(header)
    if is_public(header):
        parts = [layer.split("/")[0] for layer in LAYERS]
        return parts.index(header.parts[0]) <= parts.index(source.parts[0])
    if other is None or (header.parts[0] in SEALED and header.parts[0] != source.parts[0]):
        return False
    if own is None:
        return other == "common" and source.parts[0] == "datasets"
    return other == own or (own != PUBLIC_ONLY and LAYERS.index(other) < LAYERS.index(own))


def faults(root: Path) -> Iterator[str]:
    for part in dict.fromkeys(layer.split("/")[0] for layer in LAYERS):
        for path in sorted((root / part).rglob("*.[ch]")):
            source = path.relative_to(root)
            if not layer_of(source) and not is_public(source):
                yield f"{source}: belongs to no layer"
            for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.MULTILINE):
                places = (folder / name for folder in (path.parent, *(root / folder for folder in INCLUDE_ROOTS)))
                # A name with no folder is a system or generated header, such as libcsv's csv.h.
                header = next((place.resolve() for place in places if "/" in name and place.is_file()), None)
                if header and not may_include(source, header.relative_to(root)):
                    yield f"{source}: may not include {name}"


if __name__ == "__main__":
    found = list(faults(Path(sys.argv[1] if len(sys.argv) > 1 else ".").resolve()))
    sys.exit("\n".join(found) or None)
