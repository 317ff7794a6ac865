"""/metrics, what deploy/monitoring and the docs make of it, and the log as JSON."""

import json
import re
import signal
import subprocess

import yaml

from harness import node, pod, priority_class, wait_until
from harness.berth import REPOSITORY

ALERTS = REPOSITORY / "deploy/monitoring/alerts.yaml"
DASHBOARD = REPOSITORY / "deploy/monitoring/dashboard.json"
MANUAL = REPOSITORY / "docs/monitoring.md"
METRIC = re.compile(r"\b(?:berth|process)_[a-z_]+\b")
POLICY = """
apiVersion: berth.dev/v1
kind: Policy
preemption: {reclaim: true}
queues:
  - {name: owner, guaranteed: {cpu: 2}, deserved: {cpu: 2}, maximum: {cpu: 2500m, memory: 1Ti}}
  - {name: guest, weight: 3}
"""


def promtool(*arguments, text=""):
    command = [REPOSITORY / "scripts/promtool", *arguments]
    result = subprocess.run(command, input=text, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def samples(text):
    lines = (line.rpartition(" ") for line in text.splitlines() if not line.startswith("#"))
    return {series: float(value) for series, _, value in lines}


def queued(name, queue, **fields):
    return pod(name, labels={"berth.dev/queue": queue}, **fields)


def dashboard_queries():
    panels = json.loads(DASHBOARD.read_text())["panels"]
    return [target["expr"] for panel in panels for target in panel.get("targets", [])]


def test_the_metrics_tell_what_happened(cluster, start_berth, tmp_path):
    config = tmp_path / "policy.yaml"
    config.write_text(POLICY)
    cluster.create(priority_class("high", 100), node("n1"), node("n2", unschedulable=True))
    cluster.create(queued("borrower", "guest", cpu=2), queued("low", "guest", cpu=2))
    berth = start_berth("--config", config)
    cluster.wait_bound("borrower")
    cluster.wait_bound("low")
    for claimant in (
        queued("urgent", "guest", cpu=2, priorityClassName="high"),
        queued("entitled", "owner", cpu=2),
    ):
        cluster.create(claimant)
        wait_until(cluster.finish_deletions, "a victim")
        cluster.wait_bound(claimant["metadata"]["name"])
    cluster.create(queued("excess", "owner", cpu="750m"))
    cluster.wait_unschedulable("excess")
    config.write_text(POLICY + "surprise: 1\n")
    berth.send_signal(signal.SIGHUP)
    wait_until(lambda: not berth.metric("berth_config_last_reload_successful"), "the rejection")
    wait_until(lambda: not berth.metric('berth_writes_pending{lane="bind"}'), "every answer")

    text = berth.get("/metrics")[1]
    promtool("check", "metrics", text=text)
    found = samples(text)
    wanted = {
        'berth_binds_total{result="bound"}': 4,
        'berth_binds_total{result="failed"}': 0,
        'berth_evictions_total{rule="priority"}': 1,
        'berth_evictions_total{rule="reclaim"}': 1,
        'berth_evictions_total{rule="gang_release"}': 0,
        "berth_pod_scheduling_duration_seconds_count": 4,
        'berth_bind_duration_seconds_bucket{le="86400"}': 4,
        "berth_step_duration_seconds_count": found["berth_steps_total"],
        'berth_pods{state="bound"}': 2,
        'berth_waiting_pods{reason="QueueQuota"}': 1,
        'berth_nodes{state="cordoned"}': 1,
        'berth_cluster_allocatable_resources{resource="cpu"}': 8,
        'berth_queue_used_resources{resource="cpu",queue="root"}': 4,
        'berth_queue_pending_resources{resource="cpu",queue="root.owner"}': 0.75,
        'berth_queue_maximum_resources{resource="memory",queue="root.owner"}': 2**40,
        'berth_queue_weight{queue="root.guest"}': 3,
        'berth_writes_dropped_total{lane="bind"}': 0,
        "berth_leading": 1,
        "berth_terms_total": 1,
    }
    assert {series: found.get(series) for series in wanted} == wanted
    assert found["berth_oldest_wait_seconds"] > 0
    binding = found["berth_bind_duration_seconds_sum"]
    assert 0 < binding < found["berth_pod_scheduling_duration_seconds_sum"]

    families = set(re.findall(r"^# TYPE (\w+)", text, re.MULTILINE))
    served = families | {series.partition("{")[0] for series in found}
    for path in (ALERTS, DASHBOARD, *(REPOSITORY / "docs").glob("*.md")):
        assert set(METRIC.findall(path.read_text())) <= served, path.name
    assert families <= set(METRIC.findall(MANUAL.read_text()))
    for query in (ALERTS.read_text(), *dashboard_queries()):
        for name, labels in re.findall(r"(berth_\w+)\{([^}]*)\}", query):
            for label in re.findall(r'\w+="\w+"', labels):
                assert any(item.startswith(name) and label in item for item in found), label


def test_the_alerts_fire_when_they_should():
    promtool("check", "rules", ALERTS)
    promtool("test", "rules", REPOSITORY / "tests/e2e/alerts_test.yaml")
    [group] = yaml.safe_load(ALERTS.read_text())["groups"]
    documented = re.findall(r"^\| `(Berth\w+)`", MANUAL.read_text(), re.MULTILINE)
    assert [rule["alert"] for rule in group["rules"]] == documented


def test_the_dashboards_queries_are_valid(tmp_path):
    rules = [
        {"record": f"query:{index}", "expr": query.replace("$__rate_interval", "5m")}
        for index, query in enumerate(dashboard_queries())
    ]
    assert rules
    path = tmp_path / "queries.yaml"
    path.write_text(yaml.safe_dump({"groups": [{"name": "dashboard", "rules": rules}]}))
    promtool("check", "rules", path)


def test_every_line_of_a_json_log_is_json(start_berth, tmp_path):
    config = tmp_path / 'a"b\\c\n.yaml'
    berth = start_berth("--log-format=json", "--config", config, wait=False)
    assert berth.wait() == 2
    [line] = map(json.loads, berth.log().splitlines())
    assert line["level"] == "error" and 'a"b\\c\\x0a.yaml' in line["message"]

    config.write_text("actions: allocate, shuffle\ntiers: [{plugins: [{name: gang}]}]\n")
    berth = start_berth("--log-format=json", "--config", config)
    berth.finish()
    lines = [json.loads(line) for line in berth.log().splitlines()]
    assert {tuple(line) for line in lines} == {("time", "level", "message")}
    assert {line["level"] for line in lines} == {"info", "warning"}
