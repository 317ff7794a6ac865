"""Configuration files, and `berth check`."""

import json
import re
import textwrap
from pathlib import Path

import pytest
import yaml
from manifests import node, placed, pod, pod_spec, workload

OWN = {"apiVersion": "berth.dev/v1", "kind": "Policy"}
KUBE = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"}
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
FIT = "NodeResourcesFit"
BALANCE = "NodeResourcesBalancedAllocation"
DEFAULT_WEIGHTS = {
    "TaintToleration": 3,
    "NodeAffinity": 2,
    FIT: 1,
    BALANCE: 1,
    "ImageLocality": 1,
    "PodTopologySpread": 2,
    "InterPodAffinity": 2,
}
MOSTLY_CPU = [{"name": "cpu", "weight": 3}, {"name": "memory"}]
IN_POOL = {"matchExpressions": [{"key": "pool", "operator": "In", "values": ["1", "yes"]}]}
NOT_N3 = {"matchFields": [{"key": "metadata.name", "operator": "NotIn", "values": ["n3"]}]}
AFFINITY = {
    REQUIRED: {"nodeSelectorTerms": [NOT_N3]},
    PREFERRED: [{"weight": 7, "preference": IN_POOL}],
}
BY_RACK = {
    "topologyKey": "rack",
    "maxSkew": 2,
    "whenUnsatisfiable": "DoNotSchedule",
    "minDomains": 3,
    "nodeAffinityPolicy": "Ignore",
    "nodeTaintsPolicy": "Honor",
}


def kube(plugins=None, **arguments):
    listed = [{"name": name, "args": args} for name, args in arguments.items()]
    return KUBE | {"profiles": [{"plugins": plugins or {}, "pluginConfig": listed}]}


def own(**profile):
    return OWN | {"profiles": [{"name": "p", **profile}]}


def names(*plugins):
    return [{"name": name} for name in plugins]


def curve(*points):
    return [{"utilization": used, "score": score} for used, score in points]


def by_ratio(*points, **more):
    strategy = {"type": "RequestedToCapacityRatio", **more}
    return {"scoringStrategy": strategy | {"requestedToCapacityRatio": {"shape": curve(*points)}}}


def check(berth, *configs):
    files = [berth.write(f"{i}.yaml", config) for i, config in enumerate(configs)]
    return berth.json("check", "--config", *files)


def profile_of(berth, config):
    return check(berth, config)["policy"]["profiles"][0]


def weights(profile):
    return {score["name"]: score["weight"] for score in profile["scores"]}


def explain(berth, config, *objects):
    files = ["--config", berth.write("c.yaml", config), "-f", berth.write("in.yaml", *objects)]
    return {entry["name"]: entry for entry in berth.json("explain", "p", *files)["nodes"]}


def test_empty_configuration_is_kube_schedulers_default(berth):
    policy = check(berth, KUBE)["policy"]
    (profile,) = policy["profiles"]
    assert weights(profile) == DEFAULT_WEIGHTS
    assert not any("nodes" in score for score in profile["scores"])
    assert profile["filters"] == berth.json("check")["policy"]["profiles"][0]["filters"]
    assert policy["schedulerNames"] == ["berth"]
    assert policy["preemption"]["enabled"]


@pytest.mark.parametrize(
    ("plugins", "want"),
    [
        ({"score": {"disabled": names("*")}}, {}),
        ({"multiPoint": {"disabled": names("*"), "enabled": names(FIT)}}, {FIT: 1}),
        ({"multiPoint": {"enabled": names(FIT)}, "score": {"disabled": names("*")}}, {}),
        ({"multiPoint": {"disabled": names("*")}, "score": {"enabled": names(FIT)}}, {FIT: 1}),
        (
            {"multiPoint": {"enabled": names("TaintToleration")}},
            DEFAULT_WEIGHTS | {"TaintToleration": 1},
        ),
        (
            {
                "multiPoint": {"enabled": [{"name": FIT, "weight": 4}]},
                "score": {"enabled": [{"name": FIT, "weight": 9}]},
            },
            DEFAULT_WEIGHTS | {FIT: 9},
        ),
        ({"filter": {"disabled": names(FIT)}}, DEFAULT_WEIGHTS),
    ],
)
def test_plugin_sets_give_the_scores(berth, plugins, want):
    assert weights(profile_of(berth, kube(plugins))) == want


