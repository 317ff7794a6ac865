"""A scenario for preemption: full nodes, disruption budgets, and pods that claim room.

It keeps off the cases in which berth differs on purpose: DaemonSet, critical and terminating pods,
and required affinity to other pods.
"""

from datetime import datetime, timedelta

from harness import Object, node, pod, priority_class

from . import Scenario, id_of
from .dice import HOST, POD_LABELS, ZONE, Dice, manifest

PRIORITIES = [-50, 0, 1, 10, 11, 500, 1000, 1_000_000_000]
CONFIG = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"}
TAINT = {"key": "spot", "effect": "NoSchedule"}
FIRST_START = datetime(2024, 1, 1)


def _class_name(priority: int, preempts: bool = True) -> str:
    return f"priority-{priority}" if preempts else f"patient-{priority}"


def _priority_classes() -> list[Object]:
    return [priority_class(_class_name(value), value) for value in PRIORITIES] + [
        priority_class(_class_name(value, False), value, preemptionPolicy="Never")
        for value in PRIORITIES
    ]


def _random_node(dice: Dice, name: str, cpu: int) -> Object:
    return node(
        name,
        cpu,
        f"{cpu * dice.choice([2, 4])}Gi",
        pods=dice.choice([4, 110, 110, 110]),
        labels={ZONE: dice.choice("abcde")},
        **dice.maybe(0.15, taints=[TAINT]),
    )


def _random_pod(dice: Dice, name: str, cpu: int, priority: int, fussiness: float) -> Object:
    """Fussiness is the chance of a host port, and that of anti-affinity."""
    term = {
        "labelSelector": {"matchLabels": dice.label(POD_LABELS)},
        "topologyKey": dice.choice([HOST, HOST, HOST, ZONE]),
    }
    repulsion = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
    made = pod(
        name,
        cpu,
        f"{cpu * dice.randint(1, 3)}Gi",
        namespace=dice.namespace(),
        labels=dice.labels(POD_LABELS, 0.6),
        schedulerName="default-scheduler",
        priorityClassName=_class_name(priority, preempts=dice.chance(0.93)),
        **dice.maybe(0.5, tolerations=[TAINT]),
        **dice.maybe(fussiness, affinity=repulsion),
    )
    if dice.chance(fussiness):
        port = dice.choice([80, 443])
        made["spec"]["containers"][0]["ports"] = [{"containerPort": port, "hostPort": port}]
    return made


def _ports_of(made: Object) -> object:
    return made["spec"]["containers"][0].get("ports")


def _fill(dice: Dice, name: str, cpu: int, priorities: list[int]) -> list[Object]:
    """Leaves at most one of the node's CPUs free."""
    residents: list[Object] = []
    room = cpu - dice.choice([0, 0, 0, 1])
    while room:
        size = dice.randint(1, min(room, 4))
        room -= size
        resident = _random_pod(dice, f"{name}-{len(residents)}", size, dice.choice(priorities), 0.1)
        resident["spec"]["nodeName"] = name
        container = resident["spec"]["containers"][0]
        # No kubelet runs two pods on one port, and kube-scheduler frees it when either goes.
        if any(_ports_of(other) == _ports_of(resident) for other in residents):
            container.pop("ports", None)
        residents.append(resident)
    return residents


def _random_claimant(dice: Dice, name: str, priorities: list[int]) -> Object:
    priority = dice.choice([value for value in PRIORITIES if value > min(priorities)])
    claimant = _random_pod(dice, name, dice.choice([1, 2, 2, 3, 4, 5, 6, 8, 12]), priority, 0.25)
    if dice.chance(0.3):
        claimant["spec"]["nodeSelector"] = {ZONE: dice.choice("abcde")}
    return claimant


def _random_budget(dice: Dice, name: str, residents: list[Object]) -> Object:
    names = [item["metadata"]["name"] for item in dice.some(residents, 8)]
    disrupted = dict.fromkeys(names, "2024-06-01T00:00:00Z")
    return manifest(
        "policy/v1/PodDisruptionBudget",
        name,
        dice.namespace(),
        spec={"minAvailable": 1, "selector": dice.selector(POD_LABELS)},
        status={
            "observedGeneration": 1,
            "disruptionsAllowed": dice.choice([0, 0, 0, 1, 1, 2]),
            **dice.maybe(0.3, disruptedPods=disrupted),
        },
    )


def _running_statuses(dice: Dice, residents: list[Object]) -> dict[str, Object]:
    """No two pods start together, so no two nodes tie on kube-scheduler's last criterion."""
    statuses = {}
    for minute, resident in enumerate(dice.sample(residents, len(residents))):
        start = FIRST_START + timedelta(minutes=minute)
        statuses[id_of(resident)] = {"phase": "Running", "startTime": f"{start.isoformat()}Z"}
    return statuses


def generate_full_cluster(seed: int, pod_count: int) -> Scenario:
    """Dice gives fewer than 100 nodes, so kube-scheduler tries them all."""
    dice = Dice(seed)
    # With few priorities, the later criteria get to decide.
    priorities = dice.sample(PRIORITIES, dice.randint(2, 5))
    cpus = {name: dice.choice([4, 8, 8, 16]) for name in dice.nodes}
    groundwork = _priority_classes() + [manifest("Namespace", name) for name in dice.namespaces]
    groundwork += [_random_node(dice, name, cpu) for name, cpu in cpus.items()]
    residents = [item for name, cpu in cpus.items() for item in _fill(dice, name, cpu, priorities)]
    budgets = [
        _random_budget(dice, f"budget-{index}", residents) for index in range(dice.randint(0, 10))
    ]
    statuses = _running_statuses(dice, residents)
    claimants = [_random_claimant(dice, f"pod-{index}", priorities) for index in range(pod_count)]
    return Scenario(seed, CONFIG, groundwork, budgets + residents, statuses, [], claimants)
