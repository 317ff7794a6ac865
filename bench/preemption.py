"""Workloads in which a gang, or many lone pods, must evict their way onto full nodes."""

import json
import random
from datetime import datetime, timedelta

from harness import Object, pod

from .drain import NODE_CPUS, make_nodes
from .plan_row import Workload
from .rounds import Options

NODES_FOR_EACH_MEMBER = 5
MEMBER_CPUS = 16
RESIDENT_CPUS = 4
RESIDENT_PRIORITIES = [0, 10, 100]
CLAIMANT_PRIORITY = 1000
FIRST_START = datetime(2024, 1, 1)


def _member(name: str, cpu: int, gang: str, size: int, **spec: object) -> Object:
    """A gang of one is a lone pod."""
    made = pod(name, cpu, f"{2 * cpu}Gi")
    made["spec"].update(spec)
    if size > 1:
        made["metadata"]["labels"]["berth.dev/gang"] = gang
        made["metadata"]["annotations"]["berth.dev/min-members"] = str(size)
    return made


def _residents(nodes: list[Object], gang_size: int) -> list[Object]:
    """Fills the nodes in order. Each job has a random priority and age."""
    dice = random.Random(0)
    slots = [item["metadata"]["name"] for item in nodes for _ in range(NODE_CPUS // RESIDENT_CPUS)]
    residents = []
    for first in range(0, len(slots), gang_size):
        job, hosts = f"job-{first // gang_size}", slots[first:first + gang_size]
        priority = dice.choice(RESIDENT_PRIORITIES)
        start = FIRST_START + timedelta(seconds=dice.randrange(86400))
        for index, host in enumerate(hosts):
            resident = _member(
                f"{job}-{index}", RESIDENT_CPUS, job, len(hosts), nodeName=host, priority=priority
            )
            resident["status"] = {"phase": "Running", "startTime": f"{start.isoformat()}Z"}
            residents.append(resident)
    return residents


def _workload(
    options: Options, victim_gang_size: int, victims: str, as_gang: bool = True
) -> Workload:
    nodes = make_nodes(options.nodes)
    residents = _residents(nodes, victim_gang_size)
    size = max(options.nodes // NODES_FOR_EACH_MEMBER, 1)
    together, who = (size, f"a gang of {size:,}") if as_gang else (1, f"{size:,} lone pods")
    claimants = [
        _member(f"claimant-{i}", MEMBER_CPUS, "claimant", together, priority=CLAIMANT_PRIORITY)
        for i in range(size)
    ]
    return Workload(
        f"{who} onto {len(nodes):,} nodes full of {len(residents):,} {victims}",
        map(json.dumps, nodes + residents + claimants),
        placed=size,
        least_evicted=size * MEMBER_CPUS // RESIDENT_CPUS,
    )


def among_lone_pods(options: Options) -> Workload:
    return _workload(options, 1, "lone pods")


def among_gangs(options: Options) -> Workload:
    return _workload(options, 100, "pods in gangs of 100")


def one_by_one(options: Options) -> Workload:
    return _workload(options, 1, "lone pods", as_gang=False)
