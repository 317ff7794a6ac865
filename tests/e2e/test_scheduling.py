"""What a user of `berth run` sees on the API server."""

from harness import condition, node, node_of, pod, priority_class, wait_until


def test_a_pod_is_bound_where_it_fits(cluster, berth):
    cluster.create(node("small", cpu=1), node("large", cpu=4), pod("work", cpu=2))

    assert cluster.wait_bound("work") == "large"
    assert condition(cluster.pod("work"))["status"] == "True"
    event = cluster.wait_event("work", "Scheduled")
    assert (event["type"], event["action"]) == ("Normal", "Binding")
    assert event["note"] == "Successfully assigned default/work to large"
    assert event["regarding"]["uid"] == cluster.pod("work")["metadata"]["uid"]


def test_a_waiting_pod_says_why_and_takes_a_new_node(cluster, start_berth):
    taint = {"key": "dedicated", "effect": "NoSchedule"}
    cluster.create(node("small", cpu=1), node("tainted", taints=[taint]), pod("work", cpu=2))
    start_berth()

    why = "0/2 nodes are available: 1 Insufficient cpu, 1 node(s) had untolerated taint(s)."
    scheduled = cluster.wait_unschedulable("work")
    assert scheduled["reason"] == "Unschedulable"
    assert scheduled["message"].startswith(why)
    event = cluster.wait_event("work", "FailedScheduling")
    assert (event["type"], event["action"]) == ("Warning", "Scheduling")
    assert event["note"].startswith(why)

    cluster.create(node("large"))
    assert cluster.wait_bound("work") == "large"
    assert condition(cluster.pod("work"))["status"] == "True"


def test_a_cluster_with_no_nodes_is_legal(cluster, berth):
    cluster.create(pod("work"))
    assert cluster.wait_unschedulable("work")["reason"] == "Unschedulable"

    cluster.create(node("n1"))
    assert cluster.wait_bound("work") == "n1"


def test_a_gated_pod_is_untouched_until_its_last_gate_goes(cluster, berth):
    gates = [{"name": "example.com/a"}, {"name": "example.com/b"}]
    cluster.create(node("n1"), pod("gated", cpu=1, schedulingGates=gates))
    written = cluster.api.patch("Pod", "gated", {"spec": {"schedulingGates": gates[1:]}})
    cluster.create(pod("later", cpu=1))
    cluster.wait_event("later", "Scheduled")

    assert cluster.pod("gated") == written
    assert cluster.events("gated", "FailedScheduling") == []

    cluster.api.patch("Pod", "gated", {"spec": {"schedulingGates": None}})
    assert cluster.wait_bound("gated") == "n1"


def test_room_goes_to_the_highest_priority_first(cluster, start_berth):
    cluster.create(
        priority_class("middle", 10),
        priority_class("high", 20),
        node("n1", cpu=1),
        pod("a-low", cpu=1),
        pod("b-high", cpu=1, priorityClassName="high"),
        pod("c-middle", cpu=1, priorityClassName="middle"),
    )
    start_berth()

    order = ["b-high", "c-middle", "a-low"]
    while order:
        running = order.pop(0)
        cluster.wait_bound(running)
        for waiting in order:
            cluster.wait_unschedulable(waiting, "Insufficient cpu")
        cluster.set_phase(running, "Succeeded")


def test_only_pods_that_name_berth_are_touched(cluster, start_berth):
    cluster.create(node("n1"))
    theirs = cluster.api.create(pod("theirs", schedulerName="default-scheduler"))
    cluster.create(pod("one", schedulerName="one"), pod("two", schedulerName="two"))
    start_berth("--scheduler-name", "one", "--scheduler-name", "two")

    cluster.wait_event("one", "Scheduled")
    cluster.wait_event("two", "Scheduled")
    assert cluster.pod("theirs") == theirs
    assert cluster.events("theirs", "FailedScheduling") == []


def test_a_backlog_longer_than_one_page_fills_the_cluster_exactly(cluster, start_berth):
    cluster.create_many([node(f"n{index}", cpu=26) for index in range(20)])
    cluster.create_many([pod(f"p{index}", cpu=1) for index in range(530)])
    start_berth()

    wait_until(lambda: all(map(condition, cluster.api.items("Pod"))), "a decision on every pod")
    assert sum(1 for item in cluster.api.items("Pod") if node_of(item)) == 520
    assert cluster.over_capacity() == []
