"""The experiment of Weng et al., "Beware of Fragmentation" (USENIX ATC 2023), on Alibaba's trace:
how much of the cluster's GPU capacity is allocated once pods asking for 130% of it have arrived."""

import argparse
import csv
import json
import random
import subprocess
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Iterable

from harness import berth_program

from .chart import Axis, Chart, Group, Mark
from .rounds import print_table, progress

Row = dict[str, str]

NODE_FILE = "openb_node_list_gpu_node.csv"
WHOLE_GPU = 1000
OFFERED = 1.3
# The paper's means of ten seeds, in percent: best fit, then FGD.
PUBLISHED = {
    "default": (93.08, 95.39),
    "cpu250": (91.45, 93.41),
    "gpushare60": (89.36, 91.40),
    "gpuspec33": (93.09, 94.55),
    "multigpu30": (94.72, 96.46),
}


@dataclass(frozen=True)
class Run:
    allocated: float  # percent
    seconds: float


def read_rows(path: Path) -> list[Row]:
    if not path.is_file():
        raise SystemExit(f"{path} is missing: docs/gpus.md says where the trace comes from")
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def gpu_demand(pod: Row) -> int:
    return int(pod["num_gpu"]) * int(pod["gpu_milli"])


def arrivals(trace: list[Row], demand: float, seed: int) -> list[Row]:
    """The shuffled trace, then random copies, up to the first pod that would exceed the demand."""
    dice = random.Random(seed)
    unsent = dice.sample(trace, len(trace))
    pods: list[Row] = []
    while True:
        pod = unsent.pop() if unsent else dice.choice(trace)
        demand -= gpu_demand(pod)
        if demand < 0:
            return pods
        pods.append({**pod, "name": f"pod-{len(pods)}"})


def check_fit(nodes: list[Row], placed: Iterable[tuple[Row, str, list[int]]]) -> None:
    """The figure counts only if the placement is legal by the trace's own columns."""
    by_name = {node["sn"]: node for node in nodes}
    used: Counter[tuple[str, object]] = Counter()
    for pod, name, gpus in placed:
        node = by_name[name]
        for column in ("cpu_milli", "memory_mib"):
            used[name, column] += int(pod[column])
        for gpu in gpus:
            used[name, gpu] += int(pod["gpu_milli"])
        if not (
            all(used[name, column] <= int(node[column]) for column in ("cpu_milli", "memory_mib"))
            and all(gpu < int(node["gpu"]) and used[name, gpu] <= WHOLE_GPU for gpu in gpus)
            and len(set(gpus)) == int(pod["num_gpu"])
            and node["model"] in (pod.get("gpu_spec") or node["model"]).split("|")
        ):
            raise SystemExit(f"{pod['name']} does not fit GPUs {gpus} of {name}")


def fill(folder: Path, trace: list[Row], seed: int, flags: list[str]) -> Run:
    nodes = read_rows(folder / NODE_FILE)
    capacity = WHOLE_GPU * sum(int(node["gpu"]) for node in nodes)
    pods = {pod["name"]: pod for pod in arrivals(trace, OFFERED * capacity, seed)}
    with tempfile.NamedTemporaryFile("w", suffix=".csv", newline="") as file:
        writer = csv.DictWriter(file, list(trace[0]))
        writer.writeheader()
        writer.writerows(pods.values())
        file.flush()
        command = [str(berth_program()), "replay", "--fill", "-o", "json", *flags]
        command += ["--nodes", str(folder / NODE_FILE), "--pods", file.name]
        start = time.monotonic()
        output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
        seconds = time.monotonic() - start
    placed = [
        (pods[entry["pod"].rpartition("/")[2]], entry["node"], entry["gpus"])
        for entry in json.loads(output)["placed"]
    ]
    check_fit(nodes, placed)
    return Run(100 * sum(gpu_demand(pod) for pod, _, _ in placed) / capacity, seconds)


def mean_allocated(runs: list[Run]) -> float:
    return mean(run.allocated for run in runs)


def report(results: dict[str, list[Run]]) -> None:
    table = [["workload", "best fit", "FGD", "berth", "range", "above FGD", "seconds a run"]]
    gains = []
    for name, runs in results.items():
        shares = [run.allocated for run in runs]
        gains.append(mean(shares) - PUBLISHED[name][1])
        figures = [f"{share:.2f}" for share in (*PUBLISHED[name], mean(shares))]
        spread = f"{min(shares):.2f}-{max(shares):.2f}"
        seconds = mean(run.seconds for run in runs)
        table.append([name, *figures, spread, f"{gains[-1]:+.2f}", f"{seconds:.1f}"])
    table.append(["mean", "", "", "", "", f"{mean(gains):+.2f}", ""])
    print_table("percent of GPU capacity allocated; best fit and FGD as published", table)


def draw(results: dict[str, list[Run]]) -> str:
    series = ["berth", "FGD, as published", "best fit, as published"]
    groups = []
    for name, runs in results.items():
        shares = [mean_allocated(runs), *reversed(PUBLISHED[name])]
        marks = [Mark(policy, share, f"{share:.2f}") for policy, share in zip(series, shares)]
        groups.append(Group(name, marks))
    axis = Axis("GPU capacity allocated", range(88, 101, 2), "{:g}%")
    return Chart("A cluster offered 130% of its GPUs", axis, series, groups).svg()


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench-gpus ARGS=...")
    parser.add_argument("folder", type=Path, help=f"holds {NODE_FILE} and the pod lists")
    parser.add_argument("--workloads", nargs="+", choices=PUBLISHED, default=list(PUBLISHED))
    parser.add_argument("--first-seed", type=int, default=1, help="default: %(default)s")
    parser.add_argument("--seeds", type=int, default=10, help="default: %(default)s")
    parser.add_argument("--config", action="append", default=[], help="default: berth's own policy")
    parser.add_argument("--chart", type=Path, help="write an SVG there")
    given = parser.parse_args()
    if given.seeds < 1:
        parser.error("--seeds must be at least 1")

    flags = [f"--config={path}" for path in given.config]
    seeds = range(given.first_seed, given.first_seed + given.seeds)
    results = {}
    for name in given.workloads:
        trace = read_rows(given.folder / f"openb_pod_list_{name}.csv")
        results[name] = [fill(given.folder, trace, seed, flags) for seed in seeds]
        progress(f"{name}: {mean_allocated(results[name]):.2f}")
    report(results)
    if given.chart:
        given.chart.write_text(draw(results))


if __name__ == "__main__":
    main()
