"""Builders and readers for API objects. Extra keyword arguments become fields of the spec."""

from typing import Any, Mapping, Optional, Union

from .api import DEFAULT_NAMESPACE, Object

Quantity = Union[str, float]
Strings = Optional[Mapping[str, str]]

GPU = "nvidia.com/gpu"


def _quantities(amounts: Mapping[str, Optional[Quantity]]) -> dict[str, str]:
    return {resource: str(amount) for resource, amount in amounts.items() if amount}


def node(
    name: str,
    cpu: Quantity = 4,
    memory: Quantity = "16Gi",
    gpus: int = 0,
    pods: int = 110,
    labels: Strings = None,
    **spec: Any,
) -> Object:
    room = _quantities({"cpu": cpu, "memory": memory, GPU: gpus, "pods": pods})
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": {"kubernetes.io/hostname": name, **(labels or {})}},
        "spec": spec,
        "status": {
            "capacity": room,
            "allocatable": dict(room),
            "conditions": [{"type": "Ready", "status": "True"}],
        },
    }


def container(
    name: str,
    cpu: Optional[Quantity] = None,
    memory: Optional[Quantity] = None,
    gpus: int = 0,
    **fields: Any,
) -> Object:
    resources = {
        "requests": _quantities({"cpu": cpu, "memory": memory, GPU: gpus}),
        "limits": _quantities({GPU: gpus}),
    }
    return {"name": name, "image": "example.com/work:1", "resources": resources, **fields}


def pod(
    name: str,
    cpu: Optional[Quantity] = None,
    memory: Optional[Quantity] = None,
    gpus: int = 0,
    namespace: str = DEFAULT_NAMESPACE,
    labels: Strings = None,
    annotations: Strings = None,
    **spec: Any,
) -> Object:
    """A pod for berth, unless schedulerName says otherwise."""
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {
            "name": name,
            "namespace": namespace,
            "labels": dict(labels or {}),
            "annotations": dict(annotations or {}),
        },
        "spec": {
            "schedulerName": "berth",
            "containers": [container("main", cpu, memory, gpus)],
            **spec,
        },
    }


def priority_class(name: str, value: int, **fields: Any) -> Object:
    return {
        "apiVersion": "scheduling.k8s.io/v1",
        "kind": "PriorityClass",
        "metadata": {"name": name},
        "value": value,
        **fields,
    }


def node_of(item: Object) -> Optional[str]:
    name: Optional[str] = item["spec"].get("nodeName")
    return name


def condition(item: Object, wanted: str = "PodScheduled") -> Object:
    """Empty if the object has no such condition."""
    conditions = item.get("status", {}).get("conditions", [])
    return next((entry for entry in conditions if entry["type"] == wanted), {})
