"""`berth replay` on small made-up traces, whose results are worked out by hand."""

import csv
import json
import random
import re
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "trace"
GPU = "nvidia.com/gpu"
FILES = ("--nodes", "nodes.csv", "--pods", "pods.csv")


def node(name="n", gpu=1, model="T4", cpu=8000):
    return {"sn": name, "cpu_milli": cpu, "memory_mib": 1024, "gpu": gpu, "model": model}


def pod(name, gpus=1, share=1000, at=0, run=100, cpu=1000, **more):
    asks = {"cpu_milli": cpu, "memory_mib": 128, "num_gpu": gpus, "gpu_milli": share}
    return {"name": name, **asks, "creation_time": at, "deletion_time": at + run, **more}


def write_trace(berth, nodes, pods):
    for name, rows in (("nodes.csv", nodes), ("pods.csv", pods)):
        with (berth.folder / name).open("w", newline="") as file:
            writer = csv.DictWriter(file, list({key: 0 for row in rows for key in row}))
            writer.writeheader()
            writer.writerows(rows)


def policy(berth, name="policy.yaml", **settings):
    return berth.write(name, {"apiVersion": "berth.dev/v1", "kind": "Policy", **settings})


def replay(berth, nodes, pods, *flags):
    write_trace(berth, nodes, pods)
    return berth.json("replay", *FILES, *flags)


def fill(berth, nodes, pods, *flags):
    result = replay(berth, nodes, pods, "--fill", *flags)
    assert list(result) == ["placed"]
    return {name_of(entry): (entry["node"], entry["gpus"]) for entry in result["placed"]}


def name_of(entry):
    return entry["pod"].split("/", 1)[1]


def runs(result):
    return {name_of(entry): (entry["start"], entry["end"]) for entry in result["finished"]}


def causes(result):
    return {name_of(entry): (entry["reason"], entry["message"]) for entry in result["pending"]}


def rows(text):
    return [" ".join(line.split()) for line in text.splitlines()]


# A fill


def test_a_fill_gives_pod_node_and_devices(berth):
    result = replay(berth, [node(gpu=2)], [pod("a", 2), pod("b", 0, 0)], "--fill")
    assert result == {
        "placed": [
            {"pod": "default/a", "node": "n", "gpus": [0, 1]},
            {"pod": "default/b", "node": "n", "gpus": []},
        ]
    }


def test_a_fraction_must_fit_on_one_device(berth):
    shares = {"a": 600, "b": 600, "c": 600, "d": 400}
    placed = fill(berth, [node(gpu=2)], [pod(name, 1, share) for name, share in shares.items()])
    assert list(placed) == ["a", "b", "d"]
    assert placed["a"] != placed["b"]


def test_a_dropped_pod_evicts_and_reserves_nothing(berth):
    pods = [pod("a"), pod("big", 2, priority=9), pod("b", at=9999)]
    assert list(fill(berth, [node(gpu=2)], pods)) == ["a", "b"]


def test_gpu_spec_names_whole_models(berth):
    nodes = [node("long", model="A100"), node("short", model="A10")]
    pods = [pod("a", gpu_spec="G2 | A10"), pod("b", gpu_spec="A10"), pod("c", gpu_spec="nan")]
    assert fill(berth, nodes, pods) == {"a": ("short", [0]), "c": ("long", [0])}


def test_a_node_takes_any_number_of_pods(berth):
    pods = [pod(i, 1, 2, cpu=1, memory_mib=1) for i in range(501)]
    assert len(fill(berth, [node()], pods)) == 500


def test_a_fill_takes_a_gang_whole_or_drops_it(berth):
    pods = [pod(name, gang=name[0]) for name in ("x1", "y1", "x2", "y2")] + [pod("lone")]
    assert list(fill(berth, [node(gpu=3)], pods)) == ["x1", "x2", "lone"]


