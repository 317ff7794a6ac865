from manifests import node, pod, workload


def test_a_placed_pod_shows_the_scores_of_its_moment(berth):
    objects = [node("n1", cpu=4), node("n2", cpu=1), pod("a", cpu=2), pod("b", cpu=2)]
    answer = berth.explain("default/a", *objects)
    assert (answer["pod"], answer["node"], answer["message"]) == ("default/a", "n1", "")
    fits, refuses = answer["nodes"]
    assert fits["feasible"]
    assert fits["scores"]["NodeResourcesFit"] == (50 + 99) // 2
    assert fits["total"] == sum(fits["scores"].values())
    assert refuses == {"name": "n2", "feasible": False, "reasons": ["Insufficient cpu"]}


def test_a_waiting_pod_is_judged_after_the_others_are_placed(berth):
    answer = berth.explain("default/w-1", node(cpu=1), workload("Deployment", "w", replicas=2))
    assert answer["node"] is None
    assert answer["reason"] == "Unschedulable"
    assert answer["message"].startswith("0/1 nodes are available: 1 Insufficient cpu.")
    assert answer["nodes"] == [{"name": "n1", "feasible": False, "reasons": ["Insufficient cpu"]}]


def test_pods_that_need_no_decision(berth):
    objects = [node(), pod("bound", nodeName="n1"), pod("done", phase="Succeeded")]
    assert berth.explain("default/bound", *objects)["node"] == "n1"
    assert "finished" in berth.explain("default/done", *objects)["message"]


def test_an_unknown_pod_gets_a_suggestion(berth):
    name = berth.write("in.yaml", node(), workload("Job", "train"))
    result = berth.run("explain", "ml/train", "-f", name, status=2)
    assert "no pod ml/train; did you mean default/train-0?" in result.stderr


def test_the_table_groups_nodes_by_reason(berth):
    nodes = [node("small-1", cpu=1), node("shut", unschedulable=True), node("small-2", cpu=1)]
    name = berth.write("in.yaml", *nodes, node("big"), pod("a", cpu=2))
    output = berth.run("explain", "a", "-f", name).stdout
    assert output.startswith("default/a goes to big\n")
    assert "  Insufficient cpu\n    small-1, small-2\n" in output
    assert "  node(s) were unschedulable\n    shut\n" in output
