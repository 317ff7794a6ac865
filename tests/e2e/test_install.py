"""Each way to install gives a berth that works away from the checkout."""

import os
import re
import shutil
import subprocess

import pytest

from harness import berth_program, node, pod
from harness.berth import REPOSITORY


def run(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout


@pytest.fixture
def assert_works(cluster, start_berth, monkeypatch, tmp_path):
    def check(prefix):
        program = prefix / "bin/berth"
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("BERTH", str(program))
        plan = run(program, "plan", "-f", prefix / "share/doc/berth/examples/gpu-cluster")
        assert "14 pods placed" in plan

        gang = {"labels": {"berth.dev/gang": "pair"}, "annotations": {"berth.dev/min-members": "2"}}
        cluster.create(node("n1"), pod("first", **gang), pod("second", **gang))
        berth = start_berth()
        assert (cluster.wait_bound("first"), cluster.wait_bound("second")) == ("n1", "n1")
        berth.finish()

    return check


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="this system has no dpkg")
def test_the_debian_package(assert_works, tmp_path):
    package = run(REPOSITORY / "scripts/deb", berth_program(), tmp_path).strip()
    root = tmp_path / "root"
    run("dpkg-deb", "--extract", package, root)
    assert {
        "usr/share/man/man1/berth.1.gz",
        "usr/share/bash-completion/completions/berth",
        "usr/share/zsh/vendor-completions/_berth",
        "usr/share/fish/vendor_completions.d/berth.fish",
        "usr/share/doc/berth/copyright",
        "usr/share/doc/berth/deploy/helm/berth/Chart.yaml",
    } <= files_under(root)

    depends = run("dpkg-deb", "--field", package, "Depends")
    supplied = run("dpkg", "--listfiles", *re.findall(r"(?:^|, )([^\s,]+)", depends))
    needed = re.findall(r"NEEDED\s+(\S+)", run("objdump", "-p", root / "usr/bin/berth"))
    assert "libcurl.so.4" in needed
    assert [library for library in needed if f"/{library}\n" not in supplied] == []
    assert_works(root / "usr")


def test_removal_leaves_only_what_was_there(tmp_path):
    prefix = tmp_path / "a prefix"
    (prefix / "bin").mkdir(parents=True)
    (prefix / "bin/other").touch()
    run(REPOSITORY / "scripts/install", berth_program(), prefix)
    assert {"bin/berth", "share/man/man1/berth.1"} <= files_under(prefix)
    run(REPOSITORY / "scripts/install", "--remove", prefix)
    assert files_under(prefix) == {"bin/other"}


@pytest.mark.skipif(not os.environ.get("TEST_CLONE"), reason="slow: run make test-clone")
def test_make_install_in_a_clone(assert_works, tmp_path):
    clone, stage = tmp_path / "clone", tmp_path / "stage"
    run("git", "clone", "--quiet", REPOSITORY.as_uri(), clone)
    run("make", "install", "PREFIX=/opt/berth", f"DESTDIR={stage}", cwd=clone)
    shutil.rmtree(clone)
    assert_works(stage / "opt/berth")
