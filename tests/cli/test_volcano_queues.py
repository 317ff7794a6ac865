"""Volcano's Queues, and the plugins that share a cluster between them."""

from collections import Counter

import pytest
from configs import GPU, check, node, plan, plugin, pod, policy, run, volcano
from manifests import pending, placed

API = "scheduling.volcano.sh/v1beta1"
QUEUE_KEY = "scheduling.volcano.sh/queue-name"
GROUP_KEY = "scheduling.k8s.io/group-name"
NODE_GROUP = "volcano.sh/nodegroup-name"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"


def config(*plugins, actions="enqueue, allocate"):
    named = [plugin(item) if isinstance(item, str) else item for item in plugins]
    return volcano(plugin("gang"), plugin("predicates"), *named, actions=actions)


PROPORTION = config("priority", "drf", "proportion")
CAPACITY = config("capacity")
TREE = config(plugin("capacity", enableHierarchy=True))


def queue(name, annotations=None, state=None, **spec):
    metadata = {"name": name, "annotations": annotations or {}}
    status = {"state": state} if state else {}
    return {
        "apiVersion": API,
        "kind": "Queue",
        "metadata": metadata,
        "spec": spec,
        "status": status,
    }


def group(name, minimum=1, annotations=None, **spec):
    metadata = {"name": name, "annotations": annotations or {}}
    spec = {"minMember": minimum, **spec}
    return {"apiVersion": API, "kind": "PodGroup", "metadata": metadata, "spec": spec}


def pods(name, count, key=QUEUE_KEY, annotations=None, **spec):
    """Pods of one CPU, in the queue or the group with this name."""
    meta = {"annotations": {key: name} | (annotations or {})}
    return [pod(f"{name}-{index}", memory=0, meta=meta, **spec) for index in range(count)]


def members(name, count, **spec):
    return pods(name, count, GROUP_KEY, **spec)


def outcome(berth, settings, *objects):
    return run(berth, settings, "plan", objects=objects)


def shares(berth, settings, *objects):
    return Counter(name.rpartition("-")[0] for name in placed(outcome(berth, settings, *objects)))


def reasons(berth, settings, *objects):
    return {entry["reason"] for entry in outcome(berth, settings, *objects)["pending"]}


# Shares


def test_weights_split_the_cluster(berth):
    objects = node("n1", 12), queue("a", weight=3), queue("b"), *pods("b", 12), *pods("a", 12)
    assert shares(berth, PROPORTION, *objects) == {"a": 9, "b": 3}
    assert shares(berth, CAPACITY, *objects) == {"a": 6, "b": 6}


def test_what_one_queue_leaves_goes_to_the_other(berth):
    objects = node("n1", 12), queue("a", weight=3), queue("b"), *pods("a", 2), *pods("b", 12)
    assert shares(berth, PROPORTION, *objects) == {"a": 2, "b": 10}


def test_capacity_splits_by_what_is_deserved(berth):
    queues = queue("a", deserved={"cpu": 8}), queue("b", weight=2, deserved={"cpu": 4})
    objects = node("n1", 12), *queues, *pods("b", 12), *pods("a", 12)
    assert shares(berth, CAPACITY, *objects) == {"a": 8, "b": 4}
    assert shares(berth, PROPORTION, *objects) == {"a": 4, "b": 8}


@pytest.mark.parametrize("settings", [PROPORTION, CAPACITY])
def test_capability_is_a_quota(berth, settings):
    objects = node("n1"), queue("a", capability={"cpu": 3}), *pods("a", 5)
    assert shares(berth, settings, *objects) == {"a": 3}
    assert reasons(berth, settings, *objects) == {"QueueQuota"}


def test_capability_needs_a_queue_plugin(berth):
    objects = node("n1"), queue("a", capability={"cpu": 3}), *pods("a", 5)
    assert shares(berth, config(), *objects) == {"a": 5}


def test_a_capability_of_zero_limits_devices_but_not_cpu(berth):
    objects = node("n1", extra={GPU: 1}), queue("a", capability={"cpu": 0, GPU: 0})
    assert shares(berth, PROPORTION, *objects, *pods("a", 1)) == {"a": 1}
    assert reasons(berth, PROPORTION, *objects, *pods("a", 1, extra={GPU: 1})) == {"QueueQuota"}


def test_an_idle_guarantee_is_not_lent(berth):
    queues = queue("a"), queue("b", guarantee={"resource": {"cpu": 4}})
    assert shares(berth, PROPORTION, node("n1"), *queues, *pods("a", 10)) == {"a": 6}


