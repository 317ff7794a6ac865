"""The drain row: a backlog of pods, an empty cluster, and a scheduler that has just started."""

from typing import Callable

from harness import ControlPlane, Object, Process, berth_program, free_port, node, pod
from harness.berth import REPOSITORY
from harness.capacity import over_capacity
from harness.control_plane import ADMIN
from harness.process import LOOPBACK

from .observer import Observer
from .rounds import Figures, Measured, Options, alternate, median_of, progress, report
from .snapshot import Snapshot, snapshot_of
from .summary import Comparison

PEER = "kube-scheduler"
CPU_PER_POD = "CPU ms/pod"
NODE_CPUS = 32
SCHEDULER_NAME = "default-scheduler"
PODS_IN_JOB = 100
JOB_SIZES = [("500m", "1Gi"), ("1", "4Gi"), ("2", "4Gi"), ("2", "16Gi"), ("4", "16Gi")]
COMPARED = [("pods/s", "ceiling"), ("pods/s", PEER), (CPU_PER_POD, PEER), ("peak MiB", PEER)]


def start_berth(plane: ControlPlane, _: int) -> Process:
    return plane.spawn(
        berth_program(),
        "run",
        *("--kubeconfig", plane.kubeconfig),
        *("--scheduler-name", SCHEDULER_NAME),
        *("--listen", f"{LOOPBACK}:{free_port()}"),
        "--leader-elect=false",
    )


def start_kube_scheduler(plane: ControlPlane, _: int) -> Process:
    return plane.start_kube_scheduler()


def start_ceiling(plane: ControlPlane, node_count: int) -> Process:
    credentials = (plane.authority.certificate, plane.tokens[ADMIN])
    return plane.spawn(REPOSITORY / "build/ceiling", plane.url, *credentials, str(node_count))


CONTESTANTS: dict[str, Callable[[ControlPlane, int], Process]] = {
    "berth": start_berth,
    PEER: start_kube_scheduler,
    "ceiling": start_ceiling,
}


def make_nodes(count: int) -> list[Object]:
    return [node(f"node-{index}", cpu=NODE_CPUS, memory="128Gi") for index in range(count)]


def make_pods(count: int) -> list[Object]:
    pods = []
    for index in range(count):
        job, member = divmod(index, PODS_IN_JOB)
        cpu, memory = JOB_SIZES[job % len(JOB_SIZES)]
        pods.append(pod(f"job-{job}-{member}", cpu, memory, schedulerName=SCHEDULER_NAME))
    return pods


def measure(snapshot: Snapshot, contestant: str, nodes: list[Object], pod_count: int) -> Figures:
    """The rate is from the first bind to the last. CPU time is from the start of the process to
    the last bind, so it includes reading the cluster."""
    with snapshot.restored() as plane:
        observer = Observer(plane)
        scheduler = CONTESTANTS[contestant](plane, len(nodes))
        pods = observer.wait_all_bound(scheduler, pod_count)
        peak_memory = scheduler.peak_memory_bytes()

    if contestant != "ceiling" and (faults := over_capacity(nodes, pods)):
        raise SystemExit(f"{contestant} put nodes over capacity: {'; '.join(faults[:10])}")
    first, *_, last = sorted(map(observer.moment_of_bind, pods))
    return {
        "pods/s": (pod_count - 1) / (last.seconds - first.seconds),
        CPU_PER_POD: 1000 * last.cpu_seconds / pod_count,
        "peak MiB": peak_memory / 2**20,
    }


def run(row: str, options: Options, measured: Measured) -> list[Comparison]:
    if not 2 <= options.pods <= 6 * options.nodes:
        raise SystemExit("drain needs at least 2 pods, and at most 6 for each node so that all fit")
    size = f"{options.pods:,} pods onto {options.nodes:,} nodes"
    progress(f"{row}: loading {size}")
    nodes = make_nodes(options.nodes)
    with snapshot_of(nodes, make_pods(options.pods)) as snapshot:
        results = alternate(options, lambda name: measure(snapshot, name, nodes, options.pods))
    report(f"{row}: {size}, none over capacity; median (range) of {options.rounds}", results)
    measured[row] = results
    return [
        Comparison(
            row, unit, median_of(results, "berth", unit), peer, median_of(results, peer, unit)
        )
        for unit, peer in COMPARED
    ]
