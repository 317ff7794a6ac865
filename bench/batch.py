"""Workloads of batch jobs for an empty cluster, whose nodes differ in size and lie in zones."""

import json
import random
import uuid
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import chain
from typing import Iterator, NamedTuple, Sequence

from harness import Object, node, pod

from .drain import PODS_IN_JOB, QUEUES
from .plan_row import Workload
from .rounds import Options


class Size(NamedTuple):
    millicpus: int
    mebibytes: int


PODS_FOR_EACH_NODE = 20
MOST_PODS_ON_NODE = 110
ZONES = 3
IMAGES = 20
# CPUs and GiB. Here and in the next list, a repeated entry is drawn more often.
NODE_TYPES = 4 * [(32, 128)] + 3 * [(64, 256)] + 2 * [(96, 384)] + [(48, 384)]
JOB_MILLICPUS = [100, 250, 500, 500, 1000, 1000, 1500, 2000, 4000]
JOB_GIB_PER_CPU = [1, 2, 3, 4, 6]
ODD_MILLICPUS = range(100, 2500)
ODD_MEBIBYTES = range(256, 8192)
INDEXED_SHARE = 0.25
FIRST_SUBMISSION = datetime(2024, 1, 1)

HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
JOB_NAME = "batch.kubernetes.io/job-name"
COMPLETION_INDEX = "batch.kubernetes.io/job-completion-index"
# What the API server adds to every pod.
TOLERATIONS = [
    {"key": key, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}
    for key in ("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable")
]


@dataclass(frozen=True)
class Job:
    number: int
    queue: int
    uid: str
    image: int
    indexed: bool
    sizes: Sequence[Size]  # one for each pod


def _node(index: int, cpus: int, gibibytes: int) -> str:
    labels = {
        ZONE: f"zone-{index % ZONES}",
        "kubernetes.io/os": "linux",
        "kubernetes.io/arch": "amd64",
        "node.kubernetes.io/instance-type": f"c{cpus}-m{gibibytes}",
    }
    made = node(f"node-{index}", cpus, f"{gibibytes}Gi", pods=MOST_PODS_ON_NODE, labels=labels)
    return json.dumps(made)


def _keep_apart(name: str) -> Object:
    own: Object = {"labelSelector": {"matchLabels": {JOB_NAME: name}}}
    repel = {"requiredDuringSchedulingIgnoredDuringExecution": [{**own, "topologyKey": HOST}]}
    spread = {**own, "topologyKey": ZONE, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}
    return {"affinity": {"podAntiAffinity": repel}, "topologySpreadConstraints": [spread]}


def _template(job: Job, apart: bool) -> str:
    """A pod as JSON, with a %-field for whatever differs within the job. Filling that in is many
    times faster than encoding each pod."""
    name = f"job-{job.number}"
    labels = {JOB_NAME: name, "batch.kubernetes.io/controller-uid": job.uid}
    labels["app.kubernetes.io/name"] = f"work-{job.image}"
    if job.indexed:
        labels[COMPLETION_INDEX] = "%(index)d"
    namespace = f"team-{job.queue}"
    made = pod(f"{name}-%(index)d", "%(cpu)dm", "%(memory)dMi", namespace=namespace, labels=labels)
    owner: Object = {"apiVersion": "batch/v1", "kind": "Job", "name": name, "uid": job.uid}
    made["metadata"].update(
        uid=f"{job.uid[:-4]}%(index)04x",
        creationTimestamp=f"{(FIRST_SUBMISSION + timedelta(seconds=job.number)).isoformat()}Z",
        ownerReferences=[{**owner, "controller": True, "blockOwnerDeletion": True}],
    )
    made["spec"].update(restartPolicy="Never", tolerations=TOLERATIONS)
    made["spec"].update(_keep_apart(name) if apart else {})
    made["spec"]["containers"][0]["image"] = f"example.com/work-{job.image}:1"
    return json.dumps(made)


def _pods(job: Job, apart: bool) -> Iterator[str]:
    template = _template(job, apart)
    for index, size in enumerate(job.sizes):
        yield template % {"index": index, "cpu": size.millicpus, "memory": size.mebibytes}


