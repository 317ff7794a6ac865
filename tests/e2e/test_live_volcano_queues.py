"""Volcano's Queues on a real API server, with and without its controller."""

from collections import Counter

import pytest
import yaml

from harness import ApiError, node, pod, wait_until
from test_podgroups import VOLCANO, bound_pods, let_berth_catch_up

QUEUE = "scheduling.volcano.sh/v1beta1/Queue"
QUEUE_KEY = "scheduling.volcano.sh/queue-name"
PLUGINS = "priority", "gang", "overcommit", "drf", "predicates", "proportion", "resourcequota"


def install_queues(cluster):
    definition = VOLCANO.definition()
    definition["metadata"] = {"name": "queues.scheduling.volcano.sh"}
    definition["spec"] |= {"scope": "Cluster", "names": {"kind": "Queue", "plural": "queues"}}
    definition["spec"]["versions"][0]["subresources"] = {"status": {}}

    def is_served():
        try:
            return cluster.api.items(QUEUE) is not None
        except (ApiError, KeyError):
            return False

    cluster.create(definition)
    wait_until(is_served, "Queues to be served")


@pytest.fixture
def start_as_volcano(cluster, start_berth, tmp_path):
    VOLCANO.install(cluster)
    install_queues(cluster)
    config = tmp_path / "volcano-scheduler.conf"
    tiers = [{"plugins": [{"name": name} for name in PLUGINS]}]
    config.write_text(yaml.safe_dump({"actions": "enqueue, allocate", "tiers": tiers}))
    return lambda: start_berth("--config", str(config))


def queue(name, **spec):
    api_version, _, kind = QUEUE.rpartition("/")
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec}


def pods(name, count, **fields):
    return [
        pod(f"{name}-{index}", 1, annotations={QUEUE_KEY: name}, schedulerName="volcano", **fields)
        for index in range(count)
    ]


def queue_names(cluster):
    return sorted(item["metadata"]["name"] for item in cluster.api.items(QUEUE))


def wait_allocated(cluster, name, cpu):
    def probe():
        found = cluster.api.get(QUEUE, name)
        return found.get("status", {}).get("allocated", {}).get("cpu") == str(cpu) and found

    return wait_until(probe, f"queue {name} to show {cpu} CPUs")


def test_root_and_default_are_made_only_for_volcano(cluster, start_berth, start_as_volcano):
    cluster.create(node("n1"))
    start_berth("--scheduler-name", "berth")
    let_berth_catch_up(cluster, "probe")
    assert queue_names(cluster) == []

    cluster.create(queue("default", weight=7))
    start_as_volcano()
    wait_until(lambda: queue_names(cluster) == ["default", "root"], "both queues")
    assert cluster.api.get(QUEUE, "default")["spec"] == {"weight": 7}
    assert cluster.api.get(QUEUE, "root")["spec"]["reclaimable"] is False


def test_weights_split_a_cluster(cluster, start_as_volcano):
    cluster.create(node("n1", 8), queue("a", weight=3), queue("b"), *pods("b", 8), *pods("a", 8))
    start_as_volcano()
    wait_allocated(cluster, "a", 6)
    wait_allocated(cluster, "b", 2)
    wait_until(lambda: len(bound_pods(cluster)) == 8, "a full node")
    assert Counter(name[0] for name in bound_pods(cluster)) == {"a": 6, "b": 2}
    wait_until(lambda: "root" in queue_names(cluster), "the root")
    wait_allocated(cluster, "root", 8)


def test_capability_holds_until_it_is_raised(cluster, start_as_volcano):
    start_as_volcano()
    cluster.create(node("n1", 8), queue("a", capability={"cpu": "2"}))
    first, second, third = pods("a", 3)
    cluster.create(first, second)
    wait_allocated(cluster, "a", 2)
    cluster.create(third)
    assert cluster.wait_unschedulable("a-2", "root.a")["reason"] == "QueueQuota"
    cluster.api.patch(QUEUE, "a", {"spec": {"capability": {"cpu": "3"}}})
    cluster.wait_bound("a-2")
    wait_allocated(cluster, "a", 3)


