import pytest
from configs import GPU, check, godel, node, plan, plugin, pod, policy, run, scores, volcano
from manifests import workload

LEAST = "NodeResourcesLeastAllocated"
MOST = "NodeResourcesMostAllocated"
BALANCE = "NodeResourcesBalancedAllocation"
POOL = {"pool": "batch"}
SIZES = {"middling": 20, "large": 40, "small": 10}
NODES = [node(name, size, size, labels=POOL) for name, size in SIZES.items()]


def scoring(**weights):
    plugins = [{"name": name, "weight": weight} for name, weight in weights.items()]
    return {"baseKubeletPlugins": {"score": {"plugins": plugins}}}


def weighing(name, resources):
    listed = [{"name": resource, "weight": weight} for resource, weight in resources.items()]
    return {"pluginConfig": [{"name": name, "args": {"resources": listed}}]}


def asking(**annotations):
    keys = {"hard": "hard-constraints", "soft": "soft-constraints", "launcher": "pod-launcher"}
    return {"annotations": {f"godel.bytedance.com/{keys[k]}": v for k, v in annotations.items()}}


@pytest.mark.parametrize(
    "profile, want",
    [
        ({}, "middling"),
        (scoring(**{LEAST: 0}), "large"),
        (scoring(**{MOST: 1}), "small"),
        (scoring(**{LEAST: 1, MOST: 2}), "small"),
    ],
)
def test_the_default_profile_has_only_the_scores_that_it_lists(berth, profile, want):
    assert plan(berth, godel(defaultProfile=profile), *NODES, pod()) == {"p": want}


def test_balance_is_the_gap_between_cpu_and_memory(berth):
    config = godel(defaultProfile=scoring(**{BALANCE: 2}))
    nodes = [node("a", 4, 8), node("b", 8, 4), node("full", 2, 8)]
    assert scores(berth, config, BALANCE, *nodes, pod("p", 2, 1)) == [2 * 62, 2 * 100, 0]


def test_a_sub_cluster_is_chosen_by_node_selector(berth):
    config = godel(
        subClusterKey="pool",
        defaultProfile=scoring(**{LEAST: 1}),
        subClusterProfiles=[{"subClusterName": "batch"} | scoring(**{MOST: 1})],
    )
    pods = [pod("inside", nodeSelector=POOL), pod("outside")]
    assert plan(berth, config, *NODES, *pods) == {"inside": "small", "outside": "large"}
    assert plan(berth, policy(berth, config), *NODES, *pods) == plan(berth, config, *NODES, *pods)


@pytest.mark.parametrize(
    "own, want",
    [({}, 2 * 50), (scoring(**{MOST: 3}), 3 * 50), (weighing(MOST, {"cpu": 1}), 2 * 10)],
)
def test_a_sub_cluster_inherits_plugins_and_arguments_apart(berth, own, want):
    config = godel(
        subClusterKey="pool",
        defaultProfile=scoring(**{MOST: 2}) | weighing(MOST, {GPU: 1}),
        subClusterProfiles=[{"subClusterName": "batch"} | own],
    )
    objects = [node("a", extra={GPU: 2}, labels=POOL), pod(extra={GPU: 1}, nodeSelector=POOL)]
    assert scores(berth, config, "NodeResourcesFit", *objects) == [want]


@pytest.mark.parametrize(
    "fields, preempts",
    [
        ({}, False),
        ({"defaultProfile": {"disablePreemption": False}}, True),
        ({"subClusterProfiles": [{"subClusterName": "a"}]}, False),
        ({"subClusterProfiles": [{"subClusterName": "a", "disablePreemption": False}]}, True),
    ],
)
def test_whether_it_preempts(berth, fields, preempts):
    assert policy(berth, godel(**fields))["preemption"]["enabled"] is preempts


def test_a_sub_cluster_may_do_without_preemption(berth):
    config = godel(
        defaultProfile={"disablePreemption": False},
        subClusterProfiles=[
            {"subClusterName": "a"},
            {"subClusterName": "b", "disablePreemption": True},
        ],
    )
    profiles = policy(berth, config)["profiles"]
    assert [profile.get("preempts", True) for profile in profiles] == [True, True, False]


def test_a_sub_cluster_that_no_label_can_name_still_loads_back(berth):
    config = godel(subClusterKey="pool", subClusterProfiles=[{"subClusterName": "two words"}])
    assert "no label can have this value" in check(berth, config).stderr
    assert policy(berth, policy(berth, config)) == policy(berth, config)


def test_soft_constraints_add_scores_for_one_pod(berth):
    config = godel(defaultProfile=scoring(**{LEAST: 2}))
    weak, strong = asking(soft=MOST), asking(soft=f"{MOST}:9")
    pods = [pod("weak", meta=weak), pod("strong", meta=strong), pod("p", 2, 2)]
    assert plan(berth, config, *NODES, *pods) == {"weak": "large", "strong": "small", "p": "large"}


