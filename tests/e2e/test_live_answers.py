"""`explain --server` and `run --dry-run`."""

import json
import subprocess

from harness import node, node_of, pod, priority_class, wait_until
from harness.berth import berth_program
from harness.process import free_port
from test_declared_gangs import own_member

POLICY = """
apiVersion: berth.dev/v1
kind: Policy
queues: [{name: small, maximum: {cpu: 2}}]
"""


def explain(url, *arguments):
    command = [berth_program(), "explain", "--server", url, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def test_a_running_berth_says_why_a_pod_or_gang_waits(cluster, start_berth, tmp_path):
    (tmp_path / "policy.yaml").write_text(POLICY)
    capped = pod("capped", cpu=3, labels={"berth.dev/queue": "small"})
    cluster.create(node("n1", cpu=4), pod("old", cpu=3, nodeName="n1"), pod("new", cpu=3), capped)
    cluster.create(own_member("train", "train-0", 3))
    berth = start_berth("--config", tmp_path / "policy.yaml")
    cluster.wait_unschedulable("new")

    def ask(name):
        answer = json.loads(explain(berth.url, name, "-o", "json").stdout)
        return answer["pod"], answer["state"], answer["cause"], answer["nearestMiss"]

    assert ask("new") == ("default/new", "Waiting", "NoRoom", "2 more cpu on n1")
    assert ask("capped")[2:] == ("Quota", "1 more cpu in queue root.small")
    assert ask("train") == ("default/train-0", "Waiting", "MissingMembers", "2 more members")
    assert ask("old") == ("default/old", "Bound", None, None)

    tables = explain(berth.url, "new").stdout
    for part in ("waits: Unschedulable", "It asks for 3 cpu", "number 1 of 1", "Insufficient cpu"):
        assert part in tables
    missing = explain(berth.url, "ml/none")
    assert (missing.returncode, missing.stdout) == (2, "")
    assert "there is no pod, gang or job ml/none" in missing.stderr
    assert json.loads(berth.get("/api/v1/explain/default/new?nodes=0")[1])["nodes"] == []
    assert berth.get("/api/v1/explain/default/new?nodes=many")[0] == 400


def test_a_server_that_is_not_there():
    result = explain(f"127.0.0.1:{free_port()}", "work")
    assert (result.returncode, result.stdout) == (1, "")
    assert "cannot reach 127.0.0.1" in result.stderr


def findings(berth):
    return [json.loads(line) for line in berth.log().splitlines() if line.startswith('{"finding')]


def bind(cluster, name, target):
    binding = {"metadata": {"name": name}, "target": {"name": target}}
    cluster.api.call("POST", f"/api/v1/namespaces/default/pods/{name}/binding", binding)


def test_a_dry_run_writes_nothing_and_compares_itself_with_another(cluster, start_berth):
    def theirs(name, cpu, **spec):
        return pod(name, cpu=cpu, schedulerName="other", **spec)

    def stored():
        return [cluster.api.items(kind) for kind in ("Pod", "Event")]

    def leases():
        found = cluster.api.items("coordination.k8s.io/v1/Lease")
        return [item["metadata"]["name"] for item in found]

    cluster.create(priority_class("high", 100), node("n1", cpu=8), node("n2", cpu=4))
    cluster.create(theirs("low", 8, nodeName="n1"), theirs("urgent", 8, priorityClassName="high"))
    cluster.create(theirs("a", 1), theirs("b", 1), theirs("huge", 9))
    before = stored(), leases()
    berth = start_berth("--dry-run", "--scheduler-name=other", "-o=json", "--leader-elect=true")

    wait_until(lambda: len(findings(berth)) >= 5, "a finding for each pod")
    assert {(item["finding"], item["pod"], item["node"]) for item in findings(berth)} == {
        ("wait", "default/urgent", "n1"),
        ("evict", "default/low", "n1"),
        ("bind", "default/a", "n2"),
        ("bind", "default/b", "n2"),
        ("wait", "default/huge", None),
    }
    assert (stored(), leases()) == before

    for name, target in (("a", "n2"), ("b", "n1"), ("huge", "n2")):
        bind(cluster, name, target)
    wait_until(lambda: sum("boundTo" in item for item in findings(berth)) == 3, "the comparison")
    assert [tuple(item.values()) for item in findings(berth) if "boundTo" in item] == [
        ("agrees", "default/a", "n2", "n2"),
        ("differs", "default/b", "n2", "n1"),
        ("differs", "default/huge", None, "n2"),
    ]
    berth.finish()
    assert "would bind: 2, would evict: 1; then bound by another to the same node: 1" in berth.log()
    assert (cluster.api.items("Event"), leases()) == ([], before[1])
    assert not node_of(cluster.pod("urgent"))
