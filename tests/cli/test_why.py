"""The cause, the place in line and the nearest miss that `explain` gives."""

import pytest
from manifests import node, pod

HOST = "kubernetes.io/hostname"
GPU = "nvidia.com/gpu"


def gpu_node(name, rack):
    made = node(name, labels={"example.com/rack": rack, HOST: name})
    made["status"]["allocatable"][GPU] = 4
    return made


def gpu_pod(name, gpus, **fields):
    made = pod(name, **fields)
    made["spec"]["containers"][0]["resources"]["limits"] = {GPU: gpus}
    return made


def gang(count, gpus, minimum=None, rack=False, **spec):
    annotations = {"berth.dev/min-members": str(minimum or count)}
    if rack:
        annotations["berth.dev/required-topology"] = "example.com/rack"
    meta = {"labels": {"berth.dev/gang": "g"}, "annotations": annotations}
    return [gpu_pod(f"g{index}", gpus, meta=meta, **spec) for index in range(count)]


def racks():
    """Free GPUs: a0 1, a1 2, b0 4, b1 2."""
    nodes = [gpu_node(name, name[0]) for name in ("a0", "a1", "b0", "b1")]
    used = {"a0": 3, "a1": 2, "b1": 2}
    return nodes + [gpu_pod(f"on-{name}", gpus, nodeName=name) for name, gpus in used.items()]


def apart(label):
    term = {"topologyKey": HOST, "labelSelector": {"matchLabels": label}}
    return {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}


ONE_TO_A_HOST = apart({"berth.dev/gang": "g"})


@pytest.mark.parametrize(
    "members, cause, miss",
    [
        (gang(2, 4, rack=True), "Fragmentation", "2 more GPUs in rack b on b1"),
        (gang(3, 3), "Fragmentation", "2 more GPUs on a1, b1"),
        (gang(4, 4), "NoRoom", "7 more GPUs on a0, a1, b1"),
        (gang(4, 2, affinity=ONE_TO_A_HOST), "Fragmentation", "1 more GPU on a0"),
        (gang(3, 4, rack=True), "NeverFits", None),
        (gang(5, 1, affinity=ONE_TO_A_HOST), "NeverFits", None),
        (gang(1, 5), "NeverFits", None),
        (gang(1, 1, nodeSelector={"no": "such"}), "NeverFits", None),
        (gang(2, 1, minimum=5), "MissingMembers", "3 more members"),
        (gang(1, 1, schedulingGates=[{"name": "a/b"}]), "Gates", None),
    ],
)
def test_cause_and_nearest_miss(berth, members, cause, miss):
    answer = berth.explain("g0", *racks(), *members)
    assert (answer["state"], answer["cause"], answer["nearestMiss"]) == ("Waiting", cause, miss)


def test_the_nearest_miss_is_enough_and_no_less_would_do(berth):
    def placed(still_used):
        objects = racks()[:-1] + [gpu_pod("on-b1", still_used, nodeName="b1")]
        return len(berth.plan(*objects, *gang(2, 4, rack=True))["placed"])

    assert (placed(0), placed(1)) == (2, 0)


def test_a_domain_that_names_its_level_is_not_named_twice(berth):
    objects = gpu_node("n1", "rack-7"), gpu_pod("old", 1, nodeName="n1"), *gang(1, 4, rack=True)
    assert berth.explain("g0", *objects)["nearestMiss"] == "1 more GPU in rack-7 on n1"


def test_other_pods_are_in_the_way(berth):
    resident = pod("old", nodeName="n1", meta={"labels": {"app": "x"}})
    objects = node(labels={HOST: "n1"}), resident, pod("new", affinity=apart({"app": "x"}))
    answer = berth.explain("new", *objects)
    assert (answer["cause"], answer["nearestMiss"]) == ("OtherPods", None)


def test_a_missing_claim_is_a_volume(berth):
    volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "absent"}}]
    assert berth.explain("new", node(), pod("new", volumes=volumes))["cause"] == "Volume"


def test_room_that_is_held_for_another(berth):
    early = {"creationTimestamp": "2025-01-01T00:00:00Z"}
    late = {"creationTimestamp": "2025-01-01T01:00:00Z"}
    objects = pod("old", cpu=2, nodeName="n1"), pod("big", 4, meta=early), pod("small", meta=late)
    answer = berth.explain("small", node(cpu=4), *objects)
    assert answer["cause"] == "HeldForOthers"
    assert "held for default/big" in answer["message"]


def test_place_in_line_counts_its_own_queue_by_priority_and_age(berth):
    elsewhere = pod("other", meta={"namespace": "other"})
    waiting = pod("a"), pod("b", cpu=2), pod("c"), pod("urgent", priority=1), elsewhere
    objects = node(cpu=2), pod("top", cpu=2, nodeName="n1", priority=9), *waiting
    places = {name: berth.explain(name, *objects)["position"] for name in ("urgent", "a", "c")}
    assert places == {
        name: {"place": place, "of": 4, "queue": "root.default"}
        for name, place in (("urgent", 1), ("a", 2), ("c", 4))
    }


def test_the_tables_say_it_too(berth):
    name = berth.write("in.yaml", *racks(), *gang(2, 4, rack=True))
    assert (
        "\nWhy\n  Fragmentation: Enough is free in all, but not together.\n"
        "  It needs 2 more GPUs in rack b on b1.\n"
        "  It is number 1 of 1 in line in queue root.default.\n"
    ) in berth.run("explain", "g0", "-f", name).stdout
