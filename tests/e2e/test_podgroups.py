"""The PodGroups of Volcano, Gödel and coscheduling, and what berth writes about gangs."""

import json
from typing import NamedTuple

import pytest

from harness import ApiError, condition, node, node_of, pod, priority_class, wait_until
from harness.control_plane import TENANT
from test_ledger import refuse_binds

START_MARK = "berth.dev/gang-start"
CRD = "apiextensions.k8s.io/v1/CustomResourceDefinition"


class Dialect(NamedTuple):
    family: str
    version: str
    has_status_subresource: bool
    link: tuple[str, str]
    # The phase with too few pods, with too little room, and once bound.
    phases: tuple[str, str, str]

    @property
    def kind(self):
        return f"{self.family}/{self.version}/PodGroup"

    def definition(self):
        schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
        version = {"name": self.version, "served": True, "storage": True}
        version["schema"] = {"openAPIV3Schema": schema}
        version["subresources"] = {"status": {}} if self.has_status_subresource else {}
        return {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {
                "name": f"podgroups.{self.family}",
                "annotations": {"api-approved.kubernetes.io": "unapproved, for tests"},
            },
            "spec": {
                "group": self.family,
                "scope": "Namespaced",
                "names": {"kind": "PodGroup", "plural": "podgroups"},
                "versions": [version],
            },
        }

    def install(self, cluster):
        def is_served():
            try:
                return cluster.api.items(self.kind) == []
            except (ApiError, KeyError):
                return False

        cluster.create(self.definition())
        wait_until(is_served, f"{self.kind} to be served")

    def group(self, name, minimum, **spec):
        return {
            "apiVersion": f"{self.family}/{self.version}",
            "kind": "PodGroup",
            "metadata": {"name": name},
            "spec": {"minMember": minimum, **spec},
        }

    def members(self, name, count, cpu=1):
        field, key = self.link
        return [pod(f"{name}-{index}", cpu, **{field: {key: name}}) for index in range(count)]

    def wait_phase(self, cluster, name, phase, also=lambda group: True):
        def probe():
            group = cluster.api.get(self.kind, name)
            return group.get("status", {}).get("phase") == phase and also(group) and group

        return wait_until(probe, f"{name} to be {phase}")


VOLCANO = Dialect(
    "scheduling.volcano.sh",
    "v1beta1",
    False,
    ("annotations", "scheduling.k8s.io/group-name"),
    ("Inqueue", "Inqueue", "Running"),
)
GODEL = Dialect(
    "scheduling.godel.kubewharf.io",
    "v1alpha1",
    True,
    ("annotations", "godel.bytedance.com/pod-group-name"),
    ("Pending", "PreScheduling", "Scheduled"),
)
COSCHEDULING = Dialect(
    "scheduling.x-k8s.io",
    "v1alpha1",
    True,
    ("labels", "scheduling.x-k8s.io/pod-group"),
    ("Pending", "Scheduling", "Scheduling"),
)


def bound_pods(cluster):
    return sorted(item["metadata"]["name"] for item in cluster.api.items("Pod") if node_of(item))


def let_berth_catch_up(cluster, name):
    """Events go last, so one for a new pod shows that the writes decided before it have left."""
    cluster.create(pod(name))
    cluster.wait_event(name, "Scheduled")
    cluster.delete_pod(name)


@pytest.mark.parametrize("dialect", [VOLCANO, GODEL, COSCHEDULING], ids=lambda each: each.family)
def test_a_group_is_bound_whole_or_not_at_all(cluster, start_berth, dialect):
    too_few, no_room, bound = dialect.phases
    members = dialect.members("job", 3)
    dialect.install(cluster)
    berth = start_berth()

    cluster.create(node("n1", cpu=2), dialect.group("job", 3), *members[:2])
    cluster.wait_unschedulable("job-1")
    dialect.wait_phase(cluster, "job", too_few)

    cluster.create(members[2])
    assert cluster.wait_unschedulable("job-2", "Insufficient cpu")["reason"] == "Unschedulable"
    dialect.wait_phase(cluster, "job", no_room)
    assert bound_pods(cluster) == []

    cluster.create(node("n2", cpu=1))
    for index in range(3):
        cluster.wait_event(f"job-{index}", "Scheduled")
    marks = {item["metadata"]["annotations"][START_MARK] for item in cluster.api.items("Pod")}
    assert len(marks) == 1 and marks.pop().startswith("v1,3,")

    dialect.wait_phase(cluster, "job", bound)
    let_berth_catch_up(cluster, "before")
    settled = cluster.api.get(dialect.kind, "job")
    assert settled["spec"] == {"minMember": 3}
    berth.finish()
    start_berth()
    let_berth_catch_up(cluster, "after")
    assert cluster.api.get(dialect.kind, "job") == settled


