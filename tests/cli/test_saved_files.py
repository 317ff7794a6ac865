"""A file gives the same result however it was saved. The fuzzers' seeds are the clean files."""

from pathlib import Path

import pytest
import yaml

from harness.saved import SAVED_FORMS

SEEDS = Path(__file__).resolve().parents[1] / "fuzz/corpus"


def assert_forms_agree(berth, seed, result_of):
    clean = result_of(seed)
    for name, save in SAVED_FORMS.items():
        (berth.folder / "saved").write_bytes(save(seed.read_text()))
        assert result_of("saved") == clean, name
    return clean


@pytest.mark.parametrize("name", ["placement", "workloads", "volumes", "volcano", "groups"])
def test_manifests(berth, name):
    def plan(path):
        return berth.json("plan", "-f", path) | {"stats": None}

    assert assert_forms_agree(berth, SEEDS / f"manifests/{name}.yaml", plan)["placed"]


@pytest.mark.parametrize(
    "name",
    ["berth", "kube-scheduler", "volcano", "yunikorn", "yunikorn-maps", "godel", "config-map"],
)
def test_configs(berth, name):
    def policy(path):
        return yaml.safe_load(berth.run("check", "--config", path).stdout)

    defaults = yaml.safe_load(berth.run("check").stdout)
    assert assert_forms_agree(berth, SEEDS / f"configs/{name}.yaml", policy) != defaults
