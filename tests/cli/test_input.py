import json

import pytest
import yaml
from manifests import node, pending, placed, pod, pod_spec, priority_class, workload


def test_the_shape_of_a_plan(berth):
    plan = berth.plan(pod("a"), pod("b"), node(cpu=1))
    stats = plan.pop("stats")
    assert [queue["path"] for queue in plan.pop("queues")] == ["root", "root.default"]
    assert [(job["placedPods"], job["waitingPods"]) for job in plan.pop("jobs")] == [(1, 1)]
    assert plan == {
        "placed": [{"pod": "default/a", "node": "n1"}],
        "pending": [
            {
                "pod": "default/b",
                "reason": "Unschedulable",
                "message": "0/1 nodes are available: 1 Insufficient cpu.",
            }
        ],
        "evicted": [],
    }
    assert stats["loadSeconds"] > 0
    assert stats["scheduleSeconds"] > 0


@pytest.mark.parametrize("dump", [json.dumps, yaml.safe_dump])
def test_lists_on_standard_input(berth, dump):
    bare = {key: value for key, value in pod("a").items() if key not in ("kind", "apiVersion")}
    nodes = dump({"apiVersion": "v1", "kind": "List", "items": [node()]})
    pods = dump({"apiVersion": "v1", "kind": "PodList", "items": [bare]})
    (berth.folder / "pods").write_text(pods)
    assert placed(berth.json("plan", "-f", "-", "pods", stdin=nodes)) == ["a"]


def test_folders_are_read_in_sorted_order(berth):
    for name in ["c.yml", "b/z.yaml", "a.yaml", "b/x.YAML", ".git/hidden.yaml", "notes.txt"]:
        berth.write(f"in/{name}", pod(name.split("/")[-1].split(".")[0]))
    (berth.folder / "in/b/loop").symlink_to("..")
    assert pending(berth.json("plan", "-f", "in")) == ["a", "x", "z", "c"]


def test_a_folder_without_manifests_is_an_error(berth):
    assert "has no .yaml" in berth.run("plan", "-f", ".", status=2).stderr


def test_bound_pods_take_room_and_finished_ones_do_not(berth):
    plan = berth.plan(
        pod("a"),
        pod("b"),
        pod("running", nodeName="n1", phase="Running"),
        pod("done", nodeName="n1", phase="Succeeded"),
        pod("failed", phase="Failed"),
        pod("leaving", meta={"deletionTimestamp": "2025-01-01T00:00:00Z"}),
        node(cpu=2),
    )
    assert (placed(plan), pending(plan)) == (["a"], ["b"])


def test_scheduler_names_choose_the_pods(berth):
    name = berth.write("in.yaml", node(), pod("a", schedulerName="berth"), pod("b"))
    assert placed(berth.json("plan", "-f", name)) == ["a", "b"]
    plan = berth.json("plan", "-f", name, "--scheduler-name", "berth")
    assert (placed(plan), pending(plan)) == (["a"], [])


def test_age_comes_from_timestamps_and_then_from_the_input(berth):
    plan = berth.plan(
        node(),
        pod("first"),
        workload("Deployment", "web", replicas=2),
        pod("last"),
        pod("newer", meta={"creationTimestamp": "2025-02-01T00:00:00Z"}),
        pod("older", meta={"creationTimestamp": "2025-01-01T00:00:00Z"}),
    )
    assert placed(plan) == ["older", "newer", "first", "web-0", "web-1", "last"]


def test_priority_classes_may_follow_their_pods(berth):
    plan = berth.plan(
        node(),
        pod("low", priorityClassName="low"),
        pod("usual"),
        pod("stored", priority=70),
        workload("Job", "high", template=pod_spec(priorityClassName="high")),
        pod("cluster", priorityClassName="system-cluster-critical"),
        pod("node", priorityClassName="system-node-critical"),
        priority_class("low", 10),
        priority_class("usual", 50, globalDefault=True),
        priority_class("high", 100),
    )
    assert placed(plan) == ["node", "cluster", "high-0", "stored", "usual", "low"]


def test_a_missing_priority_class_stops_only_its_pods(berth):
    plan = berth.plan(node(), pod("a", priorityClassName="gold"), pod("b"))
    assert placed(plan) == ["b"]
    assert 'PriorityClass "gold" is not in the input' in plan["pending"][0]["message"]


def test_a_dumped_pod_tells_the_value_of_its_class(berth):
    old = pod("old", nodeName="n1", priorityClassName="gold", priority=9)
    plan = berth.plan(node(), pod("b"), pod("a", priorityClassName="gold"), old)
    assert placed(plan) == ["a", "b"]


def test_a_pod_that_already_shows_its_reason_is_still_reported(berth):
    stuck = pod("stuck", cpu=100)
    message = berth.plan(node(), stuck)["pending"][0]["message"]
    assert message.startswith("0/1 nodes are available: 1 Insufficient cpu.")
    condition = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}
    stuck["status"] = {"conditions": [condition | {"message": message}]}
    assert berth.plan(node(), stuck)["pending"][0]["message"] == message


def test_gated_pods_wait(berth):
    (entry,) = berth.plan(node(), pod("a", schedulingGates=[{"name": "hold"}]))["pending"]
    assert entry["reason"] == "SchedulingGated"
    assert "hold" in entry["message"]


