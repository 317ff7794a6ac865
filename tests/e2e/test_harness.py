"""The harness's own judgement, on which the other tests and the benchmark rely."""

from harness import container, node, pod, priority_class


def test_over_capacity_is_noticed(cluster):
    sidecar = container("sidecar", cpu=1, restartPolicy="Always")
    cluster.create(
        node("n1", cpu=4, memory="1Gi"),
        pod("a", cpu=2, nodeName="n1", initContainers=[sidecar, container("init", cpu=3)]),
        pod("b", memory="1024Mi", nodeName="n1"),
    )
    assert cluster.over_capacity() == []

    cluster.create(pod("c", cpu="500m", gpus=1, nodeName="n1"))
    assert cluster.over_capacity() == ["n1: 4.5 cpu used of 4", "n1: 1 nvidia.com/gpu used of 0"]

    cluster.set_phase("c", "Succeeded")
    assert cluster.over_capacity() == []


def test_clearing_lets_names_be_used_again(cluster):
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "team"}}
    guarded = pod("guarded", namespace="team", nodeName="n1")
    guarded["metadata"]["finalizers"] = ["example.com/guard"]

    for _ in range(2):
        cluster.create(namespace, priority_class("high", 10), node("n1"), guarded)
        assert next(cluster.api.watch("Pod"))[1]["metadata"]["name"] == "guarded"
        cluster.clear()
        assert cluster.api.items("Pod") == []
