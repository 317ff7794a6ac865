"""deploy/user-annotation-policy.yaml on a real API server."""

import json

import pytest
import yaml

from harness import Api, ApiError, Cluster, pod, wait_until
from harness.berth import REPOSITORY
from harness.control_plane import TENANT

KEY = "yunikorn.apache.org/user.info"
RBAC = "rbac.authorization.k8s.io"
HONEST = json.dumps({"user": TENANT, "groups": ["tenants"]})
FORGED = json.dumps({"user": "boss"})
KINDS = [
    "v1/Pod",
    "v1/ReplicationController",
    "apps/v1/Deployment",
    "apps/v1/ReplicaSet",
    "apps/v1/StatefulSet",
    "apps/v1/DaemonSet",
    "batch/v1/Job",
    "batch/v1/CronJob",
]


def manifest(kind, claim):
    annotations = {KEY: claim} if claim else {}
    made = pod("work", labels={"app": "work"}, annotations=annotations)
    version, _, name = kind.rpartition("/")
    if name == "Pod":
        return made
    spec = {"template": {"metadata": made["metadata"], "spec": made["spec"]}}
    if version == "apps/v1":
        spec["selector"] = {"matchLabels": {"app": "work"}}
    if version == "batch/v1":
        made["spec"]["restartPolicy"] = "Never"
    if name == "CronJob":
        spec = {"schedule": "@daily", "jobTemplate": {"spec": spec}}
    return {"apiVersion": version, "kind": name, "metadata": {"name": "work"}, "spec": spec}


def refusal(request, *arguments):
    """What the policy said, or "" if the request went through."""
    try:
        request(*arguments)
    except ApiError as error:
        assert error.status == 403 and "berth-user-annotation" in str(error), error
        return str(error)
    return ""


def try_creating(api, item):
    path = api.path(f"{item['apiVersion']}/{item['kind']}", "", "default")
    return refusal(api.call, "POST", f"{path}?dryRun=All", item)


def grant(user):
    rule = {"apiGroups": ["", "apps", "batch"], "resources": ["*"], "verbs": ["*"]}
    common = {"apiVersion": f"{RBAC}/v1", "metadata": {"name": "submitter"}}
    binding = {
        "roleRef": {"apiGroup": RBAC, "kind": "Role", "name": "submitter"},
        "subjects": [{"apiGroup": RBAC, "kind": "User", "name": user}],
    }
    return common | {"kind": "Role", "rules": [rule]}, common | {"kind": "RoleBinding"} | binding


@pytest.fixture(scope="module")
def tenant(control_plane):
    setting = Cluster(control_plane.api)
    api = Api(control_plane.port, control_plane.authority.certificate, control_plane.tokens[TENANT])
    policy = yaml.safe_load_all((REPOSITORY / "deploy/user-annotation-policy.yaml").read_text())
    forged = manifest("v1/Pod", FORGED)
    setting.create(*grant(TENANT), *policy)
    wait_until(lambda: try_creating(control_plane.api, forged), "the policy to hold")
    yield api
    setting.clear()
    wait_until(lambda: not try_creating(control_plane.api, forged), "the policy to go")


@pytest.mark.parametrize("kind", KINDS)
def test_only_the_senders_own_name_passes(tenant, kind):
    assert not try_creating(tenant, manifest(kind, HONEST))
    assert not try_creating(tenant, manifest(kind, None))
    assert "may name only the sender, tenant" in try_creating(tenant, manifest(kind, FORGED))


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        ('{"user":"tenant"}', ""),
        ('{\n "user": "tenant",\n "groups": ["system:authenticated", "tenants"]\n}\n', ""),
        ('{"user":"tenant","groups":[]}', ""),
        ('{"user":"tenant","groups":["tenants",\n"admins"]}', "may name only"),
        ('{"user":"tenant","groups":["groups"]}', "may name only"),
        ('{"user":"tenant","user":"boss"}', "must read"),
        ('{"user":"tenant","groups":[],"groups":["admins"]}', "must read"),
        ('{"user":"tenant","groups":["\\u0061dmins"]}', "must read"),
        ("tenant", "must read"),
    ],
)
def test_forms_of_the_annotation(tenant, claim, cause):
    said = try_creating(tenant, manifest("v1/Pod", claim))
    assert cause in said and bool(said) == bool(cause)


@pytest.mark.parametrize("target", ["work", "work/status"])
@pytest.mark.parametrize(("before", "after"), [(HONEST, FORGED), (HONEST, None), (None, HONEST)])
def test_a_pods_annotation_never_changes(cluster, tenant, target, before, after):
    tenant.create(manifest("v1/Pod", before))

    change = {"metadata": {"annotations": {KEY: after}}}
    assert "can't be changed" in refusal(tenant.patch, "Pod", target, change)
    assert not refusal(tenant.patch, "Pod", target, {"metadata": {"annotations": {"other": "x"}}})


def test_a_template_may_gain_the_senders_name_and_then_keeps_it(cluster, tenant):
    def set_claim(claim):
        change = {"spec": {"template": {"metadata": {"annotations": {KEY: claim}}}}}
        return refusal(tenant.patch, "apps/v1/Deployment", "work", change)

    cluster.create(manifest("apps/v1/Deployment", None))

    assert "may name only" in set_claim(FORGED)
    assert not set_claim(HONEST)
    assert "can't be changed" in set_claim('{"user":"tenant"}')
    assert "can't be changed" in set_claim(None)
    assert not refusal(cluster.api.patch, "apps/v1/Deployment", "work", {"spec": {"replicas": 2}})


def test_a_controller_may_copy_a_users_name(control_plane, cluster, tenant):
    account = {"name": "job-controller", "namespace": "kube-system"}
    cluster.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": account})
    path = cluster.api.path("ServiceAccount", "job-controller/token", "kube-system")
    token = cluster.api.call("POST", path, {"spec": {}})["status"]["token"]
    controller = Api(control_plane.port, control_plane.authority.certificate, token)

    assert not try_creating(controller, manifest("v1/Pod", HONEST))
    assert "may name only" in try_creating(cluster.api, manifest("v1/Pod", HONEST))
