"""Shared GPUs, with a stand-in for the vGPU device plugin."""

import json
import time
from datetime import datetime, timedelta, timezone

import pytest

from harness import container, node_of, pod, wait_until
from harness.vgpu import (
    ASSIGNED,
    LOCK,
    MEMORY,
    PHASE,
    REGISTER,
    TIME,
    TO_ALLOCATE,
    DevicePlugin,
    annotations_of,
    registration,
    vgpu_container,
    vgpu_node,
    vgpu_pod,
)

NO_DEVICE = "too few GPUs with enough left"


@pytest.fixture
def plugin(cluster):
    cluster.create(vgpu_node("n1"))
    return DevicePlugin(cluster.api, "n1")


def ago(seconds):
    return (datetime.now(timezone.utc) - timedelta(seconds=seconds)).isoformat()


def configured(folder, **sections):
    path = folder / "berth.json"
    path.write_text(json.dumps({"apiVersion": "berth.dev/v1", "kind": "Policy", **sections}))
    return "--config", path


def start_next(plugin):
    """Lets the plugin take up the one pod that it has been handed, and returns its name."""
    handed = wait_until(plugin.unclaimed, "a pod for the plugin")
    assert len(handed) == 1 and plugin.lock()
    return plugin.allocate()[0]


def test_pods_share_devices_and_a_restart_recovers_them(cluster, plugin, start_berth, tmp_path):
    # Else the pod that waits would, in time, keep the later ones out.
    flags = configured(tmp_path, reservation={"enabled": False})
    first = start_berth(*flags)
    for name, memory in (("a", 10000), ("b", 10000), ("c", 2000)):
        cluster.create(vgpu_pod(name, memory))
        assert start_next(plugin) == name
    assert sorted(plugin.memory_in_use().values()) == [10000, 12000]

    shown = json.loads(first.get("/api/v1/nodes/n1")[1])["gpus"]
    assert {gpu["id"]: gpu["usedMemory"] for gpu in shown} == plugin.memory_in_use()

    cluster.create(vgpu_pod("wide", 8000))
    assert cluster.wait_unschedulable("wide", NO_DEVICE)["reason"] == "Unschedulable"
    first.finish()

    start_berth(*flags)
    cluster.create(vgpu_pod("exact", 6000), vgpu_pod("rest", 4000))
    assert {start_next(plugin), start_next(plugin)} == {"exact", "rest"}
    assert plugin.memory_in_use() == {"GPU-n1-0": MEMORY, "GPU-n1-1": MEMORY}
    assert not node_of(cluster.pod("wide"))

    cluster.set_phase("b", "Succeeded")
    assert start_next(plugin) == "wide"
    assert max(plugin.memory_in_use().values()) <= MEMORY


def test_a_restart_believes_the_annotations_over_its_own_choice(cluster, plugin, start_berth):
    for number in range(2):
        given = {ASSIGNED: f"GPU-n1-{number},NVIDIA,5000,0:"}
        cluster.create(vgpu_pod(f"old-{number}", 5000, nodeName="n1", annotations=given))
    cluster.create(vgpu_pod("new", 12000))
    start_berth()
    cluster.wait_unschedulable("new", NO_DEVICE)


def test_the_binding_says_what_the_plugin_reads(cluster, plugin, berth):
    work = vgpu_container("work", number=2, memory_percentage=25, cores=30)
    cluster.create(pod("p", containers=[container("logs", cpu=1), work]))
    cluster.wait_bound("p")

    written = annotations_of(cluster.pod("p"))
    assert written[ASSIGNED] == written[TO_ALLOCATE]
    assert written[PHASE] == "allocating"
    assert written[TIME] == written["volcano.sh/bind-time"]
    assert abs(int(written[TIME]) - time.time()) < 600
    assert datetime.strptime(plugin.lock(), "%Y-%m-%dT%H:%M:%S.%f%z")
    name, taken_for, parts = plugin.allocate(2)
    assert (name, taken_for) == ("p", "work")
    assert sorted(parts) == [("GPU-n1-0", 4000, 30), ("GPU-n1-1", 4000, 30)]


def test_a_gang_goes_to_the_plugin_one_by_one_and_stalls_no_other(cluster, plugin, start_berth):
    cluster.create(vgpu_node("n2"))
    start_berth()
    gang = {
        "labels": {"berth.dev/gang": "g"},
        "annotations": {"berth.dev/min-members": "3"},
        "nodeSelector": {"kubernetes.io/hostname": "n1"},
    }
    names = {"g-0", "g-1", "g-2"}
    cluster.create(*(vgpu_pod(name, 4000, **gang) for name in names))
    first = wait_until(plugin.unclaimed, "the first member")[0]["metadata"]["name"]
    for name in names - {first}:
        assert cluster.wait_unschedulable(name, LOCK)["reason"] == "WaitingForNodeLock"

    cluster.create(
        pod("plain", cpu=1, nodeSelector=gang["nodeSelector"]),
        vgpu_pod("elsewhere", 4000, nodeSelector={"kubernetes.io/hostname": "n2"}),
    )
    assert (cluster.wait_bound("plain"), cluster.wait_bound("elsewhere")) == ("n1", "n2")
    assert {start_next(plugin) for _ in names} == names


