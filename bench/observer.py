"""Times a scheduler's binds without a watch, which would take the API server's time from them.

While the scheduler runs, the observer only notes etcd's revision, twenty times a second. A bound
pod's resourceVersion is the revision of its bind, so the notes give each bind's time afterwards.
"""

import base64
import bisect
import http.client
import json
import time
from typing import Callable, NamedTuple

from harness import ControlPlane, Object, Process, node_of
from harness.process import LOOPBACK

SAMPLE_SECONDS = 0.05
SAMPLES_BETWEEN_CHECKS = 10
STALL_SECONDS = 120
# The API server writes a little by itself, and a leader renews its Lease.
IDLE_WRITES_A_SECOND = 2


class Moment(NamedTuple):
    revision: int
    seconds: float
    cpu_seconds: float


def revision_of(item: Object) -> int:
    """That of its last write."""
    return int(item["metadata"]["resourceVersion"])


def _count_keys(etcd: http.client.HTTPConnection, prefix: str) -> tuple[int, int]:
    """The number of keys under the prefix, from etcd's index alone, and the current revision."""
    start, end = (base64.b64encode(f"{prefix}{edge}".encode()).decode() for edge in "/0")
    query = {"key": start, "range_end": end, "count_only": True, "serializable": True}
    etcd.request("POST", "/v3/kv/range", json.dumps(query).encode())
    answer = json.load(etcd.getresponse())
    return int(answer.get("count", 0)), int(answer["header"]["revision"])


class Observer:
    """Create it before the scheduler starts, on a control plane that holds no events.
    It waits only inside its `with` block, but dates writes afterwards too."""

    def __init__(self, plane: ControlPlane) -> None:
        self._plane = plane
        self._etcd = http.client.HTTPConnection(LOOPBACK, plane.etcd_port, timeout=60)
        self._moments = [Moment(self._revision(), time.monotonic(), 0)]

    def __enter__(self) -> "Observer":
        return self

    def __exit__(self, *exception: object) -> None:
        self._etcd.close()

    def _revision(self) -> int:
        return _count_keys(self._etcd, "/nothing")[1]

    def _writes_other_than_events(self) -> int:
        events, revision = _count_keys(self._etcd, "/registry/events")
        return revision - self._moments[0].revision - events

    def _sample(self, scheduler: Process, times: int) -> None:
        for _ in range(times):
            time.sleep(SAMPLE_SECONDS)
            scheduler.require_running()
            moment = Moment(self._revision(), time.monotonic(), scheduler.cpu_seconds())
            self._moments.append(moment)

    def _require_progress(self, scheduler: Process) -> None:
        samples = int(STALL_SECONDS / SAMPLE_SECONDS)
        recent = self._moments[-samples:]
        writes = recent[-1].revision - recent[0].revision
        if len(recent) == samples and writes < IDLE_WRITES_A_SECOND * STALL_SECONDS:
            raise scheduler.failure(f"has all but stopped for {STALL_SECONDS} s")

    def wait(self, scheduler: Process, is_done: Callable[[], bool]) -> None:
        """Every write that was made by the time that is_done says so can be dated."""
        while not is_done():
            self._sample(scheduler, SAMPLES_BETWEEN_CHECKS)
            self._require_progress(scheduler)
        self._sample(scheduler, 1)

    def wait_writes(self, scheduler: Process, count: int) -> None:
        """Events don't count. It returns within one sample of the last write."""
        while self._writes_other_than_events() < count:
            self._sample(scheduler, 1)
            self._require_progress(scheduler)

    def wait_all_bound(self, scheduler: Process, count: int) -> list[Object]:
        """Returns the pods. Listing them is costly, so it waits for enough writes first."""
        wanted = count
        while True:
            self.wait(scheduler, lambda: self._writes_other_than_events() >= wanted)
            self._sample(scheduler, SAMPLES_BETWEEN_CHECKS)
            writes = self._writes_other_than_events()
            pods = self._plane.api.items("Pod")
            waiting = sum(1 for pod in pods if not node_of(pod))
            if not waiting:
                self._sample(scheduler, 1)
                return pods
            wanted = writes + waiting

    def moment_of_write(self, item: Object) -> Moment:
        revision = revision_of(item)
        index = bisect.bisect_left(self._moments, (revision,))
        before, after = self._moments[index - 1], self._moments[index]
        share = (revision - before.revision) / (after.revision - before.revision)
        return Moment(
            revision,
            before.seconds + share * (after.seconds - before.seconds),
            before.cpu_seconds + share * (after.cpu_seconds - before.cpu_seconds),
        )
