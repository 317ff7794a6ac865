"""Which version of Kubernetes' PodGroup berth follows. The real server has none, so a stub with
empty collections takes its place."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness import Berth, wait_until


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        match = re.match(r"/apis/scheduling\.k8s\.io/(\w+)/podgroups", self.path)
        version = match[1] if match else None
        absent = version and version not in server.versions
        watch = "watch=" in self.path
        self.send_response(404 if absent else 200)
        self.end_headers()
        if absent or not watch:
            self.wfile.write(b'{"metadata": {"resourceVersion": "1"}, "items": []}')
            return
        server.watched.append(version)
        self.rfile.read()  # until berth hangs up
        server.watched.remove(version)

    def log_message(self, *_):
        pass


class Stub(ThreadingHTTPServer):
    request_queue_size = 64


@pytest.fixture
def stub():
    with Stub(("127.0.0.1", 0), Handler) as server:
        server.watched = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_only_the_newest_version_is_followed(stub, tmp_path):
    def follows(version):
        wait_until(lambda: list(filter(None, stub.watched)) == [version], f"{version} alone")

    kubeconfig = {
        "clusters": [{"name": "c", "cluster": {"server": f"http://127.0.0.1:{stub.server_port}"}}],
        "contexts": [{"name": "c", "context": {"cluster": "c"}}],
        "current-context": "c",
    }
    (tmp_path / "kubeconfig").write_text(json.dumps(kubeconfig))
    stub.versions = {"v1alpha2"}
    berth = Berth(tmp_path / "kubeconfig", tmp_path / "berth.log")
    try:
        berth.wait_ready(berth.is_ready)
        follows("v1alpha2")
        stub.versions = {"v1alpha2", "v1alpha3", "v1beta1"}
        follows("v1beta1")
    finally:
        berth.finish()