def random_trace(seed):
    dice = random.Random(seed)
    nodes = [node(f"n{i}", dice.choice([1, 2, 4]), cpu=16000) for i in range(8)]
    pods = []
    for i in range(150):
        gpus = dice.choice([0, 1, 1, 1, 2])
        share = dice.choice([250, 400, 700, 1000]) if gpus == 1 else 1000
        times = {"at": dice.randrange(500), "run": dice.randrange(300)}
        more = {"priority": dice.randrange(3), "queue": dice.choice("ab")}
        pods.append(pod(f"p{i}", gpus, share, **times, **more))
    return nodes, pods


def test_a_fill_does_not_look_ahead(berth):
    nodes, pods = random_trace(1)
    whole = fill(berth, nodes, pods)
    early = {row["name"] for row in pods[:25]}
    assert fill(berth, nodes, pods[:25]) == {name: whole[name] for name in early & set(whole)}


def test_the_tables_of_a_fill(berth):
    write_trace(berth, [node(gpu=2)], [pod("a", 1, 600), pod("b", 2), pod("c")])
    shown = rows(berth.run("replay", *FILES, "--fill").stdout)
    assert "180% 80.00%" in shown
    assert "default 2 1 80.00% 0.40 25.00% 25.00%" in shown
    assert any(row.startswith("Unschedulable 1 b: 0/1 nodes") for row in shown)


# Time


def test_pods_wait_their_turn(berth):
    pods = [pod("b", at=1010, run=50), pod("a", at=1000), pod("c", 1, 500, at=1020, run=50)]
    result = replay(berth, [node()], pods)
    assert runs(result) == {"a": (0, 100), "b": (100, 150), "c": (150, 200)}
    assert result["end"] == 200
    assert result["allocation"]["mean"] == {"gpu": 87.5, "cpu": 12.5, "memory": 12.5}
    assert result["allocation"]["peak"]["gpu"] == 100
    timeline = {entry["from"]: entry for entry in result["allocation"]["timeline"]}
    assert [timeline[at]["waiting"] for at in (0, 10, 20, 100, 150)] == [0, 1, 2, 1, 0]
    assert [timeline[at]["allocated"]["gpu"] for at in (149, 150)] == [100, 50]
    waits = {"mean": 73.333, "p50": 90, "p90": 130, "p99": 130, "max": 130}
    assert result["waits"]["all"] == {"pods": 3, "finished": 3, **waits}
    by_size = {entry["name"]: entry["mean"] for entry in result["waits"]["bySize"]}
    assert by_size == {"under 1 GPU": 130, "1 GPU": 45}


def test_a_victim_starts_again_and_its_work_is_lost(berth):
    pods = [
        pod("low", 2, cpu=3000, queue="batch"),
        pod("high", at=30, run=20, priority=5, queue="web"),
    ]
    result = replay(berth, [node(gpu=2)], pods)
    assert runs(result) == {"low": (50, 150), "high": (30, 50)}
    lost = {"evictions": 1, "pods": 1, "gpuSeconds": 60, "cpuSeconds": 90}
    by_queue = [{"name": "root.batch", **lost}]
    assert result["lost"] == {**lost, "gpuPercent": 21.429, "byQueue": by_queue}  # 60 of 280
    waits = {entry["name"]: entry["max"] for entry in result["waits"]["byQueue"]}
    assert waits == {"root.batch": 20, "root.web": 0}


def test_the_clock_stops_for_the_engines_timers(berth):
    config = policy(berth, preemption={"delay": "7s"})
    pods = [pod("low"), pod("high", at=30, run=20, priority=5)]
    assert runs(replay(berth, [node()], pods, "--config", config))["high"] == (37, 57)


