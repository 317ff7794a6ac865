from pathlib import Path

import pytest

from harness import ControlPlane

from .compare import Answer, differences
from .run import Tally, play
from .victims import ClaimTally, play_claims

REPRODUCERS = Path(__file__).resolve().parents[2] / "build/differential"
PODS = 40
CLAIMANTS = 25
SCORES = {"a": {"Fit": 10}, "b": {"Fit": 20}}


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("control-plane")) as started:
        yield started


# Seed 3 has volumes.
@pytest.mark.parametrize("seed", [3, 5, 16, 17])
def test_berth_equals_kube_scheduler(plane, seed):
    tally = Tally()
    play(plane, seed, PODS, REPRODUCERS, tally)
    assert not tally.failures, tally.failures[0]
    assert tally.outcomes["placed"] and tally.outcomes["unschedulable"] and tally.swayed


@pytest.mark.parametrize("seed", [0, 3])
def test_victims_equal_kube_schedulers(plane, seed):
    tally = ClaimTally()
    play_claims(plane, seed, CLAIMANTS, REPRODUCERS, tally)
    assert not tally.failures, tally.failures[0]
    assert {"evict one", "evict several", "wait"} <= tally.outcomes.keys()


@pytest.mark.parametrize(
    ("expected", "actual", "words"),
    [
        (Answer("b", "", SCORES), Answer("b", "", {"b": {"Fit": 20}}), "only for kube-scheduler"),
        (Answer("b", "", SCORES), Answer("b", "", SCORES | {"a": {"Fit": 11}}), "Fit on a"),
        (Answer("b", "", SCORES), Answer("a", "", SCORES), "berth chose a"),
        (Answer(None, "0/2: 2 X. preemption: no"), Answer(None, "0/2: 2 Y."), "says '0/2: 2 X.'"),
    ],
)
def test_each_kind_of_difference_is_noticed(expected, actual, words):
    [difference] = differences(expected, actual)
    assert words in difference
