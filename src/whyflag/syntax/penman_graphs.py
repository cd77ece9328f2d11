"""Reads graphs in PENMAN notation, as AMR and 4lang are written."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

import penman

from whyflag.corpora.decoding import decode
from whyflag.errors import InputError
from whyflag.syntax.graph import ROOT_LABEL, Graph, numbered_graph
from whyflag.syntax.tree import ROOT

# penman's warnings quote the input raw, and would otherwise reach the terminal.
logging.getLogger("penman").addHandler(logging.NullHandler())

_SENSE = re.compile(r"(?<=[^\W\d])-\d{2,3}$")
# POTATO names a word's variable after its number.
_NUMBERED = re.compile(r"[uk]_([0-9]{1,9})(?:<root>)?")
_COMMENT_OR_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*+"|[()]|[^\s()"#][^\s()"]*|#.*|"')


def read_penman(path: Path | str) -> Iterator[Graph]:
    """The graphs of a file. `# ::id` and `# ::snt` comments give a post's id and text."""
    try:
        with Path(path).open("rb") as stream:
            text = "".join(decode(stream)).replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from None
    for line, block in _blocks(text):
        try:
            yield parse_penman(block)
        except InputError as error:
            raise InputError(f"{path}, the graph that ends on line {line}: {error}") from None


def parse_penman(text: str) -> Graph:
    """One graph. Senses (`hate-01`) and quotes are dropped, and a constant becomes a node."""
    try:
        decoded = penman.decode(text)
    except penman.DecodeError as error:
        raise InputError(f"not valid PENMAN ({error.message}); check its brackets") from None
    except RecursionError:
        raise InputError("the graph is nested too deeply; split the post") from None
    labels = {variable: _label(concept) for variable, _, concept in decoded.instances()}
    edges = [(head, dependent, role[1:]) for head, role, dependent in decoded.edges()]
    numbers = {name: int(found[1]) for name in labels if (found := _NUMBERED.fullmatch(name or ""))}
    if len(numbers) == len(labels):
        labels = {name: labels[name] for name in sorted(labels, key=numbers.__getitem__)}
    for number, (head, role, constant) in enumerate(decoded.attributes()):
        if constant is None:
            raise InputError(f"the role {role!r} points to nothing; add a node, or remove a colon")
        labels[f"({number})"] = _label(constant)
        edges.append((head, f"({number})", role[1:]))
    graph = numbered_graph(labels, edges)
    return graph._replace(text=decoded.metadata.get("snt", ""), id=decoded.metadata.get("id"))


def format_penman(graph: Graph) -> str:
    """A connected graph on one line, which `parse_penman` reads back with the same tokens."""
    labels = dict(enumerate((node.label for node in graph.nodes), 1))
    if any(edge.head == ROOT for edge in graph.edges):
        labels = {ROOT: ROOT_LABEL} | labels
    triples = [(f"u_{token}", ":instance", _symbol(label)) for token, label in labels.items()]
    triples += [(f"u_{head}", f":{role}", f"u_{to}") for head, to, role in graph.edges]
    try:
        return str(penman.encode(penman.Graph(triples), indent=None))
    except penman.PenmanError:
        raise InputError("PENMAN cannot hold a graph in separate parts; use another post") from None


def _symbol(label: str) -> str:
    return label if label.isalpha() else '"' + re.sub(r'["\\]', r"\\\g<0>", label) + '"'


def _label(symbol: object) -> str:
    text = "" if symbol is None else str(symbol)
    if text.startswith('"'):
        return re.sub(r"\\(.)", r"\1", text[1:-1])
    return _SENSE.sub("", text)


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    """Each graph with its comments and last line. penman itself stops silently at stray text."""
    start = depth = 0
    line = 1
    pending = False
    for token in _COMMENT_OR_TOKEN.finditer(text):
        pending |= not token[0].startswith("#")
        depth += (token[0] == "(") - (token[0] == ")")
        if pending and depth <= 0:
            line += text.count("\n", start, token.end())
            yield line, text[start : token.end()]
            start, pending = token.end(), False
    if pending:
        yield line + text.rstrip().count("\n", start), text[start:]
