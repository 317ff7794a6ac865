"""The Helm chart, installed by real Helm on the real API server. No kubelet runs, so the tests
start berth themselves, with the Deployment's arguments and the ServiceAccount's token."""

import itertools
import re
import ssl
import subprocess
from contextlib import closing, suppress
from http.client import HTTPSConnection

import pytest
import yaml

from harness import Api, ApiError, Process, berth_program, free_port, node, pod, wait_until
from harness.berth import REPOSITORY
from harness.chart import CHART, helm, render
from harness.control_plane import TENANT
from harness.process import LOOPBACK

NAMESPACE = "scheduling"
NAME = "batch-berth"
LEASES = "coordination.k8s.io/v1/Lease"


def limit(cpu):
    queues = [{"name": "team", "maximum": {"cpu": cpu}}]
    return {"apiVersion": "berth.dev/v1", "kind": "Policy", "queues": queues}


def only(items, kind):
    [found] = [item for item in items if item["kind"] == kind]
    return found


def permissions(*roles):
    return {
        permission
        for role in roles
        for rule in role["rules"]
        for permission in itertools.product(rule["apiGroups"], rule["resources"], rule["verbs"])
    }


class Release:
    """A release called batch, in a namespace that enforces the restricted Pod Security Standard."""

    def __init__(self, plane):
        self.plane = plane
        self.target = (f"--kubeconfig={plane.kubeconfig}", f"--namespace={NAMESPACE}")

    def apply(self, **values):
        helm("upgrade", "--install", "batch", str(CHART), *self.target, values=values)

    def remove(self):
        helm("uninstall", "batch", "--ignore-not-found", *self.target)
        self.plane.api.delete(LEASES, "", NAMESPACE)

    def deployment(self):
        return self.plane.api.get("apps/v1/Deployment", NAME, NAMESPACE)

    def container(self):
        return self.deployment()["spec"]["template"]["spec"]["containers"][0]

    def account(self):
        name = self.deployment()["spec"]["template"]["spec"]["serviceAccountName"]
        return self.plane.account_of(name, NAMESPACE)

    def flags(self):
        """Tests listen on loopback, not on every address."""
        verb, listen, *flags = self.container()["args"]
        assert (verb, listen) == ("run", "--listen=:9080")
        return flags