def chase(berth, claimants, *more):
    """One pod flees from node to node, as each one's claimant in turn comes to evict."""
    config = policy(
        berth,
        preemption={"delay": "1000s"},
        reservation={"enabled": False},
        profiles=[{"name": "default", "scores": []}],  # the first node with room wins
    )
    nodes = [node(f"n{i:03}", gpu=2, model=f"m{i}") for i in range(claimants + 1)]
    pods = [pod(f"fixed{i}", run=5000, gpu_spec=f"m{i}") for i in range(claimants + 1)]
    pods.append(pod("chased", at=1, run=5000))
    pods += [
        pod(f"claimant{i}", 2, at=2 + i, run=5000, priority=5, gpu_spec=f"m{i}")
        for i in range(claimants)
    ]
    return replay(berth, nodes, [*pods, *more], "--config", config)


def evictions_of(result, name):
    return next(entry["evictions"] for entry in result["finished"] if name_of(entry) == name)


def test_a_pod_is_given_up_at_its_hundredth_eviction_while_none_arrives_or_ends(berth):
    assert evictions_of(chase(berth, 99), "chased") == 99
    message = "it was evicted again and again while no pod arrived or ended"
    assert causes(chase(berth, 100)) == {"chased": ("EvictedInALoop", message)}
    assert evictions_of(chase(berth, 100, pod("newcomer", 0, 0, at=1050)), "chased") == 100


def test_a_gang_starts_together_and_is_sized_as_one(berth):
    pods = [pod("lone", run=40), pod("g0", at=1, gang="g"), pod("g1", at=2, run=10, gang="g")]
    result = replay(berth, [node(gpu=2)], pods)
    assert runs(result) == {"lone": (0, 40), "g0": (40, 140), "g1": (40, 50)}
    assert [entry["name"] for entry in result["waits"]["bySize"]] == ["1 GPU", "up to 4 GPUs"]


def test_a_gangs_rows_with_no_queue_are_one_with_those_in_the_default_queue(berth):
    pods = [pod(i, gang="g", queue="default" if i % 2 else "") for i in range(4)]
    assert runs(replay(berth, [node(gpu=2)], pods)) == {}
    assert runs(replay(berth, [node(gpu=4)], pods)) == {str(i): (0, 100) for i in range(4)}


def test_an_evicted_gang_returns_without_its_finished_members(berth):
    pods = [pod(f"g{run}", run=run, gang="g") for run in (10, 100, 200)]
    result = replay(berth, [node(gpu=3)], [*pods, pod("high", 3, at=50, run=5, priority=1)])
    assert runs(result) == {"g10": (0, 10), "g100": (55, 155), "g200": (55, 255), "high": (50, 55)}


def test_a_gang_may_start_below_its_size(berth):
    pods = [pod(f"g{i}", gang="g", min_members=2) for i in range(3)]
    starts = sorted(start for start, _ in runs(replay(berth, [node(gpu=2)], pods)).values())
    assert starts == [0, 0, 100]


def test_it_ends_and_says_why_some_pods_never_ran(berth):
    pods = [
        pod("fine"),
        pod("huge", 8),
        pod("short", gang="g", min_members=2),
        pod("capped", 2, queue="small"),
    ]
    config = policy(berth, queues=[{"name": "small", "maximum": {GPU: 1}}])
    result = replay(berth, [node(gpu=2)], pods, "--config", config)
    found = causes(result)
    assert (runs(result), result["end"]) == ({"fine": (0, 100)}, 100)
    assert found["huge"][1].endswith(f"It asks for 8 {GPU}, and the largest node has 2.")
    assert found["short"][0] == "WaitingForMembers"
    message = f"queue root.small allows no more {GPU}: used 0, max 1, asked 2"
    assert found["capped"] == ("QueueQuota", message)
    assert "Pods that never finished" in berth.run("replay", *FILES, "--config", config).stdout


@pytest.mark.parametrize("seed", range(3))
def test_no_device_is_overbooked_and_runs_repeat(berth, seed):
    nodes, pods = random_trace(seed)
    result = replay(berth, nodes, pods)
    assert result == replay(berth, nodes, pods)
    assert result["lost"]["evictions"]
    assert len(result["finished"]) == len(pods)
    shares = {row["name"]: row["gpu_milli"] for row in pods}
    for moment in {entry["start"] for entry in result["finished"]}:
        booked = Counter()
        for entry in result["finished"]:
            if entry["start"] <= moment < entry["end"]:
                for gpu in entry["gpus"]:
                    booked[entry["node"], gpu] += shares[name_of(entry)]
        assert max(booked.values(), default=0) <= 1000


