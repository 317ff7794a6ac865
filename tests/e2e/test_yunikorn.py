"""A YuniKorn config and its pods on a real API server."""

import yaml

from harness import node, pod


def test_a_pod_waits_at_its_queues_maximum_until_another_ends(cluster, start_berth, tmp_path):
    team = {"name": "team", "submitacl": "*", "resources": {"max": {"vcore": 2}}}
    config = tmp_path / "queues.yaml"
    config.write_text(yaml.safe_dump({"partitions": [{"name": "default", "queues": [team]}]}))
    cluster.create(node("n1", cpu=8))
    start_berth("--config", config)

    for name in ("first", "second", "third"):
        labels = {"applicationId": name, "queue": "root.team"}
        cluster.create(pod(name, cpu=1, labels=labels, schedulerName="yunikorn"))
        if name != "third":
            cluster.wait_bound(name)

    # An autoscaler would buy a node for a pod that is Unschedulable.
    assert cluster.wait_unschedulable("third", "root.team")["reason"] == "QueueQuota"
    cluster.set_phase("first", "Succeeded")
    assert cluster.wait_bound("third") == "n1"


def test_a_namespaces_quota_holds_and_a_malformed_one_is_logged(cluster, start_berth, tmp_path):
    config = tmp_path / "map.yaml"
    config.write_text("{kind: ConfigMap, metadata: {name: yunikorn-configs}}")
    cluster.create(node("n1", cpu=8))
    for name, quota in [("capped", '{"cpu": "1"}'), ("garbled", "cpu=1")]:
        metadata = {"name": name, "annotations": {"yunikorn.apache.org/namespace.quota": quota}}
        cluster.create({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
        cluster.create(pod("large", cpu=2, namespace=name, schedulerName="yunikorn"))

    berth = start_berth("--config", config)

    assert cluster.wait_unschedulable("capped/large", "root.capped")["reason"] == "QueueQuota"
    cluster.wait_bound("garbled/large")
    assert "namespace garbled: yunikorn.apache.org/namespace.quota is ignored" in berth.log()
