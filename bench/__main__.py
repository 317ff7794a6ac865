"""Runs the rows of the benchmark. Results go to standard output, progress to standard error."""

import argparse
import os
import platform
import re
from pathlib import Path
from typing import Callable

from . import drain, preemption
from .plan_row import PlanRow
from .rounds import Measured, Options
from .summary import Comparison, summarise

# They run in this order, since a PlanRow takes its peer's figure from the drain.
ROWS: dict[str, Callable[[str, Options, Measured], list[Comparison]]] = {
    "drain": drain.run,
    "preempt-pods": PlanRow(preemption.among_lone_pods, peer_binds=100),
    "preempt-gangs": PlanRow(preemption.among_gangs, peer_binds=100),
    "preempt-singly": PlanRow(preemption.one_by_one, peer_binds=1000),
}


def positive(text: str) -> int:
    if int(text) <= 0:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_options() -> tuple[list[str], Options]:
    parser = argparse.ArgumentParser(prog="make bench ARGS=...")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS), help="default: all")
    parser.add_argument("--nodes", type=positive, default=5000, help="default: %(default)s")
    parser.add_argument("--pods", type=positive, default=10000, help="default: %(default)s")
    parser.add_argument("--rounds", type=positive, default=3, help="default: %(default)s")
    parser.add_argument(
        "--contestants",
        nargs="+",
        choices=drain.CONTESTANTS,
        default=list(drain.CONTESTANTS),
        help="default: all",
    )
    given = parser.parse_args()
    return given.rows, Options(given.nodes, given.pods, given.rounds, given.contestants)


def describe_machine() -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{len(os.sched_getaffinity(0))} cores of {models[0] if models else platform.machine()}"


def main() -> None:
    rows, options = parse_options()
    print(describe_machine(), flush=True)
    measured: Measured = {}
    comparisons = []
    for name, run in ROWS.items():
        if name in rows:
            comparisons += run(name, options, measured)
    summarise(comparisons)


if __name__ == "__main__":
    main()
