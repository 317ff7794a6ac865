"""A control plane that is loaded once, and then restarted from the same data for each run."""

import shutil
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator, Sequence

from harness import ApiError, ControlPlane, Object, wait_until


class Snapshot:
    """Takes over the data of a control plane that has stopped."""

    def __init__(self, plane: ControlPlane) -> None:
        self._plane = plane
        self._saved = plane.folder / "saved"
        plane.etcd_data.rename(self._saved)

    def _caches_are_full(self) -> bool:
        try:
            for kind in ("Node", "Pod"):
                self._plane.api.items(kind, resourceVersion="0", labelSelector="none")
        except ApiError as error:
            if error.status != 429:
                raise
            return False
        return True

    @contextmanager
    def restored(self) -> Iterator[ControlPlane]:
        shutil.copytree(self._saved, self._plane.etcd_data)
        with self._plane:
            wait_until(self._caches_are_full, "the API server's caches")
            yield self._plane
        shutil.rmtree(self._plane.etcd_data)


def snapshot_of(folder: Path, *stages: Sequence[Object]) -> Snapshot:
    """It lives in a new folder, which the caller removes. Each stage's objects are created in
    parallel, after those of the stage before."""
    folder.mkdir()
    with ControlPlane(folder) as plane:
        for stage in stages:
            plane.api.create_many(stage)
    return Snapshot(plane)
