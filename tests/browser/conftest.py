"""One browser, and one berth on a small busy cluster, for all the tests. A test that adds objects
does so through `extra`, which takes them away again."""

import pytest

from browser import Page
from harness import Berth, Cluster, ControlPlane, node, pod

RACK = "example.com/rack"
ZONE = "topology.kubernetes.io/zone"

POLICY = """
apiVersion: berth.dev/v1
kind: Policy
reservation: {delay: 100ms}
queues:
  - name: research
    guaranteed: {nvidia.com/gpu: 16}
    maximum: {nvidia.com/gpu: 48}
    children:
      - {name: language}
      - {name: vision}
  - name: reports
    maximum: {cpu: 2}
"""


def gang(name, queue, size, nodes=()):
    labels = {"berth.dev/gang": name, "berth.dev/queue": queue}
    annotations = {"berth.dev/min-members": str(size)}
    members = [
        pod(f"{name}-{index}", cpu=1, gpus=8, labels=labels, annotations=annotations)
        for index in range(size)
    ]
    for member, name in zip(members, nodes):
        member["spec"]["nodeName"] = name
    return members


def machine(name, rack, gpus=8):
    return node(name, cpu=8, gpus=gpus, labels={RACK: rack, ZONE: "east"})


@pytest.fixture(scope="session")
def plane(tmp_path_factory):
    """train fills three of the four GPU nodes, tune needs two, and report is over its quota."""
    with ControlPlane(tmp_path_factory.mktemp("control-plane")) as started:
        Cluster(started.api).create(
            machine("a-1", "a"),
            machine("a-2", "a"),
            machine("b-1", "b"),
            machine("b-2", "b"),
            machine("c-1", "c", gpus=0),
            *gang("train", "root.research.language", 3, nodes=("a-1", "a-2", "b-1")),
            *gang("tune", "root.research.vision", 2),
            pod("report", cpu=3, labels={"berth.dev/queue": "root.reports"}),
        )
        (started.folder / "policy.yaml").write_text(POLICY)
        yield started


@pytest.fixture(scope="session")
def berth(plane):
    policy = plane.folder / "policy.yaml"
    process = Berth(plane.account.kubeconfig, plane.folder / "berth.log", "--config", policy)
    try:
        process.wait_ready(process.is_ready)
        yield process
    finally:
        process.finish()


@pytest.fixture
def extra(plane):
    """extra(*objects) creates them for the length of the test."""
    created = []

    def create(*items):
        created.extend(items)
        plane.api.create_many(items)

    yield create
    for item in created:
        plane.api.delete(item["kind"], item["metadata"]["name"], grace_seconds=0)


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    started = Page(tmp_path_factory.mktemp("chromium"))
    yield started
    started.driver.quit()


@pytest.fixture
def page(chromium, berth):
    """The page, loaded. It must throw nothing, and stay within its content security policy."""
    chromium.prefer("light")
    chromium.open(berth.url)
    chromium.wait_text("#node-count")
    yield chromium
    chromium.run("localStorage.clear(); sessionStorage.clear()")
    assert chromium.complaints() == []