@pytest.mark.parametrize(
    "dialect, last", [(VOLCANO, "Completed"), (COSCHEDULING, "Finished")], ids=["volcano", "x-k8s"]
)
def test_the_status_follows_the_pods_to_their_end(cluster, start_berth, dialect, last):
    dialect.install(cluster)
    cluster.create(node("n1"), dialect.group("job", 2), *dialect.members("job", 2))
    start_berth()

    for pod_phase, phase in (("Running", "Running"), ("Succeeded", last)):
        for name in ("job-0", "job-1"):
            cluster.wait_bound(name)
            cluster.set_phase(name, pod_phase)
        counter = pod_phase.lower()
        dialect.wait_phase(cluster, "job", phase, lambda group: group["status"][counter] == 2)

    cluster.api.delete("Pod", "")
    let_berth_catch_up(cluster, "later")
    assert cluster.api.get(dialect.kind, "job")["status"]["phase"] == last


def test_volcano_admits_a_group_before_it_has_pods(cluster, start_berth):
    VOLCANO.install(cluster)
    cluster.create(node("n1", cpu=4))
    start_berth()

    cluster.create(VOLCANO.group("job", 2, minResources={"cpu": 2}))
    assert VOLCANO.wait_phase(cluster, "job", "Inqueue")["status"]["conditions"] == []


def test_volcano_waits_for_each_task_and_says_so(cluster, start_berth):
    VOLCANO.install(cluster)
    members = VOLCANO.members("job", 3)
    for member, task in zip(members, ("worker", "worker", "chief")):
        member["metadata"]["labels"]["volcano.sh/task-spec"] = task
    group = VOLCANO.group("job", 2, minTaskMember={"chief": 1, "worker": 1})
    cluster.create(node("n1"), group, *members[:2])
    start_berth()

    waiting = VOLCANO.wait_phase(cluster, "job", "Inqueue", lambda g: condition(g, "Unschedulable"))
    assert "chief" in condition(waiting, "Unschedulable")["message"]
    assert bound_pods(cluster) == []

    cluster.create(members[2])
    running = VOLCANO.wait_phase(cluster, "job", "Running")
    assert [entry["type"] for entry in running["status"]["conditions"]] == ["Scheduled"]


def test_a_groups_priority_class_orders_it(cluster, start_berth):
    VOLCANO.install(cluster)
    cluster.create(priority_class("high", 100), node("n1", cpu=2))
    cluster.create(VOLCANO.group("early", 2), *VOLCANO.members("early", 2))
    cluster.create(VOLCANO.group("late", 2, priorityClassName="high"), *VOLCANO.members("late", 2))
    start_berth()

    VOLCANO.wait_phase(cluster, "late", "Running")
    cluster.wait_unschedulable("early-0")


def test_a_godel_group_that_times_out_stays_unbound(cluster, start_berth):
    GODEL.install(cluster)
    start_berth()
    cluster.create(GODEL.group("job", 2, scheduleTimeoutSeconds=1), *GODEL.members("job", 2))
    GODEL.wait_phase(cluster, "job", "Timeout")

    cluster.create(node("n1"))
    let_berth_catch_up(cluster, "plain")
    assert bound_pods(cluster) == []


