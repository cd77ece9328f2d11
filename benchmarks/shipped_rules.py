"""What the shipped rules would add to the verdicts and the evidence, and what citing them costs.

    WHYFLAG_DATA=... python benchmarks/shipped_rules.py [--sample N] [--only verdicts|speed]

Verdicts are on validation data. Time it on an idle machine, or read the CPU times.
"""

import argparse
import tempfile
import time
from pathlib import Path
from random import Random
from statistics import median

import numpy as np
from accuracy import show
from commands import run
from inputs import write_posts

from whyflag import Detector
from whyflag.corpora.examples import HATE
from whyflag.corpora.public.catalogue import CORPORA
from whyflag.corpora.public.hatexplain import read_hatexplain
from whyflag.judging.shipped import SHIPPED
from whyflag.metrics.classification import scores_of_counts
from whyflag.rules.finder import RuleFinder
from whyflag.studies.evaluation.words import agreement, touched
from whyflag.text.post import Post

SCANNED_POSTS = 20_000
# When a rule that fires would make a post `hate`, given the model's decision.
POLICIES = {
    "model alone": lambda decision: False,
    "a rule makes any post hate": lambda decision: True,
    "a rule makes offensive posts hate": lambda decision: decision.flagged,
    "a rule makes hate from a score of .25": lambda decision: decision.scores["hate"] >= 0.25,
}


def sample(items, size):
    return Random(0).sample(items, min(size or len(items), len(items)))


def validation_sets(size):
    """By name, each post's text and whether it is hate."""
    posts = [post for post in read_hatexplain() if post.split == "val"]
    yield "HateXplain", sample([(p.text, p.label == "hatespeech") for p in posts], size)
    for name, key in (
        ("Gab", "ghc"),
        ("Dynahate", "dynahate"),
        ("Wikipedia", "wikipedia_identifiers"),
    ):
        cases = [(e.text, HATE in e.votes) for e in CORPORA[key]() if e.split == "val"]
        yield name, sample(cases, size)


def hits(finder, texts):
    found = finder.find([Post(text) for text in texts], contested=[False] * len(texts))
    return [findings.flags for findings in found]


def verdicts(detector, finder, name, cases):
    texts = [text for text, _ in cases]
    decisions, fired = list(detector.check_many(texts)), hits(finder, texts)
    gold = {at for at, (_, hateful) in enumerate(cases) if hateful}
    own = {at for at, decision in enumerate(decisions) if decision.label == "hate"}
    cited = sum(bool(decision.rules) for decision in decisions)
    show(f"{name}, {len(cases):,} posts", f"a rule is cited on {cited} of {len(own)} labelled hate")
    for policy, applies in POLICIES.items():
        added = {at for at, d in enumerate(decisions) if fired[at] and applies(d)} - own
        called = own | added
        scores = scores_of_counts(len(called & gold), len(called), len(gold))
        f1 = f"F1 {scores.f1:.3f}, " if gold else ""
        accuracy = 1 - len(called ^ gold) / len(cases)
        changes = f"{len(added & gold)} mended, {len(added - gold)} broken"
        show(f"  {policy}", f"{f1}accuracy {accuracy:.3f}, {changes}")


def evidence(detector, finder, size):
    posts = [p for p in read_hatexplain() if p.split == "val" and p.label != "normal"]
    posts = sample(posts, size)
    decisions = detector.check_many(post.text for post in posts)
    cited = [(post, d) for post, d in zip(posts, decisions, strict=True) if d.rules]
    own, both, unions = [], [], []
    for (post, decision), fired in zip(
        cited, hits(finder, [p.text for p, _ in cited]), strict=True
    ):
        spans = [span for hit in fired if hit.rule.name in decision.rules for span in hit.spans]
        own.append(touched(post.spans, ((each.start, each.end) for each in decision.evidence)))
        both.append(own[-1] | touched(post.spans, spans))
        unions.append(np.any(post.masks, axis=0))
    show("Evidence on HateXplain", f"{len(cited)} posts that cite a rule")
    for name, marked in ("the model's words", own), ("with the rules' words", both):
        f1, words = agreement(marked, unions)["token_f1"], np.mean(list(map(np.sum, marked)))
        show(f"  {name}", f"token F1 {f1:.3f}, {words:.2f} words marked")


def medians(runs):
    return [median(column) for column in zip(*runs, strict=True)]


def speed(detector, size, repeats):
    texts = sample([example.text for example in CORPORA["ghc"]()], size or SCANNED_POSTS)
    with tempfile.TemporaryDirectory() as scratch:
        posts = write_posts(Path(scratch) / "posts.jsonl", texts)
        switches = ("--no-shipped-rules", "--shipped-rules")
        # In turn, so that a change in the machine's load falls on both.
        runs = [[run("scan", posts, switch) for switch in switches] for _ in range(repeats)]
    (bare, bare_cpu, _), (full, full_cpu, _) = map(medians, zip(*runs, strict=True))
    show(f"scan, {len(texts):,} Gab posts, without / with, s", f"{bare:.2f} / {full:.2f}")
    show("  speed kept", f"{bare / full:.0%} by the clock, {bare_cpu / full_cpu:.0%} by CPU time")

    cases = {"normal": "What a lovely day.", "hate": "Every Muslim terrorist is vermin. Ban them."}
    for name, text in cases.items():
        clock, cpu, _ = medians(run("check", text) for _ in range(repeats))
        cited = len(detector.check(text).rules)
        show(f"whyflag check, a {name} post, s", f"{clock:.2f} ({cpu:.2f} CPU), {cited} cited")

    some = texts[:1000]
    hateful = [t for t, d in zip(some, detector.check_many(some), strict=True) if d.label == "hate"]
    for name, each in ("without", Detector.load(shipped_rules=False)), ("with", detector):
        list(each.check_many(hateful))  # both start with their caches warm
        began = time.process_time()
        for text in hateful:
            each.check(text)
        cost = 1000 * (time.process_time() - began) / len(hateful)
        show(f"Detector.check on a hate post, {name}, CPU ms", f"{cost:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, help="at most this many posts of each corpus")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each timed command")
    parser.add_argument("--only", choices=["verdicts", "speed"])
    options = parser.parse_args()
    detector = Detector.load()
    if options.only != "speed":
        finder = RuleFinder.load(sorted(SHIPPED.glob("*.toml")), unmask=False)
        for name, cases in validation_sets(options.sample):
            verdicts(detector, finder, name, cases)
        evidence(detector, finder, options.sample)
    if options.only != "verdicts":
        speed(detector, options.sample, options.repeats)


if __name__ == "__main__":
    main()
