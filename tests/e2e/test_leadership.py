"""Several instances and one Lease: hand-over, failover, and leaders that are paused or cut off."""

import threading

import pytest
import yaml

from harness import node, node_of, pod, priority_class, wait_until
from harness.proxy import ApiProxy

LEASE = "coordination.k8s.io/v1/Lease"
# No test waits this many seconds, so only a release lets another instance lead.
ENDLESS = 2400


@pytest.fixture
def start(start_berth, lease):
    def start_instance(role, *flags, deadline=2, **options):
        process = start_berth(*lease(deadline), *flags, **options)
        process.wait_log(role)
        return process

    return start_instance


@pytest.fixture
def standby_proxy(control_plane):
    with ApiProxy(control_plane) as server:
        yield server


def hold_binds(proxy, but=()):
    """Keeps Bindings until the event is set, save for those pods'. Then forwards them."""
    gate = threading.Event()

    def rule(exchange):
        if "/binding" in exchange.path and exchange.path.split("/")[6] not in but:
            gate.wait()
        exchange.forward()

    proxy.rule = rule
    return gate


@pytest.fixture
def leases_anywhere(control_plane, cluster):
    """The chart allows Leases in its own namespace alone."""
    header = {"apiVersion": "rbac.authorization.k8s.io/v1", "metadata": {"name": "leases"}}
    rule = {"apiGroups": ["coordination.k8s.io"], "resources": ["leases"], "verbs": ["*"]}
    binding = {
        "roleRef": {"kind": "ClusterRole", "name": "leases"},
        "subjects": [{"kind": "User", "name": control_plane.account.user}],
    }
    cluster.create(
        {**header, "kind": "ClusterRole", "rules": [rule]},
        {**header, "kind": "ClusterRoleBinding", **binding},
    )


@pytest.mark.usefixtures("leases_anywhere")
@pytest.mark.parametrize("namespace", [None, "kube-public"])
def test_the_lease_is_taken_and_released(control_plane, cluster, start_berth, tmp_path, namespace):
    config = yaml.safe_load(control_plane.account.kubeconfig.read_text())
    config["contexts"][0]["context"]["namespace"] = namespace
    (tmp_path / "config").write_text(yaml.safe_dump(config))
    berth = start_berth("--lease-retry-period=2s", kubeconfig=tmp_path / "config")
    cluster.create(node("n1"), pod("work"))
    cluster.wait_bound("work")
    assert cluster.lease_holder("berth", namespace or "default")
    berth.finish()
    assert not cluster.lease_holder("berth", namespace or "default")


def test_a_standby_writes_nothing_until_it_is_handed_the_lease(cluster, proxy, start):
    cluster.create(node("n1", cpu=1))
    leader = start("leading", deadline=ENDLESS)
    standby = start("standing by", deadline=ENDLESS, kubeconfig=proxy.kubeconfig)
    cluster.create(pod("first", cpu=1), pod("second", cpu=1))
    cluster.wait_unschedulable("second")
    assert not proxy.writes()
    assert standby.metric("berth_steps_total") == 0
    assert (leader.metric("berth_leading"), standby.metric("berth_leading")) == (1, 0)

    leader.finish()
    cluster.set_phase("first", "Succeeded")
    assert cluster.wait_bound("second") == "n1"
    assert len(proxy.seen("/nodes?", "limit=")) == 1


def test_a_standby_finishes_the_gang_of_a_killed_leader(cluster, proxy, start):
    members = [f"member-{index}" for index in range(4)]
    gang = {"labels": {"berth.dev/gang": "train"}, "annotations": {"berth.dev/min-members": "4"}}
    cluster.create(node("n1", cpu=2), node("n2", cpu=2))
    leader = start("leading", kubeconfig=proxy.kubeconfig)
    start("standing by")
    hold_binds(proxy, but=members[:2])
    cluster.create(pod("older", cpu=1, schedulingGates=[{"name": "example.com/hold"}]))
    cluster.create(*(pod(name, cpu=1, **gang) for name in members))
    before = [cluster.wait_bound(name) for name in members[:2]]
    cluster.api.patch("Pod", "older", {"spec": {"schedulingGates": None}})
    cluster.wait_unschedulable("older")
    assert not any(node_of(cluster.pod(name)) for name in members[2:])

    leader.kill()
    assert [cluster.wait_bound(name) for name in members][:2] == before
    assert not node_of(cluster.pod("older"))
    assert not cluster.over_capacity()


