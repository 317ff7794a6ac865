"""Runs berth on a real API server with the manifests of one folder, and shows what it did."""

import argparse
import signal
import sys
import tempfile
import textwrap
import time
from collections import Counter
from pathlib import Path
from typing import Iterator

import yaml

from harness import Berth, Cluster, ControlPlane, Object, condition, node_of, wait_until
from harness.capacity import allocatable, usage_by_node
from harness.objects import GPU

WORKLOAD = "demo/workload"
WIDTH = 100
TURN_SECONDS = 20
USED, FREE = ("█", "·") if sys.stdout.encoding.lower() == "utf-8" else ("#", ".")


def pods_of(workload: Object) -> Iterator[Object]:
    """Stands in for the Job and Deployment controllers, which the demo does not run."""
    name, spec = workload["metadata"]["name"], workload["spec"]
    metadata = spec["template"].get("metadata", {})
    for index in range(spec.get("replicas", spec.get("parallelism", 1))):
        labels = {**metadata.get("labels", {}), WORKLOAD: name}
        yield {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {**metadata, "name": f"{name}-{index}", "labels": labels},
            "spec": spec["template"]["spec"],
        }


def objects_in(folder: Path) -> Iterator[Object]:
    for path in sorted(folder.glob("*.yaml")):
        for item in yaml.safe_load_all(path.read_text()):
            yield from pods_of(item) if item["kind"] in ("Deployment", "Job") else [item]


def workload_of(pod: Object) -> str:
    return str(pod["metadata"].get("labels", {}).get(WORKLOAD, pod["metadata"]["name"]))


def wait_decided(cluster: Cluster) -> None:
    wait_until(lambda: all(map(condition, cluster.api.items("Pod"))), "a decision on every pod")


def show(cluster: Cluster) -> None:
    pods = [pod for pod in cluster.api.items("Pod") if pod["status"]["phase"] != "Succeeded"]
    usage = usage_by_node(pods)
    print(f"\n  {'NODE':8}{'GPUS':15}{'CPUS':8}PODS")
    for node in cluster.api.items("Node"):
        name, room = node["metadata"]["name"], allocatable(node)
        used, total = int(usage[name].get(GPU, 0)), int(room.get(GPU, 0))
        gpus = f"{USED * used + FREE * (total - used):9}{used}/{total}" if total else ""
        cpus = f"{float(usage[name].get('cpu', 0)):g}/{room['cpu']}"
        counts = Counter(workload_of(pod) for pod in pods if node_of(pod) == name)
        summary = ", ".join(f"{count} {workload}" for workload, count in counts.items())
        print(f"  {name:8}{gpus:15}{cpus:8}{summary}".rstrip())
    waiting = {workload_of(pod): condition(pod) for pod in pods if not node_of(pod)}
    for workload, scheduled in waiting.items():
        cause = f"{workload} waits: {scheduled.get('message')}"
        print("\n" + textwrap.fill(cause, WIDTH, initial_indent="  ", subsequent_indent="  "))
    if faults := cluster.over_capacity():
        raise RuntimeError(f"nodes are over capacity: {faults}")


def finish_workload(cluster: Cluster, name: str) -> None:
    for pod in cluster.api.items("Pod", labelSelector=f"{WORKLOAD}={name}"):
        cluster.set_phase(pod["metadata"]["name"], "Succeeded")
    wait_until(lambda: all(map(node_of, cluster.api.items("Pod"))), "the other gang to start")


def submit_again(cluster: Cluster, example: Path, name: str) -> None:
    for pod in cluster.api.items("Pod", labelSelector=f"{WORKLOAD}={name}"):
        cluster.delete_pod(pod["metadata"]["name"])
    for item in objects_in(example):
        if item["kind"] == "Pod" and workload_of(item) == name:
            cluster.api.create(item)


def keep_busy(cluster: Cluster, example: Path) -> None:
    """Gives the page something to show, until the user interrupts."""

    def announce(news: str) -> None:
        print(f"  {time.strftime('%H:%M:%S')}  {news}", flush=True)
        time.sleep(TURN_SECONDS)

    while True:
        submit_again(cluster, example, "pretrain")
        announce("pretrain is submitted again, and evicts evaluate")
        submit_again(cluster, example, "evaluate")
        announce("evaluate's pods end, so pretrain starts; evaluate is submitted again, and waits")
        finish_workload(cluster, "pretrain")
        announce("pretrain finishes, and evaluate starts")


def main(example: Path, stay: bool) -> None:
    print("Starting etcd and kube-apiserver on loopback", flush=True)
    with tempfile.TemporaryDirectory(prefix="berth-demo-") as name:
        with ControlPlane(Path(name)) as plane:
            cluster = Cluster(plane.api)
            cluster.create(*objects_in(example))
            nodes, pods = len(plane.api.items("Node")), len(plane.api.items("Pod"))
            print(f"Loaded {nodes} nodes and {pods} pods from {example}")

            print("Starting berth run. The gangs pretrain and evaluate want the A100s", flush=True)
            berth = Berth(plane.kubeconfig, plane.folder / "berth.log")
            try:
                berth.wait_ready(berth.is_ready)
                wait_decided(cluster)
                show(cluster)
                print("\npretrain finishes, and all of evaluate starts", flush=True)
                finish_workload(cluster, "pretrain")
                show(cluster)
                if stay:
                    print(f"\nThe page is at {berth.url}/ until you press Ctrl-C.", flush=True)
                    keep_busy(cluster, example)
            finally:
                berth.finish()
    print(f"\nStopped and cleaned up. With no cluster: build/berth plan -f {example}")
    print("To look at berth's page: make demo STAY=1")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("example", type=Path)
    parser.add_argument("--stay", action="store_true", help="stay up, and print the page's address")
    arguments = parser.parse_args()
    try:
        main(arguments.example, arguments.stay)
    except KeyboardInterrupt:
        print("\nInterrupted. Stopped and cleaned up.", file=sys.stderr)
        sys.exit(128 + signal.SIGINT)
