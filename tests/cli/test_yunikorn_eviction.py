"""Who is evicted under YuniKorn's configuration."""

from collections import Counter

import pytest

import manifests
from configs import queue, yunikorn
from test_yunikorn_queues import outcome, own_keys, tally, tasks


def tenants(lender=None, **partition):
    """A full parent, in which two queues have guarantees, behind a fence that leaves one out."""
    share = {"vcore": 3}
    inside = [
        queue("plain", least=share),
        queue("high", least=share, properties={"priority.offset": "100"}),
        queue("lender", properties=lender),
    ]
    fenced = queue("in", *inside, properties={"preemption.policy": "fence"})
    return yunikorn(queue("org", fenced, queue("out"), most={"vcore": 10}), **partition)


def tenant(name, count=5, application=None, **fields):
    path = "root.org.out" if name == "out" else f"root.org.in.{name}"
    return tasks(application or name, count, path, **fields)


@pytest.mark.parametrize(
    ("config", "holder", "claimant", "priority", "victims"),
    [
        pytest.param(tenants(), "lender", "plain", 0, 3, id="up to the claimant's guarantee"),
        pytest.param(tenants(), "plain", "high", 0, 2, id="down to the victim's guarantee"),
        pytest.param(tenants(), "high", "plain", 0, 0, id="not from a higher offset"),
        pytest.param(tenants(), "high", "plain", 500, 2, id="priority outweighs an offset"),
        pytest.param(tenants(), "plain", "lender", 500, 0, id="not by priority alone"),
        pytest.param(tenants(), "out", "plain", 0, 0, id="not beyond the fence"),
        pytest.param(
            tenants({"preemption.policy": "disabled"}), "lender", "plain", 0, 0, id="disabled"
        ),
        pytest.param(tenants(preemption={"enabled": False}), "lender", "plain", 0, 0, id="off"),
    ],
)
def test_reclaim(berth, config, holder, claimant, priority, victims):
    running = tenant("out", nodeName="n1") + tenant(holder, application="held", nodeName="n1")
    result = outcome(berth, config, *running, *tenant(claimant, 6, priority=priority))

    assert tally(result["evicted"]) == Counter(held=victims)
    assert tally(result["placed"]) == Counter({claimant: victims})


def test_drivers_and_reluctant_pods_go_last(berth):
    reluctant = {"allow-preemption": "false"}
    careful = manifests.priority_class("careful", 0)
    careful["metadata"]["annotations"] = own_keys(reluctant)
    willing = tenant("lender", 3, "willing", nodeName="n1")
    [driver] = tenant("lender", 1, "driver", nodeName="n1")
    driver["metadata"]["labels"] |= {"spark-role": "driver"}
    spared = [
        driver,
        *tenant("lender", 3, "marked", nodeName="n1", keys=reluctant),
        *tenant("lender", 3, "classed", nodeName="n1", priorityClassName="careful"),
    ]
    result = outcome(berth, tenants(), careful, *willing, *spared, *tenant("plain"))

    assert tally(result["evicted"]) == {"willing": 3}
