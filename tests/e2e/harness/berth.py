"""`berth run` as a child process."""

import os
import re
from pathlib import Path
from typing import Mapping, Optional

from .process import LOOPBACK, Argument, Process, free_port, http_get

REPOSITORY = Path(__file__).resolve().parents[3]
_SANITIZER_REPORT = re.compile(r"(Address|Leak|UndefinedBehavior)Sanitizer|runtime error:")


def berth_program() -> Path:
    program = Path(os.environ.get("BERTH") or REPOSITORY / "build/berth").resolve()
    if not program.exists():
        raise FileNotFoundError(f"{program} does not exist: run make, or set BERTH")
    return program


class Berth(Process):
    """Leader election is off unless the flags mention it or the Lease. With no kubeconfig, berth
    finds its own credentials in the environment."""

    def __init__(
        self,
        kubeconfig: Optional[Path],
        log_path: Path,
        *flags: Argument,
        environment: Optional[Mapping[str, str]] = None,
    ) -> None:
        self.port = free_port()
        self.url = f"http://{LOOPBACK}:{self.port}"
        self.ended_on_purpose = False
        command: list[Argument] = [berth_program(), "run", "--listen", f"{LOOPBACK}:{self.port}"]
        if kubeconfig:
            command += ["--kubeconfig", kubeconfig]
        if not any(str(flag).startswith(("--leader-elect", "--lease-")) for flag in flags):
            command.append("--leader-elect=false")
        super().__init__([*command, *flags], log_path, environment)

    def get(self, path: str) -> tuple[int, str]:
        return http_get(self.port, path)

    def is_ready(self) -> bool:
        return self.get("/readyz")[0] == 200

    def metric(self, name: str) -> float:
        """The value of a series, named with its labels as /metrics writes them."""
        pattern = rf"^{re.escape(name)} (\S+)$"
        return float(re.findall(pattern, self.get("/metrics")[1], re.MULTILINE)[0])

    def audit(self) -> None:
        """Has berth recompute every sum in its ledger from nothing."""
        self.require_running()
        status, body = self.get("/healthz")
        if status != 200:
            raise self.failure(f"failed its audit: {status} {body}")

    def wait(self, timeout: float = 60) -> int:
        self.ended_on_purpose = True
        return super().wait(timeout)

    def kill(self) -> None:
        self.ended_on_purpose = True
        super().kill()

    def finish(self) -> None:
        """Requires a sound ledger, a clean exit on SIGTERM, and no report from a sanitizer.
        Only the last applies if the caller has already stopped, killed or waited for it."""
        try:
            if not self.ended_on_purpose:
                self.audit()
                if self.stop() != 0:
                    raise self.failure(f"exited with status {self.status} on SIGTERM")
        finally:
            self.kill()
        if _SANITIZER_REPORT.search(self.log()):
            raise self.failure("has a report from a sanitizer")
