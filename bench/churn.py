"""The churn rows: what a pod's end costs behind a long backlog, and behind a tenth of it."""

import json
import subprocess
from dataclasses import dataclass
from typing import Literal

from harness.berth import REPOSITORY

from .rounds import Figures, Measured, Options, alternate, median_of, progress, report
from .summary import Comparison, Target

WAITING_FOR_EACH_NODE = 20
ENDS = 1000
COST = "CPU us/end"
TARGET = Target("<=", 2)


@dataclass(frozen=True)
class ChurnRow:
    waiting_as: Literal["jobs", "gangs"]

    def _measure(self, options: Options, waiting: int) -> Figures:
        command = [str(REPOSITORY / "build/churn"), self.waiting_as]
        command += [str(count) for count in (options.nodes, waiting, ENDS)]
        figures: Figures = json.loads(subprocess.check_output(command, timeout=options.patience))
        return figures

    def __call__(self, row: str, options: Options, measured: Measured) -> list[Comparison]:
        most = WAITING_FOR_EACH_NODE * options.nodes
        backlogs = {f"{count:,} waiting": count for count in (most, most // 10)}
        long, short = backlogs
        title = f"{row}: {ENDS:,} pods end on {options.nodes:,} full nodes; {self.waiting_as} wait"
        progress(title)
        try:
            results = measured[row] = alternate(
                options,
                backlogs,
                lambda name: self._measure(options, backlogs[name]),
                options.patience,
            )
        except subprocess.TimeoutExpired as slow:
            print(f"\n{row}: gave up after {options.patience} s on {' '.join(slow.cmd)}")
            return [Comparison(row, COST, None, short, None, TARGET, unfinished=True)]
        report(title, results, subject=long)
        ours, theirs = (median_of(results, name, COST) for name in backlogs)
        return [Comparison(row, COST, ours, short, theirs, TARGET)]
