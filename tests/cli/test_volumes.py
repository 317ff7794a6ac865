"""What plan does in place of the controllers that make and bind claims."""

from manifests import node, pending, placed, pod, workload

SPEC = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
USES = [{"name": "data", "persistentVolumeClaim": {"claimName": "c"}}]
CLAIM = {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "c"}}


def default_class(provisioner, mode="WaitForFirstConsumer"):
    annotations = {"storageclass.kubernetes.io/is-default-class": "true"}
    return {
        "apiVersion": "storage.k8s.io/v1",
        "kind": "StorageClass",
        "metadata": {"name": "usual", "annotations": annotations},
        "provisioner": provisioner,
        "volumeBindingMode": mode,
    }


def disk_on(host):
    term = {"matchExpressions": [{"key": "host", "operator": "In", "values": [host]}]}
    spec = {
        "storageClassName": "usual",
        "accessModes": ["ReadWriteOnce"],
        "capacity": {"storage": "1Gi"},
        "local": {"path": "/data"},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}},
    }
    metadata = {"name": host}
    return {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": metadata, "spec": spec}


def hosts():
    return [node(name, labels={"host": name}) for name in "abc"]


def test_each_pod_of_a_stateful_set_needs_a_volume_of_its_own(berth):
    templates = [{"metadata": {"name": "data"}, "spec": SPEC}]
    plan = berth.plan(
        *hosts(),
        default_class("kubernetes.io/no-provisioner"),
        disk_on("b"),
        disk_on("c"),
        workload("StatefulSet", "db", replicas=3, volumeClaimTemplates=templates),
    )
    assert [entry["node"] for entry in plan["placed"]] == ["b", "c"]
    assert "didn't find available persistent volumes" in plan["pending"][0]["message"]


def test_ephemeral_volumes_count_against_the_attach_limit(berth):
    volumes = [{"name": "scratch", "ephemeral": {"volumeClaimTemplate": {"spec": SPEC}}}]
    limit = {
        "apiVersion": "storage.k8s.io/v1",
        "kind": "CSINode",
        "metadata": {"name": "n1"},
        "spec": {"drivers": [{"name": "example.com", "nodeID": "1", "allocatable": {"count": 1}}]},
    }
    pods = [pod(name, volumes=volumes) for name in "pq"]
    plan = berth.plan(node(), limit, default_class("example.com"), *pods)
    assert placed(plan) == ["p"]
    assert "exceed max volume count" in plan["pending"][0]["message"]


def test_an_immediate_claim_takes_a_free_volume_or_is_named(berth):
    objects = [*hosts(), default_class("example.com", "Immediate"), CLAIM | {"spec": SPEC}]
    objects.append(pod("p", volumes=USES))
    assert berth.plan(*objects, disk_on("c"))["placed"][0]["node"] == "c"
    assert pending(berth.plan(*objects)) == ["p"]
    assert "default/c" in berth.notes(*objects)


def test_a_misspelt_field_is_an_error(berth):
    name = berth.write("input.yaml", CLAIM | {"spec": SPEC | {"storageClass": "usual"}})
    assert "storageClass" in berth.run("plan", "-f", name, status=2).stderr
