"""berth against an API server whose watches break and whose answers get lost."""

import json
import signal
import threading

import pytest

from harness import node, node_of, pod, wait_until


@pytest.fixture
def proxied(proxy, start_berth):
    process = start_berth(kubeconfig=proxy.kubeconfig)
    wait_until(lambda: proxy.seen("/pods?", "watch=true"), "the watch")
    return process


def first_bind(action):
    """A rule that treats the first Binding with the action, and forwards all else."""
    once = threading.Lock()

    def rule(exchange):
        if "/binding" in exchange.path and once.acquire(blocking=False):
            action(exchange)
        else:
            exchange.forward()

    return rule


def test_a_long_list_comes_in_pages(cluster, proxy, start_berth):
    cluster.create_many([node(f"n{i:03}", cpu=1) for i in range(500)] + [node("z", cpu=8)])
    cluster.create(pod("large", cpu=8))
    berth = start_berth(kubeconfig=proxy.kubeconfig)
    assert cluster.wait_bound("large") == "z"
    assert len(proxy.seen("/nodes?", "continue=")) == 1
    assert "nodes: 501" in berth.log()


def test_a_cut_watch_resumes_without_a_list(cluster, proxy, proxied):
    cluster.create(node("n1"), pod("before"))
    cluster.wait_bound("before")
    proxy.cut_watches()
    cluster.create(pod("after"))
    assert cluster.wait_bound("after") == "n1"
    assert len(proxy.seen("/pods?", "watch=true")) >= 2
    assert len(proxy.seen("/pods?", "limit=")) == 1


def test_an_expired_watch_relists_and_notices_a_deletion(cluster, proxy, proxied):
    cluster.create(node("n1", cpu=1), pod("old", cpu=1))
    cluster.wait_bound("old")
    cluster.create(pod("next", cpu=1))
    cluster.wait_unschedulable("next")
    deleted = threading.Event()

    def expire(exchange):
        if "/pods?" not in exchange.path or len(proxy.seen("/pods?", "limit=")) > 1:
            return exchange.forward()
        deleted.wait()
        event = {"type": "ERROR", "object": {"code": 410, "message": "too old resource version"}}
        exchange.answer(200, json.dumps(event) + "\n")

    proxy.rule = expire
    proxy.cut_watches()
    cluster.delete_pod("old")
    deleted.set()
    assert cluster.wait_bound("next") == "n1"
    assert "listing pods again: too old resource version" in proxied.log()


def test_a_bind_whose_answer_is_lost_counts_once(cluster, proxy, proxied):
    proxy.rule = first_bind(lambda exchange: exchange.forward(relay=False))
    cluster.create(node("n1", cpu=1), pod("first", cpu=1), pod("second", cpu=1))
    assert cluster.wait_event("first", "Scheduled")["note"].endswith("default/first to n1")
    cluster.wait_unschedulable("second", "Insufficient cpu")
    assert len(proxy.seen("POST", "/first/binding")) == 2
    assert len(proxy.seen("GET", "/pods/first?")) == 1
    assert not cluster.events("first", "FailedScheduling")


def test_a_bind_of_unknown_outcome_keeps_its_room(cluster, proxy, proxied):
    def time_out(exchange):
        if "/first/binding" in exchange.path:
            exchange.answer(504)
        else:
            exchange.forward()

    proxy.rule = time_out
    cluster.create(node("n1", cpu=1), pod("first", cpu=1), pod("second", cpu=1))
    cluster.wait_unschedulable("second", "Insufficient cpu")
    assert not node_of(cluster.pod("first"))
    proxy.rule = lambda exchange: exchange.forward()
    assert cluster.wait_bound("first") == "n1"
    assert not proxy.seen("/second/binding")


def test_a_bind_that_always_gets_500_gives_up_its_room(cluster, proxy, proxied):
    def broken_webhook(exchange):
        if "/first/binding" in exchange.path:
            exchange.answer(500, json.dumps({"message": "failed calling webhook"}))
        else:
            exchange.forward()

    proxy.rule = broken_webhook
    cluster.create(node("n1", cpu=1), pod("first", cpu=1), pod("second", cpu=1))
    assert cluster.wait_bound("second") == "n1"
    assert not node_of(cluster.pod("first"))


def test_a_throttled_bind_is_sent_again(cluster, proxy, proxied):
    proxy.rule = first_bind(lambda exchange: exchange.answer(429, retry_after=1))
    cluster.create(node("n1"), pod("patient"))
    assert cluster.wait_bound("patient") == "n1"
    assert len(proxy.seen("/binding")) == 2
    assert not proxy.seen("PATCH")


def test_a_restart_repeats_no_status(cluster, proxy, start_berth):
    cluster.create(node("n1", cpu=1), pod("large", cpu=2))
    cluster.create(pod("gated", schedulingGates=[{"name": "example.com/hold"}]))
    first = start_berth()
    cluster.wait_unschedulable("large")
    first.finish()
    second = start_berth(kubeconfig=proxy.kubeconfig)
    cluster.create(pod("later", cpu=3))
    cluster.wait_unschedulable("later")
    second.finish()
    assert proxy.seen("PATCH") == proxy.seen("PATCH", "/later/")
    assert not cluster.events("gated", "FailedScheduling")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_lets_writes_finish(cluster, proxy, proxied, number):
    stopping = threading.Event()
    proxy.rule = first_bind(lambda exchange: stopping.wait() and exchange.forward())
    cluster.create(node("n1"), pod("last"))
    wait_until(lambda: proxy.seen("/binding"), "the bind")
    proxied.send_signal(number)
    wait_until(lambda: not proxied.is_ready(), "berth to begin stopping")
    stopping.set()
    assert proxied.wait() == 0
    assert cluster.events("last", "Scheduled")


def test_a_hung_server_does_not_hold_up_the_exit(cluster, proxy, start_berth, lease):
    proxied = start_berth(*lease(60), kubeconfig=proxy.kubeconfig)
    over = threading.Event()
    proxy.rule = first_bind(lambda exchange: over.wait())
    cluster.create(node("n1"), pod("stuck"))
    wait_until(lambda: proxy.seen("/binding"), "the bind")
    assert proxied.stop() == 0
    over.set()
    assert "writes dropped: 1" in proxied.log()
    # The bind may yet land, so a successor has to wait out the term.
    assert cluster.lease_holder(lease.name)
