"""The source of chance, and the names that the parts of a scenario share."""

import random
from typing import Any, Callable, Mapping, Sequence, TypeVar

from harness import Object

T = TypeVar("T")
Vocabulary = Mapping[str, Sequence[str]]

HOST = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
TOPOLOGY_KEYS = [HOST, ZONE, "rack", "disk"]
NODE_LABELS: Vocabulary = {
    ZONE: ["a", "b", "c", "a", "b", "c", ""],
    "rack": ["1", "2", "3", "10", "007", "x"],
    "disk": ["ssd", "hdd"],
}
POD_LABELS: Vocabulary = {
    "app": ["web", "db", "cache", "train"],
    "tier": ["front", "back"],
    "revision": ["1", "2", ""],
}
NAMESPACE_LABELS: Vocabulary = {"team": ["red", "blue"], "stage": ["test", "live"]}
TAINTS: Vocabulary = {"spot": ["", "yes"], "owner": ["red", "blue"], "worn": [""]}
EFFECTS = ["NoSchedule", "NoExecute", "PreferNoSchedule", "PreferNoSchedule", "PreferNoSchedule"]
IMAGE_SIZES = {
    "tiny:1": 5_000_000,
    "app:latest": 400_000_000,
    "example.com:5000/model:latest": 9_000_000_000,
    "example.com/tool:2": 1_300_000_000,
}
GPU = "nvidia.com/gpu"
WIDGET = "example.com/widget"
HUGE_PAGES = "hugepages-2Mi"


class Dice(random.Random):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        # A deleted namespace lingers in the API server's caches, so each seed has its own.
        self.namespaces = [f"seed-{seed}-{letter}" for letter in "abc"]
        # Some clusters pass 64 nodes, where bitmaps take a second word.
        count = self.randint(65, 90) if self.chance(0.12) else self.randint(5, 30)
        self.nodes = [f"node-{index}" for index in range(count)]

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def some(self, items: Sequence[T], most: int = 2) -> list[T]:
        """At least one, and none twice."""
        return self.sample(items, self.randint(1, min(most, len(items))))

    def several(self, make: Callable[[], T], most: int = 2) -> list[T]:
        return [make() for _ in range(self.randint(1, most))]

    def maybe(self, probability: float, **fields: Any) -> Object:
        """The fields or nothing, to be spread into an object."""
        return fields if self.chance(probability) else {}

    def namespace(self) -> str:
        return self.choices(self.namespaces, [6, 2, 1])[0]

    def labels(self, vocabulary: Vocabulary, probability: float) -> dict[str, str]:
        return {key: self.choice(vocabulary[key]) for key in vocabulary if self.chance(probability)}

    def label(self, vocabulary: Vocabulary) -> dict[str, str]:
        key = self.choice(list(vocabulary))
        return {key: self.choice(vocabulary[key])}

    def requirement(self, vocabulary: Vocabulary) -> Object:
        key = self.choice(list(vocabulary))
        operator = self.choice(["In", "In", "In", "NotIn", "NotIn", "Exists", "DoesNotExist"])
        values = {"values": self.some(vocabulary[key], 3)} if operator.endswith("In") else {}
        return {"key": key, "operator": operator, **values}

    def selector(self, vocabulary: Vocabulary) -> Object:
        """Now and then an empty one, which selects everything."""
        return {
            **self.maybe(0.8, matchLabels=self.label(vocabulary)),
            **self.maybe(0.5, matchExpressions=self.several(lambda: self.requirement(vocabulary))),
        }


def manifest(kind: str, name: str, namespace: str = "", **fields: Any) -> Object:
    """The kind is written as for the harness's client."""
    version, _, kind = kind.rpartition("/")
    metadata = {"name": name, **({"namespace": namespace} if namespace else {})}
    return {"apiVersion": version or "v1", "kind": kind, "metadata": metadata, **fields}
