"""A real Kubernetes control plane on loopback, for the end-to-end tests, the demo and the
benchmark. It needs the standard library and PyYAML, and the openssl program."""

from .api import Api, ApiError, Object
from .berth import Berth, berth_program
from .cluster import Cluster
from .control_plane import ControlPlane
from .objects import condition, container, node, node_of, pod, priority_class
from .process import Process, free_port
from .waiting import wait_until

__all__ = [
    "Api",
    "ApiError",
    "Berth",
    "Cluster",
    "ControlPlane",
    "Object",
    "Process",
    "berth_program",
    "condition",
    "container",
    "free_port",
    "node",
    "node_of",
    "pod",
    "priority_class",
    "wait_until",
]
