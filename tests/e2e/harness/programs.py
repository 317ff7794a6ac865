"""Finds the programs that scripts/control-plane provides."""

import os
import shutil
from pathlib import Path


def find_program(name: str) -> Path:
    """Looks where scripts/control-plane looks, and where it installs."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folders = [
        os.environ.get("KUBEBUILDER_ASSETS", ""),
        os.environ.get("PATH", ""),
        str(cache / "berth/control-plane/bin"),
        str(cache / "berth/helm/bin"),
    ]
    found = shutil.which(name, path=os.pathsep.join(filter(None, folders)))
    if not found:
        raise FileNotFoundError(f"{name} is not installed: run scripts/control-plane")
    return Path(found)