@pytest.mark.parametrize("lock", [None, "not a time"], ids=["fresh", "unreadable"])
def test_anothers_lock_is_awaited(cluster, plugin, start_berth, lock):
    plugin.annotate(LOCK, lock or ago(0))
    start_berth()
    cluster.create(vgpu_pod("gone", 16000), vgpu_pod("p", 16000))
    cluster.wait_unschedulable("p", LOCK)
    cluster.delete_pod("gone")
    plugin.annotate(LOCK, None)
    assert start_next(plugin) == "p"


def test_a_lock_expires(cluster, plugin, berth):
    plugin.annotate(LOCK, ago(298))
    cluster.create(vgpu_pod("p", 1000))
    assert start_next(plugin) == "p"
    assert "the lock of node n1 has expired" in berth.log()


@pytest.mark.parametrize("end", ["deleted", "turned away"])
def test_a_pod_that_ends_unclaimed_frees_the_lock(cluster, plugin, berth, end):
    cluster.create(vgpu_pod("first", 1000))
    cluster.wait_bound("first")
    cluster.create(vgpu_pod("second", 2000))
    if end == "deleted":
        cluster.delete_pod("first")
    else:
        cluster.set_phase("first", "Failed")
    cluster.wait_bound("second")
    assert start_next(plugin) == "second"


def test_a_refused_bind_gives_the_lock_back(cluster, plugin, proxy, start_berth):
    locks = []

    def refuse_binding(exchange):
        if "/binding" not in exchange.path:
            return exchange.forward()
        locks.append(plugin.lock())
        exchange.answer(403, json.dumps({"message": "not today"}))

    proxy.rule = refuse_binding
    start_berth(kubeconfig=proxy.kubeconfig)
    cluster.create(vgpu_pod("p", 1000))
    cluster.wait_unschedulable("p", "not today")
    wait_until(lambda: not plugin.lock(), "the lock's release")
    assert locks and all(locks)


def test_a_lock_whose_answer_is_lost_is_still_berths(cluster, plugin, proxy, start_berth):
    def lose_first_answer(exchange):
        is_first = exchange.command == "PATCH" and len(proxy.seen("PATCH", "/nodes/")) == 1
        exchange.forward(relay=not is_first)

    proxy.rule = lose_first_answer
    start_berth(kubeconfig=proxy.kubeconfig)
    cluster.create(vgpu_pod("p", 1000))
    assert start_next(plugin) == "p"


def test_a_pod_says_that_berth_may_not_lock(cluster, plugin, proxy, start_berth):
    def forbid(exchange):
        if "/nodes/n1/status" not in exchange.path:
            return exchange.forward()
        exchange.answer(403, json.dumps({"message": "nodes/status is forbidden"}))

    proxy.rule = forbid
    start_berth(kubeconfig=proxy.kubeconfig)
    cluster.create(vgpu_pod("p", 1000))
    assert "forbidden" in cluster.wait_unschedulable("p", "can't lock node n1")["message"]


def test_the_next_leader_binds_what_waited_for_the_lock(cluster, plugin, start_berth, lease):
    leader = start_berth(*lease())
    cluster.create(vgpu_pod("first", 10000))
    cluster.wait_bound("first")
    start_berth(*lease())
    cluster.create(vgpu_pod("second", 10000))
    cluster.wait_unschedulable("second", LOCK)
    leader.finish()
    assert [start_next(plugin), start_next(plugin)] == ["first", "second"]
    assert plugin.memory_in_use() == {"GPU-n1-0": 10000, "GPU-n1-1": 10000}


def test_the_lock_can_be_turned_off(cluster, plugin, start_berth, tmp_path):
    start_berth(*configured(tmp_path, sharedGpus={"nodeLock": False}))
    cluster.create(vgpu_pod("a", 1000), vgpu_pod("b", 1000))
    assert cluster.wait_bound("a") == cluster.wait_bound("b")
    assert len(plugin.unclaimed()) == 2 and not plugin.lock()


def test_a_dry_run_takes_no_lock(cluster, plugin, proxy, start_berth):
    berth = start_berth("--dry-run", kubeconfig=proxy.kubeconfig)
    cluster.create(vgpu_pod("p", 1000))
    wait_until(lambda: "default/p" in berth.log(), "the decision")
    berth.finish()
    assert not proxy.writes()


def test_a_changed_registration_is_heeded(cluster, plugin, start_berth):
    plugin.annotate(REGISTER, "nonsense")
    berth = start_berth()
    cluster.create(vgpu_pod("p", 1000), pod("plain", cpu=1))
    cluster.wait_unschedulable("p", "had no shared GPUs")
    assert cluster.wait_bound("plain") == "n1"

    plugin.annotate("example.com/heartbeat", "1")
    plugin.annotate(REGISTER, registration("n1", False, True))
    assert start_next(plugin) == "p"
    assert plugin.memory_in_use() == {"GPU-n1-1": 1000}
    assert berth.log().count(f"using Node n1 in spite of a flaw: {REGISTER}") == 1
