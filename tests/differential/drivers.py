"""The API server's objects, and the two schedulers that are asked about them."""

import json
import os
import re
import subprocess
import time
from pathlib import Path
from typing import Iterator, Optional

from harness import Cluster, ControlPlane, Object, berth_program, wait_until
from harness.api import kind_of, namespace_of

from .compare import Answer, Claim
from .generate import Scenario, id_of

_LOG_MESSAGE = re.compile(r'\] "([^"]+)"')
_LOG_FIELD = re.compile(r'(\w+)=("(?:[^"\\]|\\.)*"|\S+)')
_PLACED = ("Successfully bound pod to node", "BindPodVolumes")
_REFUSED = ("Unable to schedule pod", "Error scheduling pod")
_PATIENCE_SECONDS = 60


class Store:
    """Creates a scenario on the API server, and keeps a copy of what the server made of it."""

    def __init__(self, cluster: Cluster, scenario: Scenario) -> None:
        self._cluster = cluster
        self._api = cluster.api
        self._scenario = scenario
        self._documents: dict[str, list[str]] = {"v1/Pod": []}
        cluster.create(*scenario.groundwork)
        cluster.create_many(scenario.objects)
        for item in scenario.objects:
            if item["kind"] != "Node" and "status" in item:
                name = f"{item['metadata']['name']}/status"
                self._api.patch(kind_of(item), name, {"status": item["status"]}, namespace_of(item))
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

    def undo(self, pod: Object, claim: Claim) -> list[Object]:
        """Takes the claimant away, and brings its victims back as they were. Returns those."""
        restored = []
        for name in [id_of(pod), *claim.victims]:
            self._cluster.delete_pod(name)
        for item in self._scenario.objects:
            if item["kind"] == "Pod" and id_of(item) in claim.victims:
                self._api.create(item)
                status = self._scenario.statuses[id_of(item)]
                self._cluster.patch_pod(id_of(item), {"status": status}, "status")
                restored.append(item)
        return restored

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


def _unquote(value: str) -> str:
    return str(json.loads(value)) if value.startswith('"') else value


class KubeScheduler:
    """Reads the real scheduler's answers from its log. Start it once the cluster is complete: its
    watches are not ordered among themselves, but it decides nothing before all have listed."""

    def __init__(self, plane: ControlPlane, config: Object) -> None:
        # Level 10 for the one file that logs scores: everywhere, it would dump every request too.
        self._process = plane.start_kube_scheduler(
            "--vmodule=schedule_one=10,binder=4,preemption=2,eventhandlers=4",
            config={**config, "percentageOfNodesToScore": 100},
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

    def _entries(self, pod: Object) -> Iterator[tuple[str, dict[str, str]]]:
        """The message and fields of each line about the pod. Fails when patience runs out."""
        mentions = (f'pod="{id_of(pod)}"', f'preemptor="{id_of(pod)}"')
        for line in self._lines():
            if any(text in line for text in mentions) and (found := _LOG_MESSAGE.search(line)):
                yield found[1], {key: _unquote(value) for key, value in _LOG_FIELD.findall(line)}
        raise self._process.failure(f"came to no decision on {id_of(pod)}")

    def answer(self, pod: Object) -> Answer:
        answer = Answer()
        for message, fields in self._entries(pod):
            if message == "Plugin scored node for pod":
                scores = answer.scores.setdefault(fields["node"], {})
                scores[fields["plugin"]] = int(fields["score"])
            elif message in _PLACED:
                answer.node = fields["node"]
                answer.scores.setdefault(fields["node"], {})
                break
            elif message.startswith(_REFUSED):
                answer.message = fields["err"]
                break
        return answer

    def await_return(self, pod: Object) -> None:
        """Running and waiting pods reach it through separate queues, so a claimant could overtake
        the status of a pod that was put back, which would then seem the youngest."""
        messages = (message for message, _ in self._entries(pod))
        for awaited in ("Add event for scheduled pod", "Update event for scheduled pod"):
            next(message for message in messages if message == awaited)

    def claim(self, pod: Object) -> Claim:
        """Returns once the victims are terminating. No kubelet ends them, so the pod waits."""
        claim = Claim()
        victim_count: Optional[int] = None
        for message, fields in self._entries(pod):
            if message in _PLACED:
                return Claim(placed=True)
            if message == "the target node for the preemption is determined":
                claim = Claim(placed=True, nominated=fields["node"])
            elif message == "Start the preemption asynchronously":
                victim_count = int(fields["numVictims"])
            elif message == "Preemptor Pod preempted victim Pod":
                claim.victims[fields["victim"]] = fields["node"]
            refused = message.startswith(_REFUSED) and not claim.nominated
            if refused or len(claim.victims) == victim_count:
                break
        return claim


def _run(
    command: list[str], dump: str, environment: Optional[dict[str, str]] = None
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        input=dump,
        env=environment,
        capture_output=True,
        text=True,
        timeout=_PATIENCE_SECONDS,
        check=False,
    )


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
        result = _run(self.command(pod, "-"), dump, self._environment)
        if result.returncode != 0:
            return Answer(message=f"exit status {result.returncode}: {result.stderr}")
        said = json.loads(result.stdout)
        scores = {node["name"]: node["scores"] for node in said["nodes"] if node["feasible"]}
        return Answer(said.get("node") or None, said["message"], scores)


class BerthPlan:
    def command(self, dump: str) -> list[str]:
        return [str(berth_program()), "plan", "-f", dump, "-o", "json"]

    def claim(self, dump: str) -> Claim:
        """The dump has one waiting pod."""
        result = _run(self.command("-"), dump)
        if result.returncode != 0:
            return Claim(error=f"exit status {result.returncode}: {result.stderr}")
        said = json.loads(result.stdout)
        victims = {entry["pod"]: entry["node"] for entry in said["evicted"]}
        node = said["placed"][0]["node"] if said["placed"] else None
        return Claim(node is not None, victims, node if victims else None)
