"""Runs the rows of the benchmark. Results go to standard output, progress to standard error."""

import argparse
import os
import platform
import re
import tempfile
from pathlib import Path
from typing import Callable

from . import batch, burst, drain, preemption, scale, urgent
from .churn import ChurnRow
from .plan_row import PlanRow, RateRow
from .rounds import Measured, Options, TooSlow
from .summary import Comparison, as_chart, as_json, summarise

Row = Callable[[str, Options, Measured], list[Comparison]]

LIVE_ROWS: dict[str, Row] = {
    "drain": drain.run,
    "gangs": drain.run_gangs,
    "urgent": urgent.run,
    "burst": burst.run,
}
OFFLINE_ROWS: dict[str, Row] = {
    "plan-jobs": RateRow(batch.in_one_queue, engine_target=1500, process_target=100),
    "plan-queues": RateRow(batch.in_many_queues, engine_target=1500, process_target=100),
    "plan-sizes": RateRow(batch.all_different, engine_target=100),
    "plan-affinity": RateRow(batch.kept_apart, engine_target=100),
    "plan-scale": scale.run,
    "churn": ChurnRow("jobs"),
    "churn-gangs": ChurnRow("gangs"),
    "preempt-pods": PlanRow(preemption.among_lone_pods, peer_binds=100),
    "preempt-gangs": PlanRow(preemption.among_gangs, peer_binds=100),
    "preempt-singly": PlanRow(preemption.one_by_one, peer_binds=1000),
}
# They run in this order, since offline rows take their peer's figure from the drain.
ROWS = LIVE_ROWS | OFFLINE_ROWS


def positive(text: str) -> int:
    if int(text) <= 0:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def output_file(text: str) -> Path:
    """Fails now, rather than after minutes of measuring."""
    if Path(text).is_dir() or not os.access(Path(text).parent, os.W_OK):
        raise argparse.ArgumentTypeError(f"can't write {text}")
    return Path(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench ARGS=...")
    add = parser.add_argument
    add("--rows", nargs="+", choices=ROWS, metavar="ROW", help="of %(choices)s; default: all")
    add("--offline", action="store_true", help="only rows that need no control plane")
    add("--nodes", type=positive, default=5000, help="scales every row; default: %(default)s")
    add("--pods", type=positive, default=10000, help="in the live rows; default: %(default)s")
    add("--rounds", type=positive, default=3, help="default: %(default)s")
    add(
        "--patience",
        type=positive,
        default=90,
        metavar="SECONDS",
        help="for one run of an offline row; default: %(default)s",
    )
    add("--contestants", nargs="+", choices=drain.CONTESTANTS, help="in the drain; default: all")
    add("--inputs", type=Path, metavar="FOLDER", help="keep the plans' inputs there")
    add("--json", type=output_file, metavar="FILE", help="write the summary and each round")
    add("--chart", type=output_file, metavar="FILE", help="draw the summary as SVG")
    given = parser.parse_args()
    given.rows = given.rows or list(OFFLINE_ROWS if given.offline else ROWS)
    if live := [row for row in given.rows if row in LIVE_ROWS]:
        if given.offline:
            parser.error(f"{live[0]} needs a control plane")
        if not 2 <= given.pods <= 6 * given.nodes:
            parser.error("--pods must be at least 2, and at most 6 for each node so that all fit")
    return given


def describe_machine() -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{len(os.sched_getaffinity(0))} cores of {models[0] if models else platform.machine()}"


def run_row(name: str, options: Options, measured: Measured) -> list[Comparison]:
    try:
        return ROWS[name](name, options, measured)
    except TooSlow as cause:
        print(f"\n{name}: {cause}", flush=True)
        return [Comparison(name, f"a run in {options.patience} s", None, unfinished=True)]


def run_rows(given: argparse.Namespace, measured: Measured) -> list[Comparison]:
    with tempfile.TemporaryDirectory(prefix="berth-bench-") as scratch:
        options = Options(
            rows=tuple(given.rows),
            nodes=given.nodes,
            pods=given.pods,
            rounds=given.rounds,
            contestants=tuple(given.contestants or drain.CONTESTANTS),
            patience=given.patience,
            scratch=Path(scratch),
            inputs=given.inputs or Path(scratch),
        )
        options.inputs.mkdir(parents=True, exist_ok=True)
        chosen = (name for name in ROWS if name in options.rows)
        return [line for name in chosen for line in run_row(name, options, measured)]


def main() -> None:
    given = parse_arguments()
    machine = describe_machine()
    print(machine, flush=True)
    measured: Measured = {}
    comparisons = run_rows(given, measured)
    summarise(comparisons)
    if given.json:
        sizes = {"nodes": given.nodes, "pods": given.pods, "rounds": given.rounds}
        given.json.write_text(as_json({"machine": machine, **sizes}, comparisons, measured))
    if given.chart:
        given.chart.write_text(as_chart(comparisons))


if __name__ == "__main__":
    main()
