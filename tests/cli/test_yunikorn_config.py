"""What `berth check` makes of YuniKorn's queues.yaml and ConfigMaps."""

import base64
import gzip
import re

import pytest
import yaml

from configs import check, policy, queue, yunikorn

ANN = {"users": ["ann"]}


def config_map(name, data=None, **fields):
    return {"kind": "ConfigMap", "metadata": {"name": name}, "data": data or {}, **fields}


def queues_text(name):
    return yaml.safe_dump(yunikorn(queue(name)))


def packed(data):
    return {"queues.yaml.gz": base64.b64encode(data).decode()}


def merged(berth, *documents):
    names = [berth.write(f"{index}.yaml", item) for index, item in enumerate(documents)]
    return berth.json("check", *(word for name in names for word in ("--config", name)))


def queue_names(result):
    return [entry["name"] for entry in result["policy"].get("queues", [])]


def fates(result):
    return {entry["path"].removeprefix("data."): entry["status"] for entry in result["settings"]}


def rule(name, **fields):
    return yunikorn(queue("leaf"), queue("org", parent=True), rules=[{"name": name, **fields}])


def limited(*limits, **fields):
    return queue("a", limits=list(limits), **fields)


def test_it_prints_a_policy_that_loads_back(berth):
    template = {"maxapplications": 2, "resources": {"max": {"memory": "1Gi", "example.com/gpu": 0}}}
    config = yunikorn(
        queue("Org", parent=True, childtemplate=template, adminacl="ann,bob staff"),
        queue("default", most={"vcore": "1500m"}, least={"vcore": 1, "memory": "2 G"}),
        rules=[
            {"name": "user", "create": True, "parent": {"name": "fixed", "value": "root.Org"}},
            {"name": "provided", "filter": {"type": "deny", "groups": ["^guest"]}},
        ],
        limits=[{"users": ["*"], "maxapplications": 3}],
    )
    printed = policy(berth, config)

    assert policy(berth, printed) == printed
    assert printed["schedulerNames"] == ["berth", "yunikorn"]
    assert printed["rootQueue"]["limits"] == [{"users": ["*"], "maxJobs": 3}]
    org, default = printed["queues"]
    assert org["access"] == {"users": ["ann", "bob"], "groups": ["staff"]}
    assert default["maximum"] == {"cpu": "1500m"}
    assert default["guaranteed"] == default["deserved"] == {"cpu": 1, "memory": "2G"}
    assert printed["placement"][-1] == {"from": "fixed", "queue": "root.default"}


def test_names_are_read_as_they_were_written(berth):
    text = "partitions:\n- queues:\n  - name: no\n  - name: 010\n"
    assert queue_names(berth.json("check", "--config", "-", stdin=text)) == ["no", "010"]


def test_properties_are_inherited_as_in_yunikorn(berth):
    properties = {
        "application.sort.policy": "fair",
        "priority.offset": "7",
        "priority.policy": "fence",
        "preemption.policy": "disabled",
        "preemption.delay": "5s",
    }
    own = {"application.sort.policy": "fifo", "preemption.policy": "default"}
    fenced = queue("fenced", queue("inner"), properties={"preemption.policy": "fence"})
    config = yunikorn(
        queue("org", queue("heir"), queue("own", properties=own), fenced, properties=properties)
    )
    org = policy(berth, config)["queues"][0]
    heir, own, fenced = org["children"]

    assert (org["priorityOffset"], org["priorityFence"]) == (7, True)
    assert heir == {"name": "heir", "order": "fair", "reclaimable": False, "preemptionDelay": "5s"}
    assert own == {"name": "own", "preemptionDelay": "5s"}
    assert fenced["preemptionFence"]
    assert fenced["children"] == [{"name": "inner", "order": "fair", "preemptionDelay": "5s"}]


