"""Rows that time `berth plan` on generated objects."""

import json
import resource
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterable, Optional

from harness import Object, berth_program

from .drain import CPU_PER_POD, PEAK_MEMORY, PEER
from .rounds import (
    OFFLINE_ROUNDS_SECONDS,
    Figures,
    Measured,
    Options,
    Results,
    alternate,
    median_of,
    progress,
    report,
    run_patiently,
)
from .summary import Comparison, Target

SCHEDULE_TIME = "schedule ms"
PROCESS_TIME = "process CPU ms"


@dataclass(frozen=True)
class Workload:
    description: str
    # Each object as JSON. They are gone over once, so they need not all be in memory.
    objects: Iterable[str]
    # What the plan must have done for its time to count.
    placed: int
    least_evicted: int = 0
    find_faults: Callable[[list[Object]], Iterable[str]] = lambda placements: ()


def _write_list(path: Path, objects: Iterable[str]) -> None:
    with path.open("w") as file:
        file.write('{"apiVersion": "v1", "kind": "List", "items": [')
        file.writelines(f"{',' if index else ''}\n{item}" for index, item in enumerate(objects))
        file.write("\n]}\n")


def _check(plan: Object, workload: Workload) -> None:
    placed, evicted = len(plan["placed"]), len(plan["evicted"])
    if placed != workload.placed or evicted < workload.least_evicted:
        raise SystemExit(
            f"berth placed {placed} pods and evicted {evicted}, but should place "
            f"{workload.placed} and evict at least {workload.least_evicted}"
            + "".join(f"\n{item['pod']}: {item['message']}" for item in plan["pending"][:1])
        )
    for fault in workload.find_faults(plan["placed"]):
        raise SystemExit(f"berth's plan is wrong: {fault}")


def _children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _measure(options: Options, path: Path, workload: Workload) -> Figures:
    """scheduleSeconds is one thread's elapsed time, so it is no less than its CPU time. It covers
    all between decoding the input and printing, so also entering each object in the ledger."""
    output, peak = options.scratch / "plan.json", options.scratch / "peak-kib"
    # A child's peak memory starts from its parent's, so the parent must be a small program.
    meter = ["time", "--format=%M", f"--output={peak}"]
    command = [str(berth_program()), "plan", "-f", str(path), "-o", "json"]
    before = _children_cpu_seconds()
    with output.open("wb") as file:
        run_patiently(options, command, file, under=meter)
    cpu_seconds = _children_cpu_seconds() - before
    plan = json.loads(output.read_text())
    _check(plan, workload)
    return {
        SCHEDULE_TIME: 1000 * plan["stats"]["scheduleSeconds"],
        PROCESS_TIME: 1000 * cpu_seconds,
        PEAK_MEMORY: int(peak.read_text()) / 1024,
        "evicted": len(plan["evicted"]),
    }


def measure_plans(row: str, options: Options, workloads: dict[str, Workload]) -> Results:
    """Writes each input once, as ROW.json or, if there are several, ROW-NAME.json."""
    paths = {}
    for name, workload in workloads.items():
        stem = f"{row}-{name}" if len(workloads) > 1 else row
        paths[name] = options.inputs / f"{stem}.json"
        progress(f"{row}: writing {workload.description} to {paths[name]}")
        _write_list(paths[name], workload.objects)
    results = alternate(
        options,
        workloads,
        lambda name: _measure(options, paths[name], workloads[name]),
        OFFLINE_ROUNDS_SECONDS,
    )
    subject = next(iter(workloads))
    report(f"{row}: {workloads[subject].description}", results, subject)
    return results


def _peer_millis_per_pod(measured: Measured) -> Optional[float]:
    return median_of(measured.get("drain", {}), PEER, CPU_PER_POD)


@dataclass(frozen=True)
class PlanRow:
    """The target is at most kube-scheduler's CPU time for `peer_binds` pods."""

    make: Callable[[Options], Workload]
    peer_binds: int

    def __call__(self, row: str, options: Options, measured: Measured) -> list[Comparison]:
        results = measured[row] = measure_plans(row, options, {"berth": self.make(options)})
        ours = median_of(results, "berth", SCHEDULE_TIME)
        per_pod = _peer_millis_per_pod(measured)
        theirs = None if per_pod is None else per_pod * self.peer_binds
        peer = f"{PEER}'s {self.peer_binds:,} binds"
        return [Comparison(row, SCHEDULE_TIME, ours, peer, theirs, Target("<=", 1))]


@dataclass(frozen=True)
class RateRow:
    """The targets are multiples of kube-scheduler's pods per CPU second."""

    make: Callable[[Options], Workload]
    engine_target: float
    process_target: Optional[float] = None

    def __call__(self, row: str, options: Options, measured: Measured) -> list[Comparison]:
        workload = self.make(options)
        results = measured[row] = measure_plans(row, options, {"berth": workload})
        per_pod = _peer_millis_per_pod(measured)
        theirs = 1000 / per_pod if per_pod else None

        def compare(unit: str, heading: str, target: float) -> Comparison:
            millis = median_of(results, "berth", heading)
            ours = 1000 * workload.placed / millis if millis else None
            return Comparison(row, unit, ours, PEER, theirs, Target(">=", target))

        lines = [compare("engine pods/CPU s", SCHEDULE_TIME, self.engine_target)]
        if self.process_target:
            lines.append(compare("process pods/CPU s", PROCESS_TIME, self.process_target))
        return lines
