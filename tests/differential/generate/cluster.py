"""Namespaces, nodes, the objects that select pods, and what kubelets report."""

from harness import Object

from .dice import (
    EFFECTS,
    GPU,
    HOST,
    HUGE_PAGES,
    IMAGE_SIZES,
    NAMESPACE_LABELS,
    NODE_LABELS,
    POD_LABELS,
    TAINTS,
    WIDGET,
    Dice,
    manifest,
)
from .requests import random_amounts


def random_namespace(dice: Dice, name: str) -> Object:
    namespace = manifest("Namespace", name)
    namespace["metadata"]["labels"] = dice.labels(NAMESPACE_LABELS, 0.8)
    return namespace


def _allocatable(dice: Dice) -> dict[str, str]:
    # The largest is more than the vector path can score exactly.
    memory = "700Ti" if dice.chance(0.01) else f"{dice.randint(4 << 20, 128 << 20)}Ki"
    offers = [
        (1.0, "pods", str(dice.choice([3, 12, 110, 110, 110]))),
        (0.98, "cpu", f"{dice.randint(2000, 64000)}m"),
        (0.98, "memory", memory),
        (0.8, "ephemeral-storage", f"{dice.randint(5, 200)}G"),
        (0.4, GPU, str(dice.randint(0, 8))),
        (0.3, WIDGET, str(dice.randint(1, 20))),
        (0.4, HUGE_PAGES, f"{dice.randint(0, 4)}Gi"),
    ]
    return {name: amount for probability, name, amount in offers if dice.chance(probability)}


def random_node(dice: Dice, name: str) -> Object:
    taints = [
        {"key": key, "value": value, "effect": dice.choice(EFFECTS)}
        for key, value in dice.labels(TAINTS, 0.15).items()
    ]
    images = [
        {"names": [f"{image}@sha256:{size:064x}", image], "sizeBytes": size}
        for image, size in IMAGE_SIZES.items()
        if dice.chance(0.35)
    ]
    room = _allocatable(dice)
    node = manifest(
        "Node",
        name,
        spec={"taints": taints, "unschedulable": dice.chance(0.06)},
        status={"capacity": room, "allocatable": room, "images": images},
    )
    node["metadata"]["labels"] = dice.labels(NODE_LABELS, 0.88)
    if dice.chance(0.95):
        # Nothing makes a hostname unique.
        node["metadata"]["labels"][HOST] = name if dice.chance(0.9) else "twin"
    return node


def random_pod_set(dice: Dice, name: str) -> Object:
    kind = dice.choice(
        ["Service", "Service", "ReplicationController", "apps/v1/ReplicaSet", "apps/v1/StatefulSet"]
    )
    labels = dice.labels(POD_LABELS, 0.2) | dice.label(POD_LABELS)
    if kind == "Service":
        spec: Object = {"clusterIP": "None", **dice.maybe(0.85, selector=labels)}
        return manifest(kind, name, dice.namespace(), spec=spec)

    containers = [{"name": "main", "image": "tiny:1"}]
    template = {"metadata": {"labels": labels}, "spec": {"containers": containers}}
    selector: Object = labels
    if kind != "ReplicationController":
        others = [{"key": "tier", "operator": "NotIn", "values": ["none"]}]
        present = [{"key": key, "operator": "Exists"} for key in labels]
        selector = dice.choice([{"matchLabels": labels}, {"matchExpressions": present + others}])
    spec = {"replicas": 0, "selector": selector, "template": template}
    return manifest(kind, name, dice.namespace(), spec=spec)


def random_status(dice: Dice, pod: Object) -> Object:
    """The pod has finished, or is being resized."""
    if dice.chance(0.3):
        return {"phase": dice.choice(["Succeeded", "Failed"])}

    def report(container: Object) -> Object:
        return {
            "name": container["name"],
            "image": container["image"],
            **dice.maybe(0.8, resources={"requests": random_amounts(dice)}),
            **dice.maybe(0.6, allocatedResources=random_amounts(dice)),
        }

    reason = dice.choice(["Infeasible", "Deferred"])
    pending = {"type": "PodResizePending", "status": "True", "reason": reason}
    return {
        "phase": "Running",
        "containerStatuses": [report(container) for container in pod["spec"]["containers"]],
        "initContainerStatuses": [report(item) for item in pod["spec"].get("initContainers", [])],
        **dice.maybe(0.5, conditions=[pending]),
    }
