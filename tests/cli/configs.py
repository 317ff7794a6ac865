"""Other schedulers' config files, and ways to see what berth makes of them."""

import yaml

import manifests

GPU = "nvidia.com/gpu"


def volcano(*plugins, actions="allocate"):
    return {"actions": actions, "tiers": [{"plugins": list(plugins)}]}


def plugin(name, arguments=None, **switches):
    return {"name": name, "arguments": arguments or {}, **switches}


def godel(**fields):
    return {
        "apiVersion": "godelscheduler.config.kubewharf.io/v1beta1",
        "kind": "GodelSchedulerConfiguration",
        **fields,
    }


def yunikorn(*queues, rules=(), acl="*", **partition):
    root = queue("root", *queues, submitacl=acl)
    return {"partitions": [{"queues": [root], "placementrules": list(rules), **partition}]}


def queue(name, *children, most=None, least=None, **fields):
    """One of YuniKorn's."""
    resources = {"max": most, "guaranteed": least}
    return {"name": name, "queues": list(children), "resources": resources, **fields}


def node(name, cpu=10, memory=10, extra=None, labels=None, **spec):
    made = manifests.node(name, cpu, {"kubernetes.io/hostname": name} | (labels or {}), **spec)
    made["status"]["allocatable"] |= {"memory": f"{memory}G", **(extra or {})}
    return made


def pod(name="p", cpu=1, memory=1, extra=None, meta=None, **spec):
    made = manifests.pod(name, meta=meta, **spec)
    requests = {"cpu": cpu, "memory": f"{memory}G", **(extra or {})}
    made["spec"]["containers"][0]["resources"] = {"requests": requests, "limits": extra or {}}
    return made


def prefers(label, weight):
    expression = {"key": label, "operator": "Exists"}
    term = {"weight": weight, "preference": {"matchExpressions": [expression]}}
    return {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [term]}}


def run(berth, config, *verb, objects):
    files = "--config", berth.write("config.yaml", config), "-f", berth.write("in.yaml", *objects)
    return berth.json(*verb, *files)


def plan(berth, config, *objects):
    """Where each pod goes, or why it waits."""
    result = run(berth, config, "plan", objects=objects)
    outcomes = {entry["pod"]: entry["node"] for entry in result["placed"]}
    outcomes |= {entry["pod"]: entry["message"] for entry in result["pending"]}
    return {name.removeprefix("default/"): outcome for name, outcome in outcomes.items()}


def scores(berth, config, score, *objects):
    """What each feasible node gets from one score, for the pod "p"."""
    answer = run(berth, config, "explain", "default/p", objects=objects)
    return [entry["scores"].get(score) for entry in answer["nodes"] if entry["feasible"]]


def check(berth, config, status=0):
    return berth.run("check", "--config", berth.write("config.yaml", config), status=status)


def policy(berth, config):
    return yaml.safe_load(check(berth, config).stdout)
