import json

import pytest
from configs import check, node, plan, plugin, pod, policy, run, volcano
from manifests import workload

REGISTER = "volcano.sh/node-vgpu-register"
ASSIGNED = "volcano.sh/vgpu-ids-new"
NO_DEVICE = "too few GPUs with enough left"


def amounts(**given):
    return {f"volcano.sh/vgpu-{key.replace('_', '-')}": value for key, value in given.items()}


def gpu_node(name="n1", models=("T4", "T4"), register=None):
    count = len(models)
    made = node(name, 64, 64, amounts(number=10 * count, memory=16000 * count, cores=100 * count))
    entries = (
        f"GPU-{number},10,16000,NVIDIA-{model},true,hami-core:"
        for number, model in enumerate(models)
    )
    made["metadata"]["annotations"] = {REGISTER: register or "".join(entries)}
    return made


def gpu_pod(name="p", annotations=None, node_name=None, number=1, **given):
    spec = {"nodeName": node_name} if node_name else {}
    meta = {"annotations": annotations or {}}
    return pod(name, extra=amounts(number=number, **given), meta=meta, **spec)


def gpus(result):
    return {entry["pod"].removeprefix("default/"): entry.get("gpus") for entry in result["placed"]}


def test_a_plan_names_the_devices(berth):
    taken = gpu_pod("old", {ASSIGNED: "GPU-0,NVIDIA,12000,0:"}, "n1", memory=12000)
    objects = gpu_node(), taken, gpu_pod("a", memory=9000), gpu_pod("b", number=2, memory=10), pod()
    assert gpus(berth.plan(*objects)) == {"a": [1], "b": [0, 1], "p": None}
    assert "n1 [GPU 0,1]" in berth.tables(*objects)


def test_a_pod_that_fits_only_the_sum_waits(berth):
    objects = gpu_node(), *(gpu_pod(name, memory=10000) for name in "abc")
    explained = berth.explain("default/c", *objects)
    assert NO_DEVICE in explained["message"]
    assert explained["cause"] == "Fragmentation"
    assert explained["nearestMiss"] == "more room within a shared GPU on n1"


def test_a_pod_that_is_larger_than_any_device_never_fits(berth):
    assert berth.explain("default/p", gpu_node(), gpu_pod(memory=20000))["cause"] == "NeverFits"


def test_a_workload_asks_by_a_percentage_that_no_node_offers(berth):
    template = gpu_pod(memory_percentage=50)["spec"]
    result = berth.plan(gpu_node(), workload("Deployment", "w", template=template, replicas=5))
    assert sorted(gpus(result).values()) == [[0], [0], [1], [1]]
    assert NO_DEVICE in result["pending"][0]["message"]


def test_a_group_is_admitted_with_a_percentage_in_its_minimum(berth):
    group = {
        "apiVersion": "scheduling.volcano.sh/v1beta1",
        "kind": "PodGroup",
        "metadata": {"name": "g"},
        "spec": {"minMember": 1, "minResources": amounts(number=1, memory_percentage=50)},
    }
    member = gpu_pod(annotations={"scheduling.k8s.io/group-name": "g"}, memory_percentage=50)
    config = volcano(plugin("gang"), plugin("overcommit"), actions="enqueue, allocate")
    assert plan(berth, config, gpu_node(), group, member) == {"p": "n1"}


@pytest.mark.parametrize("members, placed", [(2, 1), (3, 0)])
def test_a_declared_member_needs_a_device(berth, members, placed):
    size = {"cpu": 1, "memory": "1G", **amounts(number=1, memory_percentage=60)}
    groups = [{"name": "w", "minMember": members, "minResource": size}]
    annotations = {
        "yunikorn.apache.org/app-id": "app",
        "yunikorn.apache.org/task-group-name": "w",
        "yunikorn.apache.org/task-groups": json.dumps(groups),
    }
    result = berth.plan(gpu_node(), gpu_pod(annotations=annotations, memory_percentage=60))
    assert len(result["placed"]) == placed


@pytest.mark.parametrize(
    "key, value, device",
    [
        ("nvidia.com/use-gputype", "v100, a10", 1),
        ("nvidia.com/nouse-gputype", "T4,A10", 2),
        ("volcano.sh/vgpu-use-gpuuuid", "GPU-2", 2),
        ("volcano.sh/vgpu-nouse-gpuuuid", "GPU-0, GPU-2", 1),
    ],
)
def test_annotations_narrow_the_choice(berth, key, value, device):
    result = berth.plan(gpu_node(models=("T4", "A10", "L4")), gpu_pod(annotations={key: value}))
    assert gpus(result) == {"p": [device]}


def test_a_queue_caps_the_memory_that_is_asked_for(berth):
    config = {
        "apiVersion": "berth.dev/v1",
        "kind": "Policy",
        "queues": [{"name": "default", "maximum": amounts(memory=5000)}],
    }
    objects = gpu_node(), gpu_pod("a", memory=3000), gpu_pod("b", memory=3000)
    [waiting] = run(berth, config, "plan", objects=objects)["pending"]
    assert (waiting["pod"], waiting["reason"]) == ("default/b", "QueueQuota")


def test_what_berth_cannot_honour_is_said_and_harms_no_other(berth):
    objects = (
        gpu_node("broken", register="GPU-0,10,lots,T4,true,hami-core:"),
        gpu_node(),
        gpu_pod("old", {ASSIGNED: "GPU-0"}, "n1", memory=1),
        gpu_pod("mig", {"volcano.sh/vgpu-mode": "mig"}),
        gpu_pod(memory=1),
    )
    result = berth.plan(*objects)
    assert [(entry["pod"], entry["node"]) for entry in result["placed"]] == [("default/p", "n1")]
    assert result["pending"][0]["reason"] == "Unsupported"
    notes = " ".join(berth.notes(*objects).split())
    assert "Node broken (input.yaml:1: " + REGISTER in notes
    assert "Pod old (" in notes and ASSIGNED in notes


@pytest.mark.parametrize("arguments, locks", [({}, True), ({"NodeLockEnable": False}, False)])
def test_deviceshare_is_translated_and_loads_back(berth, arguments, locks):
    given = {"VGPUEnable": True, "GPUSharingEnable": False, **arguments}
    config = volcano(plugin("deviceshare", {f"deviceshare.{key}": given[key] for key in given}))
    assert "unsupported:" not in check(berth, config).stderr
    printed = policy(berth, config)
    assert printed["sharedGpus"] == {"nodeLock": locks}
    assert policy(berth, printed) == printed


@pytest.mark.parametrize(
    "key, value", [("GPUSharingEnable", True), ("SchedulePolicy", "spread"), ("Novel", 1)]
)
def test_deviceshare_warns_of_what_berth_does_not_do(berth, key, value):
    report = check(berth, volcano(plugin("deviceshare", {f"deviceshare.{key}": value}))).stderr
    assert any(key in line and "unsupported:" in line for line in report.splitlines())


def test_a_switch_of_deviceshare_must_be_one(berth):
    config = volcano(plugin("deviceshare", {"deviceshare.VGPUEnable": "perhaps"}))
    assert "VGPUEnable" in check(berth, config, status=2).stderr
