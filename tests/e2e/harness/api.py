"""A small Kubernetes API client, with one kept-alive connection for each thread.

A kind is written "Pod" for the core group, and otherwise "apps/v1/Deployment".
"""

import http.client
import json
import select
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any, Iterable, Iterator, Optional
from urllib.parse import urlencode

from .process import LOOPBACK

Object = dict[str, Any]

MERGE_PATCH = "application/merge-patch+json"
STRATEGIC_PATCH = "application/strategic-merge-patch+json"
DEFAULT_NAMESPACE = "default"


class ApiError(Exception):
    def __init__(self, request: str, status: int, body: str) -> None:
        super().__init__(f"{request}: {status} {body}")
        self.status = status


def kind_of(item: Object) -> str:
    return f"{item['apiVersion']}/{item['kind']}"


def namespace_of(item: Object) -> str:
    return str(item["metadata"].get("namespace", DEFAULT_NAMESPACE))


class Api:
    def __init__(self, port: int, authority: Path, token: str) -> None:
        self._port = port
        self._tls = ssl.create_default_context(cafile=authority)
        self._headers = {"Authorization": f"Bearer {token}"}
        self._local = threading.local()
        self._resources: dict[tuple[str, str], Object] = {}

    def _connect(self) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection(LOOPBACK, self._port, context=self._tls, timeout=120)

    def _connection(self) -> http.client.HTTPSConnection:
        if not hasattr(self._local, "connection"):
            self._local.connection = self._connect()
        connection: http.client.HTTPSConnection = self._local.connection
        # An idle connection is readable only once the server has closed it.
        if connection.sock and select.select([connection.sock], [], [], 0)[0]:
            connection.close()
        return connection

    def request(
        self, method: str, path: str, body: Any = None, content_type: str = "application/json"
    ) -> bytes:
        connection = self._connection()
        payload = None if body is None else json.dumps(body).encode()
        try:
            connection.request(
                method, path, payload, {**self._headers, "Content-Type": content_type}
            )
            response = connection.getresponse()
            answer = response.read()
        except (OSError, http.client.HTTPException):
            connection.close()
            raise
        if response.status >= 300:
            raise ApiError(f"{method} {path}", response.status, answer.decode(errors="replace"))
        return answer

    def call(
        self, method: str, path: str, body: Any = None, content_type: str = "application/json"
    ) -> Object:
        answer: Object = json.loads(self.request(method, path, body, content_type))
        return answer

    def is_ready(self) -> bool:
        try:
            self.request("GET", "/readyz")
            self.get("Namespace", DEFAULT_NAMESPACE)
        except (OSError, http.client.HTTPException, ApiError):
            return False
        return True

    def path(self, kind: str, name: str = "", namespace: Optional[str] = None) -> str:
        """The path of a collection or, with a name, of an object or "name/subresource"."""
        version, _, kind = kind.rpartition("/")
        root = f"/apis/{version}" if "/" in version else "/api/v1"
        if (root, kind) not in self._resources:
            for resource in self.call("GET", root)["resources"]:
                if "/" not in resource["name"]:
                    self._resources[root, resource["kind"]] = resource
        resource = self._resources[root, kind]
        scope = f"/namespaces/{namespace}" if namespace and resource["namespaced"] else ""
        return f"{root}{scope}/{resource['name']}/{name}".rstrip("/")

    def create(self, item: Object) -> Object:
        return self.call("POST", self.path(kind_of(item), "", namespace_of(item)), item)

    def create_many(self, items: Iterable[Object]) -> None:
        """Creates them in parallel, so in no particular order."""
        with ThreadPoolExecutor(16) as pool:
            for _ in pool.map(self.create, items):
                pass

    def get(self, kind: str, name: str, namespace: str = DEFAULT_NAMESPACE) -> Object:
        return self.call("GET", self.path(kind, name, namespace))

    def items(self, kind: str, namespace: Optional[str] = None, **query: str) -> list[Object]:
        """Lists a kind, in every namespace unless one is given."""
        found = self.call("GET", f"{self.path(kind, '', namespace)}?{urlencode(query)}")
        return list(found["items"] or [])

    def patch(
        self,
        kind: str,
        name: str,
        change: Object,
        namespace: str = DEFAULT_NAMESPACE,
        patch_type: str = MERGE_PATCH,
    ) -> Object:
        return self.call("PATCH", self.path(kind, name, namespace), change, patch_type)

    def delete(
        self, kind: str, name: str, namespace: str = DEFAULT_NAMESPACE, grace_seconds: int = 0
    ) -> Object:
        """With an empty name, deletes the whole collection."""
        options = {"gracePeriodSeconds": grace_seconds, "propagationPolicy": "Background"}
        return self.call("DELETE", self.path(kind, name, namespace), options)

    def watch(
        self, kind: str, namespace: Optional[str] = None, timeout: int = 60, **query: str
    ) -> Iterator[tuple[str, Object]]:
        """Yields each event's type and object until the server ends the watch.
        Without a resourceVersion, what already exists comes first, as ADDED."""
        options = urlencode({"watch": "true", "timeoutSeconds": timeout, **query})
        path = f"{self.path(kind, '', namespace)}?{options}"
        with closing(self._connect()) as connection:
            connection.request("GET", path, headers=self._headers)
            response = connection.getresponse()
            if response.status != 200:
                raise ApiError(f"GET {path}", response.status, response.read().decode())
            for line in response:
                event = json.loads(line)
                yield event["type"], event["object"]
