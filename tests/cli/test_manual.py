"""README.md and docs/: their links lead somewhere, and their transcripts are what berth prints."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^ *```\w*\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
TRANSCRIPTS = [
    pytest.param(block, id=page.name)
    for page in PAGES
    for block in FENCED.findall(page.read_text(encoding="utf-8"))
    if block.startswith("$ ")
]


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub derives them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def relative_links(page):
    for target in re.findall(r"\]\(([^)]+)\)", prose(page)):
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield page.parent / path if path else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_to_a_file_and_a_heading(page):
    broken = [
        f"{path.name}#{anchor}"
        for path, anchor in relative_links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    assert set(PAGES) - {path for path, _ in relative_links(README)} == {README}


@pytest.mark.parametrize("transcript", TRANSCRIPTS)
def test_a_transcript_is_what_its_commands_print(berth, transcript):
    """A line of three dots stands for any lines."""
    lines = transcript.splitlines()
    commands = [line.removeprefix("$ ") for line in lines if line.startswith("$ ")]
    shown = [line for line in lines if not line.startswith("$ ")]
    (berth.folder / "examples").symlink_to(ROOT / "examples")

    printed = subprocess.run(
        ["bash", "-ec", "\n".join(['berth() { "$BERTH" "$@"; }', *commands])],
        cwd=berth.folder,
        env=berth.environment(BERTH=str(berth.path), LC_ALL="C.UTF-8"),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=60,
        check=True,
    ).stdout
    pattern = "".join(r"(?:.*\n)*?" if line == "..." else re.escape(f"{line}\n") for line in shown)
    assert re.fullmatch(pattern, printed), printed
