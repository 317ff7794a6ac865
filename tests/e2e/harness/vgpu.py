"""A stand-in for Volcano's vGPU device plugin, and the objects that go with it."""

from collections import Counter
from typing import Any, NamedTuple, Optional

from .api import Api, Object
from .objects import node, node_of, pod

LOCK = "hamivgpu"
REGISTER = "volcano.sh/node-vgpu-register"
ASSIGNED = "volcano.sh/vgpu-ids-new"
TO_ALLOCATE = "volcano.sh/devices-to-allocate"
PHASE = "volcano.sh/bind-phase"
TIME = "volcano.sh/vgpu-time"
MEMORY = 16000
_SLOTS = 10


class Part(NamedTuple):
    device: str
    memory: int
    cores: int


def registration(name: str, *healths: bool) -> str:
    return "".join(
        f"GPU-{name}-{number},{_SLOTS},{MEMORY},NVIDIA-Tesla T4,{str(healthy).lower()},hami-core:"
        for number, healthy in enumerate(healths)
    )


def vgpu_node(name: str, devices: int = 2, lock: Optional[str] = None) -> Object:
    """As the plugin and the kubelet leave it: no node offers the percentage."""
    made = node(name, cpu=64)
    made["metadata"]["annotations"] = {REGISTER: registration(name, *[True] * devices)}
    if lock:
        made["metadata"]["annotations"][LOCK] = lock
    for resource, each in (("number", _SLOTS), ("memory", MEMORY), ("cores", 100)):
        for amounts in ("capacity", "allocatable"):
            made["status"][amounts][f"volcano.sh/vgpu-{resource}"] = str(each * devices)
    return made


def vgpu_container(name: str, number: int = 1, **amounts: int) -> Object:
    limits = {
        f"volcano.sh/vgpu-{key.replace('_', '-')}": str(amount)
        for key, amount in {"number": number, **amounts}.items()
    }
    return {"name": name, "image": "example.com/work:1", "resources": {"limits": limits}}


def vgpu_pod(name: str, memory: int, **fields: Any) -> Object:
    return pod(name, containers=[vgpu_container("main", memory=memory)], **fields)


def annotations_of(item: Object) -> dict[str, str]:
    return dict(item["metadata"].get("annotations", {}))


def _parts(text: str) -> list[Part]:
    entries = [entry.split(",") for entry in text.replace(";", ":").split(":") if entry]
    return [Part(entry[0], int(entry[2]), int(entry[3])) for entry in entries]


class DevicePlugin:
    """One node's. It acts only when it is called, so a test decides how slow it is."""

    def __init__(self, api: Api, node_name: str) -> None:
        self.api = api
        self.node = node_name

    def lock(self) -> Optional[str]:
        return annotations_of(self.api.get("Node", self.node)).get(LOCK)

    def annotate(self, key: str, value: Optional[str]) -> None:
        self.api.patch("Node", self.node, {"metadata": {"annotations": {key: value}}})

    def unclaimed(self) -> list[Object]:
        """The pods that it could take for the next, whatever their phase."""
        return [
            item
            for item in self.api.items("Pod")
            if annotations_of(item).get("volcano.sh/vgpu-node") == self.node
            and _parts(annotations_of(item).get(TO_ALLOCATE, ""))
        ]

    def allocate(self, count: int = 1) -> tuple[str, str, list[Part]]:
        """The kubelet's call for one container, which says only how many devices it wants.
        Returns the pod and the container that the plugin took it for, and what it gave."""
        matching = [
            item
            for item in self.unclaimed()
            if len(_parts(annotations_of(item)[TO_ALLOCATE])) == count
        ]
        found = min(matching, key=lambda item: int(annotations_of(item)[TIME]))
        lists = annotations_of(found)[TO_ALLOCATE].split(";")
        position = next(index for index, text in enumerate(lists) if text)
        done = {TO_ALLOCATE: ";" * (len(lists) - 1), PHASE: "success", TIME: str(2**64 - 1)}
        name, namespace = found["metadata"]["name"], found["metadata"]["namespace"]
        self.api.patch("Pod", name, {"metadata": {"annotations": done}}, namespace)
        self.annotate(LOCK, None)
        return name, found["spec"]["containers"][position]["name"], _parts(lists[position])

    def memory_in_use(self) -> dict[str, int]:
        used: Counter[str] = Counter()
        for item in self.api.items("Pod"):
            if node_of(item) == self.node and item["status"]["phase"] in ("Pending", "Running"):
                for part in _parts(annotations_of(item).get(ASSIGNED, "")):
                    used[part.device] += part.memory
        return dict(used)
