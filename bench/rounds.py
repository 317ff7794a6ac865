"""What every row shares: its options, alternating rounds, and the table of medians."""

import math
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import IO, Callable, Iterable, Optional

# One run's measurements, by the heading of their column.
Figures = dict[str, float]
Results = dict[str, list[Figures]]
# The results of the rows that have run so far, by name.
Measured = dict[str, Results]

OFFLINE_ROUNDS_SECONDS = 30
_TIMED_OUT = 124  # the exit status of timeout(1)


class TooSlow(Exception):
    """A run outlasted the patience."""


@dataclass(frozen=True)
class Options:
    rows: tuple[str, ...]
    nodes: int
    pods: int
    rounds: int
    contestants: tuple[str, ...]
    patience: int  # seconds, for one run of an offline row
    scratch: Path  # a folder that lasts for the run
    inputs: Path  # the folder for the plans' inputs


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run_patiently(
    options: Options, command: list[str], output: IO[bytes], under: Iterable[str] = ()
) -> None:
    """`under` is a program that measures the command, and outlasts it."""
    limit = ["timeout", "--foreground", str(options.patience)]
    ended = subprocess.run([*under, *limit, *command], stdout=output)
    if ended.returncode == _TIMED_OUT:
        raise TooSlow(f"gave up after {options.patience} s (--patience) on {' '.join(command)}")
    ended.check_returncode()


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def alternate(
    options: Options,
    contestants: Iterable[str],
    measure: Callable[[str], Figures],
    seconds: float = math.inf,
) -> Results:
    """Each round starts with a different contestant, so that drift favours none. No round starts
    after `seconds`."""
    deadline = time.monotonic() + seconds
    names = list(contestants)
    results: Results = {name: [] for name in names}
    for turn in range(1, options.rounds + 1):
        for name in names:
            figures = measure(name)
            results[name].append(figures)
            shown = ", ".join(f"{number(value)} {unit}" for unit, value in figures.items())
            progress(f"  round {turn}, {name}: {shown}")
        names.append(names.pop(0))
        if time.monotonic() > deadline:
            break
    return results


def _summary(values: list[float]) -> str:
    spread = f" ({number(min(values))}-{number(max(values))})" if len(values) > 1 else ""
    return number(median(values)) + spread


def _ratio(ours: Iterable[float], theirs: Iterable[float]) -> str:
    divisor = median(theirs)
    return f"{median(ours) / divisor:.3g}x" if divisor else "-"


def median_of(results: Results, contestant: str, heading: str) -> Optional[float]:
    """None if the contestant did not run."""
    return median(run[heading] for run in results[contestant]) if contestant in results else None


def print_table(title: str, table: list[list[str]], labels: int = 1) -> None:
    """The first `labels` columns are aligned to the left, and the rest to the right."""
    widths = [max(map(len, column)) for column in zip(*table)]
    print(f"\n{title}")
    for cells in table:
        left = map(str.ljust, cells[:labels], widths)
        right = map(str.rjust, cells[labels:], widths[labels:])
        print("  " + "   ".join([*left, *right]).rstrip(), flush=True)


def report(title: str, results: Results, subject: str = "berth") -> None:
    """Prints each contestant's medians and ranges, then the subject's ratio to each other one."""
    rounds = next(iter(results.values()))
    headings = list(rounds[0])
    columns = {
        name: [[run[heading] for run in runs] for heading in headings]
        for name, runs in results.items()
    }
    table = [["", *headings]]
    table += [[name, *map(_summary, columns[name])] for name in columns]
    for name in columns:
        if subject in columns and name != subject:
            table.append([f"{subject} / {name}", *map(_ratio, columns[subject], columns[name])])
    print_table(f"{title}; median (range) of {len(rounds)}" if len(rounds) > 1 else title, table)
