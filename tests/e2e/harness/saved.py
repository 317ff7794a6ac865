"""One YAML text, in the forms in which people and their tools save it."""

import json
import re
from typing import Any, Callable, Iterable

import yaml

TAG = "tag:yaml.org,2002:"


def _rewrite(text: str, change: Callable[[yaml.Node], yaml.Node]) -> str:
    """Applies the change to every value, from the leaves up."""

    def visit(node: yaml.Node) -> yaml.Node:
        if isinstance(node, yaml.SequenceNode):
            node = yaml.SequenceNode(node.tag, [visit(item) for item in node.value])
        elif isinstance(node, yaml.MappingNode):
            node = yaml.MappingNode(node.tag, [(key, visit(value)) for key, value in node.value])
        return change(node)

    compose_all: Callable[[str], Iterable[yaml.Node]] = yaml.compose_all
    return "".join(f"---\n{yaml.serialize(visit(root))}" for root in compose_all(text))


def _with_aliases(text: str) -> str:
    """Each value that a document repeats becomes an alias of the first."""
    seen: dict[str, yaml.Node] = {}
    return _rewrite(text, lambda node: seen.setdefault(yaml.serialize(node), node))


def _merged(node: yaml.Node) -> yaml.Node:
    """A mapping keeps its first key, and gets the rest from a merge that it must override."""
    if not isinstance(node, yaml.MappingNode) or not node.value or node.value[0][0].value == "<<":
        return node
    first, *rest = node.value
    overridden = (_string(first[0].value), _string("overridden"))
    source = yaml.MappingNode(node.tag, [overridden, *rest])
    return yaml.MappingNode(node.tag, [(yaml.ScalarNode(TAG + "merge", "<<"), source), first])


def _string(value: str) -> yaml.Node:
    return yaml.ScalarNode(TAG + "str", value)


def _quoted(node: yaml.Node) -> yaml.Node:
    return _string(node.value) if node.tag in (TAG + "int", TAG + "float") else node


def _bare(node: yaml.Node) -> yaml.Node:
    is_number = node.tag == TAG + "str" and re.fullmatch(r"0|[1-9][0-9]*", node.value)
    return yaml.ScalarNode(TAG + "int", node.value) if is_number else node


def _commented(text: str) -> str:
    return "# café: [\n" + re.sub(r"(?m)^([a-zA-Z].*)$", r"# a: note\n\1  # another", text)


def _as_json(text: str) -> str:
    documents: list[Any] = list(yaml.safe_load_all(text))
    return "\n".join(json.dumps(document, indent="\t") for document in documents)


def _windows(text: str) -> str:
    return "\ufeff" + text.replace("\n", "\r\n")


SAVED_FORMS: dict[str, Callable[[str], bytes]] = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "PowerShell": lambda text: _windows(text).encode("utf-16-le"),
    "JSON from PowerShell": lambda text: _windows(_as_json(text)).encode("utf-16-le"),
    "UTF-16BE with no mark": lambda text: text.encode("utf-16-be"),
    "comments": lambda text: _commented(text).encode(),
    "empty documents": lambda text: f"---\n---\n# nothing\n---\n{text}...\n---\n".encode(),
    "aliases": lambda text: _with_aliases(text).encode(),
    "merge keys": lambda text: _rewrite(text, _merged).encode(),
    "quoted numbers": lambda text: _rewrite(text, _quoted).encode(),
    "bare numbers": lambda text: _rewrite(_rewrite(text, _quoted), _bare).encode(),
}
