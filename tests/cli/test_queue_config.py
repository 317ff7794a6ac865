"""Queues, placement and preemption in berth's own format."""

import pytest
import yaml
from configs import check, policy

TERM = {"matchExpressions": [{"key": "pool", "operator": "In", "values": ["a"]}]}
SETTINGS = {
    "guaranteed": {"cpu": "1500m", "memory": "1Gi"},
    "lendsGuarantee": False,
    "deserved": {"cpu": 2},
    "weight": 3,
    "maximum": {"cpu": 4, "nvidia.com/gpu": 0},
    "maxJobs": 5,
    "limits": [{"users": ["*"], "maxJobs": 1}, {"groups": ["ops"], "maximum": {"cpu": 1}}],
    "priorityOffset": -10,
    "priorityFence": True,
    "shareBeforePriority": True,
    "order": "fair",
    "access": {"users": ["u"], "groups": ["g"]},
    "closed": True,
    "nodeAffinity": {
        "requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [TERM]},
        "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 7, "preference": TERM}],
    },
    "reclaimable": False,
    "preemptionFence": True,
    "preemptionDelay": "30s",
}
FILTER = {"deny": True, "users": ["u"], "groups": ["g"], "userPattern": "^a", "groupPattern": "b$"}
EVERYTHING = {
    "rootQueue": {"access": {"everyone": False}, "childTemplate": {"maxJobs": 2}},
    "queues": [
        {"name": "a", "children": [{"name": "b", **SETTINGS}, {"name": "c", "children": []}]},
        {"name": "d", "childTemplate": SETTINGS, "children": []},
    ],
    "placement": [
        {"from": "user", "create": True, "parent": {"from": "fixed", "queue": "d"}},
        {"from": "named", "final": True, "filter": FILTER},
        {"from": "namespace", "parent": {"from": "namespaceParent", "create": True}},
    ],
    "queueObjects": {"use": "flat", "order": "fair", "defaultNodes": {"nodeSelectorTerms": [TERM]}},
    "admission": {"overcommitPercent": 120, "waitLimit": "1h"},
    "preemption": {"delay": "10s", "minimumRunTime": "1m"},
}


def own(**sections):
    return {"apiVersion": "berth.dev/v1", "kind": "Policy", **sections}


def test_every_setting_is_printed_and_loads_back(berth):
    printed = policy(berth, own(**EVERYTHING))
    for key, given in EVERYTHING.items():
        assert printed[key] == (printed[key] | given if isinstance(given, dict) else given)
    assert policy(berth, printed) == printed


@pytest.mark.parametrize("section", ["queueObjects", "admission", "preemption"])
def test_each_switch_changes_itself_alone(berth, section):
    defaults = policy(berth, own())
    for key, value in defaults[section].items():
        if isinstance(value, bool):
            expected = defaults | {section: defaults[section] | {key: not value}}
            assert policy(berth, own(**{section: {key: not value}})) == expected


def test_the_defaults_load_back(berth):
    printed = berth.run("check").stdout
    assert berth.run("check", "--config", "-", stdin=printed).stdout == printed


def test_queues_make_the_named_queue_final_unless_there_are_rules(berth):
    queues, rules = own(queues=[{"name": "a"}]), own(placement=[{"from": "named"}])
    assert policy(berth, queues)["placement"] == [
        {"from": "named", "final": True},
        {"from": "namespace", "create": True},
    ]
    for documents in (queues, rules), (rules, queues):
        printed = berth.run("check", "--config", berth.write("both.yaml", *documents)).stdout
        assert yaml.safe_load(printed)["placement"] == rules["placement"]


def promised(name, cpu):
    return {"name": name, "guaranteed": {"cpu": cpu}}


@pytest.mark.parametrize(
    ("queue", "complaint"),
    [
        ({"maximun": {}}, "maximum"),
        ({"maxJobs": "many"}, "queues[0].maxJobs: "),
        ({"maxJobs": 0}, "queues[0].maxJobs: "),
        ({"weight": 0}, "queues[0].weight: "),
        ({"maximum": {"cpu": "lots"}}, '"lots" is not a quantity'),
        ({"maximum": {"cpu": None}}, "maximum.cpu: must be a quantity"),
        ({"maximum": {"cpu": -1}}, "must not be negative"),
        ({"guaranteed": {"cpu": 3}, "maximum": {"cpu": 2}}, "cpu 3, more than the maximum of 2"),
        ({"deserved": {"cpu": 3}, "maximum": {"cpu": 2}}, "cpu 3, more than the maximum of 2"),
        (
            {"guaranteed": {"cpu": 3}, "children": [promised("b", 2), promised("c", 2)]},
            "together they are guaranteed cpu 4, more than their parent's guarantee of 3",
        ),
        (
            {"maximum": {"cpu": 1}, "children": [{"name": "b", "children": [promised("c", 2)]}]},
            "more than their parent's maximum of 1",
        ),
        ({"name": "a.b"}, "list a child under its parent's"),
        ({"name": ""}, "must not be empty"),
        ({"children": [{"name": "b"}, {"name": "B"}]}, "there is already a queue root.a.b"),
        ({"childTemplate": {}}, "is for a parent"),
        ({"limits": [{"maxJobs": 1}]}, "must name users or groups"),
        ({"order": "random"}, "fifo"),
    ],
)
def test_a_wrong_queue_is_refused(berth, queue, complaint):
    assert complaint in check(berth, own(queues=[{"name": "a"} | queue]), status=2).stderr


@pytest.mark.parametrize(
    ("rules", "complaint"),
    [
        ([], "must have a rule"),
        ([{"from": "fixed"}], "queue"),
        ([{"from": "user", "queue": "a"}], 'needs "from: fixed"'),
        ([{"from": "user", "filter": {"userPattern": "("}}], "filter.userPattern: "),
    ],
)
def test_a_wrong_rule_is_refused(berth, rules, complaint):
    assert complaint in check(berth, own(placement=rules), status=2).stderr


@pytest.mark.parametrize("name", ["policy", "a/b/c", "/b", "a/"])
def test_a_config_map_is_named_with_its_namespace(berth, name):
    assert "--config-map: " in berth.run("run", "--config-map", name, status=2).stderr
