"""One control plane for the whole run; an empty cluster and a fresh berth for each test."""

import math
import uuid

import pytest

from harness import Berth, Cluster, ControlPlane
from harness.proxy import ApiProxy


@pytest.fixture
def lease():
    """lease(seconds) gives the flags for a Lease of this test's own, with that renew deadline and
    the other times in the proportions of the defaults."""
    name = f"test-{uuid.uuid4().hex}"

    def flags(seconds=2):
        return (
            f"--lease-name={name}",
            f"--lease-duration={math.ceil(1.5 * seconds)}s",
            f"--lease-renew-deadline={seconds}s",
            f"--lease-retry-period={200 * seconds}ms",
        )

    flags.name = name
    return flags


@pytest.fixture(scope="session")
def control_plane(tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("control-plane")) as plane:
        yield plane


@pytest.fixture
def cluster(control_plane):
    scenario = Cluster(control_plane.api)
    yield scenario
    if control_plane.api_server.status is not None:
        control_plane.start_api_server()
    scenario.clear()


@pytest.fixture
def proxy(control_plane):
    with ApiProxy(control_plane) as server:
        yield server


@pytest.fixture
def start_berth(control_plane, cluster, tmp_path):
    """start_berth(*flags) runs berth, as the chart's ServiceAccount, and waits until it is ready.
    After the test, each one must pass its audit and exit cleanly. It depends on cluster so that it
    ends before the clean-up."""
    started = []

    def start(*flags, kubeconfig=control_plane.account.kubeconfig, environment=None, wait=True):
        log_path = tmp_path / f"berth-{len(started)}.log"
        process = Berth(kubeconfig, log_path, *flags, environment=environment)
        started.append(process)
        if wait:
            process.wait_ready(process.is_ready)
        return process

    yield start
    try:
        for process in started:
            process.finish()
    finally:
        for process in started:
            process.kill()
            # pytest shows this only for a test that failed.
            print(f"{process.log_path.name}:\n{process.log()}")


@pytest.fixture
def berth(start_berth):
    return start_berth()