def test_a_disabled_filter_lets_the_pod_through(berth):
    objects = [node(taints=[{"key": "k", "effect": "NoSchedule"}]), pod("p")]
    config = kube({"filter": {"disabled": names("TaintToleration")}})
    assert not explain(berth, KUBE, *objects)["n1"]["feasible"]
    assert explain(berth, config, *objects)["n1"]["feasible"]


def test_preemption_is_off_once_no_profile_has_it(berth):
    off = {"schedulerName": "a", "plugins": {"postFilter": {"disabled": names("*")}}}
    assert not check(berth, KUBE | {"profiles": [off]})["policy"]["preemption"]["enabled"]
    policy = check(berth, KUBE | {"profiles": [off, {"schedulerName": "b"}]})["policy"]
    assert policy["preemption"]["enabled"]
    assert [profile.get("preempts", True) for profile in policy["profiles"]] == [False, True]


# The pod takes 25% of the CPU, and its default 200 MiB is 0% of the memory.
@pytest.mark.parametrize(
    ("arguments", "want"),
    [
        ({}, 87),
        ({"scoringStrategy": {"type": "MostAllocated"}}, 12),
        ({"scoringStrategy": {"type": "MostAllocated", "resources": names("cpu")}}, 25),
        (by_ratio((0, 0), (100, 10)), 25),
        (by_ratio((0, 10), (100, 0)), 88),
        (by_ratio((10, 2), (20, 6)), 40),
        (by_ratio((0, 10), (30, 0), resources=MOSTLY_CPU), 38),
    ],
)
def test_scoring_strategies(berth, arguments, want):
    nodes = explain(berth, kube(NodeResourcesFit=arguments), node(cpu=4), pod("p"))
    assert nodes["n1"]["scores"][FIT] == want


def test_a_curve_chooses_the_node_in_a_plan(berth):
    config = berth.write("c.yaml", kube(NodeResourcesFit=by_ratio((0, 0), (25, 10), (50, 0))))
    sizes = [node("small", 2), node("large", 64), node("right", 4)]
    plan = berth.json("plan", "--config", config, "-f", berth.write("in.yaml", *sizes, pod("p")))
    assert plan["placed"][0]["node"] == "right"


def test_added_affinity_filters_and_scores(berth):
    objects = [node("n1"), node("n2", labels={"pool": "yes"}), node("n3"), pod("p")]
    nodes = explain(berth, kube(NodeAffinity={"addedAffinity": AFFINITY}), *objects)
    assert [nodes[name]["scores"]["NodeAffinity"] for name in ("n1", "n2")] == [0, 200]
    assert nodes["n3"]["reasons"] == ["node(s) didn't match scheduler-enforced node affinity"]


def test_a_workloads_template_names_a_profile(berth):
    template = {"metadata": {"annotations": {"berth.dev/profile": "nope"}}, "spec": pod_spec()}
    job = workload("Job", "j")
    job["spec"]["template"] = template
    plan = berth.plan(node(), job)
    assert placed(plan) == []
    assert plan["pending"][0]["reason"] == "UnknownProfile"


