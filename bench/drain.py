"""The drain and gangs rows: a backlog of pods, an empty cluster, and a scheduler that has just
started."""

from functools import cache
from typing import Callable

from harness import ControlPlane, Object, Process, berth_program, free_port, node, pod
from harness.berth import REPOSITORY
from harness.capacity import over_capacity
from harness.control_plane import ADMIN
from harness.process import LOOPBACK

from .observer import Observer
from .rounds import Figures, Measured, Options, Results, alternate, median_of, progress, report
from .snapshot import Snapshot, snapshot_of
from .summary import Comparison, Target

PEER = "kube-scheduler"
AS_GANGS = "berth, as gangs"
RATE = "pods/s"
CPU_PER_POD = "CPU ms/pod"
PEAK_MEMORY = "peak MiB"
NODE_CPUS = 32
SCHEDULER_NAME = "default-scheduler"
BERTH_FLAGS = ("--scheduler-name", SCHEDULER_NAME, "--leader-elect=true")
PODS_IN_JOB = 100
QUEUES = 50
JOB_SIZES = [("500m", "1Gi"), ("1", "4Gi"), ("2", "4Gi"), ("2", "16Gi"), ("4", "16Gi")]
TARGETS = [
    (RATE, "ceiling", Target(">=", 0.85)),
    (RATE, PEER, Target(">=", 2.5)),
    (CPU_PER_POD, PEER, Target("<=", 0.1)),
    (PEAK_MEMORY, PEER, Target("<=", 0.2)),
]


def start_berth(plane: ControlPlane, _: int = 0) -> Process:
    places = ("--kubeconfig", plane.kubeconfig, "--listen", f"{LOOPBACK}:{free_port()}")
    return plane.spawn(berth_program(), "run", *places, *BERTH_FLAGS)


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


def _as_gangs(pods: list[Object]) -> list[Object]:
    """Changes the pods. By default, each namespace is a queue."""
    for job, first in enumerate(range(0, len(pods), PODS_IN_JOB)):
        members = pods[first:first + PODS_IN_JOB]
        for member in members:
            member["metadata"].update(
                namespace=f"team-{job % QUEUES}",
                labels={"berth.dev/gang": f"job-{job}"},
                annotations={"berth.dev/min-members": str(len(members))},
            )
    return pods


def _describe(options: Options) -> str:
    return f"{options.pods:,} pods onto {options.nodes:,} nodes"


@cache
def plain_backlog(options: Options) -> Snapshot:
    progress(f"  loading {_describe(options)}")
    nodes, pods = make_nodes(options.nodes), make_pods(options.pods)
    return snapshot_of(options.scratch / "plain", nodes, pods)


@cache
def _gang_backlog(options: Options) -> Snapshot:
    progress(f"  loading {_describe(options)}, as gangs")
    namespaces = [
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": f"team-{index}"}}
        for index in range(QUEUES)
    ]
    nodes, pods = make_nodes(options.nodes), _as_gangs(make_pods(options.pods))
    return snapshot_of(options.scratch / "gangs", namespaces, nodes, pods)


def _measure(options: Options, contestant: str) -> Figures:
    """The rate is from the first bind to the last. CPU time is from the start of the process to
    the last bind, so it includes reading the cluster."""
    snapshot = _gang_backlog(options) if contestant == AS_GANGS else plain_backlog(options)
    start = CONTESTANTS["berth" if contestant == AS_GANGS else contestant]
    with snapshot.restored() as plane, Observer(plane) as observer:
        scheduler = start(plane, options.nodes)
        pods = observer.wait_all_bound(scheduler, options.pods)
        peak_memory = scheduler.peak_memory_bytes()

    if contestant != "ceiling" and (faults := over_capacity(make_nodes(options.nodes), pods)):
        raise SystemExit(f"{contestant} put nodes over capacity: {'; '.join(faults[:10])}")
    first, *_, last = sorted(map(observer.moment_of_write, pods))
    return {
        RATE: (options.pods - 1) / (last.seconds - first.seconds),
        CPU_PER_POD: 1000 * last.cpu_seconds / options.pods,
        PEAK_MEMORY: peak_memory / 2**20,
    }


def _results(options: Options, measured: Measured) -> Results:
    """Both rows are measured at once, so that their rounds alternate."""
    if "drain" not in measured:
        names = ["berth", AS_GANGS] if "gangs" in options.rows else []
        if "drain" in options.rows:
            names += [name for name in options.contestants if name not in names]
        progress(f"drain: {_describe(options)}")
        measured["drain"] = alternate(options, names, lambda name: _measure(options, name))
        report(f"drain: {_describe(options)}, none over capacity", measured["drain"])
    return measured["drain"]


def run(row: str, options: Options, measured: Measured) -> list[Comparison]:
    results = _results(options, measured)
    lines = []
    for unit, peer, target in TARGETS:
        ours, theirs = median_of(results, "berth", unit), median_of(results, peer, unit)
        lines.append(Comparison(row, unit, ours, peer, theirs, target))
    return lines


def run_gangs(row: str, options: Options, measured: Measured) -> list[Comparison]:
    results = _results(options, measured)
    ours, plain = median_of(results, AS_GANGS, RATE), median_of(results, "berth", RATE)
    return [Comparison(row, RATE, ours, "berth's plain rate", plain, Target(">=", 0.9))]
