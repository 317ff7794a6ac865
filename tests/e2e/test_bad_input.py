"""What tenants can write harms only their own pods, and kubeconfigs are read however saved."""

import json

import pytest
import yaml

from harness import node, pod, wait_until
from harness.objects import container
from harness.saved import SAVED_FORMS

HOSTILE = "\x1b[2J\nforged\x9b\u202e"
GROUP = {"name": "a", "minMember": 1, "minResource": {"cpu": 1}}
TASK_GROUPS = "yunikorn.apache.org/task-groups"

# berth's own count only on a pod with the label berth.dev/gang.
MALFORMED_ANNOTATIONS = [
    ("berth.dev/min-members", "two"),
    ("berth.dev/min-members", "100001"),
    ("berth.dev/min-role-members", "worker"),
    ("berth.dev/min-role-members", ",".join(f"r{i}=1" for i in range(257))),
    ("berth.dev/required-topology", "not a key"),
    ("berth.dev/preferred-topology", ",".join(f"k{i}" for i in range(17))),
    ("berth.dev/queue", "root.a"),
    ("volcano.sh/preemptable", "perhaps"),
    ("volcano.sh/cooldown-time", "600"),
    (TASK_GROUPS, "[{name: a}]"),
    (TASK_GROUPS, "[" * 100000),
    (TASK_GROUPS, json.dumps([GROUP, GROUP])),
    (TASK_GROUPS, json.dumps([GROUP | {"minMember": 100001}])),
    (TASK_GROUPS, json.dumps([GROUP | {"minResource": {"cpu": "lots"}}])),
    ("yunikorn.apache.org/user.info", '{"user": ["ann"]}'),
    ("yunikorn.apache.org/allow-preemption", "perhaps"),
    ("godel.bytedance.com/hard-constraints", "NoSuchFilter"),
    ("godel.bytedance.com/soft-constraints", "ImageLocality:heavy"),
    ("godel.bytedance.com/pod-launcher", "catapult"),
    ("godel.bytedance.com/can-be-preempted", "perhaps"),
    ("godel.bytedance.com/protection-duration-from-preemption", "-1"),
    ("godel.bytedance.com/preemption-policy", "Sometimes"),
    ("godel.bytedance.com/reservation-ttl", "soon"),
]


def annotated(name, key, value, **spec):
    labels = {"berth.dev/gang": name} if key.startswith("berth.dev/") else {}
    return pod(name, cpu="10m", labels=labels, annotations={key: value}, **spec)


def test_a_malformed_annotation_stops_that_pod_alone(cluster, berth):
    keys = {f"bad-{i}": pair for i, pair in enumerate(MALFORMED_ANNOTATIONS)}
    cluster.create(node("n1"), *(annotated(name, *pair) for name, pair in keys.items()))
    cluster.create(pod("sound", cpu=4))

    cluster.wait_bound("sound")
    for name, (key, _) in keys.items():
        assert cluster.wait_unschedulable(name, key)["reason"] == "Unsupported"


def test_a_bound_pod_with_a_malformed_annotation_still_takes_its_room(cluster, start_berth):
    bound = [
        annotated(f"bad-{i}", *pair, nodeName="n1") for i, pair in enumerate(MALFORMED_ANNOTATIONS)
    ]
    cluster.create(node("n1", cpu=f"{10 * len(bound) + 10}m"), *bound)
    start_berth()

    cluster.create(pod("large", cpu="11m"))
    cluster.wait_unschedulable("large", "Insufficient cpu")
    cluster.create(pod("small", cpu="10m"))
    cluster.wait_bound("small")


def test_a_field_that_berth_cannot_read_stops_that_pod_alone(cluster, berth):
    greedy = container("main") | {"resources": {"limits": {f"a.b/r{i}": "1" for i in range(257)}}}
    constraint = {"maxSkew": 1, "whenUnsatisfiable": "ScheduleAnyway"}
    spread = [constraint | {"topologyKey": f"k{i}"} for i in range(65)]
    cluster.create(
        node("n1"),
        pod("greedy", containers=[greedy]),
        pod("spread", topologySpreadConstraints=spread),
        pod("sound"),
    )

    cluster.wait_bound("sound")
    cluster.wait_unschedulable("greedy", "at most 256 resources")
    cluster.wait_unschedulable("spread", "topologySpreadConstraints: may have at most 64")


def test_users_text_reaches_the_log_as_plain_text(cluster, berth):
    metadata = {"name": "noisy", "annotations": {"yunikorn.apache.org/namespace.maxApps": HOSTILE}}
    cluster.create({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})

    wait_until(lambda: r"\x1b[2J\x0aforged\xc2\x9b" in berth.log(), "the escaped annotation")
    assert all(line.isprintable() for line in berth.log().split("\n"))


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_kubeconfig_as_people_save_it(control_plane, cluster, start_berth, tmp_path, form):
    config = yaml.safe_load(control_plane.account.kubeconfig.read_text())
    config["current-context"] = config["contexts"][0]["name"] = "1"
    path = tmp_path / "config"
    path.write_bytes(SAVED_FORMS[form](yaml.safe_dump(config)))
    cluster.create(node("n1"), pod("work"))

    start_berth(kubeconfig=path)
    assert cluster.wait_bound("work") == "n1"
