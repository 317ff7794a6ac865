"""The benchmark's last table: each row's figure beside its peer's, and its target."""

from dataclasses import dataclass
from typing import Optional, Sequence

from .rounds import number, print_table


@dataclass(frozen=True)
class Comparison:
    """A figure is None if its contestant did not run."""

    row: str
    unit: str
    ours: Optional[float]
    peer: str
    theirs: Optional[float]
    at_most: Optional[float] = None  # the target for ours / theirs

    def ratio(self) -> Optional[float]:
        return self.ours / self.theirs if self.ours is not None and self.theirs else None

    def verdict(self) -> str:
        ratio = self.ratio()
        if self.at_most is None:
            return "-"
        if ratio is None:
            return "not judged"
        return "met" if ratio <= self.at_most else "MISSED"


def _cell(value: Optional[float], pattern: str = "{}") -> str:
    return "-" if value is None else pattern.format(number(value))


def summarise(comparisons: Sequence[Comparison]) -> None:
    table = [["row", "figure", "peer", "berth", "peer's", "ratio", "target", ""]]
    for item in comparisons:
        figures = [_cell(item.ours), _cell(item.theirs), _cell(item.ratio(), "{}x")]
        target = [_cell(item.at_most, "<= {}x"), item.verdict()]
        table.append([item.row, item.unit, item.peer, *figures, *target])
    print_table("summary: medians", table, labels=3)