@pytest.fixture
def release(control_plane, cluster):
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    metadata = {"name": NAMESPACE, "labels": labels}
    cluster.create({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
    installed = Release(control_plane)
    yield installed
    installed.remove()


def test_the_defaults_make_two_restricted_replicas_that_take_turns(cluster, release, start_berth):
    release.apply()
    spec = release.deployment()["spec"]
    assert spec["replicas"] == 2
    assert release.container()["securityContext"]["readOnlyRootFilesystem"]
    replica = {"apiVersion": "v1", "kind": "Pod", **spec["template"]}
    replica["metadata"]["name"] = "replica"
    cluster.api.call("POST", cluster.api.path("Pod", "", NAMESPACE) + "?dryRun=All", replica)
    selector = cluster.api.get("Service", NAME, NAMESPACE)["spec"]["selector"]
    assert selector.items() <= replica["metadata"]["labels"].items()

    cluster.create(node("n1"), pod("first"))
    options = {"kubeconfig": release.account().kubeconfig}
    leader = start_berth(*release.flags(), **options)
    cluster.wait_event("first", "Scheduled")
    standby = start_berth(*release.flags(), **options)
    for probe in ("readinessProbe", "livenessProbe"):
        path = release.container()[probe]["httpGet"]["path"]
        assert (leader.get(path)[0], standby.get(path)[0]) == (200, 200)
    assert standby.metric("berth_leading") == 0

    leader.finish()
    cluster.create(pod("second"))
    cluster.wait_bound("second")
    standby.finish()
    assert "missing permission" not in leader.log() + standby.log()


def test_configuration_comes_from_config_maps_and_changes_with_no_restart(
    cluster, release, start_berth
):
    volcano = {"scheduler.conf": "{actions: allocate, tiers: [{plugins: [{name: predicates}]}]}"}
    metadata = {"name": "volcano"}
    cluster.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": volcano})
    values = {"extraConfigMaps": ["default/volcano"], "schedulerNames": ["volcano", "batch"]}
    release.apply(config=limit(1), **values)
    fields = {"cpu": 1, "labels": {"berth.dev/queue": "team"}}
    cluster.create(node("n1"), pod("first", schedulerName="volcano", **fields))
    berth = start_berth(*release.flags(), kubeconfig=release.account().kubeconfig)
    cluster.wait_bound("first")
    cluster.create(pod("second", schedulerName="batch", **fields))
    cluster.wait_unschedulable("second", "max 1")

    release.apply(config=yaml.safe_dump(limit(2)), **values)
    cluster.wait_bound("second")
    assert release.deployment()["metadata"]["generation"] == 1
    berth.finish()


def test_a_reader_gets_in_over_tls(control_plane, cluster, release, tmp_path):
    readers = [{"kind": "User", "name": TENANT}]
    release.apply(tls={"secretName": "serving"}, rbac={"readers": readers})
    container = release.container()
    [volume] = release.deployment()["spec"]["template"]["spec"]["volumes"]
    [mount] = container["volumeMounts"]
    assert (volume["secret"]["secretName"], volume["name"]) == ("serving", mount["name"])
    pair = control_plane.authority.issue_server("berth")
    (tmp_path / "tls.crt").symlink_to(pair.certificate)
    (tmp_path / "tls.key").symlink_to(pair.key)
    flags = [flag.replace(mount["mountPath"], str(tmp_path)) for flag in release.flags()]
    address = f"{LOOPBACK}:{free_port()}"
    probe = container["readinessProbe"]["httpGet"]
    trust = ssl.create_default_context(cafile=control_plane.authority.certificate)
    assert probe["scheme"] == "HTTPS"

    def status(path, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        with closing(HTTPSConnection(address, context=trust, timeout=60)) as connection:
            with suppress(ConnectionRefusedError):
                connection.request("GET", path, headers=headers)
                return connection.getresponse().status

    account = release.account()
    local = [f"--listen={address}", "--require-auth", f"--kubeconfig={account.kubeconfig}"]
    berth = Process([berth_program(), "run", *local, *flags], tmp_path / "berth.log")
    try:
        berth.wait_ready(lambda: status(probe["path"]) == 200)
        assert status("/api/v1/events") == 401
        assert status("/api/v1/events", account.token) == 403
        assert status("/api/v1/events", control_plane.tokens[TENANT]) == 200
        assert berth.stop() == 0
    finally:
        berth.kill()


def test_every_optional_value_is_accepted(cluster, release):
    term = {"matchExpressions": [{"key": "role", "operator": "Exists"}]}
    required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}
    release.apply(
        image={"repository": "mine/berth", "tag": "1", "pullSecrets": ["pull"]},
        replicas=1,
        extraArgs=["--node-selector=zone in (a,b)"],
        extraEnv=[{"name": "OTEL_SERVICE_NAME", "value": "batch"}],
        lease={"name": "shared"},
        service={"port": 80, "annotations": {"a": "b"}},
        serviceAccount={"name": "own", "annotations": {"a": "b"}},
        priorityClassName="",
        podAnnotations={"a": "b"},
        podLabels={"a": "b"},
        nodeSelector={"a": "b"},
        tolerations=[{"operator": "Exists"}],
        affinity={"nodeAffinity": required},
    )
    assert release.container()["image"] == "mine/berth:1"
    assert {"--node-selector=zone in (a,b)", "--lease-name=shared"} <= set(release.flags())
    assert release.account().user == f"system:serviceaccount:{NAMESPACE}:own"


def test_the_account_may_do_what_is_documented_and_no_more(control_plane):
    manual = (REPOSITORY / "docs/running.md").read_text()
    role = manual.split("## Permissions")[1].split("```")[1].removeprefix("yaml")
    config_map = {("", "configmaps", "list"), ("", "configmaps", "watch")}
    roles = [
        item
        for item in render()
        if item["kind"].endswith("Role") and item["metadata"]["name"] != "berth-reader"
    ]
    assert permissions(*roles) == permissions(yaml.safe_load(role)) | config_map

    api = Api(control_plane.port, control_plane.authority.certificate, control_plane.account.token)
    api.items(LEASES, "default")
    for kind, namespace in ((LEASES, "kube-system"), ("ConfigMap", "default"), ("Secret", None)):
        with pytest.raises(ApiError, match="403"):
            api.items(kind, namespace)


def test_renewals_have_the_priority_of_leader_election(control_plane):
    api = control_plane.api
    trust = ssl.create_default_context(cafile=control_plane.authority.certificate)
    headers = {"Authorization": f"Bearer {control_plane.account.token}"}
    level = api.get("flowcontrol.apiserver.k8s.io/v1/PriorityLevelConfiguration", "leader-election")

    def has_that_level():
        with closing(HTTPSConnection(LOOPBACK, control_plane.port, context=trust)) as connection:
            connection.request("GET", api.path(LEASES, "any", "default"), headers=headers)
            used = connection.getresponse().headers["X-Kubernetes-PF-PriorityLevel-UID"]
            return used == level["metadata"]["uid"]

    wait_until(has_that_level, "the FlowSchema to apply")


def test_the_chart_is_lint_free_and_has_the_programs_version():
    helm("lint", "--strict", str(CHART))
    printed = subprocess.check_output([berth_program(), "version"], text=True)
    template = only(render(), "Deployment")["spec"]["template"]
    assert template["spec"]["containers"][0]["image"] == ":".join(printed.split())


@pytest.mark.parametrize(
    ("values", "words"),
    [({"replica": 3}, "replica"), ({"extraConfigMaps": ["policy"]}, "extraConfigMaps")],
)
def test_a_wrong_value_is_named(values, words):
    with pytest.raises(RuntimeError, match=words):
        render(values)


def test_every_value_is_documented():
    documented = re.findall(r"`(\w+)[\w.]*`", (REPOSITORY / "docs/install.md").read_text())
    assert set(yaml.safe_load((CHART / "values.yaml").read_text())) <= set(documented)
