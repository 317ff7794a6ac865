"""Rows that time `berth plan` on generated objects, against kube-scheduler's cost in the drain."""

import json
import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Callable, Optional

from harness import Object, berth_program

from .drain import CPU_PER_POD, PEER
from .rounds import Figures, Measured, Options, alternate, median_of, progress, report
from .summary import Comparison

SCHEDULE_TIME = "schedule ms"


@dataclass(frozen=True)
class Workload:
    description: str
    objects: list[Object]
    # What the plan must have done for its time to count.
    placed: int
    least_evicted: int = 0


def _measure(path: Path, workload: Workload) -> Figures:
    """scheduleSeconds is one thread's elapsed time, so it is no less than its CPU time. It covers
    all between decoding the input and printing, so also entering each object in the ledger."""
    command = [str(berth_program()), "plan", "-f", str(path), "-o", "json"]
    plan = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    placed, evicted = len(plan["placed"]), len(plan["evicted"])
    if placed != workload.placed or evicted < workload.least_evicted:
        raise SystemExit(
            f"berth placed {placed} pods and evicted {evicted}, but should place "
            f"{workload.placed} and evict at least {workload.least_evicted}"
        )
    return {SCHEDULE_TIME: 1000 * plan["stats"]["scheduleSeconds"], "evicted": evicted}


@dataclass(frozen=True)
class PlanRow:
    """The target is at most `at_most` times kube-scheduler's CPU time for `peer_binds` pods."""

    make: Callable[[Options], Workload]
    peer_binds: int
    at_most: Optional[float] = 1

    def __call__(self, name: str, options: Options, measured: Measured) -> list[Comparison]:
        workload = self.make(options)
        progress(f"{name}: {workload.description}")
        with tempfile.TemporaryDirectory(prefix="berth-bench-") as folder:
            path = Path(folder) / "objects.json"
            listed = {"apiVersion": "v1", "kind": "List", "items": workload.objects}
            path.write_text(json.dumps(listed))
            alone = replace(options, contestants=["berth"])
            results = measured[name] = alternate(alone, lambda _: _measure(path, workload))
        report(f"{name}: {workload.description}; median (range) of {options.rounds}", results)

        ours = median_of(results, "berth", SCHEDULE_TIME)
        per_pod = median_of(measured.get("drain", {}), PEER, CPU_PER_POD)
        theirs = None if per_pod is None else per_pod * self.peer_binds
        peer = f"{PEER}'s CPU for {self.peer_binds:,} binds"
        return [Comparison(name, SCHEDULE_TIME, ours, peer, theirs, self.at_most)]
