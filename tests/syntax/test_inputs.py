import csv
import json
import sys

import pytest

from whyflag.errors import InputError, ModelError
from whyflag.syntax.amr import AmrParser
from whyflag.syntax.graph import Edge, Node
from whyflag.syntax.inputs import graphs_of_texts, read_graphs
from whyflag.syntax.penman_graphs import parse_penman
from whyflag.syntax.tree import ParsedPost, Sentence, Word
from whyflag.text.post import Post

AMR = """(w / want-01
      :ARG0 (p / person :name (n / name :op1 "Jo"))
      :ARG1 (g / go-02 :ARG0 p :polarity -))"""


class SentencePerWord:
    def parse(self, posts):
        for post in posts:
            words = (Word(w, w.lower(), "X", 0, "root", 0, len(w)) for w in post.text.split())
            yield ParsedPost(post.text, tuple(Sentence((word,)) for word in words), post.id)


def labels(graph):
    return [node.label for node in graph.nodes]


def test_amr_loses_senses_and_keeps_constants_and_shared_nodes():
    graph = parse_penman(AMR)
    assert labels(graph) == ["want", "person", "name", "go", "Jo", "-"]
    assert {Edge(1, 2, "ARG0"), Edge(4, 2, "ARG0"), Edge(4, 6, "polarity")} < set(graph.edges)


def test_potatos_numbers_and_root_are_kept():
    graph = parse_penman("(u_2 / bark :nsubj (u_1 / dog) :root-of (u_0 / root))")
    assert graph.nodes == (Node("dog"), Node("bark"))
    assert set(graph.edges) == {Edge(2, 1, "nsubj"), Edge(0, 2, "root")}


def test_a_penman_file(tmp_path):
    path = tmp_path / "posts.amr"
    path.write_text(f"# A corpus (\n\n# ::id a\n# ::snt Jo :)\n{AMR}\n\n(d / dog :0 (b / big))\n")
    graphs = [row.graph for row in read_graphs(path)]
    assert [(g.id, g.text, len(g.nodes)) for g in graphs] == [("a", "Jo :)", 6), ("2", "", 2)]


@pytest.mark.parametrize("broken", ["stray words\n(b / b)", "(b / b :mod (c / c)", ")"])
def test_a_broken_graph_is_never_skipped(tmp_path, broken):
    path = tmp_path / "posts.penman"
    path.write_text(f"(a / a)\n{broken}\n")
    with pytest.raises(InputError, match=r"posts\.penman, .* line 2: not valid PENMAN"):
        list(read_graphs(path))


def test_a_graph_column_is_used_as_it_is(tmp_path):
    nodes = [{"id": 1, "name": "b"}, {"id": 0, "name": "a"}]
    cycle = {"nodes": nodes, "adjacency": [[{"id": 0, "color": 2}], [{"id": 1, "color": "x"}]]}
    rows = [["text", "graph"], ["one", json.dumps(cycle)], ["two", "{}"], ["three", AMR]]
    with (tmp_path / "data.tsv").open("w", newline="") as out:
        csv.writer(out, delimiter="\t").writerows(rows)
    first, second, third = read_graphs(tmp_path / "data.tsv")
    assert first.graph == ((Node("a"), Node("b")), ((2, 1, "2"), (1, 2, "x")), "one", "1")
    assert "line 3: the graph is not adjacency JSON" in second.error
    assert third.graph.nodes == parse_penman(AMR).nodes


def test_other_files_are_parsed_and_tokens_run_on(tmp_path):
    path = tmp_path / "posts.jsonl"
    path.write_text('{"id": "007", "text": "Go Now"}\n{"text": 5}\n{"text": "Stop"}\n')
    first, bad, last = read_graphs(path, parser=SentencePerWord())
    assert (first.graph.id, first.graph.edges) == ("007", ((0, 1, "root"), (0, 2, "root")))
    assert "not text" in bad.error
    assert labels(last.graph) == ["stop"]


def test_typed_text_can_be_a_graph():
    graphs = graphs_of_texts(["(d / dog)", "(A Dog)"], parser=SentencePerWord())
    assert list(map(labels, graphs)) == [["dog"], ["(a", "dog)"]]


class AmrlibModel:
    def parse_sents(self, sents, add_metadata=True):
        return [AMR if "Jo" in sentence else None for sentence in sents]


def test_amrlibs_output_is_converted():
    parses = AmrParser(AmrlibModel(), version="1").parse([Post("Jo\nstays", "a"), Post("?", "b")])
    assert next(parses) == parse_penman(AMR)._replace(text="Jo\nstays", id="a")
    with pytest.raises(InputError, match="no graph for post 'b'"):
        next(parses)


def test_the_missing_extra_is_named(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "amrlib", None)
    with pytest.raises(ModelError, match=r"\[amr\]"):
        AmrParser.load(tmp_path)


@pytest.mark.parametrize("start", ["# sent_id = 1", "1\tGo" + "\t_" * 8, "# ::id 1", AMR])
def test_graphs_under_another_name_are_not_parsed_as_posts(tmp_path, start):
    (tmp_path / "graphs.txt").write_text(start + "\n")
    with pytest.raises(InputError, match="seems to hold graphs"):
        list(read_graphs(tmp_path / "graphs.txt"))
