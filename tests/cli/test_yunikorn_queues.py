"""Where `berth plan` puts pods under YuniKorn's configuration."""

import json
from collections import Counter

import pytest

import manifests
from configs import node, plan, pod, queue, run, yunikorn

DOMAIN = "yunikorn.apache.org/"
BY_NAMESPACE = {"name": "tag", "value": "namespace", "create": True}


def own_keys(keys):
    return {DOMAIN + key: value for key, value in keys.items()}


def task(name, path=None, user=None, groups=(), namespace="default", keys=None, **spec):
    """Its application is its name, less any "-N"."""
    labels = {"applicationId": name.split("-")[0]} | ({"queue": path} if path else {})
    who = {"user.info": json.dumps({"user": user, "groups": groups})} if user else {}
    meta = {"namespace": namespace, "labels": labels, "annotations": own_keys(who | (keys or {}))}
    return pod(name, meta=meta, schedulerName="yunikorn", **spec)


def tasks(application, count, *arguments, **fields):
    return [task(f"{application}-{index}", *arguments, **fields) for index in range(count)]


def namespace(name, keys):
    metadata = {"name": name, "annotations": own_keys(keys)}
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}


def outcome(berth, config, *objects, size=100):
    return run(berth, config, "plan", objects=[node("n1", size, size), *objects])


def queues_of(berth, config, *objects):
    return {job["name"]: job["queue"] for job in outcome(berth, config, *objects)["jobs"]}


def tally(entries):
    return Counter(entry["pod"].split("/")[1].split("-")[0] for entry in entries)


def placed(berth, config, *objects, size=100):
    return tally(outcome(berth, config, *objects, size=size)["placed"])


# Placement


@pytest.mark.parametrize(
    ("rule", "path"),
    [
        ({"name": "fixed", "value": "spare"}, "root.spare"),
        (BY_NAMESPACE, "root.lab"),
        ({"name": "User", "create": True}, "root.ann_dot_lee"),
        ({"name": "user"}, None),
        ({"name": "provided", "create": True}, "root.urgent"),
        (
            {"name": "provided", "create": True, "parent": {"name": "user", "create": True}},
            "root.ann_dot_lee.urgent",
        ),
        (BY_NAMESPACE | {"parent": {"name": "fixed", "value": "root"}}, "root.lab"),
        (
            BY_NAMESPACE | {"parent": {"name": "tag", "value": "namespace.parentqueue"}},
            "root.org.lab",
        ),
        (BY_NAMESPACE | {"filter": {"groups": ["^st.ff"]}}, "root.lab"),
        (BY_NAMESPACE | {"filter": {"users": ["ann", "bob"]}}, None),
        (BY_NAMESPACE | {"filter": {"type": "deny", "groups": ["staff"]}}, None),
        (BY_NAMESPACE | {"filter": {"type": "deny"}}, None),
    ],
)
def test_a_rule_gives_its_queue(berth, rule, path):
    config = yunikorn(queue("spare"), queue("org", parent=True), rules=[rule])
    work = task("a", "Urgent", "ann.lee", ["staff"], "lab")
    assert queues_of(berth, config, namespace("lab", {"parentqueue": "root.org"}), work) == {
        "a": path
    }


def test_with_no_rules_a_pod_gets_the_queue_it_names_or_the_default(berth):
    config = yunikorn(queue("a"), queue("b"), queue("default"))
    pods = [
        task("label", "root.a"),
        task("annotation", "root.a", keys={"queue": "root.b"}),
        task("lost", "root.c"),
        task("silent"),
    ]
    assert queues_of(berth, config, *pods) == {
        "label": "root.a",
        "annotation": "root.b",
        "lost": "root.default",
        "silent": "root.default",
    }


def test_access_lists_admit_by_user_group_or_ancestor(berth):
    teams = [queue("red", adminacl=" red"), queue("blue", submitacl="bob")]
    config = yunikorn(queue("teams", *teams, adminacl=" ops"), acl="")
    pods = [
        task("member", "root.teams.red", "ann", ["red"]),
        task("named", "root.teams.blue", "bob"),
        task("operator", "root.teams.blue", "cy", ["ops"]),
        task("outsider", "root.teams.blue", "ann", ["red"]),
        task("nameless", "root.teams.red"),
    ]
    result = outcome(berth, config, *pods)

    assert manifests.pending(result) == ["outsider", "nameless"]
    assert {entry["reason"] for entry in result["pending"]} == {"QueueAccessDenied"}


