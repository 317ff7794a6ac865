import pytest
from configs import GPU, check, node, plan, plugin, pod, policy, prefers, scores, volcano

BALANCE = "NodeResourcesBalancedAllocation"
WEB = {"labels": {"app": "web"}}
HOST = "kubernetes.io/hostname"
WEB_TERM = {"labelSelector": {"matchLabels": {"app": "web"}}, "topologyKey": HOST}
NEAR_WEB = {
    "podAffinity": {
        "preferredDuringSchedulingIgnoredDuringExecution": [
            {"weight": 1, "podAffinityTerm": WEB_TERM}
        ]
    }
}
AWAY_FROM_WEB = [WEB_TERM | {"maxSkew": 1, "whenUnsatisfiable": "ScheduleAnyway"}]


def with_image(made):
    made["status"]["images"] = [{"names": ["app:latest"], "sizeBytes": 900_000_000}]
    return made


def taint(effect):
    return [{"key": "k", "effect": effect}]


# In each, only the named score favours "b"; a tie goes to "a".
FAVOURING_B = {
    "leastrequested": [node("a"), node("b", 20, 20), pod()],
    "mostrequested": [node("a", 20, 20), node("b"), pod()],
    "balancedresource": [node("a", 2, 10), node("b"), pod()],
    "nodeaffinity": [node("a"), node("b", labels={"ssd": ""}), pod(affinity=prefers("ssd", 1))],
    "podaffinity": [node("a"), node("b"), pod("w", meta=WEB, nodeName="b"), pod(affinity=NEAR_WEB)],
    "tainttoleration": [node("a", taints=taint("PreferNoSchedule")), node("b"), pod()],
    "imagelocality": [node("a"), with_image(node("b")), pod()],
    "podtopologyspread": [
        node("a"),
        node("b"),
        pod("w", meta=WEB, nodeName="a"),
        pod(meta=WEB, topologySpreadConstraints=AWAY_FROM_WEB),
    ],
}


def nodeorder(era="current", **weights):
    arguments = {f"{name}.weight": weight for name, weight in weights.items()}
    return volcano(plugin("nodeorder", arguments | {"nodeorder.defaults": era}))


@pytest.mark.parametrize("era", ["current", "classic"])
@pytest.mark.parametrize("name", FAVOURING_B)
def test_each_nodeorder_weight_changes_the_chosen_node(berth, name, era):
    off = dict.fromkeys(FAVOURING_B, 0)
    assert plan(berth, nodeorder(era, **off), *FAVOURING_B[name]) == {"p": "a"}
    assert plan(berth, nodeorder(era, **off | {name: 1}), *FAVOURING_B[name]) == {"p": "b"}


def test_the_larger_of_two_opposed_weights_wins(berth):
    objects = FAVOURING_B["leastrequested"]
    assert plan(berth, nodeorder(leastrequested=3, mostrequested=2), *objects) == {"p": "b"}
    assert plan(berth, nodeorder(leastrequested=2, mostrequested=3), *objects) == {"p": "a"}


@pytest.mark.parametrize(
    "case, score, current, classic",
    [
        ("leastrequested", "NodeResourcesFit", [90, 95], [90, 95]),
        ("nodeaffinity", "NodeAffinity", [0, 200], [0, 1]),
        ("podaffinity", "InterPodAffinity", [0, 200], [0, 100]),
        ("tainttoleration", "TaintToleration", [0, 300], [0, 100]),
        ("podtopologyspread", "PodTopologySpread", [0, 200], [None, None]),
    ],
)
def test_nodeorder_defaults(berth, case, score, current, classic):
    assert scores(berth, volcano(plugin("nodeorder")), score, *FAVOURING_B[case]) == current
    assert scores(berth, nodeorder("classic"), score, *FAVOURING_B[case]) == classic


def test_classic_node_affinity_can_lose_to_free_room(berth):
    nodes = [node("a", 2, 2, labels={"ssd": "fast"}), node("b")]
    wisher = pod(affinity=prefers("ssd", 30))
    assert plan(berth, nodeorder(), *nodes, wisher) == {"p": "a"}
    assert plan(berth, nodeorder("classic"), *nodes, wisher) == {"p": "b"}  # 50 + 30 against 90


