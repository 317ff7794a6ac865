"""Plays one seed of preemption: both schedulers choose victims for each claimant in turn."""

import json
import shlex
from collections import Counter
from contextlib import closing
from dataclasses import asdict, dataclass, field
from pathlib import Path

from harness import Cluster, ControlPlane

from .compare import Claim
from .drivers import BerthPlan, KubeScheduler, Store
from .generate import id_of
from .generate.full_cluster import generate_full_cluster


@dataclass
class ClaimTally:
    """How many claimants met each outcome, so that a run shows what it tried."""

    outcomes: Counter[str] = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)

    def count(self, claim: Claim) -> None:
        if claim.victims:
            self.outcomes["evict one" if len(claim.victims) == 1 else "evict several"] += 1
        else:
            self.outcomes["fit" if claim.placed else "wait"] += 1


def _leave_reproducer(folder: Path, dump: str, expected: Claim) -> str:
    """Returns the command that repeats berth's answer."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "objects.json").write_text(dump)
    (folder / "kube-scheduler.json").write_text(json.dumps(asdict(expected), indent=1))
    return shlex.join(BerthPlan().command(str(folder / "objects.json")))


def play_claims(
    plane: ControlPlane, seed: int, pod_count: int, reproducers: Path, tally: ClaimTally
) -> None:
    """Each claimant meets the same cluster. Stops at the seed's first difference."""
    scenario = generate_full_cluster(seed, pod_count)
    berth = BerthPlan()
    cluster = Cluster(plane.api)
    try:
        store = Store(cluster, scenario)
        with closing(KubeScheduler(plane, scenario.config)) as scheduler:
            for question in scenario.questions:
                pod = store.create(question)
                dump = store.dump(pod)
                actual = berth.claim(dump)
                expected = scheduler.claim(pod)
                tally.count(expected)
                if actual != expected:
                    command = _leave_reproducer(reproducers / f"victims-{seed}", dump, expected)
                    tally.failures.append(
                        f"seed {seed}, {id_of(pod)}:\n  kube-scheduler: {expected}\n"
                        f"  berth: {actual}\n  {command}"
                    )
                    return
                for victim in store.undo(pod, expected):
                    scheduler.await_return(victim)
    finally:
        cluster.clear()
