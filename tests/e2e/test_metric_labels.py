"""A series for each job would grow without bound in whatever scrapes berth."""

from harness import node, pod


def test_no_metric_names_a_job(cluster, start_berth):
    cluster.create(node("n1", cpu=2))
    berth = start_berth()
    jobs = {
        "ephemeral-bare": ({}, {}),
        "ephemeral-app": ({"applicationId": "ephemeral-app"}, {}),
        "ephemeral-gang": ({"berth.dev/gang": "ephemeral-gang"}, {"berth.dev/min-members": "1"}),
    }
    for name, (labels, annotations) in jobs.items():
        for suffix, cpu in (("runs", "100m"), ("waits", 3)):
            cluster.create(pod(f"{name}-{suffix}", cpu=cpu, labels=labels, annotations=annotations))
    for name in jobs:
        cluster.wait_bound(f"{name}-runs")
        cluster.wait_unschedulable(f"{name}-waits")

    status, metrics = berth.get("/metrics")
    assert status == 200 and "berth_" in metrics
    assert "ephemeral-" not in metrics