def test_the_last_namesake_counts_and_is_noted(berth):
    objects = [node(cpu=1), pod("a", cpu=9), pod("a", cpu=2), node(cpu=2)]
    plan = berth.plan(*objects)
    assert (placed(plan), pending(plan)) == (["a"], [])
    assert "more than once, and the last one counts: Pod a (input.yaml:" in berth.notes(*objects)


def test_copies_that_share_a_uid_are_different_pods(berth):
    plan = berth.plan(node(), pod("a", meta={"uid": "1"}), pod("b", meta={"uid": "1"}))
    assert placed(plan) == ["a", "b"]


def test_unused_kinds_are_noted_only_if_they_would_make_pods(berth):
    service = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": {}}
    assert berth.notes(node(), pod("a"), service) == ""
    custom = workload("Job", "custom") | {"apiVersion": "batch.example.com/v1"}
    (line,) = berth.notes(node(), pod("a"), workload("DaemonSet", "agent"), custom).splitlines()
    assert "does not make the pods of DaemonSet agent" in line
    assert "Job custom" in line


def config_map(text):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}, "data": {"c": text}}


@pytest.mark.parametrize(
    "config",
    [
        {"apiVersion": "berth.dev/v1", "kind": "Policy"},
        {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"},
        {"actions": "allocate"},
        config_map("actions: allocate\n"),
    ],
)
def test_configuration_among_the_input_is_noted(berth, config):
    berth.write("in/cluster.yaml", node(), pod("a"))
    path = berth.write("in/config.yaml", config)
    assert "give --config: in/config.yaml:1" in berth.run("plan", "-f", "in").stderr
    assert "--config" not in berth.run("plan", "-f", "in", "--config", path).stderr


def test_other_config_maps_are_skipped_silently(berth):
    assert berth.notes(node(), pod("a"), config_map("a: b\n"), config_map("{\n")) == ""


def test_gaps_in_the_input_are_noted(berth):
    assert "no pods, no nodes" in berth.notes()
    assert "default/a (on gone)" in berth.notes(node(), pod("a", nodeName="gone"))


@pytest.mark.parametrize(
    ("manifest", "marker", "complaint"),
    [
        (pod("a", cpu="lots"), "lots", "spec.containers[0].resources.requests.cpu: "),
        (
            workload("Job", "j", template=pod_spec("lots")),
            "lots",
            "spec.template.spec.containers[0].resources.requests.cpu: ",
        ),
        (workload("Deployment", "d", replicas=-1), "replicas", "spec.replicas: "),
        (workload("Deployment", "d", replicas=2000001), "replicas", "the limit is 2000000"),
        (workload("Job", "j", parallelism=2**31 - 1), "parallelism", "the limit is 2000000"),
        (
            workload("Job", "j", parallelism=2, completionMode="Indexed"),
            "Indexed",
            "needs spec.completions",
        ),
        (priority_class("p", 2 * 10**9), "value", "value: "),
        (pod("a") | {"kind": "pod"}, "kind: pod", 'kind: "pod" should be "Pod"'),
        (workload("Deployment", "d") | {"apiVersion": "apps/v1beta1"}, "beta", 'is "apps/v1"'),
        (node("n2") | {"kind": "Node "}, "'Node '", "must have only letters and digits"),
        (node("n2") | {"kind": "Ndoe"}, "Ndoe", 'should be "Node"'),
        (workload("Deployment", "d", replica=3), "replica", "spec.replica: unknown field"),
        (workload("Job", "Big_Job"), "name: Big_Job", "metadata.name: "),
        ({"colour": "blue"}, "colour", "it has no kind"),
    ],
)
def test_bad_input_names_file_line_field_and_cause(berth, manifest, marker, complaint):
    name = berth.write("bad.yaml", node(), manifest)
    lines = (berth.folder / name).read_text().splitlines()
    number = next(i for i, line in enumerate(lines, 1) if marker in line)
    result = berth.run("plan", "-f", name, status=2)
    assert result.stderr.startswith(f"berth: bad.yaml:{number}: ")
    assert complaint in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize("path", ["input.json", "-"])
def test_a_list_is_read_whole_though_its_memory_is_given_back(berth, path):
    padding = {"annotations": {"note": "x" * 5000}}
    items = [json.dumps(pod(f"p{number}", meta=padding)) for number in range(1200)]
    text = "[" + ",\n".join(items) + "]\n" + json.dumps(node(cpu=100))
    (berth.folder / "input.json").write_text(text)
    plan = berth.json("plan", "-f", path, stdin=text)
    assert (len(plan["placed"]), len(plan["pending"])) == (100, 1100)

    text += "\nkind:\u00a0Pod"
    (berth.folder / "input.json").write_text(text)
    assert "on line 1202" in berth.run("plan", "-f", path, stdin=text, status=2).stderr


def test_a_replaced_pod_gives_up_its_uid_and_a_later_clash_is_still_seen(berth):
    uids = [("a", "1"), ("a", "2"), ("b", "1"), ("c", "2"), ("b", "2")]
    plan = berth.plan(node(), *(pod(name, meta={"uid": uid}) for name, uid in uids))
    assert len(plan["placed"]) == 3
