"""Runs the program named by $BERTH (default build/berth) on files. No cluster is needed."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]


class Program:
    def __init__(self, folder):
        self.path = Path(os.environ.get("BERTH", ROOT / "build" / "berth")).resolve()
        self.folder = folder

    def environment(self, **settings):
        unset = {"LC_ALL", "LC_CTYPE", "LANG", "NO_COLOR", "COLUMNS", "TERM"}
        return {key: value for key, value in os.environ.items() if key not in unset} | settings

    def run(self, *arguments, stdin="", status=0, **settings):
        result = subprocess.run(
            [self.path, *arguments],
            input=stdin,
            cwd=self.folder,
            env=self.environment(**settings),
            capture_output=True,
            encoding="utf-8",
            timeout=60,
            check=False,
        )
        assert result.returncode == status, result.stderr
        return result

    def write(self, name, *objects):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(yaml.safe_dump_all(objects, sort_keys=False))
        return name

    def json(self, *arguments, stdin=""):
        return json.loads(self.run(*arguments, "-o", "json", stdin=stdin).stdout)

    def plan(self, *objects):
        return self.json("plan", "-f", self.write("input.yaml", *objects))

    def explain(self, pod, *objects):
        return self.json("explain", pod, "-f", self.write("input.yaml", *objects))

    def tables(self, *objects, flags=(), **settings):
        return self.run("plan", "-f", self.write("input.yaml", *objects), *flags, **settings).stdout

    def notes(self, *objects):
        return self.run("plan", "-f", self.write("input.yaml", *objects)).stderr


@pytest.fixture
def berth(tmp_path):
    return Program(tmp_path)
