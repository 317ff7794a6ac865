"""What every row shares: its options, alternating rounds, and the table of medians."""

import sys
from dataclasses import dataclass
from statistics import median
from typing import Callable, Iterable, Sequence

# One run's measurements, by the heading of their column.
Figures = dict[str, float]
Results = dict[str, list[Figures]]


@dataclass(frozen=True)
class Options:
    nodes: int
    pods: int
    rounds: int
    contestants: Sequence[str]


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def alternate(options: Options, measure: Callable[[str], Figures]) -> Results:
    """Each round starts with a different contestant, so that drift favours none."""
    names = list(options.contestants)
    results: Results = {name: [] for name in names}
    for number in range(1, options.rounds + 1):
        for name in names:
            figures = measure(name)
            results[name].append(figures)
            shown = ", ".join(f"{_number(value)} {unit}" for unit, value in figures.items())
            progress(f"  round {number}, {name}: {shown}")
        names.append(names.pop(0))
    return results


def _summary(values: list[float]) -> str:
    spread = f" ({_number(min(values))}-{_number(max(values))})" if len(values) > 1 else ""
    return _number(median(values)) + spread


def _ratio(ours: Iterable[float], theirs: Iterable[float]) -> str:
    divisor = median(theirs)
    return f"{median(ours) / divisor:.3g}x" if divisor else "-"


def report(title: str, results: Results, subject: str = "berth") -> None:
    """Prints each contestant's medians and ranges, then the subject's ratio to each other one."""
    headings = list(next(iter(results.values()))[0])
    columns = {
        name: [[run[heading] for run in runs] for heading in headings]
        for name, runs in results.items()
    }
    table = [["", *headings]]
    table += [[name, *map(_summary, columns[name])] for name in columns]
    for name in columns:
        if subject in columns and name != subject:
            table.append([f"{subject} / {name}", *map(_ratio, columns[subject], columns[name])])

    widths = [max(map(len, column)) for column in zip(*table)]
    print(f"\n{title}")
    for label, *cells in table:
        print(f"  {label:{widths[0]}}", *map(str.rjust, cells, widths[1:]), sep="   ", flush=True)
