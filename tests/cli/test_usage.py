import re

import pytest
from manifests import node, placed, pod


def test_version(berth):
    assert re.fullmatch(r"berth \d+\.\d+\.\d+\n", berth.run("version").stdout)
    assert berth.run("--version").stdout == berth.run("version").stdout


@pytest.mark.parametrize("verb", ["plan", "explain", "completion", "manual", "version"])
def test_help_goes_to_standard_output(berth, verb):
    assert verb in berth.run("--help").stdout
    result = berth.run(verb, "--help")
    assert result.stdout.startswith(f"Usage: berth {verb} ")
    assert result.stderr == ""
    assert berth.run("help", verb).stdout == result.stdout
    assert max(len(line) for line in result.stdout.splitlines()) <= 80


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("", "Usage: berth COMMAND"),
        ("plot", 'unknown command "plot"'),
        ("plan", "plan needs input"),
        ("plan -f", "--filename needs a value"),
        ("plan -f -o json", "--filename needs a value"),
        ("plan -f a --fast=1", "unknown flag --fast"),
        ("plan -f a -o xml", 'takes table or json, not "xml"'),
        ("plan -f a --all=maybe", "takes true or false"),
        ("plan a.yaml", 'unexpected argument "a.yaml"'),
        ("plan -f absent.yaml", "absent.yaml"),
        ("run --lease-name Upper", "--lease-name must"),
        ("run --lease-namespace a.b", "--lease-namespace must"),
        ("run --lease-duration 15", "takes a duration such as 15s"),
        ("run --lease-duration 15500ms", "must be whole seconds"),
        ("run --lease-duration 10s", "must be shorter than --lease-duration"),
        ("run --lease-retry-period 6s", "must be at most half"),
        ("run --node-selector zone=a,", "--node-selector: expected a label's key at the end"),
        ("run --node-selector zone=a,zone=b", "contradicts itself"),
        (f"run --node-selector zone --lease-name {'a' * 241}", "--lease-name is too long"),
        ("explain -f -", "explain needs one pod"),
        ("explain a/b c/d -f -", "explain needs one pod"),
        ("run --tls-key-file key.pem", "--tls-cert-file and --tls-key-file go together"),
        ("run --tls-cert-file no.pem --tls-key-file no.key", "no.pem as a PEM certificate"),
        ("run --require-auth --insecure-no-auth", "contradicts"),
    ],
)
def test_bad_usage(berth, arguments, complaint):
    result = berth.run(*arguments.split(), status=2)
    assert complaint in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize(
    "arguments",
    [
        "-f n.yaml p.yaml",
        "-f n.yaml -f p.yaml",
        "-fn.yaml --filename=p.yaml",
        "--all --filename n.yaml --output=table -f=p.yaml",
    ],
)
def test_spellings_of_flags(berth, arguments):
    berth.write("n.yaml", node())
    berth.write("p.yaml", pod("a"))
    assert placed(berth.json("plan", *arguments.split())) == ["a"]


@pytest.mark.parametrize(
    "arguments",
    [
        "default/a -f n.yaml p.yaml",
        "-f n.yaml p.yaml default/a",
        "-f n.yaml default/a -f p.yaml",
        "a -f .",
    ],
)
def test_the_explained_pod_may_stand_anywhere(berth, arguments):
    berth.write("n.yaml", node())
    berth.write("p.yaml", pod("a"))
    assert berth.json("explain", *arguments.split())["node"] == "n1"
