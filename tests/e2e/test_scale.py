"""An outage in the middle of a burst, and a backlog at rest. They are small unless FULL_SIZE is
set, as it is by `make faults`."""

import itertools
import os
import time
from contextlib import closing

import pytest

from harness import Cluster, ControlPlane, condition, node, node_of, pod, wait_until

FULL_SIZE = bool(os.environ.get("FULL_SIZE"))
BURST, IN_FLIGHT, OUTAGE_SECONDS = (10_000, 64, 10) if FULL_SIZE else (300, 4, 2)
BACKLOG, REST_SECONDS = (100_000, 60) if FULL_SIZE else (100, 1)
PATIENCE = 3600 if FULL_SIZE else 120
PODS_ON_A_NODE = 10

if FULL_SIZE:

    @pytest.fixture
    def control_plane(tmp_path):
        """Emptying a cluster of this size takes longer than starting another."""
        with ControlPlane(tmp_path) as plane:
            yield plane

    @pytest.fixture
    def cluster(control_plane):
        return Cluster(control_plane.api)


def kill(plane):
    plane.api_server.kill()
    time.sleep(OUTAGE_SECONDS)
    plane.start_api_server()


def hang(plane):
    with plane.api_server.paused():
        time.sleep(OUTAGE_SECONDS + 0.5)


@pytest.mark.parametrize("outage", [kill, hang])
def test_an_outage_in_a_burst_strands_no_pod(control_plane, cluster, start_berth, lease, outage):
    api = cluster.api
    cluster.create_many([node(f"n{i}", cpu=PODS_ON_A_NODE) for i in range(BURST // PODS_ON_A_NODE)])
    cluster.create_many([pod(f"p{i}", cpu=1) for i in range(BURST)])
    berth = start_berth(*lease(OUTAGE_SECONDS), f"--max-in-flight={IN_FLIGHT}", wait=False)

    def a_tenth_is_bound():
        """The server ends a watch whose reader falls behind, so it may take several."""
        with closing(api.watch("Pod", fieldSelector="spec.nodeName!=")) as binds:
            return len(list(itertools.islice(binds, BURST // 10))) == BURST // 10

    wait_until(a_tenth_is_bound, "the burst to begin", PATIENCE)
    middle = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + OUTAGE_SECONDS / 2))
    outage(control_plane)
    back = time.monotonic()

    def unbound():
        return api.items("Pod", fieldSelector="spec.nodeName=", limit="1")

    wait_until(lambda: not unbound(), "every pod to be bound", PATIENCE)
    print(f"{BURST} pods were bound {time.monotonic() - back:.1f} s after the server was ready")
    pods = api.items("Pod")
    assert sum(bool(node_of(item)) for item in pods) == BURST
    # A starting server takes binds before it says that it is ready, so go by their dates.
    last_bind = max(condition(item)["lastTransitionTime"] for item in pods)
    assert last_bind > middle, "the burst was over before the outage"
    assert not cluster.over_capacity()
    assert "was not renewed in time" in berth.log()

    # The ledger has neither lost a pod nor kept a phantom.
    cluster.create(pod("extra", cpu=1))
    cluster.wait_unschedulable("extra", "Insufficient cpu")
    cluster.delete_pod("p0")
    cluster.wait_bound("extra")
    print(f"it had seen a new pod and a deletion after {time.monotonic() - back:.1f} s")


def test_a_backlog_is_told_once_and_then_costs_nothing(cluster, start_berth, lease):
    api = cluster.api
    cluster.create(node("n1", cpu=1), pod("running", cpu=1, nodeName="n1"))
    # Half would fit once the running pod ends; the rest, in many shapes, never would.
    sizes = [1 if i % 2 else 2 + i % 2000 for i in range(BACKLOG)]
    cluster.create_many([pod(f"p{i}", cpu=size) for i, size in enumerate(sizes)])
    berth = start_berth(*lease(10))

    def rests():
        """The answer to any write would bring a step."""
        before = berth.metric("berth_steps_total")
        time.sleep(REST_SECONDS)
        return berth.metric("berth_steps_total") == before

    def versions():
        pods = [item for item in api.items("Pod") if not node_of(item)]
        assert all(condition(item).get("reason") == "Unschedulable" for item in pods)
        return {item["metadata"]["name"]: item["metadata"]["resourceVersion"] for item in pods}

    # The reservation is the last thing that a timer brings. A long rest outlasts its delay.
    if not FULL_SIZE:
        cluster.wait_event("n1", "Reserved")
    wait_until(rests, "berth to come to rest", PATIENCE)
    told = versions()
    cpu_before = berth.cpu_seconds()
    assert rests()
    print(f"at rest it used {berth.cpu_seconds() - cpu_before:.2f} s of CPU in {REST_SECONDS} s")

    # Another node that is too small changes only the counts.
    cluster.create(node("n2", cpu="100m"), pod("witness", cpu=5000))
    cluster.wait_unschedulable("witness", "0/2 nodes")
    wait_until(rests, "berth to come to rest", PATIENCE)
    assert told.items() <= versions().items()