def test_status_follows_usage_and_is_not_written_twice(cluster, start_as_volcano):
    cluster.create(node("n1", gpus=1), queue("a"), *pods("a", 1, gpus=1))
    cluster.api.patch(QUEUE, "a/status", {"status": {"state": "Open"}})
    first = start_as_volcano()
    cluster.wait_bound("a-0")
    shown = wait_allocated(cluster, "a", 1)
    assert shown["status"]["allocated"]["nvidia.com/gpu"] == "1"

    first.finish()
    start_as_volcano()
    let_berth_catch_up(cluster, "probe")
    assert cluster.api.get(QUEUE, "a") == shown

    cluster.delete_pod("a-0")
    idle = wait_allocated(cluster, "a", 0)
    assert idle["status"] == {"state": "Open", "allocated": {"cpu": "0", "memory": "0"}}


def test_a_group_is_pending_until_its_min_resources_fit(cluster, start_as_volcano):
    cluster.create(node("n1", 8), queue("a", capability={"cpu": "4"}), *pods("a", 2))
    start_as_volcano()
    wait_allocated(cluster, "a", 2)
    cluster.create(VOLCANO.group("job", 3, queue="a", minResources={"cpu": "3"}))
    held = VOLCANO.wait_phase(cluster, "job", "Pending")
    assert "root.a" in held["status"]["conditions"][0]["message"]

    cluster.delete_pod("a-0")
    VOLCANO.wait_phase(cluster, "job", "Inqueue")
    cluster.create(*VOLCANO.members("job", 3))
    VOLCANO.wait_phase(cluster, "job", "Running")
    wait_allocated(cluster, "a", 4)


def test_a_group_is_pending_until_it_fits_the_resource_quota(cluster, start_as_volcano):
    def quota(name, hard, **spec):
        spec["hard"] = hard
        metadata = {"name": name}
        return {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": spec}

    def set_used(cpu):
        status = {"status": {"used": {"requests.cpu": cpu}}}
        cluster.api.patch("v1/ResourceQuota", "all/status", status)

    cluster.create(
        node("n1", 8),
        quota("all", {"requests.cpu": "4", "limits.cpu": "1"}),
        quota("some", {"cpu": "1"}, scopes=["Terminating"]),
    )
    set_used("2")
    start_as_volcano()
    cluster.create(VOLCANO.group("job", 3, minResources={"cpu": "3"}))
    held = VOLCANO.wait_phase(cluster, "job", "Pending")
    assert "ResourceQuota" in held["status"]["conditions"][0]["message"]
    set_used("1")
    VOLCANO.wait_phase(cluster, "job", "Inqueue")


def test_the_controller_gives_plain_pods_a_group_a_moment_later(cluster, start_as_volcano):
    cluster.create(node("n1", 1), queue("a"))
    start_as_volcano()
    bound, waiting = pods("a", 2)
    cluster.create(bound)
    cluster.wait_bound("a-0")
    cluster.create(waiting)
    cluster.wait_unschedulable("a-1")
    for name in "a-0", "a-1":
        cluster.create(VOLCANO.group(f"podgroup-{name}", 1, queue="a", minResources={"cpu": "1"}))
        link = {VOLCANO.link[1]: f"podgroup-{name}"}
        cluster.patch_pod(name, {"metadata": {"annotations": link}})

    VOLCANO.wait_phase(cluster, "podgroup-a-0", "Running")
    wait_allocated(cluster, "a", 1)
    cluster.create(node("n2", 1))
    assert cluster.wait_bound("a-1") == "n2"
    VOLCANO.wait_phase(cluster, "podgroup-a-1", "Running")
    wait_allocated(cluster, "a", 2)


def test_a_faulty_queue_is_used_and_reported_once(cluster, start_as_volcano):
    process = start_as_volcano()
    cluster.create(node("n1"), queue("a", weight="heavy"), *pods("a", 1))
    wait_allocated(cluster, "a", 1)
    let_berth_catch_up(cluster, "probe")
    assert process.log().count("Queue a in spite of a flaw: spec.weight") == 1


def test_a_flaw_reads_the_same_from_a_list_as_from_a_watch(cluster, start_as_volcano):
    cluster.create(queue("a", weight="heavy"))
    process = start_as_volcano()
    wait_until(lambda: "in spite of a flaw" in process.log(), "the warning")
    assert "Queue a in spite of a flaw: spec.weight" in process.log()
