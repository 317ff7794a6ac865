"""Configuration that changes while `berth run` runs."""

import re
import signal

import pytest

from harness import node, node_of, pod, wait_until

HEAD = "apiVersion: berth.dev/v1\nkind: Policy\nqueues:\n"
MISTAKES = [
    ("  - {name: team, maximun: {cpu: 9}}\n", "maximun"),
    ("  - {name: team, maxJobs: many}\n", "maxJobs"),
]


def policy(cpu, name="team"):
    return f"{HEAD}  - {{name: {name}, maximum: {{cpu: {cpu}}}}}\n"


def member(name, queue="team"):
    return pod(name, cpu=1, labels={"berth.dev/queue": queue})


def config_map(text, name="policy"):
    data = {"berth.yaml": text}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data}


def reloads(berth):
    found = re.findall(
        r'^berth_config_reloads_total\{result="(\w+)"\} (\d+)$', berth.get("/metrics")[1], re.M
    )
    return {result: int(count) for result, count in found}


def wait_reloads(berth, applied=0, rejected=0):
    wanted = {"applied": applied, "rejected": rejected}
    wait_until(lambda: reloads(berth) == wanted, f"the reloads {wanted}")


def wait_rejection(cluster):
    def find():
        events = cluster.api.items("events.k8s.io/v1/Event")
        return [event for event in events if event["reason"] == "ConfigRejected"]

    return wait_until(find, "a ConfigRejected event")[0]


def fill_queue(cluster):
    """With a maximum of 1 CPU, "first" runs and "second" waits."""
    cluster.create(node("n1", cpu=8), member("first"))
    cluster.wait_bound("first")
    cluster.create(member("second"))
    assert cluster.wait_unschedulable("second", "max 1")["reason"] == "QueueQuota"


@pytest.fixture
def path(tmp_path):
    made = tmp_path / "berth.yaml"
    made.write_text(policy(1))
    return made


@pytest.mark.parametrize(("mistake", "key"), MISTAKES)
def test_a_bad_file_leaves_the_last_good_policy(cluster, start_berth, path, mistake, key):
    berth = start_berth("--config", path)
    fill_queue(cluster)

    path.write_text(HEAD + mistake)
    wait_reloads(berth, rejected=1)
    event = wait_rejection(cluster)
    assert event["type"] == "Warning"
    assert f"{path}:4: " in event["note"] and key in event["note"]
    assert event["note"] in berth.log()
    cluster.create(member("third"))
    cluster.wait_unschedulable("third", "max 1")

    cold = start_berth("--config", path, wait=False)
    assert cold.wait() == 2
    assert f"{path}:4: " in cold.log()

    path.write_text(policy(3))
    cluster.wait_bound("second")
    cluster.wait_bound("third")
    wait_reloads(berth, applied=1, rejected=1)


def test_a_file_that_is_emptied_or_removed_changes_nothing(cluster, start_berth, path):
    berth = start_berth("--config", path)
    path.write_text("")
    wait_reloads(berth, rejected=1)
    path.unlink()
    wait_reloads(berth, rejected=2)
    fill_queue(cluster)


def test_a_volume_is_updated_by_swapping_a_link(cluster, start_berth, tmp_path):
    def publish(version, text):
        (tmp_path / version).mkdir()
        (tmp_path / version / "berth.yaml").write_text(text)
        (tmp_path / "..data_tmp").symlink_to(version)
        (tmp_path / "..data_tmp").rename(tmp_path / "..data")

    publish("..1", policy(1))
    (tmp_path / "berth.yaml").symlink_to("..data/berth.yaml")
    start_berth("--config", tmp_path / "berth.yaml")
    fill_queue(cluster)
    publish("..2", policy(2))
    cluster.wait_bound("second")


def test_sighup_reloads_and_the_scheduler_name_flag_stays(cluster, start_berth, path):
    berth = start_berth("--config", path, "--scheduler-name", "batch")
    assert reloads(berth) == {"applied": 0, "rejected": 0}
    berth.send_signal(signal.SIGHUP)
    wait_reloads(berth, applied=1)
    cluster.create(node("n1"), pod("other"), pod("work", schedulerName="batch"))
    cluster.wait_bound("work")
    assert not node_of(cluster.pod("other"))


def test_a_removed_queue_drains(cluster, start_berth, path):
    berth = start_berth("--config", path)
    cluster.create(node("n1", cpu=8), member("old"))
    cluster.wait_bound("old")

    path.write_text(policy(1, name="other"))
    wait_reloads(berth, applied=1)
    cluster.create(member("new"), member("elsewhere", queue="other"))
    assert cluster.wait_unschedulable("new", "draining")["reason"] == "QueueClosed"
    cluster.wait_bound("elsewhere")
    assert "deletionTimestamp" not in cluster.pod("old")["metadata"]

    cluster.delete_pod("new")
    cluster.delete_pod("old")
    cluster.create(member("late"))
    assert cluster.wait_unschedulable("late", "no queue root.team")["reason"] == "QueueNotFound"

    path.write_text(policy(1))
    cluster.wait_bound("late")


def test_nothing_is_decided_before_the_config_map_is_read(cluster, start_berth):
    cluster.create(node("n1", cpu=8), member("first"), member("second"))
    berth = start_berth("--config-map", "default/policy", wait=False)
    wait_until(lambda: "default/policy does not exist" in berth.log(), "the warning")
    assert berth.get("/readyz")[0] == 503
    assert berth.get("/healthz")[0] == 200

    cluster.create(config_map(policy(1)))
    cluster.wait_bound("first")
    cluster.wait_unschedulable("second", "max 1")
    assert reloads(berth) == {"applied": 0, "rejected": 0}


def test_a_config_map_is_followed_and_wins_over_files(cluster, start_berth, path):
    def edit(text):
        cluster.api.patch("ConfigMap", "policy", {"data": {"berth.yaml": text}})

    path.write_text(policy(8))
    cluster.create(config_map(policy(1)), config_map("unrelated", name="other"))
    berth = start_berth("--config-map", "default/policy", "--config", path)
    fill_queue(cluster)

    cluster.api.patch("ConfigMap", "policy", {"metadata": {"labels": {"changes": "no-data"}}})
    edit(HEAD + MISTAKES[0][0])
    event = wait_rejection(cluster)
    assert "ConfigMap default/policy: data.berth.yaml: at its line 4: " in event["note"]
    assert event["regarding"]["kind"] == "ConfigMap"
    assert event["regarding"]["uid"] == cluster.api.get("ConfigMap", "policy")["metadata"]["uid"]
    wait_reloads(berth, rejected=1)

    cold = start_berth("--config-map", "default/policy", wait=False)
    assert cold.wait() == 2
    assert "at its line 4: " in cold.log()

    edit(policy(2))
    cluster.wait_bound("second")
    cluster.api.delete("ConfigMap", "policy")
    wait_reloads(berth, applied=1, rejected=2)
    cluster.create(member("third"))
    cluster.wait_unschedulable("third", "max 2")
