"""Small manifests, and readers of a plan's JSON."""

API_VERSIONS = {"Job": "batch/v1", "ReplicationController": "v1"}


def node(name="n1", cpu=64, labels=None, **spec):
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": labels or {}},
        "spec": spec,
        "status": {"allocatable": {"cpu": cpu, "memory": "64Gi", "pods": 110}},
    }


def pod_spec(cpu=1, **spec):
    container = {"name": "main", "image": "app", "resources": {"requests": {"cpu": cpu}}}
    return {"containers": [container], **spec}


def metadata(name, owner=None, **fields):
    if owner:
        kind, owner_name = owner.split("/")
        reference = {"apiVersion": "apps/v1", "kind": kind, "name": owner_name, "uid": owner_name}
        fields["ownerReferences"] = [reference | {"controller": True}]
    return {"name": name, **fields}


def pod(name, cpu=1, phase=None, owner=None, meta=None, **spec):
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": metadata(name, owner, **(meta or {})),
        "spec": pod_spec(cpu, **spec),
        "status": {"phase": phase} if phase else {},
    }


def workload(kind, name, owner=None, status=None, template=None, **spec):
    template = {"metadata": {"labels": {"app": name}}, "spec": template or pod_spec()}
    return {
        "apiVersion": API_VERSIONS.get(kind, "apps/v1"),
        "kind": kind,
        "metadata": metadata(name, owner),
        "spec": {"template": template, **spec},
        "status": status or {},
    }


def priority_class(name, value, **fields):
    return {
        "apiVersion": "scheduling.k8s.io/v1",
        "kind": "PriorityClass",
        "metadata": {"name": name},
        "value": value,
        **fields,
    }


def placed(plan):
    return [entry["pod"].removeprefix("default/") for entry in plan["placed"]]


def pending(plan):
    return [entry["pod"].removeprefix("default/") for entry in plan["pending"]]
