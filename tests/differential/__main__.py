"""The long run: python -m differential."""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from typing import Callable, TypeVar

from harness import ControlPlane

from .run import Tally, play
from .victims import ClaimTally, play_claims

SCENARIOS = ["placement", "victims"]
AnyTally = TypeVar("AnyTally", Tally, ClaimTally)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="differential", description=__doc__)
    parser.add_argument("--scenarios", nargs="+", choices=SCENARIOS, default=SCENARIOS)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--pods", type=int, default=200, help="for each seed of placement")
    parser.add_argument("--claimants", type=int, default=40, help="for each seed of victims")
    parser.add_argument("--reproducers", type=Path, default=Path("build/differential"))
    return parser.parse_args()


def play_seeds(
    play_seed: Callable[[ControlPlane, int, int, Path, AnyTally], None],
    plane: ControlPlane,
    options: argparse.Namespace,
    pod_count: int,
    tally: AnyTally,
) -> None:
    for seed in range(options.first_seed, options.first_seed + options.seeds):
        known = len(tally.failures)
        play_seed(plane, seed, pod_count, options.reproducers, tally)
        print(*tally.failures[known:] or [f"seed {seed}: no difference"], flush=True)
    outcomes = ", ".join(f"{count} {name}" for name, count in sorted(tally.outcomes.items()))
    print(f"\n{sum(tally.outcomes.values())} pods: {outcomes}; {len(tally.failures)} differ")


def report_coverage(tally: Tally) -> None:
    print(f"\n{'plugin':<32}{'scored':>8}{'unequally':>11}")
    for plugin, count in sorted(tally.scored.items()):
        print(f"{plugin:<32}{count:>8}{tally.swayed[plugin]:>11}")
    print("\nunschedulable pods whose message has:")
    for objection, count in tally.objections.most_common():
        print(f"{count:>6}  {objection}")


def main() -> int:
    options = parse_options()
    placements, claims = Tally(), ClaimTally()
    # The servers take most of the time, and have memory to spare.
    os.environ.setdefault("GOGC", "400")
    with tempfile.TemporaryDirectory() as folder, ControlPlane(Path(folder)) as plane:
        if "placement" in options.scenarios:
            print("placement")
            play_seeds(play, plane, options, options.pods, placements)
            report_coverage(placements)
        if "victims" in options.scenarios:
            print("\nvictims")
            play_seeds(play_claims, plane, options, options.claimants, claims)
    return 1 if placements.failures or claims.failures else 0


if __name__ == "__main__":
    sys.exit(main())