def test_speedup_brings_arrivals_closer(berth):
    result = replay(berth, [node(gpu=2)], [pod("a"), pod("b", at=500)], "--speedup", "8")
    assert runs(result) == {"a": (0, 100), "b": (62.5, 162.5)}


def test_node_percent_keeps_some_of_each_kind(berth):
    nodes = [node(f"t{i}") for i in range(4)] + [node("a0", model="A10")]
    placed = fill(berth, nodes, [pod(i) for i in range(5)], "--node-percent", "50")
    assert {name for name, _ in placed.values()} == {"t0", "t2", "a0"}


# Policies


def test_a_quota_is_in_whole_gpus_and_counts_fractions(berth):
    config = policy(berth, queues=[{"name": "q", "maximum": {GPU: 2}}])
    pods = [pod(i, 1, 500, queue="q") for i in range(5)]
    assert len(fill(berth, [node(gpu=4)], pods, "--config", config)) == 4


def test_a_cause_tells_fractions_of_gpus_and_leaves_other_amounts_alone(berth):
    config = policy(berth, queues=[{"name": "q", "maximum": {GPU: 2}}])
    pods = [pod(i, 1, 750, queue="q") for i in range(3)] + [pod("huge", 8, cpu=9000)]
    write_trace(berth, [node(gpu=4)], pods)
    told = " ".join(berth.run("replay", *FILES, "--fill", "--config", config).stdout.split())
    assert f"allows no more {GPU}: used 1.5, max 2, asked 0.75" in told
    assert "It asks for 9 cpu, and the largest node has 8." in told
    assert f"It asks for 8 {GPU}, and the largest node has 4." in told


def test_a_guarantee_is_in_whole_gpus(berth):
    queues = [{"name": "owner", "guaranteed": {GPU: 2}}, {"name": "guest"}]
    config = policy(berth, queues=queues, preemption={"reclaim": True})
    pods = [pod(f"guest{i}", queue="guest") for i in range(4)]
    pods += [pod(f"owner{i}", at=10, queue="owner") for i in range(3)]
    started = runs(replay(berth, [node(gpu=4)], pods, "--config", config))
    assert [started[f"owner{i}"][0] for i in range(3)] == [10, 10, 100]


def test_each_pod_is_a_job_for_a_cap_on_jobs(berth):
    config = policy(berth, queues=[{"name": "q", "maxJobs": 1}])
    result = replay(berth, [node(gpu=2)], [pod(n, queue="q") for n in "ab"], "--config", config)
    assert runs(result) == {"a": (0, 100), "b": (100, 200)}


def headroom(berth, cpu):
    profile = {"name": "default", "filters": ["NodeResourcesFit", "DeviceHeadroom"]}
    return policy(berth, profiles=[profile | {"deviceHeadroom": {GPU: {"cpu": cpu}}}])


def test_headroom_is_for_whole_gpus(berth):
    pods = [pod("a", 0, 0, cpu=2001), pod("b", 0, 0, cpu=2000)]
    assert list(fill(berth, [node(gpu=2)], pods, "--config", headroom(berth, 3))) == ["b"]
    warned = berth.run("replay", *FILES, "--config", headroom(berth, "2500m"))
    assert "rounds the headroom for each GPU to whole CPUs" in warned.stderr


def test_volcanos_configuration_gets_the_traces_queues(berth):
    tiers = [{"plugins": [{"name": "drf"}]}]
    config = berth.write("volcano.yaml", {"actions": "allocate", "tiers": tiers})
    pods = [pod("a", queue="x"), pod("b"), pod("c", queue="default")]
    result = replay(berth, [node(gpu=3)], pods, "--config", config)
    assert [entry["queue"] for entry in result["finished"]] == ["root.x", *["root.default"] * 2]


