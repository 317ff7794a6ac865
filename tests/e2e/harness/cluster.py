"""One scenario's objects on a shared control plane: made, watched, played as a kubelet would
play them, and removed afterwards."""

from contextlib import contextmanager
from typing import Iterator, Sequence

from .api import STRATEGIC_PATCH, Api, ApiError, Object, kind_of, namespace_of
from .capacity import over_capacity
from .objects import condition, node_of
from .waiting import wait_until


def _split(pod: str) -> tuple[str, str]:
    namespace, _, name = pod.rpartition("/")
    return name, namespace or "default"


@contextmanager
def _unless_gone() -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        if error.status != 404:
            raise


class Cluster:
    """A pod is named as "name" in the default namespace, and otherwise as "namespace/name"."""

    def __init__(self, api: Api) -> None:
        self.api = api
        self._created: list[Object] = []

    def create(self, *items: Object) -> None:
        """Creates them in order."""
        for item in items:
            self._created.append(self.api.create(item))

    def create_many(self, items: Sequence[Object]) -> None:
        """Creates them in parallel."""
        self._created += items
        self.api.create_many(items)

    def pod(self, pod: str) -> Object:
        return self.api.get("Pod", *_split(pod))

    def patch_pod(self, pod: str, change: Object, subresource: str = "") -> Object:
        name, namespace = _split(pod)
        return self.api.patch("Pod", f"{name}/{subresource}", change, namespace, STRATEGIC_PATCH)

    def delete_pod(self, pod: str, grace_seconds: int = 0) -> None:
        """With a grace period, a bound pod stays terminating until finish_deletions."""
        self.api.delete("Pod", *_split(pod), grace_seconds)

    def events(self, pod: str, reason: str) -> list[Object]:
        name, namespace = _split(pod)
        selector = f"regarding.name={name},reason={reason}"
        return self.api.items("events.k8s.io/v1/Event", namespace, fieldSelector=selector)

    def lease_holder(self, name: str, namespace: str = "default") -> str:
        lease = self.api.get("coordination.k8s.io/v1/Lease", name, namespace)
        return str(lease["spec"]["holderIdentity"])

    def over_capacity(self) -> list[str]:
        return over_capacity(self.api.items("Node"), self.api.items("Pod"))

    def wait_bound(self, pod: str) -> str:
        """Returns the pod's node."""
        return wait_until(lambda: node_of(self.pod(pod)), f"{pod} to be bound")

    def wait_unschedulable(self, pod: str, saying: str = "") -> Object:
        """Returns the PodScheduled condition once it is false and its message has those words.
        Fails at once if the pod is bound instead."""

        def probe() -> Object:
            current = self.pod(pod)
            if node_of(current):
                raise AssertionError(f"{pod} should wait, but is bound to {node_of(current)}")
            scheduled = condition(current)
            refused = scheduled.get("status") == "False" and saying in scheduled.get("message", "")
            return scheduled if refused else {}

        return wait_until(probe, f"{pod} to be unschedulable, saying {saying!r}")

    def wait_event(self, pod: str, reason: str) -> Object:
        return wait_until(lambda: self.events(pod, reason), f"a {reason} event for {pod}")[0]

    def set_phase(self, pod: str, phase: str) -> None:
        """As a kubelet: reports the pod Running, Succeeded or Failed."""
        ready = {"type": "Ready", "status": str(phase == "Running")}
        started = self.pod(pod)["metadata"]["creationTimestamp"]
        status = {"phase": phase, "startTime": started, "conditions": [ready]}
        self.patch_pod(pod, {"status": status}, "status")

    def finish_deletions(self) -> list[str]:
        """As the kubelets: removes the terminating pods, and returns their names."""
        finished = []
        for pod in self.api.items("Pod"):
            if "deletionTimestamp" in pod["metadata"]:
                finished.append(f"{namespace_of(pod)}/{pod['metadata']['name']}")
                self.delete_pod(finished[-1])
        return finished

    def clear(self) -> None:
        """Removes every pod, node and event, and whatever else was created through this."""
        for kind in ("Pod", "Event"):
            for namespace in {namespace_of(item) for item in self.api.items(kind)}:
                self.api.delete(kind, "", namespace)
        self.api.delete("Node", "")
        for item in reversed(self._created):
            if item["kind"] not in ("Pod", "Node") or item["metadata"].get("finalizers"):
                with _unless_gone():
                    self._remove(item)
        self._created.clear()

    def _remove(self, item: Object) -> None:
        """No controller runs, so finalizers are lifted here."""
        kind, name, namespace = kind_of(item), item["metadata"]["name"], namespace_of(item)
        left = self.api.delete(kind, name, namespace)
        if item["kind"] == "Namespace":
            left["spec"]["finalizers"] = []
            self.api.call("PUT", self.api.path(kind, f"{name}/finalize"), left)
        elif item["kind"] == "CustomResourceDefinition":
            self._wait_gone(kind, name)
        elif left["metadata"].get("finalizers"):
            self.api.patch(kind, name, {"metadata": {"finalizers": None}}, namespace)

    def _wait_gone(self, kind: str, name: str) -> None:
        selector = f"metadata.name={name}"
        wait_until(lambda: not self.api.items(kind, fieldSelector=selector), f"{name} to go")