def test_arguments_reach_the_policy_and_load_back(berth):
    config = kube(
        NodeResourcesFit=by_ratio((0, 1), (90, 10))
        | {"ignoredResources": ["a.io/x"], "ignoredResourceGroups": ["b.io"]},
        NodeResourcesBalancedAllocation={"resources": names("cpu", "a.io/x")},
        InterPodAffinity={"hardPodAffinityWeight": 0, "ignorePreferredTermsOfExistingPods": True},
        PodTopologySpread={"defaultingType": "List", "defaultConstraints": [BY_RACK]},
        NodeAffinity={"addedAffinity": AFFINITY},
        VolumeBinding={"bindTimeoutSeconds": 90},
    )
    printed = berth.run("check", "--config", berth.write("kube.yaml", config)).stdout
    profile = yaml.safe_load(printed)["profiles"][0]
    scores = {score["name"]: score for score in profile["scores"]}
    assert scores[FIT]["curve"] == curve((0, 10), (90, 100))
    assert scores[BALANCE]["resources"] == ["cpu", "a.io/x"]
    assert profile["ignoredResources"] + profile["ignoredResourceGroups"] == ["a.io/x", "b.io"]
    assert profile["podAffinity"] == {"requiredWeight": 0, "ignoreOthersPreferences": True}
    assert profile["defaultSpread"] == {
        "constraints": [BY_RACK],
        "allowMissingKeys": False,
        "skipGpuPods": False,
    }
    assert profile["addedNodeAffinity"] == AFFINITY
    assert yaml.safe_load(printed)["volumes"]["bindTimeout"] == "1m30s"
    assert berth.run("check", "--config", "-", stdin=printed).stdout == printed


def test_own_format_prints_what_it_was_given(berth):
    given = {
        "pods": {"schedulerNames": ["batch"], "nodeSelector": {"pool": "1"}},
        "filters": [FIT],
        "scores": [
            {"name": FIT, "weight": 2, "strategy": "MostAllocated", "resources": {"cpu": 3}},
            {"name": "GpuPacking", "weight": 0, "nodes": "WithGpus"},
        ],
        "preempts": False,
    }
    profile = profile_of(berth, own(**given))
    assert {key: profile[key] for key in given} == given


def test_printed_defaults_make_the_same_plan_as_none(berth):
    example = str(Path(__file__).parents[2] / "examples" / "gpu-cluster")
    printed = berth.run("check").stdout
    assert berth.run("check", "--config", "-", stdin=printed).stdout == printed
    configured = berth.json("plan", "-f", example, "--config", "-", stdin=printed)
    assert configured["placed"] == berth.json("plan", "-f", example)["placed"]


def test_the_examples_in_the_docs_load(berth):
    page = (Path(__file__).parents[2] / "docs" / "configuration.md").read_text()
    examples = re.findall(r"```yaml\n(apiVersion.*?)```", page, re.DOTALL)
    assert examples
    for example in examples:
        assert "warning" not in berth.run("check", "--config", "-", stdin=example).stderr


def test_files_merge_in_order(berth):
    first = OWN | {"preemption": {"enabled": False}, "profiles": names("a", "b")}
    second = KUBE | {"profiles": [{"schedulerName": "c"}, {"schedulerName": "a"}]}
    result = check(berth, first, second, OWN | {"schedulerNames": ["d"]})
    policy = result["policy"]
    assert [profile["name"] for profile in policy["profiles"]] == ["a", "b", "c"]
    assert weights(policy["profiles"][0]) == DEFAULT_WEIGHTS
    assert policy["schedulerNames"] == ["berth", "c", "a", "d"]
    assert not policy["preemption"]["enabled"]
    assert "it replaces the earlier profile a" in [entry["note"] for entry in result["settings"]]


def test_report_gives_each_settings_fate_and_line(berth):
    text = yaml.safe_dump(KUBE) + textwrap.dedent("""\
        percentageOfNodesToScore: 5
        extenders: [{urlPrefix: x}]
        profiles:
        - schedulerName: default-scheduler
          plugins:
            score:
              enabled:
              - name: Outside
              - name: ImageLocality
        """)
    result = berth.json("check", "--config", "-", stdin=text)
    assert [(entry["line"], entry["status"]) for entry in result["settings"]] == [
        (3, "changed"),
        (4, "unsupported"),
        (6, "changed"),
        (10, "unsupported"),
        (11, "kept"),
    ]
    assert result["policy"]["schedulerNames"] == ["berth"]
    plan = berth.run("plan", "--config", "-", "-f", berth.write("n.yaml", node()), stdin=text)
    assert "warning: <stdin>:10: profiles[0].plugins.score.enabled[0] (Outside)" in plan.stderr
    assert "ImageLocality" not in plan.stderr