def test_compared_policies_build_on_the_configuration(berth):
    base = policy(berth, "base.yaml", queues=[{"name": "q", "maximum": {GPU: 0}}])
    calm = policy(berth, "calm.yaml", preemption={"enabled": False})
    slow = policy(berth, "slow.yaml", preemption={"delay": "7s"})
    pods = [pod("low"), pod("high", at=30, priority=1), pod("capped", queue="q")]
    compared = [f"--compare={word}" for word in (calm, f"late={base}", f"late={slow}")]
    policies = replay(berth, [node()], pods, "--config", base, *compared)["policies"]
    starts = [(each["name"], runs(each)["high"][0]) for each in policies]
    assert starts == [("baseline", 30), ("calm", 100), ("late", 37)]
    assert all(list(causes(each)) == ["capped"] for each in policies)


# Reading


def test_run_times_come_from_whichever_columns_there_are(berth):
    pods = [
        pod("waited", scheduled_time=60),
        pod("never", run=30),
        pod("open", at=10, scheduled_time=20, deletion_time=""),
        pod("given", duration=2.5),
        pod("dated", creation_time="1970-01-01T00:00:05Z", scheduled_time=5),
    ]
    write_trace(berth, [node(gpu=8)], pods)
    result = berth.run("replay", *FILES, "-o", "json")
    assert runs(json.loads(result.stdout)) == {
        "waited": (0, 40),
        "never": (0, 30),
        "open": (10, 90),
        "given": (0, 2.5),
        "dated": (5, 100),
    }
    assert "1 pod has no scheduled_time" in result.stderr
    assert "1 pod has no deletion_time" in result.stderr


def test_a_spreadsheets_file_is_read(berth):
    write_trace(berth, [node()], [pod("unused")])
    header = "Duration;Name;Memory MiB;CPU milli;Creation time"
    lines = ["Jobs in May", header, '1,5;"a;b";1,0;1 000;7']
    (berth.folder / "pods.csv").write_text("\r\n".join(lines), encoding="utf-16")
    assert runs(berth.json("replay", *FILES)) == {"a;b": (0, 1.5)}


def test_a_file_without_times_needs_fill(berth):
    untimed = {key: value for key, value in pod("a").items() if "time" not in key}
    assert list(fill(berth, [node()], [untimed])) == ["a"]
    complaint = berth.run("replay", *FILES, status=2).stderr
    assert re.search(r"pods.csv:.* no column creation_time; .*--fill", complaint)


@pytest.mark.parametrize(
    ("cells", "complaint"),
    [
        ({"cpu_milli": "lots"}, "cpu_milli: .*lots"),
        ({"memory_mib": -1}, "memory_mib: .*-1"),
        ({"num_gpu": 0.5}, r"num_gpu: .*0\.5"),
        ({"gpu_milli": 1500}, "gpu_milli: .*1500"),
        ({"gpu_milli": 0}, 'gpu_milli: "0" asks for no part'),
        ({"num_gpu": 0, "gpu_milli": 300}, 'gpu_milli: "300" .* num_gpu is 0'),
        ({"priority": "high"}, "priority: .*high"),
        ({"creation_time": ""}, "creation_time: is empty"),
        ({"creation_time": 200}, 'deletion_time: "100" is before the creation_time, "200"'),
        ({"scheduled_time": 200}, 'deletion_time: "100" is before the scheduled_time'),
        ({"creation_time": 1735787045000}, 'creation_time: "1735787045000" must be seconds'),
        ({"creation_time": "3/4/25 10:00"}, 'creation_time: "3/4/25 10:00" must be seconds, or'),
        ({"min_members": 2}, 'min_members: "2" needs a gang'),
        ({"gang": "g", "min_members": 3}, 'min_members: "3" differs .* 2 on line 2'),
    ],
)
def test_an_error_names_file_line_column_and_value(berth, cells, complaint):
    write_trace(berth, [node()], [pod("a", gang="g", min_members=2), pod("b") | cells])
    result = berth.run("replay", *FILES, status=2)
    assert re.search(f"pods.csv:3: {complaint}", result.stderr), result.stderr
    assert result.stdout == ""


