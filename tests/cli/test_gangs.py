"""Gangs in each dialect that plan reads, and what it says of them."""

import json

import pytest
import yaml
from manifests import node, pending, placed, pod, pod_spec, priority_class


def resource(api_version, kind, name, **spec):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec}


def member(name, gang="g", role=None, cpu=1, **keys):
    labels = {"berth.dev/gang": gang} | ({"berth.dev/role": role} if role else {})
    annotations = {f"berth.dev/{key.replace('_', '-')}": str(text) for key, text in keys.items()}
    return pod(name, cpu, meta={"labels": labels, "annotations": annotations})


def members(count, **keys):
    return [member(f"g-{index}", **keys) for index in range(count)]


def task_group_pods(count):
    groups = [{"name": "work", "minMember": count, "minResource": {"cpu": 1}}]
    annotations = {
        "yunikorn.apache.org/task-group-name": "work",
        "yunikorn.apache.org/task-groups": json.dumps(groups),
    }
    meta = {"labels": {"applicationId": "g"}, "annotations": annotations}
    return [pod(f"g-{index}", meta=meta) for index in range(count)]


def kubernetes_workload(count, replica="0"):
    groups = [{"name": "work", "policy": {"gang": {"minCount": count}}}]
    reference = {"name": "g", "podGroup": "work", "podGroupReplicaKey": replica}
    return [
        resource("scheduling.k8s.io/v1alpha1", "Workload", "g", podGroups=groups),
        *(pod(f"g{replica}-{index}", workloadRef=reference) for index in range(count)),
    ]


def kubernetes_group(count, version="v1beta1", **spec):
    api_version = f"scheduling.k8s.io/{version}"
    spec.setdefault("schedulingPolicy", {"gang": {"minCount": count}})
    return [
        resource(api_version, "Workload", "g", podGroupTemplates=[{"name": "work"}]),
        resource(api_version, "PodGroup", "g", **spec),
        *(pod(f"g-{index}", schedulingGroup={"podGroupName": "g"}) for index in range(count)),
    ]


def task(name, replicas, cpu=1, **fields):
    return {"name": name, "replicas": replicas, "template": {"spec": pod_spec(cpu)}, **fields}


def volcano_job(*tasks, name="g", **spec):
    return resource("batch.volcano.sh/v1alpha1", "Job", name, tasks=list(tasks), **spec)


def hyper_node(name, tier, kind, pattern):
    listed = [{"type": kind, "selector": {"regexMatch": {"pattern": pattern}}}]
    return resource("topology.volcano.sh/v1alpha1", "HyperNode", name, tier=tier, members=listed)


def racks(**sizes):
    return [
        node(f"{rack}{index}", 1, {"rack": rack})
        for rack, size in sizes.items()
        for index in range(size)
    ]


def racks_used(plan):
    return sorted(entry["node"][0] for entry in plan["placed"])


