"""Plays one seed: asks both schedulers about each pod, and keeps a reproducer of a difference."""

import json
import re
import shlex
from collections import Counter
from contextlib import closing
from dataclasses import asdict, dataclass, field
from pathlib import Path

from harness import Cluster, ControlPlane, Object

from .compare import Answer, differences
from .drivers import BerthExplain, KubeScheduler, Store
from .generate import Scenario, generate


@dataclass
class Tally:
    """How many pods met each outcome, plugin and objection, so that a run shows what it tried."""

    outcomes: Counter[str] = field(default_factory=Counter)
    scored: Counter[str] = field(default_factory=Counter)
    swayed: Counter[str] = field(default_factory=Counter)
    objections: Counter[str] = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)

    def count(self, answer: Answer) -> None:
        self.outcomes["placed" if answer.node else "unschedulable"] += 1
        self.scored.update(answer.plugins())
        self.swayed.update(filter(answer.tells_nodes_apart, answer.plugins()))
        causes = answer.message.partition(": ")[2].partition(". ")[0]
        self.objections.update(re.findall(r"(?:^|, )\d+ ([^,]+)", causes))


def _leave_reproducer(folder: Path, scenario: Scenario, dump: str, expected: Answer) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "objects.json").write_text(dump)
    (folder / "config.json").write_text(json.dumps(scenario.config, indent=1))
    (folder / "kube-scheduler.json").write_text(json.dumps(asdict(expected), indent=1))


def _describe(seed: int, pod: Object, folder: Path, found: list[str]) -> str:
    command = BerthExplain(folder / "config.json", False).command(pod, str(folder / "objects.json"))
    lines = [*found[:8], f"BERTH_PORTABLE={seed % 2} {shlex.join(command)}"]
    return "\n  ".join([f"seed {seed}, {pod['metadata']['name']}:", *lines])


def play(plane: ControlPlane, seed: int, pod_count: int, reproducers: Path, tally: Tally) -> None:
    """Stops at the seed's first difference. Odd seeds take berth's portable path."""
    scenario = generate(seed, pod_count)
    config = plane.folder / "config.json"
    config.write_text(json.dumps(scenario.config))
    berth = BerthExplain(config, portable=seed % 2 == 1)
    cluster = Cluster(plane.api)
    try:
        store = Store(cluster, scenario)
        with closing(KubeScheduler(plane, scenario.config)) as scheduler:
            for question in scenario.questions:
                pod = store.create(question)
                dump = store.dump(pod)
                actual = berth.answer(pod, dump)
                expected = scheduler.answer(pod)
                tally.count(expected)
                if found := list(differences(expected, actual)):
                    folder = reproducers / f"seed-{seed}"
                    _leave_reproducer(folder, scenario, dump, expected)
                    tally.failures.append(_describe(seed, pod, folder, found))
                    return
                store.settle(pod, expected)
    finally:
        cluster.clear()
