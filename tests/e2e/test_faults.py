"""berth while it runs, against dead connections, overload, and credentials that stop working."""

import itertools
import json
import threading
import time

import yaml

from harness import node, node_of, pod, wait_until
from harness.berth import REPOSITORY
from harness.control_plane import ADMIN, TENANT
from harness.proxy import ApiProxy, TunnelProxy

RBAC = "rbac.authorization.k8s.io/v1"


def wait_all_bound(cluster):
    wait_until(lambda: all(map(node_of, cluster.api.items("Pod"))), "every pod to be bound")


def grant(cluster, subject, rules):
    """Creates a ClusterRole called "berth", and binds the subject to it."""
    header = {"apiVersion": RBAC, "metadata": {"name": "berth"}}
    role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "berth"}
    cluster.create(
        {**header, "kind": "ClusterRole", "rules": rules},
        {**header, "kind": "ClusterRoleBinding", "roleRef": role, "subjects": [subject]},
    )


def documented_rules():
    manual = (REPOSITORY / "docs/running.md").read_text()
    role = manual.split("## Permissions")[1].split("```")[1].removeprefix("yaml")
    return yaml.safe_load(role)["rules"]


def test_connections_that_die_in_silence_are_all_replaced(
    control_plane, cluster, start_berth, lease
):
    cluster.create(node("n1"))
    cluster.create_many([pod(f"p{i}") for i in range(60)])
    with TunnelProxy(control_plane) as tunnel:
        berth = start_berth(*lease(), kubeconfig=tunnel.kubeconfig)
        wait_all_bound(cluster)
        wait_until(lambda: len(cluster.api.items("Event")) == 60, "the last write")
        tunnel.silence()
        cluster.create(pod("after"))
        # The deadline is less than a watch's own limit on silence.
        assert cluster.wait_bound("after") == "n1"
    assert "can't watch pods: it was silent" in berth.log()
    assert "can't bind a pod: Operation timed out" not in berth.log()


def test_retry_after_is_obeyed_by_lists_and_binds(cluster, proxy, start_berth):
    arrivals = {"/pods?limit=": [], "/binding": []}

    def refuse_once(exchange):
        times = next((times for part, times in arrivals.items() if part in exchange.path), None)
        if times is not None:
            times.append(time.monotonic())
            if len(times) == 1:
                return exchange.answer(429, retry_after=1)
        exchange.forward()

    proxy.rule = refuse_once
    cluster.create(node("n1"), pod("patient"))
    start_berth(kubeconfig=proxy.kubeconfig)
    cluster.wait_bound("patient")
    for first, second in arrivals.values():
        assert second - first > 0.99


def test_binds_back_off_from_a_failing_server_and_start_again_slowly(cluster, proxy, start_berth):
    first_wave, failures = 16, 22
    numbers = itertools.count()
    wave = threading.Barrier(first_wave)
    arrivals, in_flight, crowds = {}, set(), {}

    def fail_and_recover(exchange):
        if "/binding" not in exchange.path:
            return exchange.forward()
        number = next(numbers)
        arrivals[number] = time.monotonic()
        if number < first_wave:
            wave.wait()
        if number < failures:
            return exchange.answer(503)
        in_flight.add(number)
        crowds[number] = len(in_flight)
        time.sleep(0.1)
        in_flight.remove(number)
        exchange.forward()

    proxy.rule = fail_and_recover
    cluster.create(node("n1"))
    cluster.create_many([pod(f"p{i}") for i in range(100)])
    start_berth(f"--max-in-flight={first_wave}", kubeconfig=proxy.kubeconfig)
    wait_all_bound(cluster)
    # Four pauses, each at least half of 0.25, 0.5, 1 and 2 s.
    assert arrivals[failures] - arrivals[first_wave - 1] > 1.8
    assert max(crowds[number] for number in range(failures, failures + 4)) <= 4
    assert max(crowds.values()) > 4
    assert len(proxy.seen("/binding")) == failures + 100


def test_a_bind_that_timed_out_but_landed_is_not_made_again(cluster, proxy, start_berth):
    def land_late(exchange):
        if proxy.seen("/binding") == [f"POST {exchange.path}"]:
            exchange.forward(relay=False)
            exchange.answer(504)
        else:
            exchange.forward()

    proxy.rule = land_late
    cluster.create(node("n1", cpu=1), pod("first", cpu=1), pod("second", cpu=1))
    start_berth(kubeconfig=proxy.kubeconfig)
    cluster.wait_unschedulable("second", "Insufficient cpu")
    assert cluster.wait_bound("first") == "n1"
    assert cluster.wait_event("first", "Scheduled")
    assert not proxy.seen("/second/binding")


def test_a_token_that_expires_in_use_is_read_again(control_plane, cluster, start_berth, tmp_path):
    token = tmp_path / "token"
    token.write_text(control_plane.tokens[ADMIN])
    with ApiProxy(control_plane, secure=True) as proxy:
        config = yaml.safe_load(proxy.kubeconfig.read_text())
        config["users"][0]["user"] = {"tokenFile": str(token)}
        proxy.kubeconfig.write_text(yaml.safe_dump(config))
        cluster.create(node("n1", cpu=1))
        berth = start_berth(kubeconfig=proxy.kubeconfig)

        def accept_only_the_new(exchange):
            if exchange.headers["Authorization"] == "Bearer renewed":
                exchange.forward()
            else:
                exchange.answer(401, json.dumps({"message": "Unauthorized"}))

        wait_until(lambda: proxy.seen("/pods?", "watch=true") and proxy.watches, "the watch")
        proxy.rule = accept_only_the_new
        cluster.create(pod("first", cpu=1), pod("second", cpu=1))
        berth.wait_log("can't bind a pod: the API server did not accept the credentials")
        token.write_text("renewed")
        assert cluster.wait_bound("first") == "n1"
        cluster.wait_unschedulable("second", "Insufficient cpu")


def test_each_missing_permission_is_named_and_the_documented_ones_suffice(
    control_plane, cluster, start_berth, lease
):
    def allow(*but):
        rules = [rule for rule in documented_rules() if not set(but) & set(rule["resources"])]
        cluster.api.patch(f"{RBAC}/ClusterRole", "berth", {"rules": rules})

    grant(cluster, {"kind": "User", "name": TENANT}, [])
    allow("leases", "pods/binding")
    cluster.create(node("n1"), pod("work"))
    kubeconfig = control_plane.write_kubeconfig(TENANT, {"token": control_plane.tokens[TENANT]})
    berth = start_berth(*lease(), kubeconfig=kubeconfig, wait=False)
    berth.wait_log("missing permission: leases.coordination.k8s.io")
    berth.wait_log("ready: listed")
    assert not berth.is_ready()

    allow("pods/binding")
    berth.wait_log('cannot create resource "pods/binding"')
    cluster.wait_unschedulable("work", "missing permission")
    assert berth.is_ready()

    allow()
    cluster.wait_event("work", "Scheduled")
    assert "going on regardless" not in berth.log()
    berth.finish()
    assert not cluster.lease_holder(lease.name)
