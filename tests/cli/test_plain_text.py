"""Nothing that a user wrote can drive the terminal, forge a line or reorder one."""

import json

import pytest
from configs import plugin, volcano
from manifests import node, pod

HOSTILE = "\x1b[2J\r\x7f\x9b\u2028\u202e"
FORMS = ["table", "json"]


def assert_plain(result):
    said = result.stdout + result.stderr
    assert "[2J" in said
    assert all(line.isprintable() for line in said.split("\n")), repr(said)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("verb", [["plan"], ["explain", "a"]])
@pytest.mark.parametrize(
    "annotations",
    [
        {"berth.dev/profile": HOSTILE},
        {"volcano.sh/cooldown-time": HOSTILE},
        {"scheduling.k8s.io/group-name": HOSTILE},
        {"godel.bytedance.com/pod-launcher": HOSTILE},
        {"yunikorn.apache.org/task-groups": json.dumps([{HOSTILE: 1}])},
    ],
    ids=lambda annotations: next(iter(annotations)),
)
def test_annotations(berth, verb, form, annotations):
    name = berth.write("in.yaml", node(), pod("a", meta={"annotations": annotations}))
    assert_plain(berth.run(*verb, "-f", name, "-o", form))


def test_json_keeps_the_text_itself(berth):
    plan = berth.plan(node(), pod("a", priorityClassName=HOSTILE))
    assert HOSTILE in plan["pending"][0]["message"]


@pytest.mark.parametrize("form", ["yaml", "json"])
def test_configuration(berth, form):
    own = {"apiVersion": "berth.dev/v1", "kind": "Policy", "profiles": [{"name": HOSTILE}]}
    name = berth.write("config.yaml", own, volcano(plugin(HOSTILE)))
    assert_plain(berth.run("check", "--config", name, "-o", form))


@pytest.mark.parametrize("manifest", [pod(HOSTILE), pod("a", cpu=HOSTILE), pod("a") | {HOSTILE: 1}])
def test_errors(berth, manifest):
    assert_plain(berth.run("plan", "-f", berth.write("in.yaml", manifest), status=2))


@pytest.mark.parametrize(
    "arguments",
    [[HOSTILE], ["plan", f"--{HOSTILE}"], ["plan", "-f", HOSTILE], ["plan", "-o", HOSTILE]],
)
def test_arguments_and_file_names(berth, arguments):
    assert_plain(berth.run(*arguments, status=2))
