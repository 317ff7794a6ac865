import pytest
from manifests import node, placed, pod, workload

INDEX = "batch.kubernetes.io/job-completion-index"


def running(name, owner, phase="Running", **labels):
    return pod(name, nodeName="n1", phase=phase, owner=owner, meta={"labels": labels})


@pytest.mark.parametrize(
    ("kind", "fields", "count"),
    [
        ("Deployment", {}, 1),
        ("Deployment", {"replicas": 0}, 0),
        ("Deployment", {"replicas": "3"}, 3),
        ("Deployment", {"paused": True}, 0),
        ("ReplicaSet", {"replicas": 2}, 2),
        ("ReplicationController", {"replicas": 2}, 2),
        ("StatefulSet", {"replicas": 2}, 2),
        ("Job", {}, 1),
        ("Job", {"parallelism": 3}, 3),
        ("Job", {"completions": 3}, 1),
        ("Job", {"parallelism": 5, "completions": 2}, 2),
        ("Job", {"parallelism": 2**31 - 1, "completions": 2}, 2),
        ("Job", {"parallelism": 3, "suspend": True}, 0),
        ("Job", {"parallelism": 3, "status": {"succeeded": 1}}, 0),
        ("Job", {"parallelism": 3, "completions": 5, "status": {"succeeded": 3}}, 2),
        ("Job", {"status": {"conditions": [{"type": "Failed", "status": "True"}]}}, 0),
    ],
)
def test_how_many_pods_a_workload_makes(berth, kind, fields, count):
    plan = berth.plan(node(), workload(kind, "w", **fields))
    assert placed(plan) == [f"w-{index}" for index in range(count)]


def test_a_suspended_job_is_noted(berth):
    assert "Job default/j (suspended)" in berth.notes(node(), workload("Job", "j", suspend=True))


@pytest.mark.parametrize("with_replica_set", [True, False])
@pytest.mark.parametrize("replicas", [2, 3])
def test_a_dump_is_not_counted_twice(berth, with_replica_set, replicas):
    hashed = {"pod-template-hash": "abc"}
    objects = [
        node(),
        running("web-abc-x", "ReplicaSet/web-abc", **hashed),
        running("web-abc-y", "ReplicaSet/web-abc", **hashed),
        running("web-abc-z", "ReplicaSet/web-abc", phase="Failed", **hashed),
        workload("Deployment", "web", replicas=replicas),
    ]
    if with_replica_set:
        objects.append(workload("ReplicaSet", "web-abc", owner="Deployment/web", replicas=2))
    assert len(placed(berth.plan(*objects))) == replicas - 2


def test_a_later_manifest_scales_a_dumped_workload(berth):
    dump = [node(), workload("ReplicaSet", "r"), running("r-x", "ReplicaSet/r")]
    assert placed(berth.plan(*dump, workload("ReplicaSet", "r", replicas=3))) == ["r-0", "r-1"]


def test_a_stateful_set_fills_its_gaps(berth):
    members = workload("StatefulSet", "db", replicas=3, ordinals={"start": 5})
    plan = berth.plan(node(), members, running("db-6", "StatefulSet/db"))
    assert placed(plan) == ["db-5", "db-7"]


def test_an_indexed_job_skips_indexes_that_are_done_or_running(berth):
    status = {"succeeded": 3, "completedIndexes": "0,2-3"}
    job = workload("Job", "j", status=status, parallelism=3, completions=9)
    job["spec"]["completionMode"] = "Indexed"
    plan = berth.plan(node(), job, running("j-4-x", "Job/j", **{INDEX: "4"}))
    assert placed(plan) == ["j-1", "j-5"]


def test_namesakes_of_different_kinds_all_make_pods(berth):
    objects = [workload(kind, "w") for kind in ("Deployment", "StatefulSet", "Job")]
    assert placed(berth.plan(node(), *objects)) == ["w-0-2", "w-0", "w-0-3"]


def test_generated_names_are_distinct(berth):
    job = workload("Job", "j") | {"metadata": {"generateName": "j-"}}
    bare = pod("p") | {"metadata": {"generateName": "p-"}}
    assert len(set(placed(berth.plan(node(), job, job, bare, bare)))) == 4
