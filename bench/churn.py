"""The churn rows: what a pod's end costs behind a long backlog, and behind a tenth of it."""

import json
import tempfile
from dataclasses import dataclass
from typing import Literal

from harness.berth import REPOSITORY

from .rounds import (
    OFFLINE_ROUNDS_SECONDS,
    Figures,
    Measured,
    Options,
    alternate,
    median_of,
    progress,
    report,
    run_patiently,
)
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
        with tempfile.TemporaryFile() as output:
            run_patiently(options, command, output)
            output.seek(0)
            figures: Figures = json.load(output)
        return figures

    def __call__(self, row: str, options: Options, measured: Measured) -> list[Comparison]:
        most = WAITING_FOR_EACH_NODE * options.nodes
        backlogs = {f"{count:,} waiting": count for count in (most, most // 10)}
        long, short = backlogs
        title = f"{row}: {ENDS:,} pods end on {options.nodes:,} full nodes; {self.waiting_as} wait"
        progress(title)
        results = measured[row] = alternate(
            options,
            backlogs,
            lambda name: self._measure(options, backlogs[name]),
            OFFLINE_ROUNDS_SECONDS,
        )
        report(title, results, subject=long)
        ours, theirs = (median_of(results, name, COST) for name in backlogs)
        return [Comparison(row, COST, ours, short, theirs, TARGET)]
