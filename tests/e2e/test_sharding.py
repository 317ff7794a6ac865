"""Active instances that split a cluster by --node-selector."""

import json
import threading
import uuid

import pytest

from harness import node, node_of, pod, wait_until
from test_podgroups import VOLCANO

LEASE = "coordination.k8s.io/v1/Lease"
ASSIGNMENT = "berth.dev/instance"
QUICK = ("--lease-duration=3s", "--lease-renew-deadline=2s", "--lease-retry-period=200ms")
# No test waits this long, so no instance is given up, and every Lease write has another cause.
ENDLESS = ("--lease-duration=1h", "--lease-renew-deadline=50m", "--lease-retry-period=20m")
CAPPED = """
apiVersion: berth.dev/v1
kind: Policy
queues: [{name: capped, maximum: {cpu: 5}}, {name: free}]
"""


@pytest.fixture
def group():
    return f"test-{uuid.uuid4().hex}"


@pytest.fixture
def start(start_berth, group):
    def start_instance(selector, *flags, times=ENDLESS, serving=True, **options):
        flags = (f"--lease-name={group}", *times, *flags)
        if selector:
            flags += (f"--node-selector={selector}",)
        process = start_berth(*flags, wait=serving, **options)
        if serving:
            process.wait_log("serving the nodes" if selector else "leading")
        return process

    return start_instance


def zone(name, cpu):
    return node(name, cpu=cpu, labels={"zone": name})


def gang(name, size, **spec):
    keys = {"labels": {"berth.dev/gang": name}, "annotations": {"berth.dev/min-members": str(size)}}
    return [pod(f"{name}-{index}", cpu=1, **keys, **spec) for index in range(size)]


def wait_all_bound(cluster, pods):
    return [cluster.wait_bound(item["metadata"]["name"]) for item in pods]


def assignments(cluster):
    notes = (item["metadata"].get("annotations", {}) for item in cluster.api.items("Pod"))
    return [json.loads(note[ASSIGNMENT]) for note in notes if ASSIGNMENT in note]


def published(cluster, group):
    """The annotations of the group's Leases, by selector."""
    notes = (lease["metadata"].get("annotations", {}) for lease in cluster.api.items(LEASE))
    return {
        note["berth.dev/node-selector"]: note
        for note in notes
        if note.get("berth.dev/group") == group
    }


def test_a_gang_is_handed_on_whole(cluster, start, group):
    cluster.create(zone("a", 3), zone("b", 4), pod("filler", cpu=1, nodeName="b"))
    start("zone=a")
    members = gang("train", 4)
    cluster.create(*members)
    cluster.wait_unschedulable("train-3", "It waits with the instance for zone=a")

    cluster.delete_pod("filler")
    start("zone in (b)")
    assert wait_all_bound(cluster, members) == ["b"] * 4
    term = published(cluster, group)["zone=b"]["berth.dev/term"]
    assert assignments(cluster) == [{"term": term, "hops": 1}]


def test_a_pod_group_is_handed_on_and_gets_its_status(cluster, start):
    VOLCANO.install(cluster)
    cluster.create(zone("a", 2), zone("b", 3), VOLCANO.group("job", 3))
    start("zone=a")
    VOLCANO.wait_phase(cluster, "job", "Inqueue")
    members = VOLCANO.members("job", 3)
    cluster.create(*members)
    cluster.wait_unschedulable("job-2", "It waits with the instance for zone=a")

    start("zone=b")
    assert wait_all_bound(cluster, members) == ["b"] * 3
    VOLCANO.wait_phase(cluster, "job", "Running")


def test_lone_pods_fill_both_and_the_rest_say_why_without_moving(cluster, proxy, start):
    cluster.create(zone("a", 3), zone("b", 3))
    start("zone=a", kubeconfig=proxy.kubeconfig)
    start("zone!=a", kubeconfig=proxy.kubeconfig)
    pods = [pod(f"work-{index:02}", cpu=1) for index in range(12)]
    owner = {"apiVersion": "batch/v1", "kind": "Job", "name": "job", "uid": "1", "controller": True}
    for item in pods:
        item["metadata"]["ownerReferences"] = [owner]
    cluster.create(*pods)
    assert sorted(wait_all_bound(cluster, pods[:6])) == ["a"] * 3 + ["b"] * 3
    for index in range(6, 12):
        cluster.wait_unschedulable(f"work-{index:02}", "moves if another has room for it")
    assert [note["hops"] for note in assignments(cluster)] == [1] * 3
    assert len(proxy.seen("/binding")) == 6
    assert len(proxy.seen("PATCH")) == 3 + 6


def test_a_dead_instances_units_are_taken_over(cluster, proxy, start):
    cluster.create(zone("a", 4), zone("b", 1))
    doomed = start("zone=a", times=QUICK, kubeconfig=proxy.kubeconfig)
    proxy.rule = lambda exchange: "/binding" in exchange.path or exchange.forward()
    members = gang("train", 4)
    cluster.create(*members)
    wait_until(lambda: proxy.seen("/binding"), "the gang to be placed")
    survivor = start("zone=b", times=QUICK)
    cluster.create(node("large", cpu=8, labels={"zone": "b"}))
    cluster.create(pod("later", cpu=1, nodeSelector={"zone": "b"}))
    cluster.wait_bound("later")
    assert not any(node_of(cluster.pod(f"train-{index}")) for index in range(4))

    doomed.kill()
    lone = [pod(f"lone-{index}", cpu="100m") for index in range(10)]
    cluster.create(*lone)
    assert set(wait_all_bound(cluster, members + lone)) <= {"b", "large"}
    assert "(zone=a) is gone" in survivor.log()


