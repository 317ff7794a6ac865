"""The API server's objects, and the two schedulers that are asked about them."""

import json
import os
import re
import subprocess
import time
from pathlib import Path
from typing import Iterator

from harness import Cluster, ControlPlane, Object, berth_program, wait_until
from harness.api import kind_of, namespace_of

from .compare import Answer
from .generate import Scenario, id_of

_LOG_MESSAGE = re.compile(r'\] "([^"]+)"')
_LOG_FIELD = re.compile(r'(\w+)=("(?:[^"\\]|\\.)*"|\S+)')
_PATIENCE_SECONDS = 60


class Store:
    """Creates a scenario on the API server, and keeps a copy of what the server made of it."""

    def __init__(self, cluster: Cluster, scenario: Scenario) -> None:
        self._cluster = cluster
        self._api = cluster.api
        self._documents: dict[str, list[str]] = {"v1/Pod": []}
        cluster.create(*scenario.groundwork)
        cluster.create_many(scenario.objects)
        for item in scenario.objects:
            if item["kind"].startswith("PersistentVolume") and "status" in item:
                name = f"{item['metadata']['name']}/status"
                self._api.patch(item["kind"], name, {"status": item["status"]}, namespace_of(item))
        for pod, status in scenario.statuses.items():
            cluster.patch_pod(pod, {"status": status}, "status")
        for pod in scenario.terminating:
            cluster.delete_pod(pod, grace_seconds=3600)
        for kind in sorted({kind_of(item) for item in scenario.groundwork + scenario.objects}):
            self._read(kind)

    def _read(self, kind: str) -> list[Object]:
        version, _, name = kind.rpartition("/")
        items = self._api.items(kind)
        self._documents[kind] = [
            _encode({"apiVersion": version, "kind": name, **item}) for item in items
        ]
        return items

    def create(self, pod: Object) -> Object:
        return self._api.create(pod)

    def dump(self, pod: Object) -> str:
        """Everything, and this waiting pod, as one List."""
        items = [item for documents in self._documents.values() for item in documents]
        body = ",\n".join([*items, _encode(pod)])
        return f'{{"apiVersion": "v1", "kind": "List", "items": [\n{body}]}}'

    def settle(self, pod: Object, answer: Answer) -> None:
        """Follows kube-scheduler's decision. A pod that it can't place is taken away."""
        if not answer.node:
            self._cluster.delete_pod(id_of(pod))
            return
        bound = {**pod, "spec": {**pod["spec"], "nodeName": answer.node}}
        self._documents["v1/Pod"].append(_encode(bound))
        if pod["spec"].get("volumes"):
            wait_until(lambda: self._claims_are_spoken_for(pod), f"the claims of {id_of(pod)}")

    def _claims_are_spoken_for(self, pod: Object) -> bool:
        """No controller completes a binding, so such a pod keeps its room but is never bound."""
        references = [item["spec"].get("claimRef") for item in self._read("v1/PersistentVolume")]
        taken = {item["name"] for item in references if item} | {
            claim["metadata"]["name"]
            for claim in self._read("v1/PersistentVolumeClaim")
            if "volume.kubernetes.io/selected-node" in claim["metadata"].get("annotations", {})
        }
        sources = [volume.get("persistentVolumeClaim") for volume in pod["spec"]["volumes"]]
        return all(source["claimName"] in taken for source in sources if source)


def _encode(item: Object) -> str:
    """As kubectl prints it, without managedFields."""
    item["metadata"].pop("managedFields", None)
    return json.dumps(item)


class KubeScheduler:
    """Reads the real scheduler's answers from its log. Start it once the cluster is complete: its
    watches are not ordered among themselves, but it decides nothing before all have listed."""

    def __init__(self, plane: ControlPlane, config: Object) -> None:
        # Level 10 for the one file that logs scores: everywhere, it would dump every request too.
        self._process = plane.start_kube_scheduler(
            "--vmodule=schedule_one=10,binder=4", config={**config, "percentageOfNodesToScore": 100}
        )
        self._log = self._process.log_path.open(errors="replace")

    def close(self) -> None:
        self._process.kill()
        self._log.close()
        self._process.log_path.unlink()

    def _lines(self) -> Iterator[str]:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        line = ""
        while time.monotonic() < deadline:
            line += self._log.readline()
            if line.endswith("\n"):
                yield line
                line = ""
            else:
                self._process.require_running()
                time.sleep(0.002)

    def answer(self, pod: Object) -> Answer:
        answer = Answer()
        mention = f'pod="{id_of(pod)}"'
        for line in self._lines():
            found = _LOG_MESSAGE.search(line) if mention in line else None
            if not found:
                continue
            fields = {key: value.strip('"') for key, value in _LOG_FIELD.findall(line)}
            if found[1] == "Plugin scored node for pod":
                scores = answer.scores.setdefault(fields["node"], {})
                scores[fields["plugin"]] = int(fields["score"])
            elif found[1] in ("Successfully bound pod to node", "BindPodVolumes"):
                answer.node = fields["node"]
                answer.scores.setdefault(fields["node"], {})
                return answer
            elif found[1].startswith(("Unable to schedule pod", "Error scheduling pod")):
                answer.message = json.loads(dict(_LOG_FIELD.findall(line))["err"])
                return answer
        raise self._process.failure(f"said nothing of {id_of(pod)}")


class BerthExplain:
    def __init__(self, config: Path, portable: bool) -> None:
        self._program = berth_program()
        self._config = config
        self._environment = {**os.environ, "BERTH_PORTABLE": str(int(portable))}

    def command(self, pod: Object, dump: str) -> list[str]:
        flags = ["-f", dump, "--config", str(self._config), "-o", "json"]
        return [str(self._program), "explain", id_of(pod), *flags]

    def answer(self, pod: Object, dump: str) -> Answer:
        """If berth fails, that is its message, which is then reported as any other difference."""
        result = subprocess.run(
            self.command(pod, "-"),
            input=dump,
            env=self._environment,
            capture_output=True,
            text=True,
            timeout=_PATIENCE_SECONDS,
            check=False,
        )
        if result.returncode != 0:
            return Answer(message=f"exit status {result.returncode}: {result.stderr}")
        said = json.loads(result.stdout)
        scores = {node["name"]: node["scores"] for node in said["nodes"] if node["feasible"]}
        return Answer(said.get("node") or None, said["message"], scores)