def test_a_workloads_pods_keep_their_templates_queue_and_user(berth):
    deployment = manifests.workload("Deployment", "web", replicas=2, template={})
    model = task("web", "root.a", "ann")
    deployment["spec"]["template"] = {"metadata": model["metadata"], "spec": model["spec"]}
    assert placed(berth, yunikorn(queue("a", submitacl="ann"), acl=""), deployment) == {"web": 2}


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("user.info", "ann"),
        ("user.info", '["ann"]'),
        ("user.info", '{"name": "ann"}'),
        ("user.info", '{"user": "ann", "groups": "staff"}'),
        ("allow-preemption", "never"),
    ],
)
def test_a_malformed_key_stops_that_pod_alone(berth, key, text):
    pods = task("a-0", keys={key: text}), task("a-1")
    result = plan(berth, yunikorn(queue("default")), node("n1"), *pods)

    assert DOMAIN + key in result["a-0"]
    assert result["a-1"] == "n1"


# Quota


def test_maximums_hold_along_the_path(berth):
    config = yunikorn(queue("org", queue("a", most={"vcore": 2}), queue("b"), most={"vcore": 5}))
    result = outcome(berth, config, *tasks("a", 4, "root.org.a"), *tasks("b", 4, "root.org.b"))

    assert tally(result["placed"]) == {"a": 2, "b": 3}
    assert {entry["reason"] for entry in result["pending"]} == {"QueueQuota"}


def test_limits_cap_each_user_and_each_group(berth):
    limits = [
        {"users": ["ann"], "maxresources": {"vcore": 3}},
        {"groups": ["staff"], "maxresources": {"vcore": 1}},
        {"users": ["*"], "maxresources": {"vcore": 2}},
    ]
    pods = [*tasks("ann", 4, user="ann"), *tasks("bob", 4, user="bob"), *tasks("cy", 4, user="cy")]
    pods += tasks("di", 4, user="di", groups=["staff"])
    config = yunikorn(queue("default", limits=limits))
    assert placed(berth, config, *pods) == {"ann": 3, "bob": 2, "cy": 2, "di": 1}


def test_max_applications_holds_back_a_whole_application(berth):
    config = yunikorn(queue("default", maxapplications=1))
    assert placed(berth, config, *tasks("a", 2), *tasks("b", 2)) == {"a": 2}


@pytest.mark.parametrize(
    ("keys", "count"),
    [
        ({}, 3),
        ({"namespace.quota": '{"cpu": "2500m"}'}, 2),
        ({"namespace.max.cpu": "1"}, 1),
        ({"namespace.max.memory": "2G"}, 2),
        ({"namespace.max.memory": "1G", "namespace.quota": '{"cpu": "4"}'}, 4),
        ({"namespace.maxApps": "1"}, 1),
    ],
)
def test_a_created_queue_has_its_namespaces_quota_or_the_template(berth, keys, count):
    config = yunikorn(rules=[BY_NAMESPACE])
    config["partitions"][0]["queues"][0]["childtemplate"] = {"resources": {"max": {"vcore": 3}}}
    pods = [task(name, namespace="lab") for name in "abcde"]
    assert len(placed(berth, config, namespace("lab", keys), *pods)) == count


def test_a_malformed_quota_is_named(berth):
    broken = berth.write("in.yaml", namespace("lab", {"namespace.quota": '{"cpu": "lots"}'}))
    error = berth.run("plan", "-f", broken, status=2).stderr
    assert "namespace.quota: cpu must be a quantity" in error


# Order


def offset(name, amount):
    return queue(name, properties={"priority.offset": str(amount)})


def test_offsets_order_queues(berth):
    config = yunikorn(offset("low", -10), queue("mid"), offset("high", 10))
    pods = [item for name in ("low", "mid", "high") for item in tasks(name, 3, f"root.{name}")]
    assert placed(berth, config, *pods, size=5) == {"high": 3, "mid": 2}


def test_a_fence_keeps_offsets_inside_it(berth):
    fenced = queue("org", offset("a", 50), offset("b", 90), properties={"priority.policy": "fence"})
    pods = *tasks("a", 3, "root.org.a"), *tasks("b", 3, "root.org.b"), *tasks("c", 3, "root.c")
    assert placed(berth, yunikorn(fenced, offset("c", 1)), *pods, size=5) == {"c": 3, "b": 2}


def test_queues_share_by_their_guarantees(berth):
    config = yunikorn(queue("a", least={"vcore": 1}), queue("b", least={"vcore": 3}))
    pods = *tasks("a", 8, "root.a"), *tasks("b", 8, "root.b")
    assert placed(berth, config, *pods, size=8) == {"a": 2, "b": 6}


@pytest.mark.parametrize(("order", "shares"), [("fifo", {"a": 4}), ("fair", {"a": 2, "b": 2})])
def test_the_order_of_applications(berth, order, shares):
    config = yunikorn(queue("default", properties={"application.sort.policy": order}))
    assert placed(berth, config, *tasks("a", 4), *tasks("b", 4), size=4) == shares


@pytest.mark.parametrize(("order", "nodes"), [("fair", 2), ("binpacking", 1)])
def test_the_order_of_nodes(berth, order, nodes):
    config = yunikorn(queue("default"), nodesortpolicy={"type": order})
    assert len(set(plan(berth, config, node("n1"), node("n2"), *tasks("a", 2)).values())) == nodes
