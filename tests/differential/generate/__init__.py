"""A scenario from a seed. Values come from small sets, so that constraints often meet."""

from dataclasses import dataclass

from harness import Object

from .cluster import random_namespace, random_node, random_pod_set, random_status
from .config import random_config
from .dice import Dice
from .pods import random_pod
from .requests import RUNTIME_CLASS
from .volumes import add_volumes, random_storage


@dataclass
class Scenario:
    seed: int
    config: Object  # a KubeSchedulerConfiguration
    groundwork: list[Object]  # what the API server needs before it takes the rest
    objects: list[Object]  # all else that is there before the first question
    statuses: dict[str, Object]  # what the kubelets report of those pods, by "namespace/name"
    terminating: list[str]
    questions: list[Object]  # the pods to place, in order


def id_of(pod: Object) -> str:
    return f"{pod['metadata']['namespace']}/{pod['metadata']['name']}"


def random_resident(dice: Dice, name: str, pod_sets: list[Object]) -> Object:
    pod = random_pod(dice, name, pod_sets)
    pod["spec"]["nodeName"] = dice.choice([*dice.nodes, "absent"])
    return pod


def generate(seed: int, pod_count: int) -> Scenario:
    """A smaller count gives the same cluster, and the first of the same pods."""
    dice = Dice(seed)
    config = random_config(dice)
    groundwork = [RUNTIME_CLASS, *(random_namespace(dice, name) for name in dice.namespaces)]
    nodes = [random_node(dice, name) for name in dice.nodes]
    pod_sets = [random_pod_set(dice, f"set-{index}") for index in range(dice.randint(2, 10))]
    residents = [random_resident(dice, f"old-{index}", pod_sets) for index in range(20)]
    statuses = {id_of(pod): random_status(dice, pod) for pod in residents if dice.chance(0.3)}
    terminating = [id_of(pod) for pod in residents if dice.chance(0.3)]
    storage = random_storage(dice) if dice.chance(0.4) else []
    questions = []
    for index in range(pod_count):
        questions.append(random_pod(dice, f"pod-{index}", pod_sets))
        if storage and dice.chance(0.25):
            add_volumes(dice, questions[-1], storage)
    objects = nodes + pod_sets + storage + residents
    return Scenario(seed, config, groundwork, objects, statuses, terminating, questions)
