"""How the page's files are served."""

import http.client
from contextlib import closing
from pathlib import Path

import pytest

WEB = Path(__file__).resolve().parents[2] / "web"
TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg"}


def fetch(berth, path, headers={}):
    with closing(http.client.HTTPConnection("127.0.0.1", berth.port, timeout=60)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.headers, response.read()


def test_every_file_is_served_as_it_is_written(berth):
    files = {f"/page/{path.name}": path for path in WEB.iterdir() if path.suffix in TYPES}
    for address, path in {"/": WEB / "index.html", **files}.items():
        status, headers, body = fetch(berth, address)
        assert (status, body) == (200, path.read_bytes()), address
        assert headers["Content-Type"].startswith(TYPES[path.suffix]), address


def test_the_policy_allows_only_berth_itself(berth):
    policy = fetch(berth, "/")[1]["Content-Security-Policy"]
    directives = dict(directive.split(" ", 1) for directive in policy.split("; "))
    assert directives["default-src"] == directives["frame-ancestors"] == "'none'"
    assert directives.pop("require-trusted-types-for") == "'script'"
    assert set(directives.values()) == {"'none'", "'self'"}


def test_a_file_is_sent_again_only_if_it_differs(berth):
    etag = fetch(berth, "/page/main.js")[1]["ETag"]
    status, _, body = fetch(berth, "/page/main.js", {"If-None-Match": etag})
    assert (status, body) == (304, b"")
    assert fetch(berth, "/page/dom.js", {"If-None-Match": etag})[0] == 200


@pytest.mark.parametrize("path", ["/page/", "/page/missing.js", "/page/tsconfig.json"])
def test_nothing_else_is_served(berth, path):
    assert fetch(berth, path)[0] == 404
