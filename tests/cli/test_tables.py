import contextlib
import os
import pty
import re
import subprocess

import pytest
from manifests import node, pod, workload


def test_tables_say_what_went_where_and_why_the_rest_waits(berth):
    objects = [node(cpu=4), pod("old", nodeName="n1"), workload("Deployment", "web", replicas=5)]
    output = berth.tables(*objects)
    assert re.search(r"Deployment default/web +3 +n1\(x3\)\n", output)
    assert re.search(r"n1 +4 +===####### 100% ", output)
    assert re.search(r"cpu +=+#+ 100% +4 +4\n", output)
    assert "Waiting: 2 pods, Unschedulable\n  0/1 nodes are available: 1 Insufficient cpu" in output
    assert re.search(r"Deployment default/web +2 +1 cpu\n", output)
    assert "3 pods placed on 1 of 1 node, 2 waiting, 1 already bound." in output


def test_long_lists_are_summarised_unless_all_is_given(berth):
    objects = [node(f"n{i}", cpu=1) for i in range(30)] + [pod(f"p-{i}") for i in range(30)]
    short = berth.tables(*objects)
    assert re.search(r"Pods default/p-\* +30 +n0, n1, n2, n3 and 26 more\n", short)
    assert "and 10 more nodes (--all lists them)" in short
    whole = berth.tables(*objects, flags=["--all"])
    assert "more" not in whole
    assert all(f"Pod default/p-{i} " in whole and f"  n{i} " in whole for i in range(30))


def test_an_overdrawn_node_shows_its_true_share(berth):
    assert "========== 150%" in berth.tables(node(cpu=2), pod("a", cpu=3, nodeName="n1"))


def test_blocks_are_drawn_only_in_a_utf8_locale(berth):
    assert "█" in berth.tables(node(), pod("a"), LANG="en_GB.UTF-8")
    assert berth.tables(node(), pod("a"), LANG="en_GB.UTF-8", LC_ALL="C").isascii()


def on_terminal(berth, *arguments, **settings):
    reader, writer = pty.openpty()
    environment = berth.environment(**settings)
    output = b""
    command = [berth.path, *arguments]
    with subprocess.Popen(command, stdout=writer, cwd=berth.folder, env=environment):
        os.close(writer)
        with contextlib.suppress(OSError):
            while chunk := os.read(reader, 4096):
                output += chunk
    os.close(reader)
    return output.decode().replace("\r\n", "\n")


def test_colour_needs_a_terminal_and_changes_nothing_else(berth):
    plain = berth.tables(node(), pod("a"), pod("b", cpu=99))
    assert "\x1b" not in plain
    assert on_terminal(berth, "plan", "-f", "input.yaml", NO_COLOR="1") == plain
    coloured = on_terminal(berth, "plan", "-f", "input.yaml")
    assert coloured != plain
    assert re.sub(r"\x1b\[\d+m", "", coloured) == plain


@pytest.mark.parametrize("verb", [["plan"], ["explain", "a"]])
def test_users_text_cannot_drive_the_terminal(berth, verb):
    hostile = "\x1b[2J"
    objects = [node(), pod("a", priorityClassName=hostile), workload("DaemonSet", hostile)]
    result = berth.run(*verb, "-f", berth.write("in.yaml", *objects))
    for stream in (result.stdout, result.stderr):
        assert "\x1b" not in stream
        assert r"\x1b[2J" in stream