def test_a_node_may_be_listed_only_once(berth):
    write_trace(berth, [node(), node()], [pod("a")])
    assert 'nodes.csv:3: sn: "n" is on line 2 too' in berth.run("replay", *FILES, status=2).stderr


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--nodes", "nodes.csv"], "needs a trace"),
        ([*FILES, "--fill", "--speedup", "2"], "doesn't go with --fill"),
        ([*FILES, "--compare", "a="], "FILE or NAME=FILE"),
        ([*FILES, "--compare", "default=a.yaml"], "choose another name"),
        ([*FILES, "--compare", "a.yaml", "--config", "-"], "once for each policy"),
        ([*FILES, "--compare", "missing.yaml"], "missing.yaml"),
        (["--nodes", "pods.csv", "--pods", "missing.csv"], "missing.csv"),
    ],
)
def test_bad_usage(berth, flags, complaint):
    write_trace(berth, [node()], [pod("a")])
    assert complaint in berth.run("replay", *flags, status=2).stderr


# Reports


class Outline(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = Counter(), set(), []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags[tag] += 1
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.parametrize("flags", [[], ["--fill"]])
def test_the_page_has_charts_loads_nothing_and_escapes_names(berth, flags):
    odd = '<i a "&">'
    pods = [pod("a"), pod("b", at=5, priority=1, queue=odd), pod(odd, 2)]
    write_trace(berth, [node()], pods)
    compared = f"--compare={odd}={policy(berth)}"
    html = berth.run("replay", *FILES, *flags, compared, "-o", "html").stdout
    page = Outline(html)
    assert page.tags["polyline"] == (4 if flags else 8)
    assert page.tags["rect"]
    assert not {"i", "script", "link", "img"} & set(page.tags)
    assert not {"src", "href"} & page.attributes
    assert odd in page.texts
    assert not re.search(r"\b(nan|inf)\b|url\(|https?:", html)


@pytest.mark.parametrize("flags", [[], ["--fill"]])
@pytest.mark.parametrize("output", ["table", "html", "json"])
@pytest.mark.parametrize("row", [pod("instant", 0, 0, run=0), pod("unfit")])
def test_a_trace_with_no_gpus_and_no_length_has_a_report(berth, flags, output, row):
    write_trace(berth, [node(gpu=0)], [row])
    shown = berth.run("replay", *FILES, *flags, "-o", output).stdout
    assert re.search("all pods|placed|finished", shown)
    assert not re.search(r"\b(nan|inf)\b", shown)


def test_the_tables_of_a_replay(berth):
    write_trace(berth, [node()], [pod("low", run=3600), pod("high", at=1800, run=60, priority=1)])
    shown = rows(berth.run("replay", *FILES).stdout)
    assert "all pods 2 0 30s 0s 1m 1m 1m" in shown
    assert "root.default 1 1 0.50 0.50" in shown
    assert "default 2 of 2 1h31m 100.0% 100.0% 30s 1 32.97%" in shown


def test_in_the_example_preemption_starts_the_gang_at_once(berth):
    files = ["--nodes", EXAMPLE / "nodes.csv", "--pods", EXAMPLE / "pods.csv"]
    result = berth.json("replay", *files, "--compare", EXAMPLE / "no-preemption.yaml")
    eager, calm = result["policies"]
    assert eager["pending"] == calm["pending"] == []
    assert runs(eager)["pretrain-0"][0] == 5400 < runs(calm)["pretrain-0"][0]
    assert eager["lost"]["evictions"] > calm["lost"]["evictions"] == 0
