"""The speed and memory of `check` and `scan`, beside Detoxify's model.

    WHYFLAG_DATA=... python benchmarks/speed.py [--only SECTION...] [--skip-memory]

Run it on an idle machine. whyflag is timed as whole commands, start-up and files included; the peer
is timed on scoring alone, already loaded. Memory needs Linux.
"""

import argparse
import csv
import gzip
import json
import re
import tempfile
from collections import Counter
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median

from commands import run
from inputs import gab, long_post, scaled, write_posts
from table import seconds_of, show

POSTS = scaled(20_000)
FEW_POSTS = POSTS // 10
PEER_POSTS = scaled(1000)
PEER_BATCH = 32


def show_scan(name, posts, cost):
    show(name, f"{posts / cost.seconds:,.0f} posts a second, {cost.peak_megabytes:.0f} MB")


def show_growth(name, small, large):
    times = large.seconds / small.seconds
    show(name, f"{small.seconds:.2f} s to {large.seconds:.2f} s, {times:.1f} times")


def scan(scratch, texts, *options):
    posts = write_posts(scratch / "posts.jsonl", texts)
    return run("scan", posts, "-o", scratch / "decisions.jsonl", *options)


@cache
def default_scan(scratch):
    cost = scan(scratch, gab()[:POSTS])
    show_scan(f"scan, {POSTS:,} posts", POSTS, cost)
    return cost


def start_up(scratch):
    one = write_posts(scratch / "one.jsonl", gab()[:1])
    for command in (["--help"], ["check", "Refugees are vermin."], ["scan", one]):
        seconds = median(run(*command).seconds for _ in range(3))
        show(f"whyflag {command[0]}, from a cold process", f"{seconds:.2f} s")


def workers(scratch):
    every = default_scan(scratch)
    one = scan(scratch, gab()[:POSTS], "--workers", 1)
    show_scan("  with one worker", POSTS, one)
    show("  every core against one", f"{one.seconds / every.seconds:.2f} times")


def formats(scratch):
    texts = gab()[:FEW_POSTS]
    for posts in write_every_format(scratch, texts):
        cost = run("scan", posts, "-o", scratch / "decisions.jsonl")
        show_scan(f"scan, {FEW_POSTS:,} posts from {''.join(posts.suffixes)}", FEW_POSTS, cost)
    for suffix in (".csv", ".parquet", ".html", ".txt"):
        cost = run("scan", scratch / "few.jsonl", "-o", scratch / f"decisions{suffix}")
        show_scan(f"scan, {FEW_POSTS:,} posts to {suffix}", FEW_POSTS, cost)


