"""Claims are bound by the real controller manager; the tests play the provisioner."""

import pytest

from harness import node, node_of, pod, wait_until

CLAIM = "PersistentVolumeClaim"
SELECTED_NODE = "volume.kubernetes.io/selected-node"


@pytest.fixture(scope="module", autouse=True)
def controllers(control_plane):
    manager = control_plane.start_controller_manager(
        "persistentvolume-binder-controller", "ephemeral-volume-controller"
    )
    yield
    manager.kill()


def storage_class(provisioner="example.com/disk"):
    return {
        "apiVersion": "storage.k8s.io/v1",
        "kind": "StorageClass",
        "metadata": {"name": "late"},
        "provisioner": provisioner,
        "volumeBindingMode": "WaitForFirstConsumer",
    }


def claim(name):
    spec = {"storageClassName": "late", "accessModes": ["ReadWriteOnce"]}
    spec["resources"] = {"requests": {"storage": "2Gi"}}
    return {"apiVersion": "v1", "kind": CLAIM, "metadata": {"name": name}, "spec": spec}


def volume(name, on, size="2Gi", **spec):
    term = {"key": "kubernetes.io/hostname", "operator": "In", "values": [on]}
    spec |= {
        "storageClassName": "late",
        "accessModes": ["ReadWriteOnce"],
        "capacity": {"storage": size},
        "local": {"path": "/data"},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [term]}]}},
    }
    metadata = {"name": name}
    return {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": metadata, "spec": spec}


def using(name):
    return [{"name": "data", "persistentVolumeClaim": {"claimName": name}}]


def wait_selected(cluster, name):
    def probe():
        return cluster.api.get(CLAIM, name)["metadata"].get("annotations", {}).get(SELECTED_NODE)

    return wait_until(probe, f"a node to be selected for {name}")


def provision(cluster, name):
    on = wait_selected(cluster, name)
    metadata = cluster.api.get(CLAIM, name)["metadata"]
    reference = {key: metadata[key] for key in ("namespace", "name", "uid")}
    cluster.create(volume(f"for-{name}", on, claimRef=reference))
    return on


def test_claim_gets_the_smallest_volume_that_suits(cluster, berth):
    cluster.create(node("n1", cpu=64), node("n2"), storage_class("kubernetes.io/no-provisioner"))
    cluster.create(volume("small", "n1", "1Gi"), volume("large", "n2", "9Gi"), volume("fit", "n2"))
    wait_until(
        lambda: {v["status"]["phase"] for v in cluster.api.items("PersistentVolume")}
        == {"Available"},
        "the volumes to be available",
    )
    cluster.create(claim("c"), pod("p", 1, volumes=using("c")))
    assert cluster.wait_bound("p") == "n2"
    assert cluster.api.get(CLAIM, "c")["spec"]["volumeName"] == "fit"


def test_pod_waits_for_its_claim_to_exist_and_be_provisioned(cluster, berth):
    cluster.create(node("n1"), storage_class(), pod("p", 1, volumes=using("c")))
    cluster.wait_unschedulable("p", 'persistentvolumeclaim "c" not found')
    cluster.create(claim("c"))
    assert cluster.wait_unschedulable("p", "default/c")["reason"] == "WaitingForVolumes"
    assert provision(cluster, "c") == cluster.wait_bound("p")


def test_selected_node_outlasts_a_restart(cluster, start_berth):
    first = start_berth()
    cluster.create(node("n1"), storage_class(), claim("c"), pod("p", 1, volumes=using("c")))
    assert wait_selected(cluster, "c") == "n1"
    first.finish()
    cluster.create(node("roomier", cpu=64))
    start_berth()
    provision(cluster, "c")
    assert cluster.wait_bound("p") == "n1"


def test_provisioner_can_ask_for_another_node(cluster, berth):
    cluster.create(node("n1"), storage_class(), claim("c"), pod("p", 1, volumes=using("c")))
    assert wait_selected(cluster, "c") == "n1"
    cluster.create(node("roomier", cpu=64))
    cluster.api.patch(CLAIM, "c", {"metadata": {"annotations": {SELECTED_NODE: None}}})
    assert provision(cluster, "c") == cluster.wait_bound("p") == "roomier"


def test_ephemeral_volume(cluster, berth):
    source = {"volumeClaimTemplate": {"spec": claim("")["spec"]}}
    cluster.create(node("n1"), storage_class())
    cluster.create(pod("p", 1, volumes=[{"name": "scratch", "ephemeral": source}]))
    try:
        cluster.wait_unschedulable("p", "default/p-scratch")
        assert provision(cluster, "p-scratch") == cluster.wait_bound("p")
    finally:
        cluster.delete_pod("p")
        cluster.api.delete(CLAIM, "p-scratch")
        cluster.api.patch(CLAIM, "p-scratch", {"metadata": {"finalizers": None}})


def test_gang_waits_for_every_claim_and_holds_up_nobody(cluster, berth):
    keys = {"labels": {"berth.dev/gang": "g"}, "annotations": {"berth.dev/min-members": "2"}}
    cluster.create(node("n1"), storage_class(), claim("quick"), claim("slow"))
    cluster.create(*(pod(name, 1, volumes=using(name), **keys) for name in ("quick", "slow")))
    provision(cluster, "quick")
    cluster.wait_unschedulable("quick", "waiting for persistentvolumeclaim default/slow")
    cluster.create(pod("plain", 1))
    cluster.wait_bound("plain")
    assert not node_of(cluster.pod("quick"))
    provision(cluster, "slow")
    assert cluster.wait_bound("quick") == cluster.wait_bound("slow") == "n1"
