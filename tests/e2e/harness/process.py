"""Child processes that log to a file and never outlive their parent."""

import http.client
import os
import re
import signal
import socket
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Callable, Iterator, Mapping, Optional, Sequence, Union

from .waiting import wait_until

LOOPBACK = "127.0.0.1"
Argument = Union[str, Path]

_ports_given: set[int] = set()


def free_port() -> int:
    """A loopback port that is free now, and that this process has not been given before."""
    while True:
        with socket.socket() as probe:
            probe.bind((LOOPBACK, 0))
            port: int = probe.getsockname()[1]
        if port not in _ports_given:
            _ports_given.add(port)
            return port


def http_get(port: int, path: str) -> tuple[int, str]:
    """The status and body from a plain server on loopback. Status 0 means no answer."""
    with closing(http.client.HTTPConnection(LOOPBACK, port, timeout=60)) as connection:
        try:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read().decode()
        except (OSError, http.client.HTTPException) as error:
            return 0, str(error)


class Process:
    """Starts at once. Create it on the main thread: the child dies with its creating thread."""

    def __init__(
        self,
        command: Sequence[Argument],
        log_path: Path,
        environment: Optional[Mapping[str, str]] = None,
    ) -> None:
        self.name = Path(command[0]).name
        self.log_path = log_path
        with log_path.open("wb") as log:
            self._child = subprocess.Popen(
                ["setpriv", "--pdeathsig", "KILL", *command],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={**os.environ, **(environment or {})},
                start_new_session=True,
            )

    @property
    def status(self) -> Optional[int]:
        """The exit status, or None while it runs."""
        return self._child.poll()

    def log(self) -> str:
        return self.log_path.read_text(errors="replace")

    def failure(self, what: str) -> RuntimeError:
        tail = "\n".join(self.log().splitlines()[-100:])
        return RuntimeError(f"{self.name} {what}. Its log ends:\n{tail}")

    def require_running(self) -> None:
        if self.status is not None:
            raise self.failure(f"exited with status {self.status}")

    def wait_ready(self, is_ready: Callable[[], bool], timeout: float = 120) -> None:
        def probe() -> bool:
            self.require_running()
            return is_ready()

        try:
            wait_until(probe, self.name, timeout)
        except TimeoutError:
            raise self.failure(f"was not ready after {timeout:g} s") from None

    def wait_log(self, words: str, times: int = 1) -> None:
        def probe() -> bool:
            self.require_running()
            return self.log().count(words) >= times

        wait_until(probe, f"{self.name} to log {words!r}")

    def send_signal(self, number: signal.Signals) -> None:
        self._child.send_signal(number)

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.send_signal(signal.SIGCONT)

    def wait(self, timeout: float = 60) -> int:
        try:
            return self._child.wait(timeout)
        except subprocess.TimeoutExpired:
            self.kill()
            raise self.failure(f"did not exit within {timeout:g} s") from None

    def stop(self) -> int:
        """Sends SIGTERM, and returns the exit status."""
        self._child.terminate()
        return self.wait()

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()

    def cpu_seconds(self) -> float:
        """User and system time so far, over all its threads."""
        fields = Path(f"/proc/{self._child.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def peak_memory_bytes(self) -> int:
        status = Path(f"/proc/{self._child.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+) kB", status)[0]) * 1024
