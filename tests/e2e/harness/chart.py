"""The Helm chart, as real Helm renders it."""

import json
import subprocess
from pathlib import Path
from typing import NamedTuple, Optional

import yaml

from .api import DEFAULT_NAMESPACE, Api, Object
from .berth import REPOSITORY
from .programs import find_program

CHART = REPOSITORY / "deploy/helm/berth"
_ACCESS_GROUPS = ("rbac.authorization.k8s.io/", "flowcontrol.apiserver.k8s.io/")
_TOKEN_SECONDS = 7 * 24 * 3600


class Account(NamedTuple):
    """A ServiceAccount: its user name, a token, and a kubeconfig that holds the token."""

    user: str
    token: str
    kubeconfig: Path


def helm(*arguments: str, values: Optional[Object] = None) -> str:
    """Returns Helm's output. A failure raises RuntimeError with Helm's words."""
    command = [str(find_program("helm")), *arguments]
    if values is not None:
        command.append("--values=-")
    result = subprocess.run(
        command, input=json.dumps(values), capture_output=True, text=True, timeout=120
    )
    if result.returncode:
        raise RuntimeError(f"helm {' '.join(arguments)}: {result.stderr}{result.stdout}")
    return result.stdout


def render(values: Optional[Object] = None) -> list[Object]:
    """The objects of a release called berth, in the default namespace."""
    text = helm("template", "berth", str(CHART), f"--namespace={DEFAULT_NAMESPACE}", values=values)
    return [item for item in yaml.safe_load_all(text) if item]


def create_access(api: Api, values: Object) -> None:
    """Creates the chart's ServiceAccount and what it is granted, but nothing that berth watches."""
    for item in render(values):
        if item["kind"] == "ServiceAccount" or item["apiVersion"].startswith(_ACCESS_GROUPS):
            api.create(item)


def request_token(api: Api, name: str, namespace: str) -> str:
    path = api.path("ServiceAccount", f"{name}/token", namespace)
    answer = api.call("POST", path, {"spec": {"expirationSeconds": _TOKEN_SECONDS}})
    return str(answer["status"]["token"])
