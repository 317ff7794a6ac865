"""YuniKorn's /ws/v1 routes, and the history behind its events and berth's own."""

import http.client
import json
import socket
from contextlib import closing

import pytest
import yaml

from harness import node, pod, wait_until
from harness.process import LOOPBACK

PARTITION = "/ws/v1/partition/default"
GIB = 1 << 30
QUEUES = """
partitions:
- name: default
  nodesortpolicy: {type: binpacking}
  placementrules:
  - {name: provided}
  - {name: tag, value: namespace, create: true, filter: {type: deny, users: [ann, bob]},
     parent: {name: fixed, value: root.made}}
  queues:
  - name: root
    submitacl: '*'
    queues:
    - {name: made, parent: true, childtemplate: {maxapplications: 2}}
    - name: lab
      queues:
      - name: train
        maxapplications: 5
        properties: {application.sort.policy: fair, priority.offset: '7'}
        resources: {guaranteed: {vcore: 1}, max: {vcore: 4}}
        limits:
        - {users: [ann], maxresources: {vcore: 3}, maxapplications: 2}
        - {groups: [staff], maxapplications: 4}
    - {name: spare}
"""


def member(name, application, queue="root.lab.train", **fields):
    user = json.dumps({"user": "ann", "groups": ["staff"]})
    item = pod(name, **{"cpu": 1, "memory": "1Gi", "schedulerName": "yunikorn", **fields})
    item["metadata"]["labels"] = {"applicationId": application, "queue": queue}
    item["metadata"]["annotations"] = {"yunikorn.apache.org/user.info": user}
    return item


def connect(berth):
    return closing(http.client.HTTPConnection(LOOPBACK, berth.port, timeout=60))


def get(berth, path, status=200):
    answer = berth.get(path)
    assert answer[0] == status, answer
    return json.loads(answer[1])


def pick(item, *keys):
    return tuple(item.get(key) for key in keys)


@pytest.fixture
def start(start_berth, tmp_path):
    def start_with(queues=QUEUES):
        (tmp_path / "queues.yaml").write_text(queues)
        return start_berth("--config", tmp_path / "queues.yaml")

    return start_with


def check_cluster(berth):
    (cluster,) = get(berth, "/ws/v1/clusters")
    assert pick(cluster, "partition", "clusterName") == ("default", "kubernetes")
    assert cluster["startTime"] > 10**18
    (partition,) = get(berth, "/ws/v1/partitions")
    assert pick(partition, "name", "totalNodes", "totalContainers") == ("default", 1, 2)
    assert partition["applications"] == {"Running": 1, "Rejected": 1, "total": 2}
    assert partition["nodeSortingPolicy"]["type"] == "binpacking"
    assert partition["capacity"]["usedCapacity"] == {"vcore": 2000, "memory": 2 * GIB, "pods": 2}
    assert partition["capacity"]["utilization"]["vcore"] == 25
    assert get(berth, "/ws/v1/history/apps")[-1]["totalApplications"] == "1"
    assert get(berth, "/ws/v1/history/containers")[-1]["totalContainers"] == "2"
    assert get(berth, "/ws/v1/scheduler/healthcheck")["Healthy"] is True
    assert "berth_leading 1" in berth.get("/ws/v1/metrics")[1]


def check_queues(berth):
    root = get(berth, f"{PARTITION}/queues")
    assert root["maxResource"]["vcore"] == 8000
    assert root["childNames"] == ["root.lab", "root.made", "root.spare"]
    assert [child["queuename"] for child in root["children"]] == root["childNames"]
    lab = get(berth, f"{PARTITION}/queue/root.lab?subtree")
    assert lab == root["children"][0]
    assert "children" not in get(berth, f"{PARTITION}/queue/root.lab")
    (train,) = lab["children"]
    assert train == get(berth, f"{PARTITION}/queue/Root.Lab.Train")
    assert pick(train, "parent", "isLeaf", "isManaged") == ("root.lab", True, True)
    assert pick(train, "maxResource", "headroom") == ({"vcore": 4000}, {"vcore": 2000})
    assert pick(train, "absUsedCapacity", "runningApps", "maxRunningApps") == ({"vcore": 50}, 1, 5)
    assert pick(train, "sortingPolicy", "priorityOffset") == ("fair", 7)
    assert train["pendingResource"]["vcore"] == 3000


