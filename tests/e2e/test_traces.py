"""Traces from a live berth, read with OpenTelemetry's own schema."""

import base64
import ssl
import time

import pytest

from harness import node, pod, priority_class, wait_until
from harness.certificates import Authority
from harness.collector import Collector
from test_declared_gangs import own_member


@pytest.fixture
def collector(tmp_path):
    with Collector(tmp_path) as server:
        yield server


def sending_to(collector, **variables):
    variables = {"EXPORTER_OTLP_ENDPOINT": collector.url, **variables}
    return {f"OTEL_{name}": value for name, value in variables.items()}


def spans_of(spans, name):
    return {span["name"]: span for span in spans if span["attributes"].get("k8s.pod.name") == name}


def began(span):
    return int(span["startTimeUnixNano"])


def ended(span):
    return int(span["endTimeUnixNano"])


def test_a_gang_that_preempts_is_one_trace(cluster, start_berth, collector):
    started = time.time_ns()
    cluster.create(priority_class("high", 100), node("n1", cpu=2), pod("low", cpu=2, nodeName="n1"))
    environment = sending_to(
        collector,
        EXPORTER_OTLP_HEADERS="authorization=Bearer%20a=b, x-tenant = blue",
        SERVICE_NAME="batch",
        RESOURCE_ATTRIBUTES="service.name=loses,k8s.cluster.name=east%2C1,odd=%FF",
    )
    berth = start_berth(environment=environment)
    for name in ("a", "b"):
        member = own_member("train", name)
        member["spec"]["priorityClassName"] = "high"
        cluster.create(member)
        cluster.wait_unschedulable(name)
    wait_until(cluster.finish_deletions, "the victim to be evicted")
    cluster.wait_bound("a")
    cluster.wait_bound("b")
    berth.finish()  # which sends the batch that is not yet due

    spans = collector.spans()
    [root] = [span for span in spans if "parentSpanId" not in span]
    assert (root["name"], len(base64.b64decode(root["traceId"]))) == ("schedule gang", 16)
    assert root["attributes"] == {
        "k8s.namespace.name": "default",
        "berth.gang": "train",
        "berth.queue": "root.default",
        "berth.pods": "2",
    }
    assert started - 10**9 < began(root) < ended(root) < time.time_ns()
    assert len({span["spanId"] for span in spans}) == len(spans) == 8
    for span in spans:
        assert span["traceId"] == root["traceId"] and "status" not in span
        assert span is root or span["parentSpanId"] == root["spanId"]
        assert began(root) <= began(span) < ended(span) <= ended(root)
    for name in ("a", "b"):
        own = spans_of(spans, name)
        assert ended(own["wait"]) == began(own["place"])
        assert ended(own["place"]) == began(own["bind"])
        assert own["bind"]["attributes"]["k8s.node.name"] == "n1"
        assert own["bind"]["attributes"]["berth.outcome"] == "bound"
    reasons = [event["name"] for event in spans_of(spans, "a")["wait"]["events"]]
    assert (reasons[0], reasons[-1]) == ("WaitingForMembers", "WaitingForVictims")
    [[eviction]] = [span["events"] for span in spans if span["name"] == "preempt"]
    assert eviction["attributes"] == {"berth.victim": "default/low", "berth.rule": "priority"}

    assert set(collector.requests) == {"POST /v1/traces"}
    assert collector.headers["Content-Type"] == "application/x-protobuf"
    assert collector.headers["Authorization"] == "Bearer a=b"
    assert collector.headers["X-Tenant"] == "blue"
    resource = root["resource"]
    assert (resource["service.name"], resource["k8s.cluster.name"]) == ("batch", "east,1")
    assert resource["odd"] == r"\xff"