DIALECTS = {
    "berth": lambda count: members(count, min_members=count),
    "task groups": task_group_pods,
    "Volcano Job": lambda count: [volcano_job(task("first", 1), task("rest", count - 1))],
    "v1alpha1": kubernetes_workload,
    "v1alpha2": lambda count: kubernetes_group(count, "v1alpha2"),
    "v1alpha3": lambda count: kubernetes_group(count, "v1alpha3"),
    "v1beta1": kubernetes_group,
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_all_or_nothing(berth, dialect):
    assert len(placed(berth.plan(node(cpu=3), *DIALECTS[dialect](3)))) == 3

    plan = berth.plan(node(cpu=3), *DIALECTS[dialect](4), pod("lone"))
    assert placed(plan) == ["lone"]
    assert [entry["reason"] for entry in plan["pending"]] == ["Unschedulable"] * 4


@pytest.mark.parametrize("giver", [0, 2])
def test_one_member_may_give_the_minimum_for_all(berth, giver):
    gang = members(3)
    gang[giver] = member(f"g-{giver}", min_members=3)
    assert placed(berth.plan(node(cpu=2), *gang)) == []
    assert len(placed(berth.plan(node(cpu=3), *gang))) == 3


def test_a_member_with_only_a_topology_takes_the_minimum_of_another(berth):
    gang = [member("a", required_topology="rack"), member("b", min_members=2)]
    assert placed(berth.plan(*racks(a=1, b=1), *gang)) == []
    assert racks_used(berth.plan(*racks(a=1, b=2), *gang)) == ["b", "b"]


def test_a_gang_with_no_minimum_is_told_to_set_one(berth):
    plan = berth.plan(node(), *members(2))
    assert pending(plan) == ["g-0", "g-1"]
    assert "berth.dev/min-members" in plan["pending"][0]["message"]


def test_a_topology_alone_keeps_pods_together(berth):
    plan = berth.plan(*racks(a=2, b=2), *members(3, required_topology="rack"))
    assert racks_used(plan) in (["a", "a"], ["b", "b"])


def test_each_role_needs_its_minimum(berth):
    keys = {"min_role_members": "driver=1, worker=2"}
    workers = members(3, role="worker", **keys)
    assert placed(berth.plan(node(cpu=3), *workers)) == []
    plan = berth.plan(node(cpu=3), *workers, member("driver", role="driver", **keys))
    assert sorted(placed(plan)) == ["driver", "g-0", "g-1"]


def test_a_malformed_annotation_stops_that_pod_alone(berth):
    plan = berth.plan(node(), member("bad", min_members="2.5"), *members(2, min_members=2))
    assert placed(plan) == ["g-0", "g-1"]
    assert plan["pending"][0]["reason"] == "Unsupported"
    assert 'berth.dev/min-members: "2.5" must be a whole number' in plan["pending"][0]["message"]


def test_a_task_group_that_nothing_declares_is_no_gang(berth):
    meta = {"annotations": {"yunikorn.apache.org/task-group-name": "work"}}
    assert placed(berth.plan(node(), pod("alone", meta=meta))) == ["alone"]


def test_each_replica_of_a_workload_is_a_gang(berth):
    plan = berth.plan(node(cpu=3), *kubernetes_workload(2, "0"), *kubernetes_workload(2, "1")[1:])
    assert placed(plan) == ["g0-0", "g0-1"]


def test_a_basic_group_must_exist_but_is_no_gang(berth):
    objects = kubernetes_group(3, schedulingPolicy={"basic": {}})
    assert len(placed(berth.plan(node(cpu=2), *objects))) == 2
    assert placed(berth.plan(node(cpu=2), *objects[2:])) == []


def test_a_kubernetes_group_stays_in_its_topology(berth):
    group = kubernetes_group(3, schedulingConstraints={"topology": [{"key": "rack"}]})
    assert racks_used(berth.plan(*racks(a=2, b=3), *group)) == ["b"] * 3


def test_a_composite_group_is_refused(berth):
    plan = berth.plan(node(), *kubernetes_group(1, parentCompositePodGroupName="all"))
    assert "parentCompositePodGroupName" in plan["pending"][0]["message"]


def test_a_volcano_job_meets_the_minimum_of_each_task(berth):
    job = volcano_job(task("worker", 4, minAvailable=2), task("ps", 1))
    assert sorted(placed(berth.plan(node(cpu=3), job))) == ["g-ps-0", "g-worker-0", "g-worker-1"]
    assert placed(berth.plan(node(cpu=2), job)) == []


def test_a_volcano_job_has_its_priority_class(berth):
    urgent = volcano_job(task("t", 2), name="urgent", priorityClassName="high")
    plan = berth.plan(node(cpu=2), volcano_job(task("t", 2)), urgent, priority_class("high", 9))
    assert placed(plan) == ["urgent-t-0", "urgent-t-1"]


@pytest.mark.parametrize("step", [1, -1])
def test_a_dump_of_a_volcano_job_gains_only_what_it_lacks(berth, step):
    job = volcano_job(task("t", 3))
    job["metadata"]["uid"] = "u1"
    meta = {"annotations": {"scheduling.k8s.io/group-name": "g-u1"}}
    group = resource("scheduling.volcano.sh/v1beta1", "PodGroup", "g-u1", minMember=2)
    dump = [node(cpu=2), job, group, pod("g-t-0", meta=meta, nodeName="n1")][::step]
    plan = berth.plan(*dump)
    assert (placed(plan), pending(plan)) == (["g-t-1"], ["g-t-2"])
    assert berth.notes(*dump) == ""


@pytest.mark.parametrize(
    "job, cause",
    [
        (volcano_job(task("t", 2), minAvailable=3), "spec.minAvailable: must not exceed"),
        (volcano_job(task("t", 1), task("t", 1)), 'spec.tasks[1]: there are two tasks called "t"'),
        (volcano_job(task("t", 1, cpu="lots")), "spec.tasks[0].template.spec.containers[0]"),
        (volcano_job(task("t", 1, replica=2)), "replica"),
        (volcano_job({"name": "t", "replicas": 1}), "template"),
        (volcano_job(task("t", 1), networkTopology={"mode": "firm"}), "networkTopology.mode"),
        (hyper_node("rack", 1, "Node", "("), "not a regular expression"),
    ],
)
def test_a_wrong_object_is_an_error(berth, job, cause):
    assert cause in berth.run("plan", "-f", berth.write("bad.yaml", job), status=2).stderr


@pytest.mark.parametrize("tier, replicas, used", [(1, 3, "bbb"), (1, 4, ""), (2, 5, "aabbb")])
def test_a_volcano_job_stays_within_its_tier(berth, tier, replicas, used):
    network = [hyper_node(f"rack-{rack}", 1, "Node", f"^{rack}") for rack in "abc"]
    network.append(hyper_node("spine", 2, "HyperNode", "^rack-[ab]$"))
    job = volcano_job(task("t", replicas), networkTopology={"highestTierAllowed": tier})
    assert racks_used(berth.plan(*racks(a=2, c=2, b=3), *network, job)) == list(used)


def test_tables_and_explain_name_the_gang(berth):
    objects = berth.write("input.yaml", node(cpu=3), *members(4, gang="big", min_members=4))
    rows = [line.split() for line in berth.run("plan", "-f", objects).stdout.splitlines()]
    assert ["Pods", "default/g-*", "big", "4", "1", "cpu"] in rows
    assert "a member of the gang big" in berth.run("explain", "default/g-0", "-f", objects).stdout


def test_settings_for_gangs_and_reservation(berth):
    def check(settings, status=0):
        config = f"apiVersion: berth.dev/v1\nkind: Policy\n{settings}"
        return berth.run("check", "--config", "-", stdin=config, status=status)

    printed = check("gangs: {releaseAfter: 0s}\nreservation: {delay: 90s, maxPercent: 50}").stdout
    policy = yaml.safe_load(printed)
    assert policy["gangs"] == {"releaseAfter": "0s", "releaseBroken": False}
    assert policy["reservation"] == dict(enabled=True, delay="1m30s", maxPercent=50, expiry="1h")
    assert "more than 0s" in check("reservation: {expiry: 0s}", status=2).stderr
    assert "must be a duration" in check("gangs: {releaseAfter: soon}", status=2).stderr