def test_a_queue_s_priority_counts_and_its_pods_do_not(berth):
    queues = queue("a"), queue("b", priority=1)
    objects = node("n1", 4), *queues, *pods("a", 4, priority=100), *pods("b", 4)
    assert shares(berth, PROPORTION, *objects) == {"b": 4}


def test_drf_shares_a_queue_between_jobs(berth):
    objects = node("n1", 6), group("x"), group("w"), *members("x", 6), *members("w", 6)
    assert shares(berth, PROPORTION, *objects) == {"x": 3, "w": 3}
    assert shares(berth, config("proportion"), *objects) == {"x": 6}


def test_sla_puts_the_earliest_deadline_first(berth):
    hurried = group("w", annotations={"sla-waiting-time": "1m"})
    objects = node("n1", 1), group("x"), hurried, *members("x", 1), *members("w", 1)
    assert shares(berth, config(plugin("sla", {"sla-waiting-time": "1h"})), *objects) == {"w": 1}
    assert shares(berth, config(), *objects) == {"x": 1}


# The tree

FAMILY = (
    queue("team", capability={"cpu": 4}),
    queue("a", parent="team"),
    queue("b", parent="team"),
)


def test_a_parent_s_capability_holds_with_hierarchy(berth):
    objects = node("n1"), *FAMILY, *pods("a", 4), *pods("b", 4)
    assert shares(berth, TREE, *objects) == {"a": 2, "b": 2}
    assert shares(berth, CAPACITY, *objects) == {"a": 4, "b": 4}


def test_a_parent_takes_no_pods(berth):
    assert reasons(berth, TREE, node("n1"), *FAMILY, *pods("team", 1)) == {"QueueNotLeaf"}


def test_drf_follows_the_hierarchy_annotations(berth):
    def leaf(name, path, weights):
        keys = {"volcano.sh/hierarchy": path, "volcano.sh/hierarchy-weights": weights}
        return [queue(name, keys), *pods(name, 16)]

    objects = [
        node("n1", 16),
        *leaf("a", "root/eng/prod", "1/3/2"),
        *leaf("b", "root/eng/dev", "1/3/1"),
        *leaf("c", "root/sci", "1/1"),
    ]
    by_tree = config(plugin("drf", enableHierarchy=True))
    assert shares(berth, by_tree, *objects) == {"a": 8, "b": 4, "c": 4}
    assert sorted(shares(berth, PROPORTION, *objects).values()) == [5, 5, 6]


def test_a_pod_waits_for_the_queue_that_it_names(berth):
    assert reasons(berth, PROPORTION, node("n1"), *pods("absent", 1)) == {"QueueNotFound"}


def test_a_pod_that_names_none_is_in_the_default_queue(berth):
    assert plan(berth, PROPORTION, node("n1"), pod(cpu=2)) == {"p": "n1"}
    limited = queue("default", capability={"cpu": 1})
    assert "root.default" in plan(berth, PROPORTION, node("n1"), limited, pod(cpu=2))["p"]


def test_a_group_s_queue_comes_before_its_pods(berth):
    objects = node("n1"), queue("a", capability={"cpu": 1}), queue("b"), group("x", queue="a")
    assert shares(berth, PROPORTION, *objects, *members("x", 2, annotations={QUEUE_KEY: "b"})) == {
        "x": 1
    }


@pytest.mark.parametrize("state", ["Closed", "Closing"])
def test_a_closed_queue_starts_nothing(berth, state):
    objects = node("n1"), queue("a", state=state), *pods("a", 1)
    assert reasons(berth, PROPORTION, *objects) == {"QueueClosed"}


def test_queues_count_with_no_config(berth):
    result = berth.plan(node("n1"), queue("a", capability={"cpu": 1}), *pods("a", 2))
    assert (placed(result), pending(result)) == (["a-0"], ["a-1"])


# Node groups

GROUPED = [node(name, 1, labels={NODE_GROUP: name}) for name in "xwz"] + [node("plain", 1)]


@pytest.mark.parametrize(
    "wanted, avoided, nodes",
    [
        ({REQUIRED: ["w"]}, {}, ["w"]),
        ({REQUIRED: ["z"], PREFERRED: ["x"]}, {}, ["z", "x"]),
        ({REQUIRED: ["x", "w"]}, {REQUIRED: ["x"]}, ["w"]),
        ({PREFERRED: ["z"]}, {PREFERRED: ["x"]}, ["z", "x"]),
        ({}, {REQUIRED: ["w"], PREFERRED: ["x"]}, ["z", "x"]),
    ],
)
def test_node_groups_are_filled_in_order(berth, wanted, avoided, nodes):
    grouped = queue("a", affinity={"nodeGroupAffinity": wanted, "nodeGroupAntiAffinity": avoided})
    result = outcome(berth, config("nodegroup"), *GROUPED, grouped, *pods("a", 4))
    assert [entry["node"] for entry in result["placed"]] == nodes
    assert shares(berth, config(), *GROUPED, grouped, *pods("a", 4)) == {"a": 4}


