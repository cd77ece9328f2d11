"""Times every feature through every interface, with the peer in the same run where there is one.

    WHYFLAG_DATA=... WHYFLAG_ORACLE=... python benchmarks/everything.py [--only PART...]

Run it on an idle machine. It needs the `dev` extra; matcher.py says how to install tuw-nlp. The
first run also parses HateXplain into the cache. Commands are timed whole, start-up included.
Four parts run only when named: dask, memory (200,000 posts), soak and workbench_tenfold.
"""

import argparse
import asyncio
import csv
import logging
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from random import Random

import inputs
from commands import run
from inputs import gab, long_post, scaled, write_posts
from table import heading, seconds_of, show

HERE = Path(__file__).parent
SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def show_seconds(measure, seconds):
    show(measure, f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1e3:.1f} ms")


def show_command(measure, *arguments):
    cost = run(*arguments)
    show(measure, f"{cost.seconds:.2f} s, {cost.peak_megabytes:.0f} MB")


def files_of_posts(scratch):
    """A small file, one ten times as large, and one long post."""
    for count in (scaled(100), scaled(1000)):
        yield f"{count:,} posts", write_posts(scratch / "posts.jsonl", gab()[:count])
    size = scaled(100_000)
    yield f"a post of {size:,} characters", write_posts(scratch / "long.jsonl", [long_post(size)])


def labelled_posts(split, count):
    from whyflag.corpora.corpus import in_split, read_corpus

    return Random(0).sample(in_split(read_corpus("hatexplain"), split), count)


def write_labelled(path, posts):
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = ((each.post.text, each.label) for each in posts)
        csv.writer(file).writerows([("text", "label"), *rows])
    return path


def check(scratch):
    import server
    import speed

    heading("check", "Python")
    speed.library(scratch)
    heading("check", "command")
    speed.start_up(scratch)
    size = scaled(90_000)
    show_command(f"One post of {size:,} characters", "check", "--", long_post(size))
    heading("check", "HTTP")
    with server.running_server() as port:
        asyncio.run(server.measure(port, gab()[: scaled(5000)], gab()[-10_000:]))


def scan(scratch):
    import speed

    from whyflag.batch.job import scan_files

    heading("scan", "command")
    for section in (speed.workers, speed.formats, speed.scaling, speed.peer):
        section(scratch)
    heading("scan", "Python")
    for name, file in files_of_posts(scratch):
        show_seconds(f"scan_files, {name}", seconds_of(scan_files, file, scratch / "out.jsonl"))


def parse(scratch):
    import parser

    from whyflag.corpora.posts import read_posts

    for name, file in files_of_posts(scratch):
        heading("parse", "Python")
        posts = list(read_posts(file))
        rate = parser.words_a_second(parser.EMBEDDED, posts, None, time.perf_counter)
        show(f"UDParser.parse, {name}", f"{rate:,.0f} words a second")
        heading("parse", "command")
        show_command(f"parse, {name}", "parse", file)


def match(scratch):
    import matcher
    import speed

    heading("match", "Python")
    matcher.measure(scaled(300), parse=False)
    heading("match", "command")
    rules = speed.write_rules(scratch, 100)
    for name, file in files_of_posts(scratch):
        show_command(f"rules match, 100 rules, {name}", "rules", "match", rules, file)


def learn(scratch):
    import learning

    heading("learn", "Python")
    learning.library_speed()
    heading("learn", "command")
    learning.command_speed()
    posts = write_labelled(scratch / "posts.csv", labelled_posts("train", scaled(1500)))
    line = ["rules", "learn", posts, "-o", scratch / "rules.toml"]
    show_command(f"rules learn, {scaled(1500):,} posts", *line)


def explain(_):
    import server

    from whyflag import Detector
    from whyflag.explain import METHODS, explainer

    detector, long = Detector.load(), long_post(scaled(600))
    texts = [each.post.text for each in labelled_posts("val", scaled(5))]
    heading("explain", "Python")
    for method in METHODS:
        explainer(method, detector).explain(["Warm up first."])
        seconds = seconds_of(explainer(method, detector).explain, texts)
        show_seconds(f"{method}, each of {len(texts)} posts", seconds / len(texts))
        seconds = seconds_of(explainer(method, detector).explain, [long])
        show_seconds(f"{method}, a post of {len(long):,} characters", seconds)
    heading("explain", "command")
    for method in METHODS:
        show_command(f"{method}, one post", "explain", "--text", texts[0], "--method", method)
    heading("explain", "HTTP")
    with server.running_server() as port:
        for method in METHODS:
            asked = [{"text": text, "method": method} for text in ("Warm up first.", texts[0])]
            requests = [server.request("/v1/explain", body) for body in asked]
            show_seconds(f"{method}, one post", asyncio.run(server.latencies(port, requests))[-1])