def test_a_paused_instance_forgets_what_it_had_decided(cluster, proxy, start, group):
    cluster.create(zone("a", 2), zone("b", 2))
    sleeper = start("zone=a", times=QUICK, kubeconfig=proxy.kubeconfig)
    proxy.rule = lambda exchange: "/binding" in exchange.path or exchange.forward()
    members = gang("train", 2)
    cluster.create(*members)
    wait_until(lambda: proxy.seen("/binding"), "the gang to be placed")
    start("zone=b", times=QUICK)
    term = published(cluster, group)["zone=a"]["berth.dev/term"]
    with sleeper.paused():
        assert wait_all_bound(cluster, members) == ["b", "b"]
        proxy.rule = lambda exchange: exchange.forward()
        proxy.requests.clear()

    cluster.create(pod("later", cpu=2))
    assert cluster.wait_bound("later") == "a"
    assert not proxy.seen("train-", "/binding")
    assert published(cluster, group)["zone=a"]["berth.dev/term"] != term


def test_the_same_selector_stands_by(cluster, start):
    cluster.create(zone("a", 1), zone("b", 1))
    leader = start("zone=a")
    start("zone=b")
    start("zone == a", serving=False).wait_log("standing by")
    leader.finish()
    cluster.create(pod("work", cpu=1, nodeSelector={"zone": "a"}))
    assert cluster.wait_bound("work") == "a"


@pytest.mark.parametrize(
    "first, complaint",
    [("zone=a", 'which has "zone=a": a node could match both'), (None, "uses every node")],
)
def test_an_overlapping_selector_is_refused(cluster, start, first, complaint):
    cluster.create(zone("a", 1), node("gpu", labels={"gpu": "yes"}), pod("work", cpu=9))
    start(first, times=QUICK)
    second = start("gpu=yes", serving=False)
    assert second.wait() == 2
    assert complaint in second.log()
    assert "serving the nodes" not in second.log()
    cluster.create(pod("later", cpu=1, nodeSelector={"zone": "a"}))
    assert cluster.wait_bound("later") == "a"


def test_of_two_that_overlap_and_start_at_once_one_stays(cluster, proxy, start):
    both_asked = threading.Barrier(2)

    def create_leases_together(exchange):
        if exchange.command == "POST" and exchange.path.endswith("/leases"):
            both_asked.wait()
        exchange.forward()

    proxy.rule = create_leases_together
    cluster.create(zone("a", 1), pod("work", cpu=1))
    options = {"times": QUICK, "serving": False, "kubeconfig": proxy.kubeconfig}
    rivals = [start(selector, **options) for selector in ("zone=a", "zone")]
    assert cluster.wait_bound("work") == "a"
    (loser,) = [process for process in rivals if "serving the nodes" not in process.log()]
    assert loser.wait() == 2


def test_a_capped_queues_quota_is_not_spent_twice(cluster, proxy, start, tmp_path):
    def pods_for(name, indexes=range(4)):
        options = {"labels": {"berth.dev/queue": "capped"}, "nodeSelector": {"zone": name}}
        return [pod(f"{name}-{index}", cpu=1, **options) for index in indexes]

    def hold_binds(exchange):
        if "/binding" in exchange.path:
            gate.wait()
        exchange.forward()

    gate = threading.Event()
    proxy.rule = hold_binds
    (tmp_path / "policy.yaml").write_text(CAPPED)
    cluster.create(zone("a", 16), zone("b", 16))
    start("zone=a", f"--config={tmp_path}/policy.yaml", kubeconfig=proxy.kubeconfig)
    start("zone=b", f"--config={tmp_path}/policy.yaml")
    cluster.create(*pods_for("a"))
    wait_until(lambda: len(proxy.seen("/binding")) == 4, "four binds to be in flight")
    cluster.create(*pods_for("b"))
    cluster.wait_unschedulable("b-0", "one instance at a time serves it")

    gate.set()
    assert wait_all_bound(cluster, pods_for("a") + pods_for("b", [0])) == [*"aaaab"]
    cluster.create(*pods_for("b", [4]))
    cluster.wait_unschedulable("b-4", "used 5, max 5")
    assert sum(bool(node_of(item)) for item in cluster.api.items("Pod")) == 5


def test_without_election_it_only_keeps_to_its_nodes(cluster, proxy, start_berth):
    cluster.create(zone("a", 2), zone("b", 8), *gang("train", 2), pod("work", cpu=1))
    start_berth("--node-selector=zone=a", kubeconfig=proxy.kubeconfig)
    assert [cluster.wait_bound(name) for name in ("train-0", "train-1")] == ["a", "a"]
    cluster.wait_unschedulable("work", "1 node(s) were outside this scheduler instance's")
    assert not proxy.seen("/leases") and not assignments(cluster)


def test_a_lone_instance_with_no_selector_pays_nothing(cluster, proxy, start):
    members = gang("train", 2)
    cluster.create(zone("a", 2), *members)
    start(None, kubeconfig=proxy.kubeconfig)
    wait_all_bound(cluster, members)
    assert not proxy.seen("PATCH") and not proxy.seen("/leases?")