def check_applications(berth, uid_of):
    (app,) = get(berth, f"{PARTITION}/applications/active?status=Running")
    assert pick(app, "applicationID", "queueName", "user") == ("app", "root.lab.train", "ann")
    assert {item["allocationKey"] for item in app["allocations"]} == {uid_of("a"), uid_of("b")}
    assert pick(app["allocations"][0], "nodeId", "priority", "applicationId") == ("n1", "0", "app")
    (request,) = app["requests"]
    assert request["allocationTags"]["kubernetes.io/meta/podName"] == "big"
    assert request["allocationTags"]["kubernetes.io/label/queue"] == "root.lab.train"
    assert "root.lab.train" in request["allocationLog"][0]["message"]
    for path in ("application/app", "queue/root.lab.train/application/app"):
        assert get(berth, f"{PARTITION}/{path}")["allocations"] == app["allocations"]
    assert len(get(berth, f"{PARTITION}/queue/root.lab.train/applications")) == 1
    for path in ("queue/root.lab/applications/active", "applications/active?status=new"):
        assert get(berth, f"{PARTITION}/{path}") == []
    (rejected,) = get(berth, f"{PARTITION}/applications/rejected")
    assert rejected["applicationID"] == "lost" and rejected["rejectedMessage"]


def check_nodes(berth, uid_of):
    (only,) = get(berth, f"{PARTITION}/nodes")
    assert only == get(berth, f"{PARTITION}/node/n1")
    cores = [only[key]["vcore"] for key in ("capacity", "allocated", "occupied", "available")]
    assert cores == [8000, 2000, 1000, 5000]
    assert pick(only, "nodeID", "schedulable", "isReserved") == ("n1", True, False)
    assert [item["allocationKey"] for item in only["foreignAllocations"]] == [uid_of("other")]
    (partition,) = get(berth, "/ws/v1/scheduler/node-utilizations")
    (cpu,) = [item["utilization"] for item in partition["utilizations"] if item["type"] == "vcore"]
    assert cpu[2] == {"bucketName": "20-30%", "numOfNodes": 1, "nodeNames": ["n1"]}


def check_usage(berth):
    (user,) = get(berth, f"{PARTITION}/usage/users")
    assert user == get(berth, f"{PARTITION}/usage/user/ann")
    assert pick(user, "userName", "groups") == ("ann", {"app": "staff"})
    leaf = user["queues"]["children"][0]["children"][0]
    assert pick(leaf, "queuePath", "runningApplications") == ("root.lab.train", ["app"])
    assert pick(leaf, "maxResources", "maxApplications") == ({"vcore": 3000}, 2)
    assert leaf["resourceUsage"]["vcore"] == user["queues"]["resourceUsage"]["vcore"] == 2000
    (group,) = get(berth, f"{PARTITION}/usage/groups")
    assert group == get(berth, f"{PARTITION}/usage/group/staff")
    assert group["applications"] == ["app"]


def test_the_routes_show_the_cluster_in_yunikorns_words(cluster, start):
    cluster.create(node("n1", cpu=8), pod("other", cpu=1, nodeName="n1", schedulerName="other"))
    berth = start()
    cluster.create(member("a", "app"), member("b", "app"))
    cluster.wait_bound("b")
    cluster.create(member("big", "app", cpu=3), member("stray", "lost", "root.absent"))
    cluster.wait_unschedulable("big")
    cluster.wait_unschedulable("stray")

    def uid_of(name):
        return cluster.pod(name)["metadata"]["uid"]

    check_cluster(berth)
    check_queues(berth)
    check_applications(berth, uid_of)
    check_nodes(berth, uid_of)
    check_usage(berth)
    dump = get(berth, "/ws/v1/fullstatedump")
    assert dump["queues"] == [get(berth, f"{PARTITION}/queues")]
    assert dump["nodes"][0]["nodesInfo"] == get(berth, f"{PARTITION}/nodes")
    assert len(dump["applications"]) == 2

    for path, kind in {
        "/ws/v1/partition/other/nodes": "Partition",
        f"{PARTITION}/queue/root.no": "Queue",
        f"{PARTITION}/node/no": "Node",
        f"{PARTITION}/application/no.1": "Application",
        f"{PARTITION}/queue/root.spare/application/app": "Application",
        f"{PARTITION}/usage/user/no": "User",
        f"{PARTITION}/usage/group/no": "Group",
    }.items():
        assert pick(get(berth, path, 404), "status_code", "message") == (404, f"{kind} not found")
    for path in ("applications/odd", "applications/active?status=odd"):
        assert get(berth, f"{PARTITION}/{path}", 400)["status_code"] == 400


