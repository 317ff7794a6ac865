"""Who may ask berth what. On loopback, as here, --require-auth asks for tokens."""

import http.client
import json
import os
import socket
import ssl
from contextlib import closing

import pytest

from harness import node, pod, wait_until
from harness.control_plane import ADMIN, TENANT
from harness.process import LOOPBACK
from harness.proxy import Exchange

GUARDED = "/api/v1/events"
RBAC = "rbac.authorization.k8s.io"


def ask(berth, path, token=None, method="GET", body=None, **headers):
    if token:
        headers["Authorization"] = f"Bearer {token}"
    with closing(http.client.HTTPConnection(LOOPBACK, berth.port, timeout=60)) as connection:
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        response.text = response.read().decode()
        return response


def let_tenants_get(cluster, *urls):
    common = {"apiVersion": f"{RBAC}/v1", "metadata": {"name": "berth-test-reader"}}
    cluster.create(
        {**common, "kind": "ClusterRole", "rules": [{"nonResourceURLs": urls, "verbs": ["get"]}]},
        {
            **common,
            "kind": "ClusterRoleBinding",
            "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": "berth-test-reader"},
            "subjects": [{"apiGroup": RBAC, "kind": "Group", "name": "tenants"}],
        },
    )


def test_the_cluster_judges_each_token(control_plane, cluster, start_berth):
    berth = start_berth("--require-auth")
    admin, tenant = control_plane.tokens[ADMIN], control_plane.tokens[TENANT]
    for path in ("/healthz", "/readyz", "/metrics"):
        assert ask(berth, path).status == 200
    for path in (GUARDED, "/ws/v1/partitions", "/nothing", "/healthz/../api/v1/events"):
        refusal = ask(berth, path)
        assert (refusal.status, refusal.headers["WWW-Authenticate"][:6]) == (401, "Bearer")
    assert ask(berth, GUARDED, "made-up").status == 401
    assert ask(berth, GUARDED, admin).status == 200
    assert ask(berth, "/nothing", admin).status == 404

    # Kubernetes lets every user get /api/*, which must not open berth's routes.
    refusal = ask(berth, GUARDED, tenant)
    assert refusal.status == 403
    assert json.loads(refusal.text) == {
        "error": "tenant may not get the non-resource URL /berth/api/v1/events"
    }

    let_tenants_get(cluster, "/berth/api/*")
    wait_until(lambda: ask(berth, GUARDED, tenant).status == 200, "the grant to count")
    assert ask(berth, "/ws/v1/partitions", tenant).status == 403
    assert ask(berth, GUARDED, tenant, "POST").status == 403
    assert tenant not in berth.log()


def test_verdicts_are_remembered_and_a_failed_review_refuses(control_plane, proxy, start_berth):
    berth = start_berth("--require-auth", kubeconfig=proxy.kubeconfig)
    admin = control_plane.tokens[ADMIN]
    assert {ask(berth, f"{GUARDED}?after={n}", admin).status for n in range(10)} == {200}
    assert len(proxy.seen("tokenreviews")) == len(proxy.seen("subjectaccessreviews")) == 1

    for broken in ("tokenreviews", "subjectaccessreviews"):
        proxy.rule = lambda it: it.answer(500) if broken in it.path else it.forward()
        assert ask(berth, f"/{broken}", admin).status == 503
    berth.wait_log("can't check a request's token")


def test_reviews_are_bounded_and_hold_up_no_pod(cluster, proxy, start_berth):
    cluster.create(node("n1"))
    berth = start_berth("--require-auth", kubeconfig=proxy.kubeconfig)
    proxy.rule = lambda it: it.rfile.read(1) if "tokenreviews" in it.path else Exchange.forward(it)
    clients = [socket.create_connection((LOOPBACK, berth.port)) for _ in range(32)]
    for number, client in enumerate(clients):
        client.sendall(f"GET {GUARDED} HTTP/1.1\r\nAuthorization: Bearer {number}\r\n\r\n".encode())
    wait_until(lambda: len(proxy.seen("tokenreviews")) == 32, "the reviews to be under way")

    assert ask(berth, GUARDED, "one-more").status == 429
    cluster.create(pod("p"))
    assert cluster.wait_bound("p") == "n1"
    for client in clients:
        client.close()


def test_loopback_refuses_other_hosts_and_oversized_requests(berth):
    for host in ("localhost", f"LOCALHOST:{berth.port}", "[::1]:80", "127.0.0.1"):
        assert ask(berth, GUARDED, Host=host).status == 200
    for host in ("example.test", "localhost.example.test", "127.0.0.1.example.test:80"):
        assert ask(berth, GUARDED, Host=host).status == 403
        assert ask(berth, "/metrics", Host=host).status == 403

    assert ask(berth, GUARDED, Padding="x" * 33_000).status in (400, 413)
    assert ask(berth, GUARDED, method="POST", **{"Content-Length": "300000"}).status == 413
    assert ask(berth, "/healthz%00").status == 400
    assert ask(berth, "/healthz", method="POST").status == 405
    head = ask(berth, "/metrics", method="HEAD")
    assert (head.status, head.text) == (200, "")


def test_certificates_are_read_again_when_they_change(control_plane, start_berth):
    first, second = (control_plane.authority.issue_server(name) for name in ("first", "second"))
    berth = start_berth(
        "--tls-cert-file", first.certificate, "--tls-key-file", first.key, wait=False
    )
    berth.wait_log("listening on")
    trust = ssl.create_default_context(cafile=control_plane.authority.certificate)

    def served_name():
        with closing(http.client.HTTPSConnection(LOOPBACK, berth.port, context=trust)) as client:
            client.request("GET", "/healthz")
            assert client.getresponse().read() == b"ok\n"
            return client.sock.getpeercert()["subject"][0][0][1]

    assert served_name() == "first"
    with pytest.raises((OSError, http.client.HTTPException)):
        ask(berth, "/healthz")

    os.replace(second.certificate, first.certificate)
    assert served_name() == "first"
    berth.wait_log("keeping the last certificate")
    os.replace(second.key, first.key)
    assert served_name() == "second"
    assert berth.stop() == 0
