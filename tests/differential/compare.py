"""What a scheduler says of one pod, and how two answers differ."""

import re
from dataclasses import dataclass, field
from typing import Iterator, Optional

# What kube-scheduler's post-filters add to its message.
_POST_FILTER_TEXT = re.compile(r"(?<=\.) (no new claims to deallocate|not found|preemption:).*")
# What berth adds to its own, for a pod that is too large for every node.
_SIZE_HINT = re.compile(r" It asks for \S+ \S+, and the largest node has \S+\.")


@dataclass
class Answer:
    node: Optional[str] = None
    message: str = ""
    # For each feasible node, each plugin's weighted score. An absent plugin gave 0.
    scores: dict[str, dict[str, float]] = field(default_factory=dict)

    def total(self, node: str) -> float:
        return sum(self.scores[node].values())

    def plugins(self) -> set[str]:
        return {plugin for scores in self.scores.values() for plugin in scores}

    def tells_nodes_apart(self, plugin: str) -> bool:
        return len({scores.get(plugin, 0) for scores in self.scores.values()}) > 1


@dataclass
class Claim:
    """What comes of a pod that may preempt. Where it goes with no victims is an Answer's matter."""

    placed: bool = False
    # The node of each victim, by "namespace/name".
    victims: dict[str, str] = field(default_factory=dict)
    nominated: Optional[str] = None
    error: str = ""


def _score_differences(expected: Answer, actual: Answer) -> Iterator[str]:
    for plugin in sorted(expected.plugins() | actual.plugins()):
        for node in sorted(expected.scores):
            wanted, given = (answer.scores[node].get(plugin, 0) for answer in (expected, actual))
            if wanted != given:
                yield f"{plugin} on {node}: kube-scheduler {wanted:g}, berth {given:g}"


def differences(expected: Answer, actual: Answer) -> Iterator[str]:
    """kube-scheduler does not score a lone feasible node, and breaks ties at random."""
    if expected.scores.keys() != actual.scores.keys():
        only_theirs = sorted(expected.scores.keys() - actual.scores.keys())
        only_ours = sorted(actual.scores.keys() - expected.scores.keys())
        yield f"feasible only for kube-scheduler: {only_theirs}; only for berth: {only_ours}"
    elif len(expected.scores) > 1:
        yield from _score_differences(expected, actual)

    best = max(map(expected.total, expected.scores), default=0)
    winners = [node for node in expected.scores if expected.total(node) == best]
    if actual.node not in winners and (winners or actual.node):
        yield f"berth chose {actual.node}, but kube-scheduler's best are {winners}"

    wanted = _POST_FILTER_TEXT.sub("", expected.message)
    given = _SIZE_HINT.sub("", _POST_FILTER_TEXT.sub("", actual.message))
    if wanted != given:
        yield f"kube-scheduler says {wanted!r}, berth {given!r}"
