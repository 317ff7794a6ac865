"""Node usage worked out from the API objects alone, to check a scheduler from outside."""

import re
from collections import defaultdict
from fractions import Fraction
from functools import lru_cache
from typing import Iterable, Mapping

from .api import Object
from .objects import node_of

Amounts = dict[str, Fraction]

_SCALES = {
    **{suffix: Fraction(1000) ** power for power, suffix in enumerate("num kMGTPE", -3)},
    **{f"{prefix}i": Fraction(1024) ** power for power, prefix in enumerate("KMGTPE", 1)},
}


@lru_cache(maxsize=None)
def quantity(text: str) -> Fraction:
    match = re.fullmatch(r"([\d.]+)([numkMGTPE]|[KMGTPE]i)", text)
    return Fraction(match[1]) * _SCALES[match[2]] if match else Fraction(text)


def _amounts(quantities: Mapping[str, str]) -> Amounts:
    return {resource: quantity(text) for resource, text in quantities.items()}


def _requests(holder: Object) -> Amounts:
    return _amounts(holder.get("resources", {}).get("requests", {}))


def _plus(a: Amounts, b: Amounts) -> Amounts:
    return {resource: a.get(resource, Fraction()) + b.get(resource, 0) for resource in {*a, *b}}


def _larger(a: Amounts, b: Amounts) -> Amounts:
    return {**a, **{name: max(amount, a.get(name, amount)) for name, amount in b.items()}}


def pod_request(pod: Object) -> Amounts:
    """What the pod's spec takes from a node, its slot among the node's pods included."""
    spec = pod["spec"]
    running: Amounts = {"pods": Fraction(1)}
    starting: Amounts = {}
    for init in spec.get("initContainers", []):
        if init.get("restartPolicy") == "Always":
            running = _plus(running, _requests(init))
        else:
            starting = _larger(starting, _plus(running, _requests(init)))
    for container in spec["containers"]:
        running = _plus(running, _requests(container))
    whole = {**_larger(running, starting), **_requests(spec)}
    return _plus(whole, _amounts(spec.get("overhead", {})))


def usage_by_node(pods: Iterable[Object]) -> dict[str, Amounts]:
    usage: dict[str, Amounts] = defaultdict(dict)
    for pod in pods:
        name = node_of(pod)
        if name and pod["status"].get("phase") not in ("Succeeded", "Failed"):
            usage[name] = _plus(usage[name], pod_request(pod))
    return usage


def allocatable(node: Object) -> Amounts:
    return _amounts(node["status"].get("allocatable", {}))


def over_capacity(nodes: Iterable[Object], pods: Iterable[Object]) -> list[str]:
    """One line for each resource of each node that its pods exceed."""
    usage = usage_by_node(pods)
    faults = []
    for node in nodes:
        name = node["metadata"]["name"]
        room = allocatable(node)
        for resource, used in sorted(usage[name].items()):
            if used > (limit := room.get(resource, Fraction())):
                faults.append(f"{name}: {float(used):g} {resource} used of {float(limit):g}")
    return faults