class Batch:
    """The same arguments give the same objects, and more pods only add jobs."""

    def __init__(
        self, node_count: int, sizes: Sequence[Size], apart: bool = False, queues: int = QUEUES
    ) -> None:
        self._node_types = random.Random(1).choices(NODE_TYPES, k=node_count)
        self._apart = apart
        dice = random.Random(2)
        self._jobs = [
            Job(
                number=first // PODS_IN_JOB,
                queue=first // PODS_IN_JOB % queues,
                uid=str(uuid.UUID(int=dice.getrandbits(128), version=4)),
                image=dice.randrange(IMAGES),
                indexed=dice.random() < INDEXED_SHARE,
                sizes=sizes[first:first + PODS_IN_JOB],
            )
            for first in range(0, len(sizes), PODS_IN_JOB)
        ]

    def _overfull_nodes(self, hosts: list[list[int]]) -> Iterator[str]:
        room = [[1000 * cpus, 1024 * gib, MOST_PODS_ON_NODE] for cpus, gib in self._node_types]
        for job, own in zip(self._jobs, hosts):
            for size, host in zip(job.sizes, own):
                room[host][0] -= size.millicpus
                room[host][1] -= size.mebibytes
                room[host][2] -= 1
        return (f"node-{host} is over capacity" for host, left in enumerate(room) if min(left) < 0)

    def _find_faults(self, placements: list[Object]) -> Iterator[str]:
        hosts = [[-1] * len(job.sizes) for job in self._jobs]
        for placement in placements:
            _, number, index = placement["pod"].rsplit("-", 2)
            hosts[int(number)][int(index)] = int(placement["node"].removeprefix("node-"))
        yield from (f"job-{number} is not whole" for number, own in enumerate(hosts) if -1 in own)
        yield from self._overfull_nodes(hosts)
        for job, own in enumerate(hosts if self._apart else []):
            in_zone = Counter(host % ZONES for host in own)
            if len(set(own)) < len(own):
                yield f"job-{job} has two pods on one node"
            if max(in_zone.values()) - min(in_zone[zone] for zone in range(ZONES)) > 1:
                yield f"job-{job} is not spread over the zones"

    def workload(self, what: str) -> Workload:
        count = sum(len(job.sizes) for job in self._jobs)
        nodes = (_node(index, *kind) for index, kind in enumerate(self._node_types))
        pods = chain.from_iterable(_pods(job, self._apart) for job in self._jobs)
        return Workload(
            f"{count:,} pods {what} onto {len(self._node_types):,} nodes",
            chain(nodes, pods),
            placed=count,
            find_faults=self._find_faults,
        )


def _sizes_by_job(count: int) -> list[Size]:
    dice = random.Random(3)
    sizes: list[Size] = []
    while len(sizes) < count:
        millicpus = dice.choice(JOB_MILLICPUS)
        mebibytes = millicpus * dice.choice(JOB_GIB_PER_CPU) * 1024 // 1000
        sizes += [Size(millicpus, mebibytes)] * PODS_IN_JOB
    return sizes[:count]


def jobs_onto(node_count: int, pod_count: int) -> Workload:
    batch = Batch(node_count, _sizes_by_job(pod_count))
    return batch.workload(f"in jobs of {PODS_IN_JOB} and {QUEUES} queues")


def in_one_queue(options: Options) -> Workload:
    batch = Batch(options.nodes, _sizes_by_job(PODS_FOR_EACH_NODE * options.nodes), queues=1)
    return batch.workload(f"in jobs of {PODS_IN_JOB} and one queue")


def in_many_queues(options: Options) -> Workload:
    return jobs_onto(options.nodes, PODS_FOR_EACH_NODE * options.nodes)


def all_different(options: Options) -> Workload:
    pairs = range(len(ODD_MILLICPUS) * len(ODD_MEBIBYTES))
    drawn = random.Random(4).sample(pairs, PODS_FOR_EACH_NODE * options.nodes)
    indexes = (divmod(pair, len(ODD_MEBIBYTES)) for pair in drawn)
    sizes = [Size(ODD_MILLICPUS[cpu], ODD_MEBIBYTES[memory]) for cpu, memory in indexes]
    return Batch(options.nodes, sizes).workload("that all differ in size")


def kept_apart(options: Options) -> Workload:
    sizes = _sizes_by_job(PODS_FOR_EACH_NODE * options.nodes)
    batch = Batch(options.nodes, sizes, apart=True)
    return batch.workload("in jobs with host anti-affinity and zone spread")