def test_a_definition_may_appear_vanish_and_return(cluster, berth):
    cluster.create(node("n1"), *VOLCANO.members("first", 2))
    cluster.wait_unschedulable("first-0")

    VOLCANO.install(cluster)
    cluster.create(VOLCANO.group("first", 2), VOLCANO.group("second", 2))
    VOLCANO.wait_phase(cluster, "first", "Running")
    VOLCANO.wait_phase(cluster, "second", "Inqueue")

    cluster.api.delete(CRD, f"podgroups.{VOLCANO.family}")
    wait_until(lambda: f"has no podgroups.{VOLCANO.family}" in berth.log(), "berth to notice")
    cluster.create(*VOLCANO.members("second", 2))
    cluster.wait_unschedulable("second-1")
    let_berth_catch_up(cluster, "plain")
    assert bound_pods(cluster) == ["first-0", "first-1"]

    VOLCANO.install(cluster)
    cluster.create(VOLCANO.group("second", 2))
    VOLCANO.wait_phase(cluster, "second", "Running")


def test_plain_pods_need_no_leave_to_read_groups(control_plane, cluster, start_berth):
    header = {"apiVersion": "rbac.authorization.k8s.io/v1", "metadata": {"name": "no-groups"}}
    groups = ["", "apps", "events.k8s.io", "storage.k8s.io", "policy"]
    rule = {"apiGroups": groups, "resources": ["*"], "verbs": ["*"]}
    binding = {
        "roleRef": {"kind": "ClusterRole", "name": "no-groups"},
        "subjects": [{"kind": "User", "name": TENANT}],
    }
    cluster.create(
        {**header, "kind": "ClusterRole", "rules": [rule]},
        {**header, "kind": "ClusterRoleBinding", **binding},
        node("n1"),
        pod("plain"),
    )
    credentials = {"token": control_plane.tokens[TENANT]}
    berth = start_berth(kubeconfig=control_plane.write_kubeconfig("no-groups", credentials))

    assert cluster.wait_bound("plain") == "n1"
    assert berth.log().count(f"missing permission: podgroups.{VOLCANO.family} is forbidden") == 1


@pytest.fixture
def configure(tmp_path):
    def write(**settings):
        path = tmp_path / "berth.json"
        path.write_text(json.dumps({"apiVersion": "berth.dev/v1", "kind": "Policy", **settings}))
        return "--config", path

    return write


@pytest.mark.parametrize("restart", [False, True])
def test_a_gang_that_never_started_whole_is_released(cluster, start_berth, configure, restart):
    impatient = configure(gangs={"releaseAfter": "2s"})
    VOLCANO.install(cluster)
    refuse_binds(cluster, "job-1", "not this one")
    cluster.create(node("n1"), VOLCANO.group("job", 2), *VOLCANO.members("job", 2))
    berth = start_berth(*(() if restart else impatient))
    cluster.wait_bound("job-0")

    if restart:
        cluster.set_phase("job-0", "Running")
        cluster.wait_unschedulable("job-1", "not this one")
        berth.kill()
        start_berth(*impatient)

    event = cluster.wait_event("job-0", "GangReleased")
    released = cluster.pod("job-0")
    disruption = condition(released, "DisruptionTarget")
    assert "deletionTimestamp" in released["metadata"]
    assert (disruption["status"], disruption["reason"]) == ("True", "PreemptionByScheduler")
    assert event["note"] == disruption["message"] != ""
    assert "deletionTimestamp" not in cluster.pod("job-1")["metadata"]


def test_a_reservation_is_recorded_on_the_pod_and_the_node(cluster, start_berth, configure):
    cluster.create(node("n1", cpu=4), pod("small", cpu=1, nodeName="n1"), pod("large", cpu=4))
    start_berth(*configure(reservation={"delay": "100ms"}))

    def wait_both(reason):
        assert cluster.wait_event("large", reason)["regarding"]["kind"] == "Pod"
        event = cluster.wait_event("n1", reason)
        assert event["regarding"]["kind"] == "Node"
        assert event["regarding"]["uid"] == cluster.api.get("Node", "n1")["metadata"]["uid"]
        assert "default/large" in event["note"]

    wait_both("Reserved")
    cluster.set_phase("small", "Succeeded")
    assert cluster.wait_bound("large") == "n1"
    wait_both("PlacedOnReservedNode")
    wait_both("Unreserved")
