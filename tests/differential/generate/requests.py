"""Containers, and every way in which a pod can ask for resources."""

from harness import Object

from .dice import GPU, HUGE_PAGES, IMAGE_SIZES, WIDGET, Dice, manifest

IMAGES = [*IMAGE_SIZES, "app", "example.com:5000/model", "example.com/tool", "unheard-of:1"]
OVERHEAD = {"cpu": "35m", "memory": "17Mi"}
RUNTIME_CLASS = manifest(
    "node.k8s.io/v1/RuntimeClass", "boxed", handler="boxed", overhead={"podFixed": OVERHEAD}
)


def random_amounts(dice: Dice) -> dict[str, str]:
    """Each is at most 1 CPU or 1Gi."""
    number = dice.randint(1, 999)
    cpu = dice.choice([f"{number}m", f"{number}m", f"0.{number}", "1", "0"])
    suffix = dice.choice(["Mi", "Mi", "M", "e6", "000Ki", ".5Mi", "000001m"])
    memory = "0" if dice.chance(0.1) else f"{number}{suffix}"
    return {**dice.maybe(0.75, cpu=cpu), **dice.maybe(0.75, memory=memory)}


def _resources(dice: Dice) -> Object:
    amounts = random_amounts(dice)
    limits = {}
    if dice.chance(0.12):
        amounts["ephemeral-storage"] = f"{dice.randint(0, 30)}Gi"
    for name in (GPU, WIDGET):
        if dice.chance(0.04):
            limits[name] = str(dice.randint(0, 3))
    if amounts.get("cpu") and dice.chance(0.04):
        limits[HUGE_PAGES] = f"{dice.choice([2, 128, 1024])}Mi"
    if dice.chance(0.2):
        return {"limits": amounts | limits}
    return {"requests": amounts, "limits": limits}


def _container(dice: Dice, name: str, free_ports: list[int]) -> Object:
    container = {"name": name, "image": dice.choice(IMAGES), "resources": _resources(dice)}
    if free_ports and dice.chance(0.12):
        port = {
            "containerPort": 8000,
            **dice.maybe(0.9, hostPort=free_ports.pop()),
            **dice.maybe(0.4, protocol=dice.choice(["TCP", "UDP", "SCTP"])),
            **dice.maybe(0.5, hostIP=dice.choice(["0.0.0.0", "127.0.0.1", "127.0.0.2"])),
        }
        return {**container, "ports": [port]}
    return container


def _pod_level_resources(dice: Dice, container_count: int) -> Object:
    """The API server wants no less than the containers ask for together."""
    amounts = {
        **dice.maybe(0.7, cpu=f"{1000 * container_count + dice.randint(0, 9000)}m"),
        **dice.maybe(0.7, memory=f"{1024 * container_count + dice.randint(0, 9000)}Mi"),
    }
    return {dice.choice(["requests", "requests", "limits"]): amounts}


def random_containers(dice: Dice) -> Object:
    """The fields of a pod's spec that its request comes from."""
    ports = dice.sample([80, 443], 2)
    main = [_container(dice, f"main-{index}", ports) for index in range(dice.choice([1, 1, 2, 3]))]
    first = [
        _container(dice, f"init-{index}", ports) | dice.maybe(0.5, restartPolicy="Always")
        for index in range(dice.choice([0, 0, 0, 0, 1, 3]))
    ]
    spec: Object = {"containers": main, "initContainers": first}
    if dice.chance(0.03):
        main.append({"name": "large", "image": "app", "resources": {"requests": {"cpu": "50"}}})
    elif dice.chance(0.1) and not any(
        HUGE_PAGES in container["resources"]["limits"] for container in main + first
    ):
        spec["resources"] = _pod_level_resources(dice, len(main + first))
    return spec | dice.maybe(0.1, runtimeClassName=RUNTIME_CLASS["metadata"]["name"])
