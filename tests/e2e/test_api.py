"""berth's own routes. Every answer is checked against docs/openapi.yaml."""

import json
import re
from urllib.parse import quote, urlencode

import jsonschema
import yaml

from harness import node, pod, priority_class, wait_until
from harness.berth import REPOSITORY

OPENAPI = (REPOSITORY / "docs/openapi.yaml").read_text()
GIB = 1 << 30
POLICY = """
apiVersion: berth.dev/v1
kind: Policy
reservation: {delay: 10ms}
queues:
  - name: a
    children: [{name: x, maximum: {cpu: 1}, weight: 3}, {name: z}]
  - {name: a-b, guaranteed: {memory: 1Gi}}
"""


def closed(schema):
    """Forbids what the file doesn't describe, which clients must tolerate but a test must not."""
    if not isinstance(schema, dict):
        return schema
    copy = {key: closed(value) for key, value in schema.items()}
    return {"additionalProperties": False, **copy} if "properties" in copy else copy


SPEC = closed(yaml.safe_load(OPENAPI))
FORMATS = jsonschema.FormatChecker([])


@FORMATS.checks("date-time")
def is_time(text):
    return text is None or bool(re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z", text))


def resolve(item):
    if "$ref" not in item:
        return item
    _, _, section, name = item["$ref"].split("/")
    return SPEC["components"][section][name]


class Client:
    def __init__(self, berth):
        self.berth = berth
        self.routes_used = set()

    def get(self, route, *parts, status=200, **query):
        operation = SPEC["paths"][route]["get"]
        path = re.sub(r"{\w+}", "{}", route).format(*(quote(part, safe="") for part in parts))
        got, body = self.berth.get(f"/api/v1{path}?{urlencode(query)}")
        assert got == status, body
        if status == 200:
            declared = {resolve(entry)["name"] for entry in operation.get("parameters", [])}
            assert set(query) <= declared
        response = resolve(operation["responses"]["200" if status == 200 else "default"])
        schema = response["content"]["application/json"]["schema"]
        schema = {**schema, "components": SPEC["components"]}
        answer = json.loads(body)
        jsonschema.Draft202012Validator(schema, format_checker=FORMATS).validate(answer)
        self.routes_used.add(route)
        return answer

    def walk(self, route, **query):
        page = self.get(route, **query)
        items = page["items"]
        while page["next"]:
            page = self.get(route, **query, cursor=page["next"])
            items += page["items"]
        assert page["total"] == len(items)
        return items

    def named(self, route, **query):
        return {item["name"]: item for item in self.walk(route, **query)}


def member(name, cpu):
    return pod(
        name,
        cpu=cpu,
        labels={"berth.dev/gang": "train", "berth.dev/queue": "root.a.z"},
        annotations={"berth.dev/min-members": "2"},
    )


def check_summary(api):
    summary = api.get("/summary")
    assert (summary["role"], summary["ready"], summary["nodes"]) == ("leader", True, 3)
    assert summary["pods"] == {"bound": 1, "waiting": 3, "foreign": 2}
    assert summary["waitingByReason"] == {"Unschedulable": 2, "QueueQuota": 1}
    assert (summary["capacity"]["cpu"], summary["used"]["cpu"]) == (12, 4.5)
    assert (summary["binds"], summary["evictions"]) == (1, 0)
    assert summary["topologyKeys"] == ["rack"]


def check_queues(api):
    paths = [queue["path"] for queue in api.walk("/queues", limit=1)]
    assert paths == ["root", "root.a", "root.a.x", "root.a.z", "root.a-b"]
    queues = api.named("/queues")
    assert (queues["a"]["waitingPods"], queues["a"]["pending"]["cpu"]) == (3, 8)
    assert (queues["x"]["maximum"], queues["x"]["weight"]) == ({"cpu": 1}, 3)
    assert (queues["x"]["parent"], queues["x"]["used"]["cpu"]) == ("root.a", 0.5)
    assert queues["a-b"]["guaranteed"] == {"memory": GIB}


def check_nodes_and_holds(api):
    nodes = api.named("/nodes", label="rack", limit=2)
    assert [nodes[name]["group"] for name in sorted(nodes)] == ["a", "a", "b"]
    assert (nodes["n0"]["held"]["cpu"], nodes["n0"]["reserved"]) == (3, True)
    assert (nodes["n2"]["unschedulable"], nodes["n2"]["pods"]) == (True, 0)
    detail = api.get("/nodes/{name}", "n1")
    assert detail["labels"]["rack"] == "a"
    assert detail["podList"]["items"] == api.walk("/pods", node="n1", limit=1)
    (hold,) = api.walk("/holds")
    assert (hold["kind"], hold["holder"]) == ("reservation", "default/train")
    assert (sorted(hold["nodes"]), hold["resources"]["cpu"]) == (["n0", "n1"], 6)


def check_jobs_and_pods(api):
    (train,) = api.walk("/jobs", search="ULT/tr")
    assert train == api.get("/jobs/{id}", train["id"])
    assert train["gang"] == {"minimum": 2, "members": 2, "stage": "placing"}
    assert (train["state"], train["examplePod"]) == ("waiting", "default/train-0")
    assert "Insufficient cpu" in train["message"]
    assert len(api.walk("/jobs", state="waiting", queue="root.a", limit=1)) == 2
    assert [job["queue"] for job in api.walk("/jobs", state="running")] == ["root.a.x"]
    assert api.walk("/jobs", queue="root.a-b") == []
    assert set(api.named("/pods", job=train["id"])) == {"train-0", "train-1"}
    assert set(api.named("/pods", state="bound")) == {"small", "other-0", "other-1"}
    assert api.named("/pods", state="waiting", limit=1)["over"]["reason"] == "QueueQuota"


def test_every_route_shows_a_contended_cluster(cluster, start_berth, tmp_path):
    (tmp_path / "policy.yaml").write_text(POLICY)
    capped = {"berth.dev/queue": "root.a.x"}
    cluster.create(
        *(node(f"n{i}", labels={"rack": "a"}) for i in range(2)),
        node("n2", labels={"rack": "b"}, unschedulable=True),
        *(pod(f"other-{i}", cpu=2, nodeName=f"n{i}", schedulerName="other") for i in range(2)),
        pod("small", cpu="500m", labels=capped),
    )
    api = Client(start_berth("--config", tmp_path / "policy.yaml"))
    cluster.wait_bound("small")
    cluster.create(pod("over", cpu=2, labels=capped), member("train-0", 3), member("train-1", 3))
    cluster.wait_unschedulable("over")
    cluster.wait_unschedulable("train-1", "Insufficient cpu")
    wait_until(lambda: api.get("/holds")["items"], "the reservation")

    check_summary(api)
    check_queues(api)
    check_nodes_and_holds(api)
    check_jobs_and_pods(api)
    assert "Scheduled" in {event["type"] for event in api.get("/events", after=0)["items"]}
    for name in "train", "over", "small":
        assert api.get("/explain/{namespace}/{name}", "default", name, nodes=2)["pod"]
    assert api.berth.get("/api/v1/openapi.yaml") == (200, OPENAPI)
    assert api.routes_used | {"/openapi.yaml"} == set(SPEC["paths"])


def test_a_claimant_shows_its_nomination(cluster, start_berth):
    cluster.create(node("n0"), priority_class("high", 10), pod("low", cpu=4, nodeName="n0"))
    api = Client(start_berth())
    cluster.create(pod("urgent", cpu=4, priorityClassName="high"))
    wait_until(lambda: api.get("/summary")["evictions"], "the eviction")

    urgent = api.named("/pods")["urgent"]
    assert (urgent["nominatedNode"], urgent["reason"]) == ("n0", "WaitingForVictims")
    assert [hold["kind"] for hold in api.walk("/holds")] == ["eviction"]


def test_a_long_list_is_whole_although_pods_go_meanwhile(cluster, start_berth):
    names = [f"p{i:03}" for i in range(270)]
    cluster.create_many([pod(name, cpu=1, schedulerName="other") for name in names])
    api = Client(start_berth())
    assert sorted(item["name"] for item in api.get("/pods")["items"]) == names

    first = api.get("/pods", limit=10)
    seen = [item["name"] for item in first["items"]]
    for name in seen[-3:]:
        cluster.delete_pod(name)
    wait_until(lambda: api.get("/pods", limit=1)["total"] == 267, "the deletions")
    rest = api.get("/pods", cursor=first["next"])
    assert sorted(seen + [item["name"] for item in rest["items"]]) == names
    assert rest["next"] is None


def test_bad_requests_are_told_what_is_wrong(berth):
    api = Client(berth)
    for route, query, cause in [
        ("/pods", {"limit": 0}, "limit must be a whole number from 1 to 5000"),
        ("/queues", {"limit": 5001}, "limit must be"),
        ("/nodes", {"limit": "1e3"}, "limit must be"),
        ("/holds", {"cursor": "-1"}, "cursor must be one that berth gave"),
        ("/queues", {"cursor": "7"}, "cursor must be one that berth gave"),
        ("/pods", {"job": "train"}, "job must be one that berth gave"),
        ("/jobs", {"state": "Pending"}, "one of waiting, running, completing, rejected, failed"),
        ("/jobs", {"queu": "root"}, 'no parameter "queu"; it takes queue, state'),
    ]:
        assert cause in api.get(route, status=400, **query)["error"]
    assert api.get("/nodes/{name}", "a/b", status=404) == {"error": "there is no node a/b"}
    assert "no job" in api.get("/jobs/{id}", "-3", status=404)["error"]
    for route in "/nodes", "/jobs", "/pods", "/holds":
        assert api.get(route, cursor="9" * 30) == {"items": [], "next": None, "total": 0}