def explain_peers(_):
    import explainers

    model = explainers.load_model("default", threads=1)
    texts = explainers.flagged_posts(model, scaled(5))
    labels = explainers.MaskingEngine(model).predicted_labels(texts)
    heading("explain", "Python")
    for method, systems in explainers.SYSTEMS.items():
        ours = None
        for name in ["whyflag", *(name for name in systems if "whyflag" not in name)]:
            _, seconds, _ = explainers.timed(systems[name], model, texts, labels, scaled(1000))
            if ours:
                show(
                    f"  the package {name}", f"{seconds:.2f} s, {seconds / ours:.1f} times as long"
                )
            else:
                show_seconds(f"{method}, one core, each of {len(texts)} posts", ours := seconds)


def evaluate(scratch):
    from whyflag.studies import evaluation

    for count in (scaled(100), scaled(1000)):
        posts = labelled_posts("val", count)
        heading("evaluate", "Python")
        seconds = seconds_of(evaluation.evaluate, evaluation.System(), posts)
        show_seconds(f"{count:,} posts with rationales", seconds)
        heading("evaluate", "command")
        line = ["evaluate", "default", write_labelled(scratch / "posts.csv", posts)]
        show_command(f"{count:,} posts, to HTML", *line, "-o", scratch / "report.html")


def audit(scratch):
    from whyflag import Detector
    from whyflag.studies.audit.audit import audit as audit_model

    heading("audit", "Python")
    show_seconds("Two terms", seconds_of(audit_model, Detector.load(), terms=["women", "muslim"]))
    heading("audit", "command")
    show_command("All terms, to HTML", "audit", "default", "-o", scratch / "audit.html")


def train(scratch):
    from whyflag.corpora.corpus import read_examples
    from whyflag.studies.audit.term_lists import load_terms
    from whyflag.training.recipe import Debias, Recipe
    from whyflag.training.train import train as train_model

    count, examples = max(60, scaled(2500)), list(read_examples("ghc"))
    Random(0).shuffle(examples)
    posts = [each for each in examples if each.split == "train"][:count]
    posts += [each for each in examples if each.split == "val"][:60]
    recipe = Recipe.for_model("encoder", posts=count)
    recipe = replace(recipe, base=SMALL_ENCODER, schedule=replace(recipe.schedule, epochs=1))
    penalised = replace(recipe, debias=Debias(method="soc", terms=load_terms("gab")))
    heading("train", "Python")
    plain = train_model({"ghc": posts}, recipe, scratch / "plain").seconds_per_epoch
    show_seconds(f"An epoch of MiniLM, {count:,} Gab posts", plain)
    soc = train_model({"ghc": posts}, penalised, scratch / "soc").seconds_per_epoch
    show("  with the SOC penalty", f"{soc:.2f} s, {soc / plain:.2f} times as long")
    heading("train", "command")
    file = write_labelled(scratch / "posts.csv", labelled_posts("train", count))
    line = ["train", file, "--kind", "bag-of-words", "-o", scratch / "words"]
    show_command(f"bag-of-words, {count:,} posts", *line)


def workbench(_, times=1):
    """It matches, learns and searches. Its own script prints a table, whose rows are taken."""
    heading("rules", "workbench")
    line = [sys.executable, HERE / "workbench.py", "--times", str(times)]
    printed = subprocess.run(line, stdout=subprocess.PIPE, text=True, check=True).stdout
    rows = [row.split(" | ") for row in printed.splitlines() if row.startswith("| ")]
    for task, seconds, _ in rows[2:]:  # after the header, and the start that fills the cache
        show(f"{task.removeprefix('| ')}, s", seconds)


def workbench_tenfold(scratch):
    workbench(scratch, times=10)


def dask(scratch):
    import speed

    heading("scan", "command")
    speed.dask(scratch)


def memory(scratch):
    import speed

    heading("scan", "command")
    speed.memory(scratch)


def soak(_):
    import server

    heading("check", "HTTP")
    with server.running_server() as port:
        asyncio.run(server.soak(port, gab(), scaled(600)))


USUAL = (
    check,
    scan,
    parse,
    match,
    learn,
    explain,
    explain_peers,
    evaluate,
    audit,
    train,
    workbench,
)
PARTS = {part.__name__: part for part in (*USUAL, dask, memory, soak, workbench_tenfold)}


def run_part(part, scale):
    inputs.SCALE = scale
    logging.getLogger("whyflag").setLevel(logging.ERROR)
    os.environ |= {"HF_HUB_DISABLE_PROGRESS_BARS": "1", "TRANSFORMERS_VERBOSITY": "error"}
    with tempfile.TemporaryDirectory() as scratch:
        part(Path(scratch))


def run_apart(part, scale):
    """In a fresh process, so that no part finds another's caches, imports or thread settings."""
    process = multiprocessing.get_context("spawn").Process(target=run_part, args=[part, scale])
    process.start()
    process.join()
    if process.exitcode:
        heading(part.__name__, "")
        show("FAILED", "see the error above")
    return not process.exitcode


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, metavar="PART", help=", ".join(PARTS))
    parser.add_argument(
        "--scale", type=float, default=1, help="a share of the inputs, such as 0.02 for a trial"
    )
    options = parser.parse_args()
    heading("Feature", "Interface")
    show("Measure", "Result")
    parts = [PARTS[name] for name in options.only] if options.only else USUAL
    passed = [run_apart(part, options.scale) for part in parts]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
