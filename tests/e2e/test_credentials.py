"""Each way of reaching and logging in to the API server."""

import base64
import json
from pathlib import Path

import pytest
import yaml

from harness import node, pod, wait_until
from harness.certificates import Authority
from harness.control_plane import ADMIN, TENANT
from harness.proxy import TunnelProxy

EXEC_VERSION = "client.authentication.k8s.io/v1"


@pytest.fixture
def kubeconfig(control_plane, tmp_path):
    """kubeconfig(user, cluster) writes the administrator's with those changes; None removes."""

    def write(user=None, cluster=None):
        config = yaml.safe_load(control_plane.kubeconfig.read_text())
        if user is not None:
            config["users"][0]["user"] = user
        merged = {**config["clusters"][0]["cluster"], **(cluster or {})}
        config["clusters"][0]["cluster"] = {key: value for key, value in merged.items() if value}
        path = tmp_path / "config"
        path.write_text(yaml.safe_dump(config))
        return path

    return write


def assert_schedules(cluster):
    cluster.create(node("n1"), pod("work"))
    assert cluster.wait_bound("work") == "n1"


def assert_stuck(berth, words):
    wait_until(lambda: berth.require_running() or words in berth.log(), f"a log of {words!r}")
    assert berth.get("/readyz")[0] == 503


def plugin(folder, status):
    """A plugin that notes its input, and prints what the file "answer" holds."""
    script = folder / "plugin"
    script.write_text('#!/bin/sh\ncd "$FOLDER"\necho "$KUBERNETES_EXEC_INFO" >> "$1"\ncat answer\n')
    script.chmod(0o755)
    set_answer(folder, status)
    return {
        "apiVersion": EXEC_VERSION,
        "command": "./plugin",
        "args": ["calls"],
        "env": [{"name": "FOLDER", "value": str(folder)}],
        "provideClusterInfo": True,
    }


def set_answer(folder, status):
    answer = {"apiVersion": EXEC_VERSION, "kind": "ExecCredential", "status": status}
    (folder / "answer").write_text(json.dumps(answer))


def plugin_calls(folder):
    return [json.loads(line) for line in (folder / "calls").read_text().splitlines()]


@pytest.mark.parametrize("inline", [False, True])
def test_a_client_certificate(control_plane, cluster, start_berth, kubeconfig, inline):
    user = control_plane.certificate_credentials()
    if inline:
        user = {
            f"{key}-data": base64.b64encode(Path(path).read_bytes()).decode()
            for key, path in user.items()
        }
    start_berth(kubeconfig=kubeconfig(user))
    assert_schedules(cluster)


def test_a_token_file_is_read_again(control_plane, cluster, start_berth, kubeconfig, tmp_path):
    (tmp_path / "token").write_text("expired\n")
    berth = start_berth(kubeconfig=kubeconfig({"tokenFile": "token", "token": "x"}), wait=False)
    assert_stuck(berth, "did not accept the credentials")
    (tmp_path / "token").write_text(control_plane.tokens[ADMIN] + "\n")
    assert_schedules(cluster)


def test_a_plugins_token_is_kept(control_plane, cluster, start_berth, kubeconfig, tmp_path):
    command = plugin(tmp_path, {"token": control_plane.tokens[ADMIN]})
    start_berth(kubeconfig=kubeconfig({"exec": command}))
    assert_schedules(cluster)
    [call] = plugin_calls(tmp_path)
    assert call["spec"]["cluster"]["server"] == control_plane.url


def test_a_plugin_runs_again_on_expiry(control_plane, cluster, start_berth, kubeconfig, tmp_path):
    status = {"token": control_plane.tokens[ADMIN], "expirationTimestamp": "2001-01-01T00:00:00Z"}
    start_berth(kubeconfig=kubeconfig({"exec": plugin(tmp_path, status)}))
    assert_schedules(cluster)
    assert len(plugin_calls(tmp_path)) > 1


