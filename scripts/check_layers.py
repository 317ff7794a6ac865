"""Checks that each folder of src/ includes only the folders beneath it, and that the core does
not speak another scheduler's vocabulary."""

import re
import sys
from pathlib import Path
from typing import Iterator

# A folder may also include whatever these may.
MAY_INCLUDE: dict[str, list[str]] = {
    "base": [],
    "codec": ["base"],
    "model": ["base"],
    "ledger": ["model"],
    "plugins": ["ledger"],
    "engine": ["plugins"],
    "dialect": ["codec", "model"],
    "net": ["base"],
    "kube": ["net", "codec"],
    "live": ["engine", "dialect", "kube"],
    "offline": ["engine", "dialect"],
    "serve": ["engine", "dialect", "kube"],
    "cli": ["live", "offline", "serve"],
}
CORE = {"ledger", "plugins", "engine"}
OUTSIDE_WORD = re.compile(r"volcano|yunikorn|g(o|ö|oe)del", re.IGNORECASE)
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')


def reachable(folder: str) -> set[str]:
    return {folder}.union(*(reachable(lower) for lower in MAY_INCLUDE[folder]))


def line_faults(folder: str, line: str) -> Iterator[str]:
    if folder in CORE and (word := OUTSIDE_WORD.search(line)):
        yield f'"{word[0]}" belongs in a dialect, not in {folder}'
    if include := INCLUDE.match(line):
        parts = include[2].split("/")
        if parts[0] in MAY_INCLUDE and ".." not in parts:
            # The system has a <net/...> too.
            if parts[0] not in reachable(folder) and (include[1], parts[0]) != ("<", "net"):
                yield f"{folder} may not include {parts[0]}"
        elif include[1] == '"':
            yield f'write "{include[2]}" as "folder/file.h"'


def faults(root: Path) -> Iterator[str]:
    for path in sorted(root.rglob("*")):
        if path.suffix not in (".c", ".cpp", ".h", ".inc"):
            continue
        folder = path.relative_to(root).parts[0]
        if folder not in MAY_INCLUDE:
            yield f"{path}: {folder} has no place in the table of {__file__}"
            continue
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            for fault in line_faults(folder, line):
                yield f"{path}:{number}: {fault}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or 0)
