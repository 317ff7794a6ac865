"""Storage classes, volumes, claims, capacities and attach limits, and pods' uses of them."""

from harness import Object

from .dice import NODE_LABELS, ZONE, Dice, manifest

STORAGE = "storage.k8s.io/v1"
DRIVERS = ["counted.example.com", "plain.example.com"]
ZONES = ["a", "b", "c"]
CLAIM_COUNT = 30


def _classes(dice: Dice) -> list[Object]:
    provisioners = {
        "counted": DRIVERS[0],
        "plain": DRIVERS[1],
        "static": "kubernetes.io/no-provisioner",
    }
    classes = [manifest(f"{STORAGE}/StorageClass", "immediate", provisioner=DRIVERS[1])]
    for name, provisioner in provisioners.items():
        zones = {"matchLabelExpressions": [{"key": ZONE, "values": dice.some(ZONES)}]}
        classes.append(
            manifest(
                f"{STORAGE}/StorageClass",
                name,
                provisioner=provisioner,
                volumeBindingMode="WaitForFirstConsumer",
                **dice.maybe(0.4, allowedTopologies=[zones]),
            )
        )
    return classes


def _capacity(dice: Dice, name: str) -> Object:
    return manifest(
        f"{STORAGE}/CSIStorageCapacity",
        name,
        dice.namespaces[0],
        storageClassName="counted",
        **dice.maybe(0.9, nodeTopology={"matchLabels": dice.label(NODE_LABELS)}),
        **dice.maybe(0.9, capacity=f"{dice.randint(1, 12)}Gi"),
        **dice.maybe(0.3, maximumVolumeSize=f"{dice.randint(1, 12)}Gi"),
    )


def _attach_limits(dice: Dice, node: str) -> Object:
    drivers = [
        {"name": name, "nodeID": node, **dice.maybe(0.8, allocatable={"count": dice.randint(0, 3)})}
        for name in dice.some(DRIVERS)
    ]
    return manifest(f"{STORAGE}/CSINode", node, spec={"drivers": drivers})


def _access_modes(dice: Dice) -> list[str]:
    return dice.choices(["ReadWriteOnce", "ReadWriteMany", "ReadWriteOncePod"], [4, 1, 1])


def _volume(dice: Dice, name: str, storage_class: str) -> Object:
    term = {"matchExpressions": [dice.requirement(NODE_LABELS)]}
    spec = {
        "storageClassName": storage_class,
        "capacity": {"storage": f"{dice.randint(2000, 12000)}Mi"},
        "accessModes": _access_modes(dice),
        "csi": {"driver": dice.choice(DRIVERS), "volumeHandle": name},
        **dice.maybe(0.6, nodeAffinity={"required": {"nodeSelectorTerms": [term]}}),
        **dice.maybe(0.1, volumeMode="Block"),
    }
    volume = manifest("PersistentVolume", name, spec=spec, status={"phase": "Available"})
    volume["metadata"]["labels"] = dice.maybe(0.5, speed="fast")
    return volume


def _claim(dice: Dice, name: str, storage_class: str) -> Object:
    spec = {
        "storageClassName": storage_class,
        "accessModes": _access_modes(dice),
        "resources": {"requests": {"storage": f"{dice.randint(1000, 9000)}Mi"}},
        **dice.maybe(0.1, selector={"matchLabels": {"speed": "fast"}}),
    }
    return manifest("PersistentVolumeClaim", name, dice.namespace(), spec=spec)


def _bound_pair(dice: Dice, name: str) -> list[Object]:
    volume, claim = _volume(dice, name, "immediate"), _claim(dice, name, "immediate")
    volume["spec"]["claimRef"] = dict(claim["metadata"])
    volume["status"] = claim["status"] = {"phase": "Bound"}
    if dice.chance(0.5):
        key = dice.choice([ZONE, "failure-domain.beta.kubernetes.io/zone"])
        volume["metadata"]["labels"][key] = "__".join(dice.some(ZONES))
    claim["spec"]["volumeName"] = name
    claim["metadata"]["annotations"] = {"pv.kubernetes.io/bind-completed": "yes"}
    return [volume, claim]


def random_storage(dice: Dice) -> list[Object]:
    objects = _classes(dice)
    objects.append(manifest(f"{STORAGE}/CSIDriver", DRIVERS[0], spec={"storageCapacity": True}))
    objects += [_capacity(dice, f"capacity-{index}") for index in range(4)]
    objects += [_attach_limits(dice, node) for node in dice.nodes[:30] if dice.chance(0.6)]
    objects += [_volume(dice, f"free-{index}", "static") for index in range(8)]
    for index in range(CLAIM_COUNT):
        if dice.chance(0.4):
            objects += _bound_pair(dice, f"bound-{index}")
        else:
            [class_name] = dice.choices(["static", "counted", "plain", "immediate"], [4, 4, 4, 1])
            objects.append(_claim(dice, f"claim-{index}", class_name))
    return objects


def add_volumes(dice: Dice, pod: Object, storage: list[Object]) -> None:
    """Claims are often shared between pods, and sometimes missing."""
    claims = [
        item["metadata"]["name"]
        for item in storage
        if item["kind"] == "PersistentVolumeClaim"
        and item["metadata"]["namespace"] == pod["metadata"]["namespace"]
    ]
    volumes = [
        {"name": name, "persistentVolumeClaim": {"claimName": name}}
        for name in dice.some([*claims, "missing"])
    ]
    if dice.chance(0.2):
        disk = {"targetPortal": "127.0.0.1", "iqn": "iqn.2001-04.com.example:disk", "lun": 0}
        volumes.append({"name": "inline", "iscsi": {**disk, "readOnly": dice.chance(0.5)}})
    pod["spec"]["volumes"] = volumes