@pytest.mark.parametrize("bystanders", [0, 500])
def test_a_standby_whose_watch_lags_catches_up_before_it_decides(
    cluster, proxy, standby_proxy, start, bystanders
):
    cluster.create(node("n1", cpu=1), priority_class("polite", 10, preemptionPolicy="Never"))
    cluster.create_many([pod(f"other-{i}", schedulerName="other") for i in range(bystanders)])
    leader = start("leading", deadline=ENDLESS, kubeconfig=proxy.kubeconfig)
    gate = hold_binds(proxy)
    cluster.create(pod("first", cpu=1))
    wait_until(lambda: proxy.seen("/first/binding"), "the bind")
    cluster.create(pod("urgent", cpu=1, priorityClassName="polite"))
    standby = start("standing by", deadline=ENDLESS, kubeconfig=standby_proxy.kubeconfig)
    # It goes on seeing both pods wait, and would pick the urgent one.
    wait_until(lambda: standby_proxy.silence_watches("/pods?"), "the watch")
    gate.set()
    cluster.wait_bound("first")
    leader.finish()
    standby.wait_log("leading")
    cluster.create(pod("later", cpu=1))
    cluster.wait_unschedulable("later", "Insufficient cpu")
    assert not standby_proxy.seen("/binding")
    assert len(standby_proxy.seen("/pods?", "continue=")) == (1 if bystanders else 0)


def test_a_paused_leader_sends_no_write_after_its_deadline(cluster, proxy, start):
    cluster.create(node("n1", cpu=2))
    leader = start("leading", "--max-in-flight=1", kubeconfig=proxy.kubeconfig)
    successor = start("standing by")
    gate = hold_binds(proxy)
    cluster.create(pod("sent", cpu=1), pod("queued", cpu=1))
    wait_until(lambda: proxy.seen("/sent/binding"), "the bind")
    with leader.paused():
        cluster.create(pod("unseen"))
        for name in ("sent", "queued", "unseen"):
            cluster.wait_bound(name)
        before = proxy.writes()
        gate.set()
    leader.wait_log("ready: listed", times=2)
    assert proxy.writes() == before

    successor.finish()
    cluster.create(pod("later"))
    cluster.wait_bound("later")
    assert proxy.seen("/binding") == proxy.seen("/sent/binding") + proxy.seen("/later/binding")
    assert not cluster.over_capacity()


def test_a_leader_that_cannot_renew_holds_its_writes_and_then_goes_on(cluster, proxy, start):
    cluster.create(node("n1", cpu=1))
    leader = start("leading", kubeconfig=proxy.kubeconfig)
    proxy.rule = lambda each: each.forward() if "watch=" in each.path else each.answer(503)
    cluster.create(pod("held", cpu=1))
    leader.wait_log("was not renewed in time")

    def await_renewals(count):
        count += len(proxy.seen("/leases"))
        wait_until(lambda: len(proxy.seen("/leases")) >= count, "more tries at the Lease")

    await_renewals(1)
    before = proxy.writes()
    proxy.rule = lambda each: each.answer(503) if "/leases" in each.path else each.forward()
    await_renewals(4)
    assert proxy.writes() == before != []

    proxy.rule = lambda each: each.forward()
    assert cluster.wait_bound("held") == "n1"
    assert len(proxy.seen("/pods?", "limit=")) == 1


def test_a_deleted_lease_is_made_again(cluster, start, lease):
    leader = start("leading")
    cluster.api.delete(LEASE, lease.name)
    leader.wait_log("was deleted")
    cluster.create(node("n1"), pod("work"))
    assert cluster.wait_bound("work") == "n1"
    assert cluster.lease_holder(lease.name)


@pytest.mark.usefixtures("leases_anywhere")
def test_a_lease_that_cannot_be_had_is_explained(cluster, start_berth):
    berth = start_berth("--lease-namespace=absent", wait=False)
    berth.wait_log('unless --leader-elect=false: namespaces "absent" not found')
    berth.wait_log("ready: listed")
    assert not berth.is_ready()