def test_a_refused_bind_and_a_deleted_pod_as_json(cluster, start_berth, collector, proxy):
    def refuse_binds(exchange):
        if "/binding" in exchange.path:
            exchange.answer(403, '{"kind": "Status", "message": "not today"}')
        else:
            exchange.forward()

    proxy.rule = refuse_binds
    cluster.create(node("n1", cpu=1), pod("refused", cpu=1), pod("huge", cpu=9))
    environment = sending_to(
        collector,
        EXPORTER_OTLP_TRACES_ENDPOINT=f"{collector.url}/own/?key=1",
        EXPORTER_OTLP_PROTOCOL="http/json",
    )
    berth = start_berth(kubeconfig=proxy.kubeconfig, environment=environment)
    cluster.wait_unschedulable("refused", "not today")
    cluster.wait_unschedulable("huge")
    cluster.delete_pod("huge")
    wait_until(lambda: berth.metric('berth_pods{state="waiting"}') == 1, "the deletion to be seen")
    assert berth.metric('berth_binds_total{result="failed"}') >= 1
    berth.finish()

    spans = collector.spans()
    assert set(collector.requests) == {"POST /own/?key=1"}
    first_bind = next(span for span in spans if span["name"] == "bind")
    assert first_bind["status"]["code"] == "STATUS_CODE_ERROR"
    assert "not today" in first_bind["status"]["message"]
    huge = spans_of(spans, "huge")
    assert huge.keys() == {"schedule pod", "wait"}
    assert huge["wait"]["traceId"] == huge["schedule pod"]["traceId"] != first_bind["traceId"]
    assert huge["wait"]["attributes"]["berth.outcome"] == "withdrawn"
    assert "Insufficient cpu" in huge["wait"]["events"][0]["attributes"]["berth.message"]


def test_a_hung_collector_stops_no_bind_and_gets_what_was_kept(cluster, start_berth, collector):
    collector.answering.clear()
    collector.refusals = [503, 400]
    cluster.create(node("n1"), pod("first"))
    environment = sending_to(
        collector,
        EXPORTER_OTLP_TIMEOUT="3600000",
        BSP_MAX_QUEUE_SIZE="12",
        BSP_MAX_EXPORT_BATCH_SIZE="4",
    )
    berth = start_berth(environment=environment)
    wait_until(lambda: collector.requests, "the first batch")
    cluster.create_many([pod(f"p{index}") for index in range(19)])
    wait_until(lambda: berth.metric('berth_binds_total{result="bound"}') == 20, "every bind")
    assert berth.metric("berth_spans_pending") == 12
    assert berth.metric('berth_spans_total{result="dropped"}') == 20 * 4 - 12
    assert len(collector.requests) == 1

    collector.answering.set()  # The first batch is tried again after the 503, but not the 400.
    wait_until(lambda: not berth.metric("berth_spans_pending"), "the queue to drain")
    assert berth.metric('berth_spans_total{result="exported"}') == 8
    assert len(collector.requests) == 4
    assert berth.log().count("can't send traces") == 1


def test_whole_traces_are_sampled_and_sent_by_mutual_tls(cluster, start_berth, tmp_path):
    authority = Authority(tmp_path)
    client = authority.issue_client("berth", "schedulers")
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=authority.certificate)
    tls.load_cert_chain(*authority.issue_server("collector"))
    tls.verify_mode = ssl.CERT_REQUIRED
    cluster.create_many([node("n1"), *(pod(f"p{index}") for index in range(40))])
    with Collector(tmp_path, tls) as collector:
        environment = sending_to(
            collector,
            EXPORTER_OTLP_CERTIFICATE=str(authority.certificate),
            EXPORTER_OTLP_CLIENT_CERTIFICATE=str(client.certificate),
            EXPORTER_OTLP_CLIENT_KEY=str(client.key),
            TRACES_SAMPLER="parentbased_traceidratio",
            TRACES_SAMPLER_ARG="0.5",
        )
        berth = start_berth(environment=environment)
        wait_until(lambda: berth.metric('berth_binds_total{result="bound"}') == 40, "every bind")
        berth.finish()

    spans = collector.spans()
    traces = {span["traceId"] for span in spans}
    assert 0 < len(traces) < 40 and len(spans) == 4 * len(traces)


def test_a_bad_variable_turns_traces_off_and_scheduling_goes_on(cluster, start_berth, collector):
    cluster.create(node("n1"), pod("first"))
    berth = start_berth(environment=sending_to(collector, EXPORTER_OTLP_HEADERS="hunter2"))
    cluster.wait_bound("first")
    berth.finish()
    assert "traces are off: item 1 of OTEL_EXPORTER_OTLP_HEADERS is not key=value" in berth.log()
    assert "hunter2" not in berth.log() and not collector.requests