@pytest.mark.parametrize(
    "wrap",
    [
        lambda data: data,
        lambda data: {"data": data},
        lambda data: {"kind": "ConfigMap", "data": data},
        lambda data: {"kind": "List", "items": [{"kind": "ConfigMap", "data": data}]},
    ],
)
def test_config_maps_and_their_data(berth, wrap):
    result = check(berth, wrap({"note": "{[ hello", "a.yaml": yaml.safe_dump(own())}))
    assert [profile["name"] for profile in result["policy"]["profiles"]] == ["p"]
    assert "unsupported" in [entry["status"] for entry in result["settings"]]


def test_an_error_inside_a_config_map_has_the_files_line(berth):
    inner = yaml.safe_dump(OWN) + "preemption:\n  enabeld: true\n"
    block = "kind: ConfigMap\ndata:\n  a.yaml: |\n" + textwrap.indent(inner, "    ")
    quoted = json.dumps({"kind": "ConfigMap", "data": {"a.yaml": inner}}, indent=1)
    for text, place in [(block, ":7:"), (quoted, ":4: data.a.yaml: at its line 4:")]:
        error = berth.run("check", "--config", "-", stdin=text, status=2).stderr
        assert f'{place} preemption.enabeld: unknown field; did you mean "enabled"?' in error


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (OWN | {"apiVersion": "berth.dev/v2", "new": 1}, "must be berth.dev/v1"),
        (OWN | {"profile": []}, 'did you mean "profiles"?'),
        (OWN | {"profiles": names("a", "a")}, "a is already listed on line"),
        (OWN | {"volumes": {"bindTimeout": 90}}, "must be a duration"),
        (own(filters=["ImageLocality"]), 'there is no filter "ImageLocality"'),
        (own(scores=names("Nope")), 'there is no score "Nope"'),
        (own(scores=[{"name": FIT, "weight": "high"}]), "must be a whole number"),
        (own(scores=[{"name": BALANCE, "strategy": "MostAllocated"}]), "does not take this"),
        (own(scores=[{"name": FIT, "strategy": "Curve"}]), '"curve" is missing'),
        (own(scores=[{"name": FIT, "resources": [f"r{i}" for i in range(17)]}]), "at most 16"),
        (own(pods={"nodeSelector": {"a": "1", "b": "2"}}), "exactly one key"),
        (KUBE | {"profiles": [{"plugin": {}}]}, 'did you mean "plugins"?'),
        (KUBE | {"profiles": [{}, {}]}, '"schedulerName" is missing'),
        (kube({"score": {"enabled": names("NodePorts")}}), "NodePorts is not a score plugin"),
        (kube({"score": {"enabled": ["NodePorts"]}}), "must be a mapping"),
        (kube(NodeResourcesFit=by_ratio((50, 0), (50, 1))), "utilization must rise"),
        (kube(NodeResourcesFit=by_ratio((0, 11))), "must be at most 10"),
        (kube(NodeResourcesFit={"ignoredResourceGroups": ["a.io/x"]}), "before the slash"),
        (kube(PodTopologySpread={"defaultConstraints": [BY_RACK]}), "defaultingType: List"),
        (node(), "this kind is not configuration"),
        ({"kind": "ConfigMap", "data": {"a": "b"}}, "holds no configuration"),
    ],
)
def test_wrong_configuration_is_refused_with_its_line(berth, config, cause):
    result = berth.run("check", "--config", berth.write("bad.yaml", config), status=2)
    assert re.match(r"berth: bad\.yaml:\d+: ", result.stderr)
    assert cause in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize("verb", [["check"], ["run"], ["plan", "-f", "x"]])
def test_an_empty_file_is_refused(berth, verb):
    result = berth.run(*verb, "--config", "-", stdin="# nothing\n", status=2)
    assert result.stderr == "berth: <stdin>: the configuration is empty\n"


def test_a_no_break_space_is_named(berth):
    text = "apiVersion:\u00a0berth.dev/v1\nkind:\u00a0Policy\n"
    assert "no-break space" in berth.run("check", "--config", "-", stdin=text, status=2).stderr
