"""Times the workbench over HTTP, on HateXplain and on a corpus ten times as large.

    WHYFLAG_DATA=... python benchmarks/workbench.py            # all but the first start
    WHYFLAG_DATA=... python benchmarks/workbench.py --first    # with an empty parse cache too
    WHYFLAG_DATA=... python benchmarks/workbench.py --times 10
    WHYFLAG_DATA=... python benchmarks/workbench.py --labelling

`--times 10` writes each post ten times, with its label and rationale. Every copy is loaded,
indexed, matched and mined like any other post, but copies share one entry of the parse cache. So
its first start is not timed; parsing is linear in the number of posts. Repeating makes every
subgraph frequent, so mining finds more of them than in as many different posts.
"""

import argparse
import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import psutil

from whyflag.corpora.corpus import in_split, read_corpus
from whyflag.corpora.public.hatexplain_groups import GroupTask
from whyflag.judging.shipped import SHIPPED
from whyflag.rules import RuleSet, load_rules, match_rules, save_rules
from whyflag.rules.gold import index_posts
from whyflag.rules.learning import Subgraphs
from whyflag.rules.learning.labelling import Picker
from whyflag.syntax.inputs import NamedParser

# Narrow and broad, with wildcards, regexes, operators and exceptions. The last is an `allow` rule.
EDITS = [
    ("hate", "stupid", ""),
    ("hate", "(a / hate :obj (b / .*))", ""),
    ("hate", "(a / .* :nsubj they :cop be)", "not"),
    ("hate", "(a / .* pos=NOUN :amod (b / .* pos=ADJ))", ""),
    ("offensive", "idiot.*|moron.*", "(a / .* :nsubj I)"),
    ("hate", "(a / go :advmod back|home)\nthey|you", ""),
    ("hate", "2((a / want), (b / kill|destroy))", ""),
    ("offensive", "(a / .* :obj (b / .*))", ""),
    ("offensive", ".*", ""),
    ("normal", "(a / .* :nmod:poss my)", ""),
]


class Client:
    def __init__(self, process: subprocess.Popen[str], port: int) -> None:
        self._process, self._port = psutil.Process(process.pid), port

    def ask(self, path: str, body: object = None) -> int:
        connection = HTTPConnection("127.0.0.1", self._port, timeout=600)
        method, data = ("GET", None) if body is None else ("POST", json.dumps(body))
        connection.request(method, path, data, {"Content-Type": "application/json"})
        response = connection.getresponse()
        response.read()
        connection.close()
        return response.status

    def time(self, path: str, body: object = None) -> tuple[float, float]:
        """Seconds by the clock, and of the server's CPU time."""
        clock, cpu = time.perf_counter(), self.cpu()
        assert self.ask(path, body) == 200, (path, body)
        return time.perf_counter() - clock, self.cpu() - cpu

    def cpu(self) -> float:
        return sum(self._process.cpu_times()[:2])

    def megabytes(self) -> float:
        return self._process.memory_info().rss / 1e6


@contextmanager
def started(title: str, corpus: str, rules: Path, **environment: str) -> Iterator[Client]:
    """Timed from the command to the first whole page."""
    command = [Path(sys.executable).with_name("whyflag"), "workbench", corpus, "--rules", rules]
    start = time.perf_counter()
    with subprocess.Popen(
        [*command, "--port", "0"],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        env=os.environ | environment,
    ) as process:
        try:
            client = Client(process, urlsplit(process.stdout.readline().split()[-1]).port)
            while client.ask("/") != 200:
                pass
            show(title, [(time.perf_counter() - start, client.cpu())])
            yield client
        finally:
            process.kill()


def show(title: str, times: list[tuple[float, float]]) -> None:
    def figure(seconds: tuple[float, ...]) -> str:
        middle = f"{statistics.median(seconds):.3f}"
        return f"{middle} (worst {max(seconds):.3f})" if seconds[1:] else middle

    clock, cpu = zip(*times, strict=True)
    print(f"| {title} | {figure(clock)} | {figure(cpu)} |", flush=True)


def work(client: Client) -> None:
    show("First suggestions, asked for at once", [client.time("/suggestions?label=hate")])
    drafts = [dict(zip(("label", "match", "unless"), edit, strict=True)) for edit in EDITS]
    show("An edit's effect", [client.time("/rule/preview", {"draft": each}) for each in drafts])
    show("Saving a rule", [client.time("/api/rules/save", {"draft": each}) for each in drafts[:3]])
    queries = [
        f"label={label}&aim={aim}" for label in ("hate", "offensive") for aim in ("", "f1", "90")
    ]
    show("Later suggestions", [client.time(f"/suggestions?{query}") for query in queries])
    show("The rules view", [client.time("/") for _ in range(3)])
    show("A search", [client.time(f"/posts?kind=all&q={word}") for word in ("the", "idiot", "zzz")])
    print(f"Memory: {client.megabytes():,.0f} MB")


def repeated(times: int, path: Path) -> str:
    posts = [post for post in read_corpus("hatexplain") if post.split != "test"]
    with path.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream)
        writer.writerow(["id", "text", "label", "split", "rationale"])
        for copy in range(times):
            for each in posts:
                text, words = each.post.text, sorted(each.rationale or ())
                marked = "; ".join(dict.fromkeys(text[start:end] for start, end in words))
                writer.writerow([f"{each.post.id}-{copy}", text, each.label, each.split, marked])
    return str(path)


def labelling(labels: int = 200) -> None:
    """How many posts of a rare class turn up, with no rule and no model to guess."""
    posts = in_split(read_corpus("hatexplain"), "train")
    index = index_posts(posts, parser=NamedParser(cached=True)).index
    picker, matches = Picker(Subgraphs(index, nodes=1)), match_rules(RuleSet(), index)
    print(f"| Class | Found in {labels} labels | At random |\n|---|---|---|")
    for group in ("women", "homosexual", "refugee", "asian"):
        tagged = in_split(read_corpus("hatexplain", task=GroupTask(target=group)), "train")
        positive = np.array([post.label != "normal" for post in tagged])
        known = np.zeros_like(positive)
        for turn in range(labels):
            picked = picker.pick(
                matches, known & positive, known & ~positive, among=~known, turn=turn
            )
            known[picked.post] = True
        print(f"| {group} | {(known & positive).sum()} | {positive.mean() * labels:.1f} |")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    options.add_argument("--times", type=int, default=1, help="copies of each post")
    options.add_argument("--first", action="store_true", help="also start with no parse cached")
    options.add_argument("--labelling", action="store_true", help="simulate labelling instead")
    given = options.parse_args()
    if given.labelling:
        return labelling()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # The shipped sets together: as many rules as a person's finished file.
        sets = [load_rules(path) for path in sorted(SHIPPED.glob("*.toml"))]
        rules = RuleSet(tuple(rule for each in sets for rule in each.rules), learned=True)
        save_rules(rules, folder / "rules.toml")
        corpus = repeated(given.times, folder / "posts.csv") if given.times > 1 else "hatexplain"
        print(f"{len(rules.rules)} rules\n\n| Task | Seconds | CPU seconds |\n|---|---|---|")
        cache = {"XDG_CACHE_HOME": name} if given.first else {}
        title = "First start" if given.first else "(filling the cache, if need be)"
        with started(title, "hatexplain", folder / "rules.toml", **cache):
            pass
        with started("Later start", corpus, folder / "rules.toml", **cache) as client:
            work(client)


if __name__ == "__main__":
    main()
