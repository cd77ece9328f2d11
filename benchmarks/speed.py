"""The detector's speed beside Detoxify's model, its start-up times and its memory.

    WHYFLAG_DATA=... python benchmarks/speed.py [--skip-memory]

Run it on an idle machine. whyflag is timed as whole commands, start-up and files included; the peer
is timed on scoring alone, already loaded. Memory needs Linux.
"""

import argparse
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median

from commands import run, write_posts

from whyflag.corpora.public.catalogue import CORPORA

PEER_POSTS = 1000
PEER_BATCH = 32


def show(name, value):
    print(f"{name:<52} {value}", flush=True)


def peer_rate(texts):
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained("unitary/toxic-bert")
    model = AutoModelForSequenceClassification.from_pretrained("unitary/toxic-bert").eval()
    texts = sorted(texts, key=lambda text: len(tokenizer.tokenize(text)))
    batches = [texts[at : at + PEER_BATCH] for at in range(0, len(texts), PEER_BATCH)]

    def score(batch):
        with torch.inference_mode():
            model(**tokenizer(batch, padding=True, truncation=True, return_tensors="pt"))

    score(batches[0])
    began = time.perf_counter()
    for batch in batches:
        score(batch)
    return len(texts) / (time.perf_counter() - began)


def library_rates(texts):
    from whyflag import Detector

    detector = Detector.load()
    began = time.perf_counter()
    for text in texts[:2000]:
        detector.check(text)
    show("Detector.check, ms a post", f"{(time.perf_counter() - began) / 2:.2f}")
    began = time.perf_counter()
    count = sum(1 for _ in detector.check_many(texts[2000:10_000]))
    show("Detector.check_many, posts a second", f"{count / (time.perf_counter() - began):,.0f}")
    for size in (90_000, 900_000):
        began = time.perf_counter()
        detector.check(" ".join(texts[10_000:])[:size])
        show(f"One post of {size:,} characters, s", f"{time.perf_counter() - began:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skip-memory", action="store_true", help="leave out the 200,000 posts")
    options = parser.parse_args()
    texts = [example.text for example in CORPORA["ghc"]()]
    Random(0).shuffle(texts)
    texts = texts[:20_000]

    # Commands come first: a child's peak memory starts from its parent's.
    for command in (["--help"], ["check", "Refugees are vermin."]):
        show(f"whyflag {command[0]}, s", f"{median(run(*command).seconds for _ in range(7)):.2f}")
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "decisions.jsonl"
        posts = write_posts(Path(scratch) / "posts.jsonl", texts)
        seconds, _, memory = run("scan", posts, "-o", output)
        rate = len(texts) / seconds
        show("scan, 20,000 posts", f"{rate:,.0f} posts a second, {memory:.0f} MB")
        seconds, _, memory = run("scan", posts, "-o", output, "--workers", 1)
        show("  with one worker", f"{len(texts) / seconds:,.0f} posts a second, {memory:.0f} MB")
        if not options.skip_memory:
            numbered = (f"{text} {n}" for n, text in enumerate(islice(cycle(texts), 200_000)))
            seconds, _, memory = run("scan", write_posts(posts, numbered), "-o", output)
            show("scan, 200,000 posts", f"{200_000 / seconds:,.0f} posts a second, {memory:.0f} MB")

    library_rates(texts)
    peer = peer_rate(texts[:PEER_POSTS])
    show(f"unitary/toxic-bert, the first {PEER_POSTS:,}", f"{peer:.1f} posts a second")
    show("scan against it", f"{rate / peer:.1f} times")


if __name__ == "__main__":
    main()