def test_balance_is_the_change_that_the_pod_makes(berth):
    # On a, (0, 1/2) becomes (1/2, 1/2): from 75 to 100. On b, (0, 0) becomes (1/2, 0): the reverse.
    objects = [node("a"), node("b"), pod("old", 0, 5, nodeName="a"), pod(cpu=5, memory=0)]
    assert scores(berth, nodeorder(), BALANCE, *objects) == [50 + 75 // 2, 50 + 25 // 2]
    assert scores(berth, nodeorder("classic"), BALANCE, *objects) == [100, 75]


def test_balance_counts_the_gpus_of_pods_that_ask_for_them(berth):
    # The deviation of (0.1, 0.1, 1) is 0.424.
    gpu_node = node("a", extra={GPU: 1})
    assert scores(berth, nodeorder("classic"), BALANCE, gpu_node, pod(extra={GPU: 1})) == [57]
    assert scores(berth, nodeorder(), BALANCE, gpu_node, pod(extra={GPU: 1})) == [53]
    assert scores(berth, nodeorder(), BALANCE, gpu_node, pod()) == [75]


@pytest.mark.parametrize(
    "arguments, memory, want",
    [
        ({}, 2, 100 * (3 / 8 + 2 / 10) / 2),
        ({}, 0, 100 * 3 / 8),
        ({"binpack.weight": 10, "binpack.cpu": 4}, 2, 1000 * (4 * 3 / 8 + 2 / 10) / 5),
        ({"binpack.cpu": -3, "binpack.memory": 0}, 2, 100 * 3 / 8),
        ({f"binpack.resources.{GPU}": 2}, 0, 100 * 3 / 8),
        ({"binpack.resources": f"a.b/c, {GPU}", f"binpack.resources.{GPU}": 3}, 0, 28.125),
        ({"binpack.weight": 0}, 2, None),
    ],
)
def test_binpack(berth, arguments, memory, want):
    running = pod("old", 2, 0, nodeName="a")
    objects = [node("a", 8, extra={GPU: 4}), running, pod("p", 1, memory, {GPU: 1})]
    config = volcano(plugin("binpack", arguments))
    assert scores(berth, config, "BinPacking", *objects) == [pytest.approx(want)]


def test_binpack_tells_apart_nodes_within_one_point(berth):
    nodes = [node("a", 1000), node("b", 999)]
    assert plan(berth, volcano(plugin("binpack")), *nodes, pod()) == {"p": "b"}


def strategy_fit(switches=None, **arguments):
    return volcano(plugin("resource-strategy-fit", arguments, **(switches or {})))


MOST = {"type": "MostAllocated", "weight": 3}


@pytest.mark.parametrize(
    "resources, want",
    [
        ({}, 1000 * (0.9 + 0.8) / 2),
        ({GPU: MOST, "cpu": {}}, 1000 * (3 / 4 + 0.9) / 4),
        ({"nvidia.*": {}, "nvidia.com/*": MOST}, 250),
        ({"nvidia.com/*": MOST, GPU: {}}, 750),
        ({"*": MOST, "cpu": {}}, 900),
    ],
)
def test_each_resource_has_its_own_strategy(berth, resources, want):
    objects = [node("a", extra={GPU: 4}), pod("p", 1, 2, {GPU: 1})]
    config = strategy_fit(resources=resources)
    assert scores(berth, config, "ResourceStrategy", *objects) == [pytest.approx(want)]


SRA = {"enable": True, "resources": f"{GPU}, a.b/c", "weight": 2, "resourceWeight": {GPU: 3}}
PROPORTIONAL = {
    "enable": True,
    "resources": GPU,
    "resourceProportion": {f"{GPU}.cpu": 4, f"{GPU}.memory": 2.5},
}


def test_sra_steers_pods_away_from_scarce_resources(berth):
    objects = [node("a", extra={GPU: 1}), node("b", extra={"a.b/c": 1}), node("c"), pod()]
    config = strategy_fit(sra=SRA)
    assert scores(berth, config, "ScarceResourceAvoidance", *objects) == [50, 150, 200]
    assert plan(berth, config, *objects) == {"p": "c"}
    assert plan(berth, strategy_fit(sra=SRA | {"enable": False}), *objects) == {"p": "a"}


@pytest.mark.parametrize("cpu, memory, fits", [(2, 5, True), (3, 5, False), (2, 6, False)])
def test_proportional_keeps_room_for_idle_gpus(berth, cpu, memory, fits):
    config = strategy_fit(proportional=PROPORTIONAL)
    outcome = plan(berth, config, node("a", extra={GPU: 2}), pod("p", cpu, memory))["p"]
    assert outcome == "a" if fits else f"memory for idle {GPU}" in outcome


def test_a_gpu_pod_lets_in_a_pod_that_proportional_held_back(berth):
    objects = [node("a", extra={GPU: 2}), pod("p", 5), pod("g", extra={GPU: 1})]
    assert plan(berth, strategy_fit(proportional=PROPORTIONAL), *objects) == {"p": "a", "g": "a"}


def with_port(made):
    made["spec"]["containers"][0]["ports"] = [{"containerPort": 80, "hostPort": 80}]
    return made


APART = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [WEB_TERM]}}
BY_RACK = [WEB_TERM | {"topologyKey": "rack", "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]
BARRED_BY = {
    "NodeAffinity": [node("a"), pod(nodeSelector={"ssd": "fast"})],
    "NodePorts": [node("a"), with_port(pod("w", nodeName="a")), with_port(pod())],
    "TaintToleration": [node("a", taints=taint("NoSchedule")), pod()],
    "PodAffinity": [node("a"), pod("w", meta=WEB, nodeName="a"), pod(affinity=APART)],
    "PodTopologySpread": [node("a"), pod(topologySpreadConstraints=BY_RACK)],
}


@pytest.mark.parametrize("name", BARRED_BY)
def test_the_switches_of_predicates(berth, name):
    def is_placed(*arguments, **switches):
        config = volcano(plugin("predicates", *arguments, **switches))
        return plan(berth, config, *BARRED_BY[name]) == {"p": "a"}

    assert not is_placed({f"predicate.{other}Enable": other == name for other in BARRED_BY})
    assert is_placed({f"predicate.{name}Enable": False})
    assert is_placed(enablePredicate=False)


def test_predicates_sets_the_time_out_for_volumes(berth):
    config = volcano(plugin("predicates", {"volumebinding.bindTimeoutSeconds": 90}))
    assert policy(berth, config)["volumes"]["bindTimeout"] == "1m30s"


def test_a_config_with_no_actions_is_told_that_pods_are_placed(berth):
    assert "even without the allocate action" in check(berth, {"tiers": []}).stderr


def test_room_and_cordons_count_without_predicates(berth):
    nodes = [node("small", cpu=1), node("shut", unschedulable=True), node("c")]
    assert plan(berth, volcano(), *nodes, pod(cpu=2)) == {"p": "c"}


def test_enable_node_order_turns_off_one_plugin(berth):
    config = volcano(plugin("nodeorder", enableNodeOrder=False), plugin("binpack"))
    assert plan(berth, config, *FAVOURING_B["mostrequested"]) == {"p": "b"}
    assert scores(berth, config, "NodeResourcesFit", node("a"), pod()) == [None]


NO_VICTIMS = {"enablePreemptable": False, "enableReclaimable": False}


@pytest.mark.parametrize(
    "actions, plugins, by_priority, reclaims",
    [
        ("enqueue, allocate", [plugin("priority"), plugin("proportion")], False, False),
        ("allocate,preempt", [plugin("priority"), plugin("proportion")], True, False),
        ("gangpreempt", [plugin("gang")], True, False),
        ("reclaim", [plugin("gang"), plugin("proportion")], False, True),
        ("gangreclaim, preempt", [plugin("gang"), plugin("capacity")], True, True),
        ("preempt, reclaim", [], False, False),
        ("reclaim", [plugin("gang"), plugin("drf")], False, False),
        ("preempt, reclaim", [plugin("conformance"), plugin("proportion")], False, False),
        ("preempt", [plugin("priority", enableJobStarving=False)], False, False),
        (
            "preempt, reclaim",
            [plugin("gang", **NO_VICTIMS), plugin("capacity", **NO_VICTIMS)],
            False,
            False,
        ),
    ],
)
def test_an_action_evicts_only_if_plugins_give_it_victims(
    berth, actions, plugins, by_priority, reclaims
):
    preemption = policy(berth, volcano(*plugins, actions=actions))["preemption"]
    assert preemption["enabled"] is (by_priority or reclaims)
    assert preemption["byPriority"] is by_priority
    assert preemption["reclaim"] is reclaims


@pytest.mark.parametrize(
    "item, named",
    [
        (plugin("numa-aware"), "numa-aware"),
        (plugin("home-made"), "home-made"),
        (plugin("nodeorder", {"leastrequest.weight": 1}), "leastrequest.weight"),
        (plugin("nodeorder", enabledNodeOrder=False), "enabledNodeOrder"),
        (plugin("binpack", {f"binpack.resources.{GPU}": 2}), GPU),
    ],
)
def test_what_has_no_effect_is_named_in_a_warning(berth, item, named):
    config = berth.write("config.yaml", volcano(item))
    objects = berth.write("in.yaml", node("a"), pod())
    assert named in berth.run("plan", "-f", objects, "--config", config).stderr


@pytest.mark.parametrize(
    "config, cause",
    [
        (volcano(actions="allocate, prempt"), 'not "prempt"'),
        (volcano({"arguments": {}}), '"name" is missing'),
        (nodeorder(leastrequested="high"), "must be a whole number"),
        (nodeorder("old"), "must be current or classic"),
        (strategy_fit(resources={"cpu": {"type": "Most"}}), "LeastAllocated or MostAllocated"),
        ({"actions": "allocate", "tier": []}, 'did you mean "tiers"'),
    ],
)
def test_a_wrong_config_is_an_error_with_its_place(berth, config, cause):
    message = check(berth, config, status=2).stderr
    assert "config.yaml:" in message
    assert cause in message


@pytest.mark.parametrize("era", ["current", "classic"])
def test_the_printed_policy_decides_alike(berth, era):
    fit = {"resources": {"nvidia.com/*": MOST, "cpu": {}}, "sra": SRA, "proportional": PROPORTIONAL}
    config = volcano(
        plugin("predicates"),
        plugin("nodeorder", {"nodeorder.defaults": era}),
        plugin("binpack"),
        plugin("resource-strategy-fit", fit),
    )
    printed = policy(berth, config)
    assert policy(berth, printed) == printed

    nodes = [node("a", extra={GPU: 2}, labels={"ssd": "fast"}), node("b", 30, extra={GPU: 1})]
    for devices in {}, {GPU: 1}:
        wisher = pod("p", 3, 1, devices, affinity=prefers("ssd", 7))
        for score in BALANCE, "NodeAffinity", "BinPacking", "ResourceStrategy":
            want = scores(berth, config, score, *nodes, wisher)
            assert scores(berth, printed, score, *nodes, wisher) == want
