"""Go-betweens on loopback, through which a test sees and spoils a client's requests."""

import http.client
import socket
import ssl
import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Callable, Optional

import yaml

from .control_plane import ControlPlane
from .process import LOOPBACK


class LoopbackServer(ThreadingHTTPServer):
    """Serves from its own thread until it is closed."""

    request_queue_size = 128

    def __init__(
        self, handler: type[BaseHTTPRequestHandler], tls: Optional[ssl.SSLContext] = None
    ) -> None:
        super().__init__((LOOPBACK, 0), handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, True, do_handshake_on_connect=False)
        self.url = f"{'https' if tls else 'http'}://{LOOPBACK}:{self.server_port}"
        self.requests: list[str] = []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()

    def seen(self, *parts: str) -> list[str]:
        """The requests, as "METHOD target", that hold all the parts."""
        return [line for line in self.requests if all(part in line for part in parts)]


class Exchange(BaseHTTPRequestHandler):
    """One request to an ApiProxy. If a rule returns without answering, the connection drops."""

    protocol_version = "HTTP/1.1"
    server: "ApiProxy"
    body: bytes
    silenced = False

    def log_message(self, format: str, *arguments: Any) -> None:
        pass

    def serve(self) -> None:
        self.close_connection = True
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(f"{self.command} {self.path}")
        with suppress(OSError, http.client.HTTPException):
            self.server.rule(self)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def answer(self, status: int, body: str = "", retry_after: int = 0) -> None:
        self.send_response(status)
        if retry_after:
            self.send_header("Retry-After", str(retry_after))
        self.send_header("Content-Length", str(len(body.encode())))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body.encode())

    def forward(self, relay: bool = True) -> None:
        """Passes the request on. Without relay, the server acts but its answer is lost."""
        plane = self.server.plane
        upstream = http.client.HTTPSConnection(LOOPBACK, plane.port, context=self.server.tls)
        headers = {"Authorization": f"Bearer {self.server.token}"}
        headers["Content-Type"] = self.headers.get("Content-Type", "application/json")
        with closing(upstream):
            upstream.request(self.command, self.path, self.body or None, headers)
            response = upstream.getresponse()
            if relay and "watch=true" in self.path:
                self._stream(response)
            elif relay:
                self.answer(response.status, response.read().decode())

    def _stream(self, response: http.client.HTTPResponse) -> None:
        self.server.watches.append(self)
        self.send_response(response.status)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        while chunk := response.read1():
            if not self.silenced:
                self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")


class ApiProxy(LoopbackServer):
    """Takes plain HTTP, and by default forwards it as the chart's account. Set `rule` to meddle.
    A secure one takes HTTPS instead, and so sees the client's credentials."""

    def __init__(self, plane: ControlPlane, secure: bool = False) -> None:
        self.plane = plane
        self.token = plane.account.token
        self.tls = ssl.create_default_context(cafile=plane.authority.certificate)
        self.rule: Callable[[Exchange], None] = Exchange.forward
        self.watches: list[Exchange] = []
        serving = None
        if secure:
            pair = plane.authority.issue_server("proxy")
            serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            serving.load_cert_chain(pair.certificate, pair.key)
        super().__init__(Exchange, serving)
        self.kubeconfig = plane.write_kubeconfig(f"proxied-{self.server_port}", {})
        config = yaml.safe_load(self.kubeconfig.read_text())
        config["clusters"][0]["cluster"]["server"] = self.url
        self.kubeconfig.write_text(yaml.safe_dump(config))

    def writes(self) -> list[str]:
        """The requests that change something other than a Lease."""
        return [line for line in self.requests if line[:3] != "GET" and "/leases" not in line]

    def silence_watches(self, part: str = "") -> int:
        """Those whose path holds the part stay open, but bring nothing more. Returns how many."""
        matching = [watch for watch in self.watches if part in watch.path]
        for watch in matching:
            watch.silenced = True
        return len(matching)

    def cut_watches(self) -> None:
        for _ in range(len(self.watches)):
            with suppress(OSError):
                self.watches.pop(0).connection.shutdown(socket.SHUT_RDWR)


class Tunnel(BaseHTTPRequestHandler):
    """One connection to a TunnelProxy. Whatever the host, it goes to that port on loopback."""

    server: "TunnelProxy"
    silenced = False

    def _copy(self, source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(65536):
                if not self.silenced:
                    sink.sendall(data)
            if not self.silenced:
                sink.shutdown(socket.SHUT_RDWR)

    def do_CONNECT(self) -> None:
        self.server.tunnels.append(self)
        self.server.requests.append(f"CONNECT {self.path}")
        with socket.create_connection((LOOPBACK, int(self.path.rpartition(":")[2]))) as upstream:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            back = (upstream, self.connection)
            threading.Thread(target=self._copy, args=back, daemon=True).start()
            self._copy(self.connection, upstream)


class TunnelProxy(LoopbackServer):
    """A CONNECT proxy, and a kubeconfig that has the chart's account use it."""

    def __init__(self, plane: ControlPlane) -> None:
        self.tunnels: list[Tunnel] = []
        super().__init__(Tunnel)
        self.kubeconfig = plane.folder / f"tunnelled-{self.server_port}.kubeconfig"
        config = yaml.safe_load(plane.account.kubeconfig.read_text())
        config["clusters"][0]["cluster"]["proxy-url"] = self.url
        self.kubeconfig.write_text(yaml.safe_dump(config))

    def silence(self) -> None:
        """The connections that are open stay so, but carry nothing more."""
        for tunnel in list(self.tunnels):
            tunnel.silenced = True
