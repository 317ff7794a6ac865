"""Room is neither lost nor given twice. After each test, berth's own audit must pass too."""

import signal

import pytest

from harness import ApiError, container, node, node_of, pod, wait_until

NO_CPU = "Insufficient cpu"


def foreign_pod(name, cpu):
    return pod(name, cpu=cpu, nodeName="n1", schedulerName="default-scheduler")


def test_a_foreign_pod_holds_its_room_until_it_is_gone(cluster, start_berth):
    cluster.create(node("n1", cpu=4), foreign_pod("foreign", 3))
    cluster.set_phase("foreign", "Running")
    start_berth()
    cluster.create(pod("work", cpu=2))
    cluster.wait_unschedulable("work", NO_CPU)

    cluster.delete_pod("foreign", grace_seconds=300)
    cluster.create(pod("while-terminating", cpu=2))
    cluster.wait_unschedulable("while-terminating", NO_CPU)

    assert cluster.finish_deletions() == ["default/foreign"]
    assert cluster.wait_bound("work") == "n1"
    assert cluster.wait_bound("while-terminating") == "n1"


@pytest.mark.parametrize("recreated", [False, True], ids=["node comes late", "node is re-created"])
def test_an_orphan_counts_once_its_node_appears(cluster, start_berth, recreated):
    cluster.create(foreign_pod("orphan", 3))
    if recreated:
        cluster.create(node("n1", cpu=4))
    berth = start_berth()
    if recreated:
        cluster.api.delete("Node", "n1")

    # Only the new node has this label, so once the scout is bound, berth has seen that node.
    cluster.create(node("n1", cpu=4, labels={"new": "yes"}))
    cluster.create(pod("scout", nodeSelector={"new": "yes"}))
    cluster.wait_bound("scout")
    cluster.create(pod("work", cpu=2))
    cluster.wait_unschedulable("work", NO_CPU)
    berth.audit()

    cluster.delete_pod("orphan")
    assert cluster.wait_bound("work") == "n1"


def test_a_namesake_does_not_inherit_a_placement(cluster, berth):
    cluster.create(node("n1", cpu=4), pod("scout"))
    cluster.wait_bound("scout")

    # berth wakes to a pod that fits, and that has already given way to one that does not.
    berth.send_signal(signal.SIGSTOP)
    cluster.create(pod("twin", cpu=3))
    cluster.delete_pod("twin")
    cluster.create(pod("twin", cpu=5))
    berth.send_signal(signal.SIGCONT)

    cluster.wait_unschedulable("twin", NO_CPU)
    cluster.create(pod("whole-node", cpu=4))
    assert cluster.wait_bound("whole-node") == "n1"
    assert node_of(cluster.pod("twin")) is None


def test_a_namesake_that_came_during_an_outage_is_a_new_pod(control_plane, cluster, berth):
    cluster.create(node("n1", cpu=4), pod("twin", cpu=3))
    cluster.wait_bound("twin")

    berth.send_signal(signal.SIGSTOP)
    control_plane.api_server.kill()
    control_plane.start_api_server()
    cluster.delete_pod("twin")
    cluster.create(pod("twin", cpu=2), pod("other", cpu=2))
    berth.send_signal(signal.SIGCONT)

    assert cluster.wait_bound("twin") == "n1"
    assert cluster.wait_bound("other") == "n1"


def test_a_restart_finds_the_same_usage(cluster, start_berth):
    cluster.create(node("n1", cpu=4), pod("before", cpu=3))
    first = start_berth()
    cluster.wait_bound("before")
    first.kill()

    cluster.create(pod("too-large", cpu=2), pod("fits", cpu=1))
    start_berth()
    assert cluster.wait_bound("fits") == "n1"
    cluster.wait_unschedulable("too-large", NO_CPU)


def test_sidecars_and_init_containers_cost_by_their_order(cluster, start_berth):
    sidecar = container("sidecar", cpu=1, restartPolicy="Always")
    init = container("init", cpu=3)
    cluster.create(node("n1", cpu=3), pod("costs-4", cpu=2, initContainers=[sidecar, init]))
    start_berth()
    cluster.wait_unschedulable("costs-4", NO_CPU)

    cluster.create(pod("costs-3", cpu=2, initContainers=[init, sidecar]))
    assert cluster.wait_bound("costs-3") == "n1"


def refuse_binds(cluster, pod_name, message):
    """Returns once the API server enforces the policy, which is named after the pod."""
    header = {"apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": pod_name}}
    rule = {
        "apiGroups": [""],
        "apiVersions": ["v1"],
        "operations": ["CREATE"],
        "resources": ["pods/binding"],
        "resourceNames": [pod_name],
    }
    policy = {
        "matchConstraints": {"resourceRules": [rule]},
        "validations": [{"expression": "false", "message": message}],
    }
    binding = {"policyName": pod_name, "validationActions": ["Deny"]}
    cluster.create(
        {**header, "kind": "ValidatingAdmissionPolicy", "spec": policy},
        {**header, "kind": "ValidatingAdmissionPolicyBinding", "spec": binding},
    )

    def is_enforced():
        path = cluster.api.path("Pod", f"{pod_name}/binding", "default")
        attempt = {"metadata": {"name": pod_name}, "target": {"name": "nowhere"}}
        with pytest.raises(ApiError) as refusal:
            cluster.api.call("POST", path, attempt)
        return message in str(refusal.value)

    wait_until(is_enforced, "the admission policy to take effect")


def test_an_older_pod_whose_binds_are_refused_backs_off_and_lets_the_other_run(
    cluster, proxy, start_berth
):
    refuse_binds(cluster, "barred", "never")
    cluster.create(node("n1", cpu=1), pod("barred", cpu=1), pod("younger", cpu=1))
    start_berth(kubeconfig=proxy.kubeconfig)
    assert cluster.wait_bound("younger") == "n1"
    assert "never" in cluster.wait_event("barred", "FailedScheduling")["note"]
    cluster.wait_unschedulable("barred")
    assert proxy.seen("/binding") == proxy.seen("/barred/binding")[:1] + proxy.seen("/younger/b")


def test_a_pod_whose_bind_failed_holds_nothing_and_is_tried_again(cluster, berth):
    refuse_binds(cluster, "refused", "not today")
    cluster.create(node("n1", cpu=4), pod("refused", cpu=3))
    cluster.wait_unschedulable("refused", "not today")

    cluster.patch_pod("refused", {"metadata": {"annotations": {"touched": "yes"}}})
    cluster.create(pod("other", cpu=4))
    assert cluster.wait_bound("other") == "n1"
    assert node_of(cluster.pod("refused")) is None
    berth.audit()

    cluster.api.delete(
        "admissionregistration.k8s.io/v1/ValidatingAdmissionPolicyBinding", "refused"
    )
    cluster.delete_pod("other")
    assert cluster.wait_bound("refused") == "n1"