def test_a_plugin_runs_again_on_401(control_plane, cluster, start_berth, kubeconfig, tmp_path):
    command = plugin(tmp_path, {"token": "revoked"})
    berth = start_berth(kubeconfig=kubeconfig({"exec": command}), wait=False)
    assert_stuck(berth, "did not accept the credentials")
    certificate, key = (Path(path) for path in control_plane.certificate_credentials().values())
    set_answer(
        tmp_path,
        {"clientCertificateData": certificate.read_text(), "clientKeyData": key.read_text()},
    )
    assert_schedules(cluster)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ({"command": "./absent", "installHint": "Install it."}, "directory. Install it."),
        ({"command": "false"}, "exited with status 1"),
        ({"command": "echo", "args": ["{}"]}, "did not print an ExecCredential"),
        ({"command": "sleep", "args": ["600"]}, "listening on"),
    ],
)
def test_a_bad_plugin_leaves_berth_answering(start_berth, kubeconfig, command, words):
    path = kubeconfig({"exec": {"apiVersion": EXEC_VERSION, **command}})
    assert_stuck(start_berth(kubeconfig=path, wait=False), words)


def test_the_first_file_of_a_list_wins(control_plane, cluster, start_berth, kubeconfig, tmp_path):
    first = tmp_path / "first"
    user = {"name": ADMIN, "user": {"token": control_plane.tokens[ADMIN]}}
    first.write_text(yaml.safe_dump({"current-context": "elsewhere", "users": [user]}))
    files = f"{tmp_path / 'absent'}:{first}:{kubeconfig({'token': 'wrong'})}"
    start_berth("--context", ADMIN, kubeconfig=None, environment={"KUBECONFIG": files})
    assert_schedules(cluster)


@pytest.mark.parametrize("impersonate", [False, True])
def test_a_missing_permission_is_named(control_plane, start_berth, kubeconfig, impersonate):
    tokens = control_plane.tokens
    user = {"token": tokens[ADMIN], "as": TENANT} if impersonate else {"token": tokens[TENANT]}
    berth = start_berth(kubeconfig=kubeconfig(user), wait=False)
    assert_stuck(berth, 'missing permission: nodes is forbidden: User "tenant" cannot list')


def test_an_unknown_authority_is_refused(start_berth, kubeconfig, tmp_path):
    for authority in (str(Authority(tmp_path, "other").certificate), None):
        path = kubeconfig(cluster={"certificate-authority": authority})
        assert_stuck(start_berth(kubeconfig=path, wait=False), "certificate")


def test_verification_can_be_skipped_with_a_warning(cluster, start_berth, kubeconfig):
    changes = {"certificate-authority": None, "insecure-skip-tls-verify": True}
    assert "identity is not checked" in start_berth(kubeconfig=kubeconfig(cluster=changes)).log()
    assert_schedules(cluster)


def test_the_server_name_is_what_is_verified(cluster, start_berth, kubeconfig):
    wrong = start_berth(kubeconfig=kubeconfig(cluster={"tls-server-name": "a.invalid"}), wait=False)
    assert_stuck(wrong, "a.invalid")
    start_berth(kubeconfig=kubeconfig(cluster={"tls-server-name": "localhost"}))
    assert_schedules(cluster)


def test_a_proxy(control_plane, cluster, start_berth):
    with TunnelProxy(control_plane) as proxy:
        start_berth(kubeconfig=proxy.kubeconfig)
        assert_schedules(cluster)
        assert proxy.seen(f"CONNECT 127.0.0.1:{control_plane.port}")


@pytest.mark.parametrize(
    ("user", "changes", "words"),
    [
        (None, {"server": None}, "it has no server"),
        (None, {"server": "ftp://127.0.0.1"}, "is not an http or https URL"),
        (None, {"insecure-skip-tls-verify": True}, "not both"),
        (None, {"certificate-authority-data": "AAAA"}, "not both"),
        (None, {"certificate-authority": "absent.crt"}, "absent.crt: No such file"),
        (None, {"certificate-authority": "config"}, "not in PEM form"),
        ({"client-key-data": "!!"}, None, "client-key-data: not valid base64"),
        ({"client-key-data": "AAAA"}, None, "go together"),
        ({"token": "two\nlines"}, None, "not one line"),
        ({"tokenFile": "absent"}, None, "absent: No such file"),
        ({"auth-provider": {"name": "oidc"}}, None, "use the provider's exec plugin"),
        ({"exec": {"command": "true"}}, None, "apiVersion"),
    ],
)
def test_a_bad_kubeconfig_is_refused(start_berth, kubeconfig, user, changes, words):
    berth = start_berth(kubeconfig=kubeconfig(user, changes), wait=False)
    assert berth.wait() == 2
    assert words in berth.log()