def test_a_soft_constraint_takes_the_profiles_arguments_and_its_own_last_weight(berth):
    config = godel(defaultProfile=scoring(**{MOST: 7}) | weighing(MOST, {GPU: 1}))
    twice = asking(soft=f"{MOST}:5, {MOST}:3")
    objects = [node("a", extra={GPU: 2}), pod(extra={GPU: 1}, meta=twice)]
    assert scores(berth, config, "NodeResourcesFit", *objects) == [3 * 50]
    unlisted = policy(berth, godel(defaultProfile=weighing(MOST, {GPU: 1})))
    assert scores(berth, unlisted, "NodeResourcesFit", *objects) == [3 * 50]


def test_a_hard_constraint_adds_a_filter_for_one_pod(berth):
    tainted = node("a", taints=[{"key": "k", "effect": "NoSchedule"}])
    every_filter = (
        "TaintToleration,NodeAffinity,NodePorts,NodeUnschedulable,NodeResourcesFit,"
        "VolumeBinding,NodeVolumeLimits,PodLauncher,Coscheduling"
    )
    config = volcano(plugin("predicates", enablePredicate=False))
    outcomes = plan(berth, config, tainted, pod("strict", meta=asking(hard=every_filter)), pod())
    assert outcomes["p"] == "a"
    assert "untolerated taint" in outcomes["strict"]


def test_a_workloads_pods_have_its_templates_constraints(berth):
    job = workload("Job", "j", parallelism=2)
    job["spec"]["template"]["metadata"] |= asking(soft=MOST)
    assert plan(berth, godel(), *NODES, job) == {"j-0": "small", "j-1": "small"}


def test_any_number_of_different_constraints_is_honoured(berth):
    """There are more than the engine keeps pipelines for, and each is used again later."""
    nodes = [node("small", 1000, 1000, {"pods": 999}), node("huge", 10**6, 10**6, {"pods": 999})]
    asked = [(MOST if index % 3 else LEAST, index % 150 + 1) for index in range(300)]
    pods = [
        pod(f"p{index}", meta=asking(soft=f"{name}:{weight}"))
        for index, (name, weight) in enumerate(asked)
    ]
    outcomes = plan(berth, godel(), *nodes, pod("old", 100, 100, nodeName="small"), *pods)
    assert list(outcomes.values()) == ["small" if name == MOST else "huge" for name, _ in asked]


@pytest.mark.parametrize(
    "annotations, cause",
    [
        ({"soft": f"{MOST}:0"}, "with a weight from 1"),
        ({"soft": f"{MOST}:1:2"}, "must be NAME or NAME:WEIGHT"),
        ({"soft": f"{MOST}:"}, "must be NAME or NAME:WEIGHT"),
        ({"soft": f"{MOST}:{10**30}"}, "with a weight from 1"),
        ({"soft": ":3"}, 'no score ""'),
        ({"soft": "LoadAware"}, 'no score "LoadAware"'),
        ({"hard": "NodeAffinity,NodeLabel"}, 'hard-constraints: berth has no filter "NodeLabel"'),
        ({"launcher": "node-manager"}, "only for the kubelet"),
    ],
)
def test_a_bad_annotation_stops_that_pod_alone(berth, annotations, cause):
    good = pod(meta=asking(launcher="kubelet"))
    objects = [node("a"), pod("bad", meta=asking(**annotations)), good]
    result = run(berth, godel(), "plan", objects=objects)
    assert result["placed"] == [{"pod": "default/p", "node": "a"}]
    assert result["pending"][0]["reason"] == "Unsupported"
    assert cause in result["pending"][0]["message"]


def test_a_plugin_with_no_counterpart_is_named_in_a_warning(berth):
    config = berth.write("config.yaml", godel(defaultProfile=scoring(LoadAware=1)))
    objects = berth.write("in.yaml", node("a"), pod())
    assert "LoadAware" in berth.run("plan", "-f", objects, "--config", config).stderr


@pytest.mark.parametrize(
    "fields, cause",
    [
        ({"subClustersKey": "a"}, 'did you mean "subClusterKey"'),
        ({"defaultProfile": {"disablePreemption": "often"}}, "must be true or false"),
        ({"defaultProfile": scoring(**{MOST: -1})}, "must be at least 0"),
        ({"subClusterProfiles": [{}]}, '"subClusterName" is missing'),
        ({"apiVersion": "v1"}, "must be godelscheduler.config.kubewharf.io/v1beta1"),
    ],
)
def test_a_wrong_config_is_an_error_with_its_place(berth, fields, cause):
    message = check(berth, godel(**fields), status=2).stderr
    assert "config.yaml:" in message
    assert cause in message
