"""Gangs that pods declare, by berth's own keys and by YuniKorn's task groups."""

import json

import pytest

from harness import node, node_of, pod, wait_until

GODEL = "godel-scheduler"


def own_member(gang, name, size=2):
    annotations = {"berth.dev/min-members": str(size)}
    return pod(name, cpu=1, labels={"berth.dev/gang": gang}, annotations=annotations)


def task_member(application, name, group="work", parameters="", declares=None):
    """`declares` gives the size of each group; an empty one leaves the annotation out."""
    sizes = {group: 2} if declares is None else declares
    annotations = {"yunikorn.apache.org/task-group-name": group}
    if sizes:
        groups = [
            {"name": role, "minMember": size, "minResource": {"cpu": "1"}}
            for role, size in sizes.items()
        ]
        annotations["yunikorn.apache.org/task-groups"] = json.dumps(groups)
        annotations["yunikorn.apache.org/schedulingPolicyParameters"] = parameters
    return pod(name, cpu=1, labels={"spark-app-selector": application}, annotations=annotations)


def bound(cluster):
    return {item["metadata"]["name"] for item in cluster.api.items("Pod") if node_of(item)}


@pytest.mark.parametrize("member", [own_member, task_member])
def test_of_two_gangs_one_runs_whole_and_the_other_holds_nothing(cluster, berth, member):
    cluster.create(node("n1", cpu=1), node("n2", cpu=1), node("n3", cpu=1))
    cluster.create(*(member(name[0], name) for name in ("a-0", "b-0", "a-1", "b-1")))

    for name in ("a-0", "a-1"):
        cluster.wait_bound(name)
    for name in ("b-0", "b-1"):
        cluster.wait_unschedulable(name, "Insufficient cpu")
    assert bound(cluster) == {"a-0", "a-1"}

    cluster.set_phase("a-0", "Succeeded")
    for name in ("b-0", "b-1"):
        cluster.wait_bound(name)
    assert not cluster.over_capacity()


@pytest.mark.parametrize("restart", [False, True])
def test_room_is_held_for_executors_that_do_not_exist_yet(cluster, start_berth, restart):
    berth = start_berth()
    cluster.create(node("n1", cpu=3))
    cluster.create(task_member("spark", "driver", "driver", declares={"driver": 1, "executor": 2}))
    cluster.wait_bound("driver")
    cluster.set_phase("driver", "Running")
    if restart:
        berth.finish()
    cluster.create(pod("stranger", cpu=1))
    if restart:
        start_berth()
    cluster.wait_unschedulable("stranger")

    for name in ("executor-0", "executor-1"):
        cluster.create(task_member("spark", name, "executor", declares={}))
        cluster.wait_bound(name)
    assert bound(cluster) == {"driver", "executor-0", "executor-1"}


def start_gang_that_cannot_fit(cluster, style):
    parameters = f"placeholderTimeoutInSeconds=1 gangSchedulingStyle={style}"
    cluster.create(node("n1", cpu=1), task_member("app", "first", parameters=parameters))


def test_a_hard_gang_fails_when_its_time_is_up(cluster, berth):
    start_gang_that_cannot_fit(cluster, "Hard")
    wait_until(lambda: cluster.pod("first")["status"]["phase"] == "Failed", "the pod to fail")
    assert not bound(cluster)


def test_a_soft_gang_goes_on_as_lone_pods(cluster, berth):
    start_gang_that_cannot_fit(cluster, "Soft")
    assert cluster.wait_bound("first") == "n1"


def test_a_deleted_pod_keeps_its_room_for_its_replacement(cluster, berth):
    key = {"godel.bytedance.com/reservation-index": "web"}
    marked = {"godel.bytedance.com/reservation": "true", **key}
    cluster.create(node("n1", cpu=1), pod("old", cpu=1, annotations=marked))
    cluster.wait_bound("old")
    cluster.delete_pod("old")

    cluster.create(pod("stranger", cpu=1))
    cluster.wait_unschedulable("stranger")
    cluster.create(pod("new", cpu=1, annotations=key))
    assert cluster.wait_bound("new") == "n1"


def test_a_deployment_marks_its_pods_through_its_replica_set(cluster, start_berth):
    labels = {"name": "web"}
    old, new = (pod(name, cpu=1, labels=labels, schedulerName=GODEL) for name in ("old", "new"))
    template = {"metadata": {"labels": labels}, "spec": old["spec"]}
    replica_set = {
        "apiVersion": "apps/v1",
        "kind": "ReplicaSet",
        "metadata": {"name": "web", "annotations": {"godel.bytedance.com/reservation": "true"}},
        "spec": {"selector": {"matchLabels": labels}, "template": template},
    }
    owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web", "uid": "web"}
    old["metadata"]["ownerReferences"] = [owner | {"controller": True}]
    cluster.create(node("n1", cpu=1), replica_set, old)
    start_berth("--scheduler-name", GODEL)
    cluster.wait_bound("old")
    cluster.delete_pod("old")

    cluster.create(pod("stranger", cpu=1, schedulerName=GODEL))
    cluster.wait_unschedulable("stranger")
    cluster.create(new)
    assert cluster.wait_bound("new") == "n1"