def write_every_format(scratch, texts):
    import openpyxl
    import pyarrow as pa
    import pyarrow.parquet as pq

    # Neither a workbook nor a file of lines can hold every character.
    plain = [re.sub(r"[\x00-\x1f]|^=", " ", text) for text in texts]
    lines = write_posts(scratch / "few.jsonl", texts)
    (scratch / "few.jsonl.gz").write_bytes(gzip.compress(lines.read_bytes()))
    (scratch / "few.json").write_text(json.dumps([{"text": text} for text in texts]))
    (scratch / "few.txt").write_text("\n".join(plain), encoding="utf-8")
    with (scratch / "few.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
    pq.write_table(pa.table({"text": texts}), scratch / "few.parquet")
    workbook = openpyxl.Workbook()
    for text in ["text", *plain]:
        workbook.active.append([text])
    workbook.save(scratch / "few.xlsx")
    return sorted(scratch.glob("few.*"))


def scaling(scratch):
    """Ten times the posts, the length of each, and the rules. `memory` goes ten times further."""
    show_growth(
        f"{FEW_POSTS:,} posts to {POSTS:,}", scan(scratch, gab()[:FEW_POSTS]), default_scan(scratch)
    )
    texts, count = gab(), scaled(1000)
    longer = [" ".join(texts[at : at + 10]) for at in range(0, 10 * count, 10)]
    show_growth(
        f"{count:,} posts, ten times as long", scan(scratch, texts[:count]), scan(scratch, longer)
    )
    costs = [
        scan(scratch, texts[:FEW_POSTS], "--model", write_rules(scratch, count))
        for count in (100, 1000)
    ]
    show_growth(f"{FEW_POSTS:,} posts, 100 rules to 1,000", *costs)


def write_rules(scratch, count):
    """Rules on a word and on its subject, in turn, drawn from the posts' fairly common words."""
    seen = Counter(re.findall(r"\b[a-z]{4,}\b", " ".join(gab()[:20_000])))
    words = Random(0).sample([word for word, _ in seen.most_common(3000)[200:]], count)
    patterns = cycle(["(a / {})", "(a / {} :nsubj (b / .*))"])
    rules = (
        f'[[rule]]\nname = "{word}"\nlabel = "hate"\nmatch = ["{pattern.format(word)}"]\n'
        for word, pattern in zip(words, patterns, strict=False)
    )
    (path := scratch / "rules.toml").write_text("version = 1\n" + "".join(rules))
    return path


def memory(scratch):
    small, count = default_scan(scratch), 10 * POSTS
    texts = islice(cycle(gab()[:POSTS]), count)
    large = scan(scratch, (f"{text} {n}" for n, text in enumerate(texts)))
    show_scan(f"scan, {count:,} posts", count, large)
    show_growth("  ten times the posts", small, large)


def library(_):
    from whyflag import Detector

    detector, singly, many = Detector.load(), gab()[: scaled(1000)], gab()[1000:][: scaled(5000)]
    seconds = seconds_of(list, map(detector.check, singly))
    show("Detector.check", f"{seconds / len(singly) * 1e3:.2f} ms a post")
    seconds = seconds_of(list, detector.check_many(many))
    show("Detector.check_many", f"{len(many) / seconds:,.0f} posts a second")
    for size in (scaled(90_000), scaled(900_000)):
        show(
            f"One post of {size:,} characters",
            f"{seconds_of(detector.check, long_post(size)):.2f} s",
        )


def peer(scratch):
    ours, theirs = POSTS / default_scan(scratch).seconds, peer_rate(gab()[:PEER_POSTS])
    show(f"unitary/toxic-bert, the first {PEER_POSTS:,}", f"{theirs:.1f} posts a second")
    show("scan against it", f"{ours / theirs:.1f} times")


def peer_rate(texts):
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    from whyflag.models.runtime import usable_cores

    torch.set_num_threads(usable_cores())
    tokenizer = AutoTokenizer.from_pretrained("unitary/toxic-bert")
    model = AutoModelForSequenceClassification.from_pretrained("unitary/toxic-bert").eval()
    texts = sorted(texts, key=lambda text: len(tokenizer.tokenize(text)))
    batches = [texts[at : at + PEER_BATCH] for at in range(0, len(texts), PEER_BATCH)]

    def score(batch):
        with torch.inference_mode():
            model(**tokenizer(batch, padding=True, truncation=True, return_tensors="pt"))

    score(batches[0])
    return len(texts) / seconds_of(list, map(score, batches))


def dask(scratch):
    from distributed import LocalCluster

    with LocalCluster(host="127.0.0.1", dashboard_address=None, threads_per_worker=1) as cluster:
        seconds = scan(scratch, gab()[:POSTS], "--scheduler", cluster.scheduler_address).seconds
    show("scan on a Dask cluster on this machine", f"{POSTS / seconds:,.0f} posts a second")


SECTIONS = {
    s.__name__: s for s in (start_up, workers, formats, scaling, memory, library, peer, dask)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, help="default: all but dask")
    parser.add_argument("--skip-memory", action="store_true", help="leave out the 200,000 posts")
    options = parser.parse_args()
    left_out = {"dask", "memory"} if options.skip_memory else {"dask"}
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.only or [name for name in SECTIONS if name not in left_out]:
            SECTIONS[name](Path(scratch))


if __name__ == "__main__":
    main()
