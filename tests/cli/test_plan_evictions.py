"""How `plan` and `explain` show evictions."""

from manifests import node, pending, placed, pod, pod_spec, workload


def full_node():
    """`high` needs the room of `low`, and `middle` can stay."""
    return [
        node("n1", cpu=4),
        pod("low", cpu=3, nodeName="n1", priority=1),
        pod("middle", cpu=1, nodeName="n1", priority=5),
        pod("high", cpu=2, priority=9),
    ]


def member(name, namespace="default", **spec):
    meta = {
        "namespace": namespace,
        "labels": {"berth.dev/gang": "train"},
        "annotations": {"berth.dev/min-members": "2"},
    }
    return pod(name, meta=meta, **spec)


def names(entries):
    return sorted(entry["pod"].removeprefix("default/") for entry in entries)


def rows(output):
    return [line.split() for line in output.splitlines()]


def test_a_victim_names_its_claimant_and_holds_nothing_afterwards(berth):
    plan = berth.plan(*full_node())
    [victim] = plan["evicted"]
    assert "default/high" in victim.pop("message")
    assert victim == {"pod": "default/low", "for": "default/high", "node": "n1"}
    assert (placed(plan), pending(plan)) == (["high"], [])
    assert plan["queues"][0]["used"] == {"cpu": "3", "pods": "2"}


def test_what_a_victim_leaves_over_goes_to_others(berth):
    plan = berth.plan(*full_node(), pod("small"), pod("late"))
    assert (placed(plan), pending(plan)) == (["high", "small"], ["late"])
    assert "Insufficient cpu" in plan["pending"][0]["message"]


def test_a_victim_is_not_replaced(berth):
    running = pod("web-a", owner="ReplicaSet/web", nodeName="n1")
    objects = node(cpu=1), workload("ReplicaSet", "web", replicas=1), running
    plan = berth.plan(*objects, pod("high", priority=9))
    assert (names(plan["evicted"]), placed(plan), pending(plan)) == (["web-a"], ["high"], [])


def test_nothing_more_is_evicted_for_a_claimant_whose_victim_is_ending(berth):
    ending = pod("ending", nodeName="n1", meta={"deletionTimestamp": "2025-01-01T00:00:30Z"})
    claimant = pod("high", priority=9, meta={"creationTimestamp": "2025-01-01T00:00:00Z"})
    claimant["status"] = {"nominatedNodeName": "n1"}
    plan = berth.plan(node(cpu=2), ending, pod("low", nodeName="n1"), claimant)
    assert plan["evicted"] == []
    assert [entry["reason"] for entry in plan["pending"]] == ["WaitingForVictims"]


def test_the_tables_count_victims_apart_from_the_bound(berth):
    output = berth.tables(*full_node())
    assert "\nEvicted\n" in output
    assert ["Pod", "default/low", "1", "default/high", "n1"] in rows(output)
    [node_row] = [row for row in rows(output) if row[:1] == ["n1"]]
    assert node_row[1] == "2" and "75%" in node_row
    assert "1 pod placed on 1 of 1 node, 0 waiting, 1 evicted, 1 already bound." in output


def test_a_workload_s_victims_share_a_row(berth):
    running = [pod(f"web-{name}", owner="ReplicaSet/web", nodeName="n1") for name in "abc"]
    urgent = workload("Job", "urgent", template=pod_spec(priority=9), parallelism=3)
    [row] = [row for row in rows(berth.tables(node(cpu=3), *running, urgent)) if "more" in row]
    assert row[1:3] == ["default/web", "3"]
    assert row[3].startswith("default/urgent-") and row[4:7] == ["and", "2", "more"]


def test_explaining_a_claimant_lists_its_victims(berth):
    answer = berth.explain("high", *full_node())
    assert answer["node"] == "n1"
    assert answer["victims"] == berth.plan(*full_node())["evicted"]
    output = berth.run("explain", "high", "-f", berth.write("in.yaml", *full_node())).stdout
    assert "\nEvicted for it\n" in output
    assert ["default/low", "n1"] in [row[:2] for row in rows(output)]


def test_each_member_lists_its_gang_s_victims(berth):
    running = [pod(name, nodeName="n1") for name in ("low-0", "low-1")]
    gang = [member(name, priority=9) for name in "ab"]
    objects = node(cpu=2), *running, *gang, member("a", "other")
    for name in "ab":
        assert names(berth.explain(name, *objects)["victims"]) == ["low-0", "low-1"]
    assert berth.explain("other/a", *objects)["victims"] == []


def test_explaining_a_victim_says_for_whom_it_goes(berth):
    answer = berth.explain("low", *full_node())
    assert (answer["node"], answer["evictedFor"]) == (None, "default/high")
    output = berth.run("explain", "low", "-f", berth.write("in.yaml", *full_node())).stdout
    assert output.startswith("default/low is evicted from n1 for default/high\n")
    assert "evictedFor" not in berth.explain("middle", *full_node())


def test_explain_says_why_preemption_would_not_help(berth):
    polite = pod("new", priority=9, preemptionPolicy="Never")
    objects = node(cpu=1), pod("old", nodeName="n1"), polite
    sentence = berth.explain("new", *objects)["preemption"]
    assert "Never" in sentence
    name = berth.write("in.yaml", *objects)
    output = berth.run("explain", "new", "-f", name, COLUMNS="200").stdout
    assert f"\nPreemption\n  {sentence}\n" in output
