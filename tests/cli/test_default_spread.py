"""Namespaces, Services and controllers, as inter-pod terms and default spreading see them."""

import configs
import pytest
from manifests import node, pending, placed, pod, pod_spec, workload

HOST = "kubernetes.io/hostname"
WEB = {"app": "web"}
# The resource scores alone would put every pod on the large node.
NODES = [node("large", 64, {HOST: "large"}), node("small", 16, {HOST: "small"})]


def service(**spec):
    return {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": spec}


def web_pod(name, owner=None, revision=None, **spec):
    labels = WEB | ({"pod-template-hash": revision} if revision else {})
    return pod(name, owner=owner, meta={"labels": labels}, **spec)


def spread_scores(berth, name, *objects):
    verdicts = berth.explain(f"default/{name}", *NODES, *objects)["nodes"]
    return [verdict["scores"].get("PodTopologySpread") for verdict in verdicts]


@pytest.mark.parametrize(
    ("kind", "fields", "nodes"),
    [
        ("Deployment", {"selector": {"matchLabels": WEB}}, ["large", "small"]),
        ("ReplicaSet", {"selector": {"matchLabels": WEB}}, ["large", "small"]),
        ("StatefulSet", {"selector": {"matchLabels": WEB}}, ["large", "small"]),
        ("ReplicationController", {"selector": WEB}, ["large", "small"]),
        ("ReplicationController", {}, ["large", "small"]),
        ("Job", {}, ["large", "large"]),
    ],
)
def test_controllers_spread_their_pods(berth, kind, fields, nodes):
    count = {"parallelism" if kind == "Job" else "replicas": 2}
    plan = berth.plan(*NODES, workload(kind, "web", **fields, **count))
    assert [entry["node"] for entry in plan["placed"]] == nodes


@pytest.mark.parametrize(
    ("spec", "scores"),
    [({"selector": WEB}, [132, 200]), ({"selector": {"app": "db"}}, [None] * 2), ({}, [None] * 2)],
)
def test_a_service_spreads_what_it_selects(berth, spec, scores):
    pods = [web_pod("old", nodeName="large"), web_pod("new")]
    assert spread_scores(berth, "new", service(**spec), *pods) == scores


@pytest.mark.parametrize(("image", "scores"), [("app", [132, 200]), ("app:2", [200, 200])])
def test_a_deployment_counts_old_pods_only_of_its_revision(berth, image, scores):
    template = pod_spec()
    template["containers"][0]["image"] = image
    deployment = workload("Deployment", "web", replicas=2, template=template)
    old = web_pod("old", "ReplicaSet/web-abc", "abc", nodeName="large")
    assert spread_scores(berth, "web-0", deployment, old) == scores


def test_a_replication_controllers_labels_replace_a_services(berth):
    controller = workload("ReplicationController", "db", replicas=0)
    old = pod("old", nodeName="large", meta={"labels": {"app": "db"}})
    stray = web_pod("new", "ReplicationController/db")
    assert spread_scores(berth, "new", service(selector=WEB), controller, old, stray) == [132, 200]


def test_a_deployment_stands_in_for_a_replica_set_that_a_dump_lacks(berth):
    old = web_pod("old", "ReplicaSet/web-abc", "abc", nodeName="large")
    new = web_pod("new", "ReplicaSet/web-abc", "abc")
    deployment = workload("Deployment", "web", replicas=0)
    assert spread_scores(berth, "new", deployment, old, new) == [132, 200]


@pytest.mark.parametrize(
    ("wanted", "fits"),
    [
        ({"key": "team", "operator": "In", "values": ["a"]}, True),
        ({"key": "team", "operator": "In", "values": ["b"]}, False),
        ({"key": "team", "operator": "NotIn", "values": ["a"]}, False),
        ({"key": "kubernetes.io/metadata.name", "operator": "In", "values": ["far"]}, True),
    ],
)
def test_a_term_selects_namespaces_by_their_labels(berth, wanted, fits):
    metadata = {"name": "far", "labels": {"team": "a"}}
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}
    term = {
        "labelSelector": {"matchLabels": WEB},
        "namespaceSelector": {"matchExpressions": [wanted]},
        "topologyKey": HOST,
    }
    affinity = {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
    there = pod("there", nodeName="small", meta={"namespace": "far", "labels": WEB})
    plan = berth.plan(*NODES, namespace, there, pod("new", affinity=affinity))
    assert (placed if fits else pending)(plan) == ["new"]


def test_a_misspelt_selector_is_refused(berth):
    path = berth.write("input.yaml", service(selecter=WEB))
    assert "selecter" in berth.run("plan", "-f", path, status=2).stderr


def own(**spread):
    profile = {"name": "default", "defaultSpread": spread}
    return {"apiVersion": "berth.dev/v1", "kind": "Policy", "profiles": [profile]}


BY_HOST = [{"topologyKey": HOST, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]
KUBE = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"}


@pytest.mark.parametrize(
    ("config", "spec", "node_count"),
    [
        (own(), {}, 1),
        (own(skipGpuPods=False), {}, 2),
        (own(constraints=BY_HOST), {}, 2),
        (own(constraints=BY_HOST, skipGpuPods=True), {}, 1),
        (
            own(),
            {"topologySpreadConstraints": [BY_HOST[0] | {"labelSelector": {"matchLabels": WEB}}]},
            2,
        ),
        (KUBE, {}, 2),
    ],
)
def test_pods_with_gpus_are_packed_unless_spreading_is_asked_for(berth, config, spec, node_count):
    nodes = [configs.node(name, extra={configs.GPU: 4}) for name in ("a", "b")]
    template = configs.pod(extra={configs.GPU: 1}, **spec)["spec"]
    selector = {"matchLabels": WEB}
    web = workload("Deployment", "web", template=template, replicas=4, selector=selector)
    assert len(set(configs.plan(berth, config, *nodes, web).values())) == node_count
