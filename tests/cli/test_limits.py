"""Input past the limits in docs/limits.md is refused, in bounded memory."""

import base64
import gzip
import json
import os
import subprocess

import pytest
from configs import queue, yunikorn
from manifests import node, pod, workload

MIB = 1 << 20
# With room for the sanitizers' own needs.
SMALL = 256 * MIB
ONE_TREE = 640 * MIB

PLAN = ("plan", "-f")
CHECK = ("check", "--config")
RUN = ("run", "--listen", "127.0.0.1:0", "--kubeconfig")


def run(berth, verb, text):
    """The exit status, standard error and peak memory."""
    (berth.folder / "input").write_text(text)
    with subprocess.Popen(
        [berth.path, *verb, "input"],
        cwd=berth.folder,
        env=berth.environment(ASAN_OPTIONS="quarantine_size_mb=1"),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        said = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    return os.waitstatus_to_exitcode(status), said, usage.ru_maxrss * 1024


def assert_refused(berth, verb, text, cause, memory=SMALL):
    status, said, peak = run(berth, verb, text)
    assert status == 2, said
    assert "input:" in said
    assert cause in said
    assert peak < memory


def laughs():
    return "a0: &a0 x\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60))


def aliased_depth():
    return f"a: &a {'[' * 150}1{']' * 150}\nb: {'[' * 150}*a{']' * 150}"


@pytest.mark.parametrize("verb", [PLAN, CHECK, RUN], ids=lambda verb: verb[0])
@pytest.mark.parametrize(
    "make, cause",
    [
        (lambda: "[" * 100000 + "]" * 100000, "nested too deeply"),
        (lambda: '{"a":' * 100000, "nested too deeply"),
        (lambda: "- " * 100000, "nested too deeply"),
        (aliased_depth, "nested too deeply"),
        (laughs, "aliases expand to too much data"),
    ],
)
def test_depth_and_aliases(berth, verb, make, cause):
    assert_refused(berth, verb, make(), cause)


def test_aliases_inside_a_config_map(berth):
    config_map = {"kind": "ConfigMap", "data": {"scheduler.conf": laughs()}}
    assert_refused(berth, CHECK, json.dumps(config_map), "aliases expand to too much data")


def test_the_size_of_one_object(berth):
    text = '{"spec": [' + "0," * (10 * MIB) + "0]}"
    assert_refused(berth, PLAN, text, "more than 256 MiB", ONE_TREE)


def test_the_anchors_of_a_list_count_towards_its_size(berth):
    first = f"- {{apiVersion: v1, kind: Other, data: &big {'x' * 4 * MIB}}}\n"
    items = [f"- {{apiVersion: v1, kind: Other, data: &a{i} [*big]}}\n" for i in range(1000)]
    assert_refused(berth, PLAN, "".join(["items:\n", first, *items]), "256 MiB", ONE_TREE)


def test_what_gzip_unpacks_to(berth):
    packed = base64.b64encode(gzip.compress(b" " * MIB) * 2048).decode()
    config_map = {
        "kind": "ConfigMap",
        "metadata": {"name": "yunikorn-configs"},
        "binaryData": {"queues.yaml.gz": packed},
    }
    assert_refused(berth, CHECK, json.dumps(config_map), "unpacks to more than 64 MiB")


def test_the_size_of_a_credential(berth):
    (berth.folder / "huge").touch()
    os.truncate(berth.folder / "huge", 1024 * MIB)
    cluster = {"server": "https://127.0.0.1:0", "certificate-authority": "huge"}
    config = {
        "current-context": "c",
        "contexts": [{"name": "c", "context": {"cluster": "c"}}],
        "clusters": [{"name": "c", "cluster": cluster}],
    }
    assert_refused(berth, RUN, json.dumps(config), "larger than 4 MiB")


def test_replicas_add_up_over_workloads(berth):
    workloads = [workload("Deployment", f"d{i}", replicas=1000000) for i in range(3)]
    assert_refused(berth, PLAN, json.dumps(workloads), "the limit is 2000000")


def amounts(count):
    return {f"example.com/r{i}": 1 for i in range(count)}


def custom(group, kind, **spec):
    return {"apiVersion": group, "kind": kind, "metadata": {"name": "a"}, "spec": spec}


def policy(**fields):
    return {"apiVersion": "berth.dev/v1", "kind": "Policy", **fields}


def spread(count):
    constraint = {"maxSkew": 1, "whenUnsatisfiable": "ScheduleAnyway"}
    return [constraint | {"topologyKey": f"k{i}"} for i in range(count)]


def greedy_pod(count):
    limits = {"cpu": 1, "memory": 1} | amounts(count - 2)
    return pod("a", containers=[{"name": "c", "resources": {"limits": limits}}])


def spread_pod(count):
    return pod("a", topologySpreadConstraints=spread(count))


def spread_profile(count):
    return policy(profiles=[{"name": "p", "defaultSpread": {"constraints": spread(count)}}])


def rich_node(count):
    return node() | {"status": {"allocatable": amounts(count)}}


def own_queue(count):
    return policy(queues=[{"name": "q", "maximum": amounts(count)}])


def volcano_queue(count):
    return custom("scheduling.volcano.sh/v1beta1", "Queue", capability=amounts(count))


def yunikorn_queue(count):
    return yunikorn(queue("q", most=amounts(count)))


def gang_minimum(count):
    return custom("scheduling.volcano.sh/v1beta1", "PodGroup", minMember=count)


def kubernetes_levels(count):
    return custom(
        "scheduling.k8s.io/v1alpha2",
        "PodGroup",
        schedulingPolicy={"gang": {"minCount": 1}},
        schedulingConstraints={"topology": [{"key": f"k{i}"} for i in range(count)]},
    )


def godel_levels(count):
    affinity = {"podGroupAffinity": {"required": [{"topologyKey": f"k{i}"} for i in range(count)]}}
    group = "scheduling.godel.kubewharf.io/v1alpha1"
    return custom(group, "PodGroup", minMember=1, affinity=affinity)


@pytest.mark.parametrize(
    "verb, make, most",
    [
        (PLAN, greedy_pod, 256),
        (PLAN, spread_pod, 64),
        (CHECK, spread_profile, 64),
        (PLAN, rich_node, 1024),
        (CHECK, own_queue, 1024),
        (PLAN, volcano_queue, 1024),
        (CHECK, yunikorn_queue, 1024),
        (PLAN, gang_minimum, 100000),
        (PLAN, kubernetes_levels, 16),
        (PLAN, godel_levels, 16),
    ],
)
def test_a_count_may_reach_its_limit_but_not_pass_it(berth, verb, make, most):
    status, said, _ = run(berth, verb, json.dumps(make(most)))
    assert status == 0, said
    assert_refused(berth, verb, json.dumps(make(most + 1)), f"at most {most}")


def test_a_long_list_with_no_limit_takes_memory_in_proportion(berth):
    names = [f"s{i}" for i in range(12000)]
    status, said, peak = run(berth, CHECK, json.dumps(policy(schedulerNames=names)))
    assert status == 0, said
    assert peak < SMALL
