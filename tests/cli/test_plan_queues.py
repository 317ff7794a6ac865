"""Queues and jobs in a plan's tables and JSON."""

from pathlib import Path

import configs
from manifests import node, pod, workload

EXAMPLE = Path(__file__).parents[2] / "examples" / "queues"
PLAN = "plan", "--config", EXAMPLE / "policy.yaml", "-f", EXAMPLE / "cluster.yaml"


def with_queues(*queues):
    return {"apiVersion": "berth.dev/v1", "kind": "Policy", "queues": list(queues)}


def member(name, queue, **fields):
    return pod(name, meta={"labels": {"berth.dev/queue": queue}}, **fields)


def queue_table(output):
    return output.partition("Queues\n")[2].partition("\n\n")[0].splitlines()


def test_the_tree_shows_usage_against_guarantee_and_maximum(berth):
    assert queue_table(berth.run(*PLAN, COLUMNS="90").stdout) == [
        "  QUEUE                      JOBS  WAITING  RESOURCE        USED  GUARANTEED  MAXIMUM",
        "  root                          4       13  nvidia.com/gpu    15           -        -",
        "  |- reports                    1        1  cpu                8           -        8",
        "  |                                         memory          32Gi           -     64Gi",
        "  |- research                   2       12  nvidia.com/gpu    12           8       12",
        "  |  |- language (weight 2)     1        4  nvidia.com/gpu     8           -        -",
        "  |  `- vision                  1        8  nvidia.com/gpu     4           -        -",
        "  `- serving                    1        0  cpu               12          16        -",
        "                                            nvidia.com/gpu     3           4        -",
    ]


def test_namespaces_get_a_short_list_and_one_alone_gets_none(berth):
    pods = [pod("p", cpu=2, meta={"namespace": name}) for name in ("web", "ml")]
    assert [line.split() for line in queue_table(berth.tables(node(), *pods))] == [
        ["QUEUE", "JOBS", "WAITING", "USES"],
        ["ml", "1", "0", "2", "cpu"],
        ["web", "1", "0", "2", "cpu"],
    ]
    assert not queue_table(berth.tables(node(), pods[0]))


def test_a_large_tree_leaves_out_idle_queues(berth):
    config = berth.write("config.yaml", with_queues(*({"name": f"q{i}"} for i in range(100))))
    objects = node(), member("p", "q77")
    brief = queue_table(berth.tables(*objects, flags=("--config", config)))
    assert len(brief) == 4 and "`- q77" in brief[2] and "and 99 more queues" in brief[3]
    assert len(queue_table(berth.tables(*objects, flags=("--config", config, "--all")))) == 102


def test_the_json_has_queues_and_jobs(berth):
    config = with_queues({"name": "a", "guaranteed": {"cpu": "500m"}, "maximum": {"cpu": 2}})
    web = workload("Job", "web", parallelism=3)
    web["spec"]["template"]["metadata"]["labels"]["berth.dev/queue"] = "a"
    objects = node(), web, member("large", "root.a", cpu=9), member("lost", "b")
    plan = configs.run(berth, config, "plan", objects=objects)

    assert [queue["path"] for queue in plan["queues"]] == ["root", "root.a"]
    assert plan["queues"][1] == {
        "path": "root.a",
        "name": "a",
        "leaf": True,
        "dynamic": False,
        "state": "Open",
        "weight": 1,
        "guaranteed": {"cpu": "500m"},
        "deserved": {},
        "maximum": {"cpu": "2"},
        "maxJobs": None,
        "used": {"cpu": "2", "pods": "2"},
        "pending": {"cpu": "10", "pods": "2"},
        "runningJobs": 1,
        "waitingPods": 2,
    }
    jobs = {job["state"]: job for job in plan["jobs"]}
    assert {
        state: (job["name"], job["queue"], job["placedPods"], job["waitingPods"])
        for state, job in jobs.items()
    } == {
        "Running": ("web", "root.a", 2, 1),
        "Accepted": (None, "root.a", 0, 1),
        "Rejected": (None, None, 0, 1),
    }
    assert jobs["Rejected"]["message"] == "there is no queue root.b"


def test_the_queue_must_be_named_by_a_label(berth):
    plan = berth.plan(node(), pod("p", meta={"annotations": {"berth.dev/queue": "a"}}))
    assert "berth.dev/queue must be a label" in plan["pending"][0]["message"]
