"""The benchmark's outcome, as a table, as JSON and as a chart: each row's figure beside its peer's,
and its target."""

import json
import math
import operator
from dataclasses import asdict, dataclass
from typing import Literal, Optional, Sequence

from .chart import Axis, Chart, Group, Mark
from .rounds import Measured, number, print_table

MET, MISSED, NOT_JUDGED = "met", "MISSED", "not judged"
_RELATIONS = {"<": operator.lt, "<=": operator.le, ">=": operator.ge}
_CHART_AXIS = Axis(
    "times better than the target",
    ticks=[0.01, 0.1, 1, 10, 100],
    tick_format="{:g}x",
    logarithmic=True,
    baseline=1,
)


@dataclass(frozen=True)
class Target:
    relation: Literal["<", "<=", ">="]
    bound: float

    def __str__(self) -> str:
        return f"{self.relation} {number(self.bound)}x"

    def is_met(self, ratio: float) -> bool:
        return bool(_RELATIONS[self.relation](ratio, self.bound))

    def margin(self, ratio: float) -> float:
        """How many times better than the target the ratio is, whichever way is better."""
        if self.relation == ">=":
            return ratio / self.bound
        return self.bound / ratio if ratio else math.inf


@dataclass(frozen=True)
class Comparison:
    """A figure is None if its contestant did not run. The target is for ours / theirs."""

    row: str
    unit: str
    ours: Optional[float]
    peer: str = "-"
    theirs: Optional[float] = None
    target: Optional[Target] = None
    unfinished: bool = False  # berth was too slow to be measured

    def ratio(self) -> Optional[float]:
        return self.ours / self.theirs if self.ours is not None and self.theirs else None

    def verdict(self) -> Optional[str]:
        ratio = self.ratio()
        if self.unfinished:
            return MISSED
        if self.target is None:
            return None
        if ratio is None:
            return NOT_JUDGED
        return MET if self.target.is_met(ratio) else MISSED


def _cell(value: Optional[float], pattern: str = "{}") -> str:
    return "-" if value is None else pattern.format(number(value))


def summarise(comparisons: Sequence[Comparison]) -> None:
    table = [["row", "figure", "against", "berth", "theirs", "ratio", "target", ""]]
    for item in comparisons:
        figures = [_cell(item.ours), _cell(item.theirs), _cell(item.ratio(), "{}x")]
        if item.unfinished:
            figures[0] = "unfinished"
        target = [str(item.target or "-"), item.verdict() or "-"]
        table.append([item.row, item.unit, item.peer, *figures, *target])
    print_table("summary: medians", table, labels=3)


def as_json(setting: dict[str, object], comparisons: Sequence[Comparison], runs: Measured) -> str:
    summary = [
        {**asdict(item), "ratio": item.ratio(), "verdict": item.verdict()} for item in comparisons
    ]
    return json.dumps({**setting, "summary": summary, "runs": runs}, indent=2) + "\n"


def as_chart(comparisons: Sequence[Comparison]) -> str:
    """It has the lines that were judged."""
    groups = []
    for item in comparisons:
        ratio, verdict = item.ratio(), item.verdict()
        if item.unfinished:
            mark = Mark(MISSED, 0, "unfinished")
        elif item.target and verdict and ratio is not None:
            note = f"{number(ratio)}x {item.peer} ({item.target})"
            mark = Mark(verdict, item.target.margin(ratio), note)
        else:
            continue
        groups.append(Group(f"{item.row}: {item.unit}", [mark]))
    return Chart("berth against its targets", _CHART_AXIS, [MET, MISSED], groups).svg()