def test_the_config_reads_back_the_same_and_can_be_validated(start):
    berth = start()
    shown = berth.get("/ws/v1/config")[1]
    assert yaml.safe_load(shown)["partitions"][0]["queues"][0]["submitacl"] == "*"
    assert start(shown).get("/ws/v1/config")[1] == shown
    assert get(berth, f"{PARTITION}/placementrules")[1] == {
        "name": "tag",
        "parameters": {"create": "true", "tagName": "namespace"},
        "filter": {"type": "deny", "userList": ["ann", "bob"]},
        "parentRule": {
            "name": "fixed",
            "parameters": {"create": "false", "queue": "root.made", "qualified": "true"},
        },
    }

    with connect(berth) as client:

        def ask(method, path, body=None, **headers):
            client.request(method, f"/ws/v1/{path}", body, headers)
            return json.load(client.getresponse())

        as_json = ask("GET", "config", Accept="application/json")
        assert as_json["Partitions"][0]["NodeSortPolicy"]["Type"] == "binpacking"
        assert ask("POST", "validate-conf", shown) == {"allowed": True}
        verdict = ask("POST", "validate-conf", QUEUES.replace("vcore: 4", "vcore: lots"))
        assert verdict["allowed"] is False and "lots" in verdict["reason"]
        assert ask("POST", "validate-conf", shown, Origin="http://localhost")["status_code"] == 403


def test_a_pods_life_is_in_the_history_the_batch_and_the_stream(cluster, berth):
    with connect(berth) as client:
        client.request("GET", "/ws/v1/events/stream")
        stream = client.getresponse()
        identity = json.loads(stream.readline())["InstanceUUID"]
        cluster.create(pod("p", cpu=1))
        uid = cluster.pod("p")["metadata"]["uid"]
        cluster.wait_unschedulable("p")
        cluster.create(node("n1"))
        cluster.wait_bound("p")
        (app,) = get(berth, f"{PARTITION}/applications/active")
        assert get(berth, f"{PARTITION}/application/{app['applicationID']}") == app
        cluster.set_phase("p", "Succeeded")
        records = [json.loads(stream.readline()) for _ in range(8)]

    events = get(berth, "/api/v1/events")
    assert [pick(event, "id", "type", "object", "node") for event in events["items"]] == [
        (1, "JobAdded", "default", None),
        (2, "Submitted", "default/p", None),
        (3, "Waiting", "default/p", None),
        (4, "NodeAdded", "n1", "n1"),
        (5, "Scheduled", "default/p", "n1"),
        (6, "JobStarted", "default", None),
        (7, "Ended", "default/p", "n1"),
        (8, "JobEnded", "default", None),
    ]
    for query, ids in {"limit=2": [7, 8], "after=2&limit=2": [3, 4], "after=8": []}.items():
        page = get(berth, f"/api/v1/events?{query}")
        assert ([event["id"] for event in page["items"]], page["last"]) == (ids, max(ids or [8]))
    assert get(berth, "/api/v1/events?after=99") == events
    assert "after" in get(berth, "/api/v1/events?after=x", 400)["error"]

    codes = pick(records[4], "type", "eventChangeType", "eventChangeDetail")
    assert codes == (2, 2, 200)
    assert pick(records[4], "objectID", "referenceID") == (app["applicationID"], uid)
    assert records[4]["resource"]["resources"]["vcore"] == {"value": 1000}
    batch = {"InstanceUUID": identity, "LowestID": 0, "HighestID": 7, "EventRecords": records}
    assert get(berth, "/ws/v1/events/batch") == batch
    assert get(berth, "/ws/v1/events/batch?start=2&count=3")["EventRecords"] == records[2:5]
    assert get(berth, "/ws/v1/events/batch?start=8")["EventRecords"] is None
    assert get(berth, "/ws/v1/events/batch?count=0", 400)["status_code"] == 400
    (completed,) = get(berth, f"{PARTITION}/applications/completed")
    assert completed["applicationID"] == app["applicationID"]


def test_an_old_client_gets_a_sliced_answer_whole(cluster, start_berth):
    labels = {f"label-{i}": 60 * "x" for i in range(100)}
    nodes = [node(f"n{i}") for i in range(30)]
    for item in nodes:
        item["metadata"]["labels"] = labels
    cluster.create_many(nodes)
    with socket.create_connection((LOOPBACK, start_berth().port), timeout=60) as client:
        client.sendall(f"GET {PARTITION}/nodes HTTP/1.0\r\nConnection: keep-alive\r\n\r\n".encode())
        response = http.client.HTTPResponse(client)
        response.begin()
        assert [item["attributes"] for item in json.load(response)] == 30 * [labels]


def test_streams_are_bounded_and_a_closed_one_frees_its_place(berth):
    def open_stream():
        client = http.client.HTTPConnection(LOOPBACK, berth.port, timeout=60)
        client.request("GET", "/ws/v1/events/stream")
        return client.getresponse()

    streams = [open_stream() for _ in range(33)]
    assert [stream.status for stream in streams] == 32 * [200] + [503]
    streams[0].close()
    wait_until(lambda: open_stream().status == 200, "a place to come free")
