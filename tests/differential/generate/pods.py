"""Pods, with every constraint on nodes and on other pods."""

from harness import Object

from .dice import (
    EFFECTS,
    NAMESPACE_LABELS,
    NODE_LABELS,
    POD_LABELS,
    TAINTS,
    TOPOLOGY_KEYS,
    Dice,
    manifest,
)
from .requests import random_containers

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"


def _toleration(dice: Dice) -> Object:
    effect = dice.maybe(0.5, effect=dice.choice(EFFECTS))
    [(key, value)] = dice.label(TAINTS).items()
    forms: list[Object] = [
        {"operator": "Exists"},
        {"key": "node.kubernetes.io/unschedulable", "operator": "Exists"},
        {"key": key, "operator": "Exists"},
        {"key": key, "operator": "Equal", "value": value},
        {"key": key, "value": value},
    ]
    return dice.choice(forms) | effect


def _node_term(dice: Dice) -> Object:
    def on_labels() -> Object:
        if dice.chance(0.75):
            return dice.requirement(NODE_LABELS)
        bound = str(dice.randint(0, 8))
        return {"key": "rack", "operator": dice.choice(["Gt", "Lt"]), "values": [bound]}

    def on_name() -> Object:
        name = dice.choice([*dice.nodes, "absent"])
        return {"key": "metadata.name", "operator": dice.choice(["In", "NotIn"]), "values": [name]}

    return {
        **dice.maybe(0.8, matchExpressions=dice.several(on_labels)),
        **dice.maybe(0.25, matchFields=dice.several(on_name)),
    }


def random_node_affinity(dice: Dice, probability: float) -> Object:
    def preference() -> Object:
        return {"weight": dice.randint(1, 100), "preference": _node_term(dice)}

    affinity: Object = {}
    if dice.chance(probability):
        affinity[REQUIRED] = {"nodeSelectorTerms": dice.several(lambda: _node_term(dice), 3)}
    if dice.chance(2 * probability):
        affinity[PREFERRED] = dice.several(preference, 4)
    return affinity


def _pod_selection(dice: Dice, key_fields: list[str]) -> Object:
    """A selector, or rarely none. A key may be in it or in one list of label keys, not in both."""
    if dice.chance(0.04):
        return {}
    selector = dice.selector(POD_LABELS)
    used = [*selector.get("matchLabels", {})]
    used += [requirement["key"] for requirement in selector.get("matchExpressions", [])]
    free = [key for key in POD_LABELS if key not in used]
    dice.shuffle(free)
    keys = {field: [free.pop()] for field in key_fields if free and dice.chance(0.2)}
    return {"labelSelector": selector, **keys}


def _namespace_selector(dice: Dice) -> Object:
    """kube-scheduler 1.34.3 has a regression by which a selector with only NotIn and DoesNotExist
    takes in every namespace. A requirement that every namespace meets keeps clear of it."""
    name = "kubernetes.io/metadata.name"
    selector = dice.selector({**NAMESPACE_LABELS, name: dice.namespaces})
    if "matchExpressions" in selector:
        selector["matchExpressions"].append({"key": name, "operator": "Exists"})
    return selector


def _pod_term(dice: Dice, keys: list[str]) -> Object:
    return {
        "topologyKey": dice.choice(keys),
        **_pod_selection(dice, ["matchLabelKeys", "mismatchLabelKeys"]),
        **dice.maybe(0.25, namespaces=dice.some(dice.namespaces)),
        **dice.maybe(0.3, namespaceSelector=_namespace_selector(dice)),
    }


def _pod_affinity(dice: Dice, required: float, required_keys: list[str]) -> Object:
    def preference() -> Object:
        return {"weight": dice.randint(1, 100), "podAffinityTerm": _pod_term(dice, TOPOLOGY_KEYS)}

    affinity: Object = {}
    if dice.chance(required):
        affinity[REQUIRED] = dice.several(lambda: _pod_term(dice, required_keys))
    if dice.chance(0.2):
        affinity[PREFERRED] = dice.several(preference, 3)
    return affinity


def random_spread(dice: Dice) -> list[Object]:
    """Constraints without their selectors."""
    policies = ["Honor", "Ignore"]
    kinds = [(key, when) for key in TOPOLOGY_KEYS for when in ("DoNotSchedule", "ScheduleAnyway")]
    return [
        {
            "topologyKey": key,
            "whenUnsatisfiable": when,
            "maxSkew": dice.choice([1, 1, 2, 5]),
            **dice.maybe(0.3 * (when == "DoNotSchedule"), minDomains=dice.randint(1, 6)),
            **dice.maybe(0.4, nodeAffinityPolicy=dice.choice(policies)),
            **dice.maybe(0.4, nodeTaintsPolicy=dice.choice(policies)),
        }
        for key, when in dice.some(kinds, 4)
    ]


def _give_owner(dice: Dice, metadata: Object, pod_sets: list[Object]) -> None:
    """The owner may be absent, or not the controller, or may no longer select the pod."""
    absent = [manifest(kind, "gone") for kind in ("batch/v1/Job", "apps/v1/ReplicaSet")]
    owner = dice.choice([item for item in pod_sets if item["kind"] != "Service"] + absent)
    name = owner["metadata"]["name"]
    reference = {"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": name}
    metadata["ownerReferences"] = [{**reference, "uid": name, "controller": dice.chance(0.9)}]
    if "spec" in owner:
        metadata["namespace"] = owner["metadata"]["namespace"]
        if dice.chance(0.85):
            metadata["labels"] |= owner["spec"]["template"]["metadata"]["labels"]


def random_pod(dice: Dice, name: str, pod_sets: list[Object]) -> Object:
    spec = random_containers(dice)
    spec["affinity"] = {
        "nodeAffinity": random_node_affinity(dice, 0.2),
        "podAffinity": _pod_affinity(dice, 0.12, TOPOLOGY_KEYS),
        # Mostly by host, or a few pods would close the whole cluster.
        "podAntiAffinity": _pod_affinity(dice, 0.08, TOPOLOGY_KEYS + TOPOLOGY_KEYS[:1] * 8),
    }
    if dice.chance(0.1):
        spec["nodeSelector"] = dice.label(NODE_LABELS)
    if dice.chance(0.5):
        spec["tolerations"] = dice.several(lambda: _toleration(dice), 3)
    if dice.chance(0.35):
        spec["topologySpreadConstraints"] = [
            constraint | _pod_selection(dice, ["matchLabelKeys"])
            for constraint in random_spread(dice)
        ]
    pod = manifest("Pod", name, dice.namespace(), spec=spec)
    pod["metadata"]["labels"] = dice.labels(POD_LABELS, 0.8)
    if dice.chance(0.4):
        _give_owner(dice, pod["metadata"], pod_sets)
    return pod
