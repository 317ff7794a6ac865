"""Who is evicted under Volcano's and Gödel's configs, annotations and disruption budgets."""

import pytest
from configs import godel, node, plugin, pod, policy, run
from manifests import priority_class
from test_volcano_queues import config, outcome, pods, queue

PREEMPT = "allocate, preempt"
RECLAIM = "allocate, reclaim"
GODEL = godel(defaultProfile={"disablePreemption": False})
CONSENT = "godel.bytedance.com/can-be-preempted"
STARTED = "2025-01-01T00:00:00Z"
A_MINUTE_LATER = "2025-01-01T00:01:00Z"


def evicted(berth, settings, *objects):
    result = run(berth, settings, "plan", objects=objects)
    return sorted(entry["pod"].partition("/")[2] for entry in result["evicted"])


def running(name="old", annotations=None, namespace="default", **spec):
    meta = {"annotations": annotations or {}, "labels": {"app": "old"}, "namespace": namespace}
    made = pod(name, meta=meta | {"creationTimestamp": STARTED}, nodeName="n1", **spec)
    return made | {"status": {"phase": "Running", "startTime": STARTED}}


def urgent(annotations=None, cpu=1, **spec):
    meta = {"annotations": annotations or {}, "creationTimestamp": A_MINUTE_LATER}
    return pod("new", cpu, meta=meta, **(spec or {"priority": 10}))


def budget(status=None, **spec):
    return {
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": {"name": "budget"},
        "spec": {"selector": {"matchLabels": {"app": "old"}}, **spec},
        "status": status or {},
    }


@pytest.mark.parametrize(
    "victim, goes",
    [
        (running(), True),
        (running(annotations={"volcano.sh/preemptable": "false"}), False),
        (running(annotations={"volcano.sh/cooldown-time": "10m"}), False),
        (running(annotations={"volcano.sh/cooldown-time": "10s"}), True),
        (running(annotations={"scheduling.volcano.sh/queue-name": "other"}), False),
        (running(namespace="kube-system"), False),
    ],
)
def test_volcano_preempts_within_a_queue(berth, victim, goes):
    objects = node("n1", 1), queue("other"), victim, urgent()
    plugins = "priority", "conformance", "cdp"
    assert evicted(berth, config(*plugins, actions=PREEMPT), *objects) == ["old"] * goes
    assert evicted(berth, config(*plugins), *objects) == []


def test_a_class_that_never_preempts(berth):
    settings = config("priority", actions=PREEMPT)
    objects = node("n1", 1), running(), urgent(priorityClassName="high")
    assert evicted(berth, settings, priority_class("high", 9), *objects) == ["old"]
    polite = priority_class("high", 9, preemptionPolicy="Never")
    assert evicted(berth, settings, polite, *objects) == []


@pytest.mark.parametrize(
    "limit, allowed",
    [
        (budget(minAvailable=3), 1),
        (budget(minAvailable="30%"), 2),
        (budget(maxUnavailable=0), 0),
        (budget(maxUnavailable="30%"), 2),
        (budget({"disruptionsAllowed": 0, "expectedPods": 0}, minAvailable=3), 1),
        (budget({"disruptionsAllowed": 0, "expectedPods": 4}, minAvailable=1), 0),
    ],
)
def test_pdb_makes_a_budget_strict(berth, limit, allowed):
    objects = node("n1", 4), limit, *(running(f"old-{index}") for index in range(4))
    strict = config("priority", "pdb", actions=PREEMPT)
    assert len(evicted(berth, strict, *objects, urgent(cpu=allowed))) == allowed
    one_more = urgent(cpu=allowed + 1)
    assert evicted(berth, strict, *objects, one_more) == []
    lenient = config("priority", actions=PREEMPT)
    assert len(evicted(berth, lenient, *objects, one_more)) == allowed + 1


@pytest.mark.parametrize("name, victims", [("proportion", 2), ("capacity", 1)])
def test_reclaim_takes_back_a_share(berth, name, victims):
    def count(**lender):
        queues = queue("a", deserved={"cpu": 3}, **lender), queue("b", deserved={"cpu": 1})
        root = queue("root", reclaimable=False)
        objects = node("n1", 4), root, *queues, *pods("a", 4, nodeName="n1"), *pods("b", 4)
        return len(outcome(berth, config(plugin(name), actions=RECLAIM), *objects)["evicted"])

    assert count() == victims
    assert count(reclaimable=False) == 0


def low_class(consent):
    made = priority_class("low", 1)
    made["metadata"]["annotations"] = {CONSENT: consent} if consent else {}
    return made


@pytest.mark.parametrize(
    "of_class, of_pod, goes",
    [
        (None, {}, False),
        (None, {CONSENT: "true"}, True),
        ("true", {}, True),
        ("true", {CONSENT: "false"}, False),
        ("false", {CONSENT: "true"}, True),
        ("true", {"godel.bytedance.com/protection-duration-from-preemption": "600"}, False),
        ("true", {"godel.bytedance.com/protection-duration-from-preemption": "10"}, True),
    ],
)
def test_godel_evicts_only_pods_that_opt_in(berth, of_class, of_pod, goes):
    victim = running(annotations=of_pod, priorityClassName="low")
    objects = node("n1", 1), low_class(of_class), victim, urgent()
    assert evicted(berth, GODEL, *objects) == ["old"] * goes
    assert evicted(berth, godel(), *objects) == []


def test_what_else_stops_godel(berth):
    objects = node("n1", 1), low_class("true")
    victim = running(priorityClassName="low")
    polite = urgent({"godel.bytedance.com/preemption-policy": "Never"})
    assert evicted(berth, GODEL, *objects, victim, polite) == []
    assert evicted(berth, GODEL, *objects, victim, budget(minAvailable=1), urgent()) == []
    assert evicted(berth, GODEL, *objects, running(annotations={CONSENT: "true"}), urgent()) == []


def test_godel_s_protection_time(berth):
    checker = {"name": "NewlyStartedProtectionChecker", "args": {"preemptMinIntervalSeconds": 90}}
    settings = godel(defaultProfile={"preemptionPluginConfigs": [checker]})
    assert policy(berth, settings)["preemption"]["minimumRunTime"] == "1m30s"


@pytest.mark.parametrize("mode, victims", [("Pod", 1), ("PodGroup", 2), ({"all": {}}, 2)])
def test_a_pod_group_s_disruption_mode(berth, mode, victims):
    group = {
        "apiVersion": "scheduling.k8s.io/v1alpha2",
        "kind": "PodGroup",
        "metadata": {"name": "g"},
        "spec": {"schedulingPolicy": {"gang": {"minCount": 1}}, "disruptionMode": mode},
    }
    members = [running(name, schedulingGroup={"podGroupName": "g"}) for name in "ab"]
    assert len(berth.plan(node("n1", 2), group, *members, urgent())["evicted"]) == victims
