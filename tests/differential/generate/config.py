"""A KubeSchedulerConfiguration: empty for most seeds, else with other weights and arguments."""

from harness import Object

from .dice import GPU, HUGE_PAGES, WIDGET, Dice
from .pods import PREFERRED, random_node_affinity, random_spread

SCORES = [
    "TaintToleration",
    "NodeAffinity",
    "NodeResourcesFit",
    "NodeResourcesBalancedAllocation",
    "ImageLocality",
    "PodTopologySpread",
    "InterPodAffinity",
]
RESOURCES = ["cpu", "memory", "ephemeral-storage", GPU, WIDGET, HUGE_PAGES]


def _weighted_resources(dice: Dice, heaviest: int) -> list[Object]:
    return [{"name": name, "weight": dice.randint(1, heaviest)} for name in dice.some(RESOURCES, 5)]


def _fit_arguments(dice: Dice) -> Object:
    kind = dice.choice(["LeastAllocated", "MostAllocated", "RequestedToCapacityRatio"])
    strategy: Object = {"type": kind, **dice.maybe(0.7, resources=_weighted_resources(dice, 9))}
    if kind == "RequestedToCapacityRatio":
        levels = sorted(dice.sample(range(101), dice.randint(2, 4)))
        shape = [{"utilization": level, "score": dice.randint(0, 10)} for level in levels]
        strategy["requestedToCapacityRatio"] = {"shape": shape}
    return {
        "scoringStrategy": strategy,
        **dice.maybe(0.2, ignoredResources=[GPU]),
        **dice.maybe(0.2, ignoredResourceGroups=["example.com"]),
    }


def _plugin_arguments(dice: Dice) -> list[Object]:
    added = random_node_affinity(dice, 0.4)
    # The scheduler refuses to start with an empty preference, which a pod may have.
    added[PREFERRED] = [term for term in added.get(PREFERRED, []) if term["preference"]]
    arguments = {
        "NodeResourcesFit": _fit_arguments(dice),
        "NodeResourcesBalancedAllocation": {"resources": _weighted_resources(dice, 1)},
        "NodeAffinity": {"addedAffinity": added},
        "InterPodAffinity": {
            "hardPodAffinityWeight": dice.choice([0, 1, 30, 100]),
            "ignorePreferredTermsOfExistingPods": dice.chance(0.5),
        },
        "PodTopologySpread": {
            "defaultingType": "List",
            **dice.maybe(0.8, defaultConstraints=random_spread(dice)),
        },
    }
    return [{"name": name, "args": args} for name, args in arguments.items() if dice.chance(0.6)]


def _plugins(dice: Dice) -> Object:
    off, *reweighted = dice.sample(SCORES, dice.randint(2, 6))
    weights = [{"name": name, "weight": dice.randint(1, 20)} for name in reweighted]
    change = {"enabled": weights, **dice.maybe(0.4, disabled=[{"name": off}])}
    return {dice.choice(["score", "multiPoint"]): change}


def random_config(dice: Dice) -> Object:
    config: Object = {
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
    }
    if dice.chance(0.35):
        config["profiles"] = [{"plugins": _plugins(dice), "pluginConfig": _plugin_arguments(dice)}]
    return config