@pytest.mark.parametrize("strict, nodes", [(True, []), (False, ["plain"])])
def test_a_queue_with_no_node_group(berth, strict, nodes):
    settings = config(plugin("nodegroup", {"strict": strict}))
    result = outcome(berth, settings, *GROUPED, queue("a"), *pods("a", 2))
    assert [entry["node"] for entry in result["placed"]] == nodes


# Admission


def is_admitted(berth, settings, needs, *objects):
    needy = group("x", minResources=needs)
    return shares(berth, settings, node("n1"), *objects, needy, *members("x", 1)) == {"x": 1}


def test_min_resources_must_fit_the_capability(berth):
    limited = queue("default", capability={"cpu": 4})
    assert is_admitted(berth, PROPORTION, {"cpu": 4}, limited)
    assert not is_admitted(berth, PROPORTION, {"cpu": 5}, limited)
    assert is_admitted(berth, config("proportion", actions="allocate"), {"cpu": 5}, limited)


@pytest.mark.parametrize("factor, most", [(None, 3), (1.5, 6), (0.5, 3), (9, 10)])
def test_overcommit(berth, factor, most):
    settings = config(plugin("overcommit", {"overcommit-factor": factor}))
    running = pod("old", 9, nodeName="n1")
    assert is_admitted(berth, settings, {"cpu": most}, running)
    assert not is_admitted(berth, settings, {"cpu": most + 1}, running)


def test_min_resources_as_the_job_controller_writes_them(berth):
    needs = {"cpu": 2, "requests.cpu": 2, "limits.cpu": 99, "count/pods": 1, "pods": 1}
    assert is_admitted(berth, config("overcommit", "proportion"), needs)


# Faults


@pytest.mark.parametrize(
    "flawed, words",
    [
        (queue("a", capability={"cpu": 2}, deserved={"cpu": 3}), "spec.deserved has more cpu"),
        (queue("a", parent="a"), "below itself"),
        (queue("a", {"volcano.sh/nodegroup-resource-limits": "{}"}), "nodegroup-resource-limits"),
        (queue("a", {"volcano.sh/hierarchy": "root/a"}), "hierarchy-weights"),
    ],
)
def test_a_flawed_queue_is_used_and_reported(berth, flawed, words):
    objects = node("n1"), flawed, *pods("a", 1)
    assert words in berth.notes(*objects)
    assert shares(berth, TREE, *objects) == {"a": 1}


@pytest.mark.parametrize(
    "wrong, words",
    [
        (queue("a", weight=-1), "spec.weight"),
        (queue("a", capability={"cpu": "lots"}), "spec.capability.cpu"),
        (queue("a", guarantee={"cpu": 1}), "spec.guarantee"),
        (queue("a", capabilty={}), 'did you mean "capability"'),
        (group("x", annotations={"sla-waiting-time": "soon"}), "must be a duration"),
    ],
)
def test_a_manifest_that_cannot_be_read_is_an_error(berth, wrong, words):
    message = berth.run("plan", "-f", berth.write("in.yaml", wrong), status=2).stderr
    assert "in.yaml:" in message
    assert words in message


@pytest.mark.parametrize(
    "key",
    [
        "volcano.sh/preemptable",
        "volcano.sh/cooldown-time",
        "godel.bytedance.com/can-be-preempted",
        "godel.bytedance.com/protection-duration-from-preemption",
        "godel.bytedance.com/preemption-policy",
    ],
)
def test_a_pod_with_a_malformed_key_waits(berth, key):
    odd = pod(meta={"annotations": {key: "perhaps"}})
    assert key in plan(berth, PROPORTION, node("n1"), odd)["p"]


def test_a_switch_that_cannot_be_off_is_named(berth):
    report = check(berth, config(plugin("capacity", enabledAllocatable=False))).stderr
    assert "capability always holds" in report


def test_the_printed_policy_loads_back(berth):
    settings = config(
        *"drf priority conformance overcommit resourcequota nodegroup pdb cdp".split(),
        plugin("sla", {"sla-waiting-time": "1h"}),
        plugin("capacity", enableHierarchy=True),
        actions="enqueue, allocate, preempt, reclaim",
    )
    printed = policy(berth, settings)
    assert policy(berth, printed) == printed
