"""The manual page and the completions, read by the real groff, bash, zsh and fish."""

import os
import pty
import re
import subprocess

import pytest

# What is typed after "berth", and what a tab makes of it.
COMPLETIONS = [
    ("exp", "explain"),
    ("help ch", "help check"),
    ("completion fi", "completion fish"),
    ("run --lease-dur", "run --lease-duration"),
    ("run --leader-elect --kubec", "run --leader-elect --kubeconfig"),
    ("run --log-level wa", "run --log-level warning"),
    ("run --log-level=wa", "run --log-level=warning"),
    ("run --config nod", "run --config nodes.yaml"),
    ("run --context nod", "run --context nod"),
    ("plan -o js", "plan -o json"),
    ("plan -f jobs.yaml nod", "plan -f jobs.yaml nodes.yaml"),
    ("plan --lease-dur", "plan --lease-dur"),
]
STARTS = {
    "bash": (["bash", "--norc", "-i"], "source ./script"),
    "zsh": (["zsh", "-f", "-i"], "fpath+=$PWD; autoload compinit; compinit -u -D"),
}


def flags_by_verb(berth):
    verbs = re.findall(r"^  (\w+)  ", berth.run("--help").stdout, re.MULTILINE)
    assert "run" in verbs
    flag = re.compile(r"^  (?:-\w,|   ) (--[\w-]+)", re.MULTILINE)
    return {verb: set(flag.findall(berth.run(verb, "--help").stdout)) for verb in verbs}


def write_script(berth, shell):
    berth.write("nodes.yaml")
    for name in ("script", "_berth"):
        (berth.folder / name).write_text(berth.run("completion", shell).stdout)


def options(berth):
    settings = {"HOME": str(berth.folder), "TERM": "dumb", "PATH": os.environ["PATH"]}
    return {"cwd": berth.folder, "env": settings}


def type_into(berth, command, lines):
    terminal, device = pty.openpty()
    streams = {"stdin": device, "stdout": device, "stderr": device}
    with subprocess.Popen(command, start_new_session=True, **streams, **options(berth)) as shell:
        try:
            os.write(terminal, "".join(f"{line}\n" for line in [*lines, "exit"]).encode())
            shell.wait(120)
        finally:
            shell.kill()
            os.close(device)
            os.close(terminal)


def fish_offers(berth, lines):
    program = "source script; for line in $argv; echo (complete -C $line | cut -f 1); end"
    command = ["fish", "--no-config", "-c", program, *(f"berth {line}" for line in lines)]
    output = subprocess.check_output(command, text=True, timeout=120, **options(berth))
    return [line.split() for line in output.splitlines()]


@pytest.mark.parametrize("shell", STARTS)
def test_a_tab_completes(berth, shell):
    write_script(berth, shell)
    command, start = STARTS[shell]
    recorder = 'berth() { echo "$*" >>lines; }'
    type_into(berth, command, [start, recorder, *(f"berth {typed}\t" for typed, _ in COMPLETIONS)])
    # zsh ends the name of a flag that takes a value with "=".
    lines = [line.rstrip("=") for line in (berth.folder / "lines").read_text().splitlines()]
    assert lines == [completed for _, completed in COMPLETIONS]


def test_fish_completes(berth):
    write_script(berth, "fish")
    offers = fish_offers(berth, [typed for typed, _ in COMPLETIONS])
    assert offers == [[] if typed == whole else whole.split()[-1:] for typed, whole in COMPLETIONS]


def test_every_flag_in_the_help_is_offered(berth):
    write_script(berth, "fish")
    flags = flags_by_verb(berth)
    offers = fish_offers(berth, [f"{verb} --" for verb in flags])
    assert dict(zip(flags, map(set, offers))) == flags


def test_the_manual_is_clean_and_has_every_flag(berth):
    page = subprocess.run(
        ["groff", "-man", "-ww", "-Tascii", "-P-cbou"],
        input=berth.run("manual").stdout,
        capture_output=True,
        text=True,
        check=True,
    )
    assert page.stderr == ""
    sections = dict(re.findall(r"^   berth (\w+) (.*?)(?=^ {0,3}\S)", page.stdout, re.M | re.S))
    for verb, flags in flags_by_verb(berth).items():
        assert flags - set(re.findall(r"--[\w-]+", sections[verb])) <= {"--help"}


@pytest.mark.parametrize("shells", [[], ["csh"], ["roff"], ["bash", "zsh"]])
def test_completion_needs_one_known_shell(berth, shells):
    assert "bash, zsh or fish" in berth.run("completion", *shells, status=2).stderr
