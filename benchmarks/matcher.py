"""Times the rule matcher against tuw-nlp's, which POTATO uses, and times the workbench's loop.

    pip install --no-deps --target peers tuw-nlp==0.1.0 networkx
    PYTHONPATH=peers python benchmarks/matcher.py

It reads the reference rules under WHYFLAG_ORACLE, and EWT, Tweebank and HateXplain under
WHYFLAG_DATA. All times are CPU times on one core. Both matchers return the matched words; neither
is charged for reading graphs or rules, but whyflag is charged for building its index. The firings
that differ come from the quirks in docs/potato.md.
"""

import argparse
import json
import logging
import os
import statistics
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import penman
from inputs import scaled
from table import show

from whyflag.rules import (
    GraphIndex,
    Rule,
    RuleSet,
    load_rules,
    match_rule,
    match_rules,
    parse_pattern,
)
from whyflag.rules.stats import score
from whyflag.syntax.inputs import GraphRow, NamedParser, parse_posts, read_graphs
from whyflag.text.post import Post

SENTENCES = scaled(15_000)
TRAINING_POSTS = scaled(15_383)
USES_WHOLE_INDEX = parse_pattern("(a / th.* :det-of (b / .* :.* .*))")


def main():
    options = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    options.add_argument("--peer-sample", type=int, default=SENTENCES, metavar="N")
    options.add_argument("--no-parse", action="store_true", help="re-score treebank sentences")
    arguments = options.parse_args()
    measure(arguments.peer_sample, parse=not arguments.no_parse)


def measure(peer_sample, *, parse):
    logging.getLogger("whyflag").setLevel(logging.ERROR)
    logging.getLogger("penman").setLevel(logging.ERROR)
    folder = Path(os.environ["WHYFLAG_ORACLE"]) / "rules"
    rules = load_rules(folder / "rules.json")
    data = Path(os.environ["WHYFLAG_DATA"])
    banks = [sorted((data / name).rglob("*.conllu")) for name in ("ud_english_ewt", "tweebank")]
    graphs = [graph for bank in banks for path in bank for graph in read(path)]

    against_peer(rules, folder, graphs[:SENTENCES], peer_sample)
    rescoring(rules, hatexplain(data) if parse else graphs[-TRAINING_POSTS:])
    small_batches(rules, graphs[-1000:])


def against_peer(rules, folder, graphs, sample_size):
    def ours():
        return [found.words() for found in match_rules(rules, graphs).by_rule]

    our_rate = len(graphs) * len(rules.rules) / median_seconds(ours)
    show(
        f"{len(rules.rules)} rules on {len(graphs):,} sentences", f"{our_rate:,.0f} pairs a second"
    )
    try:
        from tuw_nlp.graph.utils import GraphFormulaPatternMatcher
    except ImportError:
        return show("  tuw-nlp", "not installed; see benchmarks/matcher.py")
    sample = graphs[:: max(len(graphs) // sample_size, 1)]
    groups = json.loads((folder / "rules.json").read_text()).values()
    peer = GraphFormulaPatternMatcher([rule for group in groups for rule in group], peer_pattern)
    converted = [peer_graph(graph) for graph in sample]
    theirs = np.zeros((len(sample), len(rules.rules)), bool)
    start = time.process_time()
    for post, graph in enumerate(converted):
        for _, place, _ in peer.match(graph, return_subgraphs=True):
            theirs[post, place] = True
    peer_rate = theirs.size / (time.process_time() - start)
    differing = np.count_nonzero(match_rules(rules, sample).matrix != theirs)
    show(f"  tuw-nlp, on {len(sample):,} of them", f"{peer_rate:,.0f} pairs a second")
    show(
        "  whyflag against it",
        f"{our_rate / peer_rate:,.0f} times; {differing:,} of {theirs.size:,} firings differ",
    )


def rescoring(rules, graphs):
    """Each rule in turn stands for the edited one, so no regex has been seen before."""
    positive = np.arange(len(graphs)) % 10 == 0  # What the labels are costs nothing.
    start = time.process_time()
    index = GraphIndex(graphs)
    match_rule(Rule(name="warm-up", label="any", match=(USES_WHOLE_INDEX,)), index)
    show(
        f"The index of {len(graphs):,} posts, once", f"{(time.process_time() - start) * 1e3:.0f} ms"
    )
    times = []
    for rule in rules.rules:
        start = time.process_time()
        found = match_rule(rule, index)
        found.words()
        score(rule.label, found.fired, positive)
        times.append((time.process_time() - start) * 1000)
    show(
        "One rule re-scored", f"median {statistics.median(times):.1f} ms, worst {max(times):.1f} ms"
    )


def small_batches(rules, graphs):
    repeated = enumerate(islice(cycle(rules.rules), 300))
    many = RuleSet(tuple(replace(rule, name=str(number)) for number, rule in repeated))
    chunk = median_seconds(lambda: match_rules(many, graphs).firings())
    singly = median_seconds(lambda: [match_rules(many, [g]).firings() for g in graphs[:100]]) / 100
    show("300 rules", f"{chunk * 1000:.0f} ms for 1,000 posts, {singly * 1000:.1f} ms for one")


def median_seconds(work):
    times = []
    for _ in range(5):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return statistics.median(times)


def hatexplain(data):
    """The training posts. Only the first run parses them."""
    posts = json.loads((data / "hatexplain" / "dataset.json").read_text())
    ids = json.loads((data / "hatexplain" / "post_id_divisions.json").read_text())["train"]
    texts = [Post(" ".join(posts[each]["post_tokens"])) for each in ids]
    return parse_posts(texts, parser=NamedParser(cached=True))


def read(path):
    return [row.graph for row in read_graphs(path) if isinstance(row, GraphRow)]


def peer_graph(graph):
    import networkx

    converted = networkx.DiGraph()
    for token, label in enumerate(["root", *(node.label for node in graph.nodes)]):
        converted.add_node(token, name=label)
    for head, dependent, relation in graph.edges:
        converted.add_edge(head, dependent, color=relation.replace(":", "_").upper())
    return converted


def peer_pattern(text):
    import networkx

    decoded = penman.decode(text)
    converted = networkx.DiGraph()
    for variable, _, label in decoded.instances():
        converted.add_node(variable, name=label)
    for _, _, constant in decoded.attributes():
        converted.add_node(str(constant), name=str(constant))
    for head, role, dependent in decoded.edges() + decoded.attributes():
        converted.add_edge(head, str(dependent), color=role[1:])
    return converted, decoded.top


if __name__ == "__main__":
    main()
