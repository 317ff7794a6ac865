"""A stand-in for an OpenTelemetry collector, on loopback."""

import json
import ssl
import subprocess
import threading
from contextlib import suppress
from email.message import Message
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any, Optional

from .api import Object
from .berth import REPOSITORY
from .proxy import LoopbackServer

_SUFFIXES = {"application/json": "json", "application/x-protobuf": "protobuf"}


def _flatten(item: Object) -> Object:
    """Makes a plain map of its attributes."""
    pairs = item.get("attributes", [])
    return {**item, "attributes": {pair["key"]: [*pair["value"].values()][0] for pair in pairs}}


class _Export(BaseHTTPRequestHandler):
    server: "Collector"

    def log_message(self, format: str, *arguments: Any) -> None:
        pass

    def do_POST(self) -> None:
        collector = self.server
        body = self.rfile.read(int(self.headers["Content-Length"]))
        collector.headers = self.headers
        collector.requests.append(f"POST {self.path}")
        collector.answering.wait()
        status = collector.refusals.pop(0) if collector.refusals else 200
        if status == 200:
            suffix = _SUFFIXES[self.headers["Content-Type"]]
            collector.accepted.append(collector.folder / f"{len(collector.accepted)}.{suffix}")
            collector.accepted[-1].write_bytes(body)
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Length", "0")
            self.end_headers()


class Collector(LoopbackServer):
    """It hangs while `answering` is clear, and gives the statuses in `refusals` before any 200."""

    def __init__(self, folder: Path, tls: Optional[ssl.SSLContext] = None) -> None:
        self.folder = folder
        self.headers = Message()  # of the latest request
        self.accepted: list[Path] = []
        self.refusals: list[int] = []
        self.answering = threading.Event()
        self.answering.set()
        super().__init__(_Export, tls)

    def server_close(self) -> None:
        self.answering.set()
        super().server_close()

    def spans(self) -> list[Object]:
        """Those accepted, as OpenTelemetry's schema reads them, each with its "resource"."""
        install = [str(REPOSITORY / "scripts/conda-forge"), "opentelemetry", "opentelemetry-proto"]
        python = Path(subprocess.check_output(install, text=True).strip()) / "bin/python"
        decode = [python, REPOSITORY / "tests/e2e/decode_otlp.py", *self.accepted]
        return [
            {
                **_flatten(span),
                "events": [_flatten(event) for event in span.get("events", [])],
                "resource": _flatten(group["resource"])["attributes"],
            }
            for request in json.loads(subprocess.check_output(decode))
            for group in request["resourceSpans"]
            for scope in group["scopeSpans"]
            for span in scope["spans"]
        ]
