"""Decodes OTLP requests with OpenTelemetry's own schema, and refuses any field that it lacks.
Takes the files, each named *.json or *.protobuf, and prints a list of them as JSON."""

import base64
import json
import sys
from pathlib import Path
from typing import Any

from google.protobuf import json_format
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


def ids_as_base64(fields: dict[str, Any]) -> dict[str, Any]:
    """OTLP's JSON differs from protobuf's in having these in hexadecimal."""
    for key in fields.keys() & {"traceId", "spanId", "parentSpanId"}:
        fields[key] = base64.b64encode(bytes.fromhex(fields[key])).decode()
    return fields


def decode(path: Path) -> Any:
    request = ExportTraceServiceRequest()
    if path.suffix == ".json":
        json_format.ParseDict(json.loads(path.read_bytes(), object_hook=ids_as_base64), request)
    else:
        request.ParseFromString(path.read_bytes())
    size = request.ByteSize()
    request.DiscardUnknownFields()
    if request.ByteSize() != size:
        sys.exit(f"{path} has fields that the schema lacks")
    return json_format.MessageToDict(request)


if __name__ == "__main__":
    json.dump([decode(Path(name)) for name in sys.argv[1:]], sys.stdout)