@pytest.mark.parametrize(
    ("config", "warning"),
    [
        (yunikorn(queue("a", most={"cpu": 2})), "calls CPU vcore"),
        (yunikorn(queue("a", most={"vcore": 0})), "all 0 set nothing"),
        (yunikorn(queue("a", properties={"priority.offset": "high"})), "the default holds"),
        (yunikorn(queue("a", properties={"colour": "red"})), "no property that berth knows"),
        (yunikorn(queue("a", childtemplate={"maxapplications": 1})), "no effect on a leaf"),
        (yunikorn(queue("a", submitacl="ann,*")), "admits nobody"),
        (yunikorn(preemption={"quotapreemptionenabled": True}), "drains"),
        (yunikorn(usergroupresolver={"type": "ldap"}), "user.info"),
        (rule("tag", value="team"), "the rule is left out"),
    ],
)
def test_what_has_no_effect_draws_a_warning(berth, config, warning):
    assert re.search(f"warning: config.yaml:.*{warning}", check(berth, config).stderr)


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"partitions": [{"name": "gpu", "queues": []}]}, "none is called default"),
        ({"partitions": [{"queues": []}, {"name": "Default"}]}, "defined twice"),
        ({"partitions": [{"queues": []}, {"name": "gpu"}]}, '"queues" is missing'),
        (yunikorn(queue("a", submitACL="*")), 'did you mean "submitacl"?'),
        (yunikorn(queue("a.b")), "a queue's name must be"),
        (yunikorn(queue("a"), queue("A")), "root.a is already defined on line"),
        ({"partitions": [{"queues": [queue("root", most={"vcore": 1})]}]}, "the root has"),
        (yunikorn(queue("a", most={"vcore": 1.5})), "must be a whole number"),
        (yunikorn(queue("a", most={"memory": "5m"})), "must be a whole number"),
        (yunikorn(queue("a", most={"memory": "9Ei"})), "too large"),
        (yunikorn(queue("a", most={"vcore": 1}, least={"vcore": 2})), "the guarantee, vcore 2"),
        (
            yunikorn(queue("a", queue("b", queue("c", most={"vcore": 2})), most={"vcore": 1})),
            "more than the maximum of root.a, 1",
        ),
        (
            yunikorn(queue("a", *(queue(n, least={"pods": 2}) for n in "bc"), least={"pods": 3})),
            "the sum of their guarantees, pods 4",
        ),
        (yunikorn(queue("a", queue("b"), maxapplications=2)), "must be from 1 to 2"),
        (yunikorn(queue("a", submitacl="ann  staff")), "one space at most"),
        (yunikorn(limited({"maxapplications": 1})), "needs users or groups"),
        (yunikorn(limited(ANN)), "needs maxresources or maxapplications"),
        (yunikorn(limited(ANN | {"maxresources": {"vcore": 0}})), "an amount above 0"),
        (yunikorn(limited({"users": ["*", "ann"], "maxapplications": 1})), "must come before *"),
        (yunikorn(limited({"users": ["a", "a"], "maxapplications": 1})), "already has a limit"),
        (yunikorn(limited({"groups": ["*"], "maxapplications": 1})), "one for a named group"),
        (yunikorn(limited({"groups": ["a@b"], "maxapplications": 1})), "not a valid group"),
        (
            yunikorn(limited(ANN | {"maxresources": {"vcore": 2}}, most={"vcore": 1})),
            "more than the queue's maximum",
        ),
        (
            yunikorn(
                limited(ANN | {"maxapplications": 3}),
                limits=[{"users": ["*"], "maxapplications": 2}],
            ),
            "from 1 to 2, the limit of the user * in root",
        ),
        (rule("random"), "must be provided, user, fixed or tag"),
        (rule("tag"), "needs a value"),
        (rule("fixed", value="other"), "there is no queue root.other"),
        (rule("fixed", value="org"), "root.org must be a leaf"),
        (rule("fixed", value="leaf.x", create=True), "root.leaf is a leaf"),
        (rule("fixed", value="root.leaf", parent={"name": "user"}), "can't have a parent rule"),
        (rule("user", parent={"name": "fixed", "value": "leaf"}), "root.leaf must be a parent"),
        (rule("user", filter={"type": "block"}), "must be allow or deny"),
        (rule("user", filter={"users": ["(ann"]}), "wrong pattern"),
        (yunikorn(nodesortpolicy={"type": "spread"}), "must be fair or binpacking"),
        (yunikorn(nodesortpolicy={"resourceweights": {"vcore": -1}}), "at least 0"),
        (config_map("yunikorn-configs", {"service.volumeBindTimeout": "9"}), "a duration"),
        (config_map("yunikorn-configs", {"queues.yaml": "partition: []"}), "did you mean"),
        (config_map("x", binaryData={"queues.yaml.gz": "?"}), "not valid base64"),
        (config_map("x", binaryData=packed(b"partitions: []")), "not valid gzip"),
        (config_map("x", binaryData=packed(gzip.compress(b"partitions: []")[:-9])), "cut short"),
        (config_map("x", binaryData=packed(gzip.compress(b" " * (65 << 20)))), "more than 64 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_refused_with_its_line(berth, config, cause):
    error = check(berth, config, status=2).stderr
    assert re.match(r"berth: config\.yaml:\d+: ", error)
    assert cause in error


def test_fractional_weights_keep_their_proportion(berth):
    order = {"type": "binpacking", "resourceweights": {"vcore": 2, "memory": 0.5, "pods": 0}}
    [score] = policy(berth, yunikorn(nodesortpolicy=order))["profiles"][0]["scores"]

    assert score["strategy"] == "MostAllocated"
    assert score["resources"] == {"cpu": 10000, "memory": 2500}


@pytest.mark.parametrize("order", [list, reversed])
def test_configs_win_over_defaults_key_by_key(berth, order):
    defaults = {"queues.yaml": queues_text("old"), "service.volumeBindTimeout": "1m"}
    maps = [
        config_map("yunikorn-defaults", defaults),
        config_map("yunikorn-configs", {"queues.yaml": queues_text("new")}),
    ]
    result = merged(berth, *order(maps))

    assert queue_names(result) == ["new"]
    assert result["policy"]["volumes"]["bindTimeout"] == "1m"


@pytest.mark.parametrize("order", [list, reversed])
def test_the_policy_group_may_choose_a_key_of_the_other_map(berth, order):
    files = {"queues.yaml": queues_text("day"), "night.yaml": queues_text("night")}
    maps = [
        config_map("yunikorn-defaults", files),
        config_map("yunikorn-configs", {"service.policyGroup": "night"}),
    ]
    assert queue_names(merged(berth, *order(maps))) == ["night"]


@pytest.mark.parametrize(
    "document",
    [
        {"queues.yaml": queues_text("a")},
        {"queues.yaml": queues_text("a"), "service.clusterId": "east"},
        {"replicaCount": 1, "yunikornDefaults": {"queues.yaml": queues_text("a")}},
        config_map("yunikorn-configs", binaryData=packed(gzip.compress(queues_text("a").encode()))),
    ],
)
def test_other_wrappings(berth, document):
    assert queue_names(merged(berth, document)) == ["a"]


def test_with_no_queues_each_namespace_gets_one(berth):
    settings = {
        "log.level": "INFO",
        "service.disableGangScheduling": "true",
        "service.enableConfigHotRefresh": "true",
        "queue.yaml": queues_text("misspelt"),
    }
    result = merged(berth, config_map("yunikorn-configs", settings))

    assert result["policy"]["placement"] == [{"from": "namespace", "create": True}]
    assert [fates(result)[key] for key in settings] == [
        "changed",
        "unsupported",
        "kept",
        "unsupported",
    ]


def test_a_map_with_no_queues_keeps_those_of_a_file(berth):
    assert queue_names(merged(berth, yunikorn(queue("a")), config_map("yunikorn-configs"))) == ["a"]


@pytest.mark.parametrize("key", ["kubernetes.yaml", "service.yaml"])
def test_another_map_is_not_taken_for_yunikorns(berth, key):
    result = merged(berth, config_map("other", {key: "actions: allocate\n"}))
    assert result["policy"]["schedulerNames"] == ["berth", "volcano"]


def test_a_template_s_guarantee_is_cut_to_its_maximum(berth):
    bounds = {"guaranteed": {"vcore": 2}, "max": {"vcore": 1}}
    root = {"name": "root", "childtemplate": {"resources": bounds}}
    config = {"partitions": [{"name": "default", "queues": [root]}]}
    assert policy(berth, config)["rootQueue"]["childTemplate"]["guaranteed"] == {"cpu": 1}


def test_with_no_usable_rule_the_policy_still_loads_back(berth):
    printed = policy(berth, rule("tag", value="team"))
    assert printed["placement"] == [{"from": "fixed", "queue": "root.default"}]
    assert policy(berth, printed) == printed
