"""Preemption on a real API server, where a victim stays until the test ends it as a kubelet."""

import pytest
import yaml

from harness import condition, node, node_of, pod, priority_class, wait_until
from test_declared_gangs import own_member
from test_podgroups import bound_pods, let_berth_catch_up


@pytest.fixture(autouse=True)
def classes(cluster):
    cluster.create(priority_class("high", 100), priority_class("highest", 200))


def terminating(cluster):
    names = [item["metadata"] for item in cluster.api.items("Pod")]
    return sorted(metadata["name"] for metadata in names if "deletionTimestamp" in metadata)


def wait_victims(cluster, count):
    wait_until(lambda: len(terminating(cluster)) >= count, f"{count} pods to be evicted")
    return terminating(cluster)


def nomination(cluster, name):
    return cluster.pod(name)["status"].get("nominatedNodeName")


def wait_nominated(cluster, name):
    nominated = wait_until(lambda: nomination(cluster, name), f"{name} to be nominated")
    assert condition(cluster.pod(name))["reason"] == "WaitingForVictims"
    return nominated


def urgent_member(gang, name, size):
    member = own_member(gang, name, size)
    member["spec"]["priorityClassName"] = "high"
    return member


def test_the_room_is_held_for_the_claimant_across_a_restart(cluster, start_berth):
    cluster.create(node("n1", cpu=4), pod("low", cpu=3, nodeName="n1"))
    first = start_berth()
    cluster.create(pod("urgent", cpu=4, priorityClassName="high"))

    assert wait_nominated(cluster, "urgent") == "n1"
    note = cluster.wait_event("low", "Preempted")["note"]
    assert "default/urgent" in note and "priority" in note
    victim = cluster.pod("low")
    disruption = condition(victim, "DisruptionTarget")
    assert (disruption["status"], disruption["reason"]) == ("True", "PreemptionByScheduler")
    assert victim["metadata"]["deletionGracePeriodSeconds"] == 30

    first.finish()
    cluster.create(pod("small", cpu=1))  # it would fit beside the victim
    second = start_berth()
    cluster.wait_unschedulable("small")
    assert nomination(cluster, "urgent") == "n1"
    assert not node_of(cluster.pod("urgent"))

    assert cluster.finish_deletions() == ["default/low"]
    assert cluster.wait_bound("urgent") == "n1"
    assert bound_pods(cluster) == ["urgent"]
    assert "evicted" not in second.log()


def test_a_nomination_is_removed_when_the_room_is_lost(cluster, start_berth):
    cluster.create(node("n1", cpu=1), pod("low", cpu=1, nodeName="n1"))
    start_berth()
    cluster.create(pod("urgent", cpu=1, priorityClassName="high"))
    wait_nominated(cluster, "urgent")

    cluster.create(pod("dire", cpu=1, priorityClassName="highest"))
    assert wait_nominated(cluster, "dire") == "n1"
    cluster.finish_deletions()
    assert cluster.wait_bound("dire") == "n1"
    wait_until(lambda: not nomination(cluster, "urgent"), "the nomination to be removed")
    assert condition(cluster.pod("urgent"))["reason"] == "Unschedulable"


def test_a_queue_reclaims_its_guarantee_and_no_more(cluster, start_berth, tmp_path):
    def tenant(queue, index, **spec):
        labels = {"applicationId": queue, "queue": f"root.{queue}"}
        return pod(f"{queue}-{index}", cpu=1, labels=labels, schedulerName="yunikorn", **spec)

    owner = {
        "name": "owner",
        "resources": {"guaranteed": {"vcore": 2}},
        "properties": {"preemption.delay": "1s"},
    }
    root = {"name": "root", "submitacl": "*", "queues": [owner, {"name": "borrower"}]}
    config = tmp_path / "queues.yaml"
    config.write_text(yaml.safe_dump({"partitions": [{"name": "default", "queues": [root]}]}))
    cluster.create(node("n1", cpu=4), *(tenant("borrower", i, nodeName="n1") for i in range(4)))
    start_berth("--config", config)
    cluster.create(*(tenant("owner", index) for index in range(3)))

    for victim in wait_victims(cluster, 2):
        note = cluster.wait_event(victim, "Preempted")["note"]
        assert "default/owner-" in note and "root.owner" in note
    assert len(cluster.finish_deletions()) == 2
    wait_until(lambda: len(bound_pods(cluster)) == 4, "two claimants to be bound")
    queues = [name.partition("-")[0] for name in bound_pods(cluster)]
    assert queues == ["borrower", "borrower", "owner", "owner"]
    assert terminating(cluster) == []


def test_a_gang_evicts_only_if_all_of_it_fits_and_starts_together(cluster, start_berth):
    cluster.create(*(node(f"n{index}", cpu=1) for index in range(3)))
    cluster.create(*(pod(f"low-{index}", cpu=1, nodeName=f"n{index}") for index in range(2)))
    start_berth()

    cluster.create(*(urgent_member("large", f"large-{index}", 4) for index in range(4)))
    cluster.wait_unschedulable("large-3", "Insufficient cpu")
    let_berth_catch_up(cluster, "first-probe")
    assert terminating(cluster) == []
    for index in range(4):
        cluster.delete_pod(f"large-{index}")

    members = [f"train-{index}" for index in range(3)]
    cluster.create(*(urgent_member("train", name, 3) for name in members))
    assert sorted(wait_nominated(cluster, name) for name in members) == ["n0", "n1", "n2"]
    assert wait_victims(cluster, 2) == ["low-0", "low-1"]

    cluster.delete_pod("low-0")
    let_berth_catch_up(cluster, "second-probe")
    assert bound_pods(cluster) == ["low-1"]

    cluster.finish_deletions()
    assert sorted(cluster.wait_bound(name) for name in members) == ["n0", "n1", "n2"]
