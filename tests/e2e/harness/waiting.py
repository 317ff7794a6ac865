"""Polling, with a deadline."""

import time
from typing import Callable, Optional, TypeVar

T = TypeVar("T")


def wait_until(probe: Callable[[], Optional[T]], what: str, timeout: float = 60) -> T:
    """Returns the probe's first true result. The deadline only stops a hang, so it is generous."""
    deadline = time.monotonic() + timeout
    pause = 0.01
    while not (result := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout:g} s for {what}")
        time.sleep(pause)
        pause = min(1.5 * pause, 0.2)
    return result
