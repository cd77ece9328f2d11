"""What the workbench makes of different corpora, and the labels that it gives back."""

import csv
import io
import json
import re
import socket

import pytest
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from whyflag.cli.main import app
from whyflag.corpora.corpus import read_corpus
from whyflag.detector import Detector
from whyflag.errors import InputError
from whyflag.rules import load_rules
from whyflag.workbench.app import create_app
from whyflag.workbench.corpus import Corpus
from whyflag.workbench.figures import set_rows
from whyflag.workbench.startup import Startup
from whyflag.workbench.workspace import Files

AMR = "(h / hate-01 :ARG0 (i / i) :ARG1 (p / {}){})"


def figures(work, label):
    state = work.space.state()
    return {row.part: row for row in set_rows(work.space, state, state.outcome, label)}


def evaluated(rules, corpus, split):
    result = CliRunner().invoke(
        app, ["evaluate", str(rules), str(corpus), "--split", split, "--json"]
    )
    return json.loads(result.stdout)


def test_the_test_split_reaches_no_page_search_suggestion_or_export(bench, table, example_rows):
    secret = {"id": "secret", "text": "You zorblat idiot.", "label": "sealed", "split": "test"}
    work = bench(table([*example_rows, *[secret | {"rationale": ""}] * 20]))
    pages = [work.get(path) for path in ("/", "/suggestions?label=offensive", "/label")]
    pages += [work.get(f"/posts?kind=all&page={page}") for page in range(1, 9)]
    pages += [work.get(f"/export/labels.{kind}") for kind in ("csv", "jsonl")]
    pages.append(work.post("/rule/preview", draft={"label": "hate", "match": ".*"}, shown=200))
    assert not any("zorblat" in page or "sealed" in page for page in pages)
    assert not any(
        "data-post-id" in work.get(f"/posts?kind=all&q={q}") for q in ("zorblat", "secret")
    )
    assert "fires on 0 posts" in work.post("/rule/preview", draft={"match": "zorblat"})


def test_suggestions_never_learn_from_validation_posts(bench, table, example_rows):
    extra = {"id": "x", "text": "You zorblat.", "label": "offensive", "rationale": ""}
    for split, is_suggested in (("val", False), ("train", True)):
        work = bench(table([*example_rows, *[extra | {"split": split}] * 20]))
        assert ("zorblat" in work.get("/suggestions?label=offensive")) == is_suggested


def test_a_bare_name_of_a_group_is_suggested_only_on_request(bench):
    work, bare = bench(), "if it has &#34;foreigner&#34;."
    assert bare not in work.get("/suggestions?label=hate&aim=f1")
    assert bare in work.get("/suggestions?label=hate&aim=f1&groups=on")


def test_without_splits_some_posts_are_held_out_whatever_their_order(
    bench, table, example_rows, rules
):
    rows = [
        {"text": row["text"], "label": int(row["label"] == "hate"), "rationale": row["rationale"]}
        for row in example_rows
    ]
    rules.write_text(rules.read_text().replace('"offensive"', '"hate"'))
    work = bench(table(rows))
    work.save(label="normal", match="(a / .* :advmod not :nsubj (b / .*))\nrat|vermin")
    work.save(label="normal", match="moron")
    shown = figures(work, "hate")
    assert shown["Validation"].score.positives > 0
    assert shown == figures(bench(table(rows[::-1], "reversed.csv")), "hate")

    # The corpus's class 1 is the rules' hate, here as in `evaluate`.
    result, both = evaluated(rules, table(rows), "all"), shown["All posts"]
    assert result["classification"]["f1"] == pytest.approx(both.score.f1, abs=1e-4)
    assert result["plausibility"]["token_f1"] == pytest.approx(both.plausibility, abs=1e-4)


def test_supplied_graphs_are_clicked_scored_and_kept_as_they_are(bench, table, tmp_path):
    rows = [
        {"text": "I hate people", "label": "HOF", "graph": AMR.format("person", "")},
        {
            "text": "I do not hate people",
            "label": "NOT",
            "graph": AMR.format("person", " :polarity -"),
        },
        {"text": "I hate rain", "label": "NOT", "graph": AMR.format("rain-01", "")},
    ]
    corpus, rules = table(rows), tmp_path / "amr.toml"
    work = bench(corpus, rules)
    denial = work.key("do not")
    [pattern] = work.post("/rule/patterns", post=denial, words={}, arcs=[1])
    assert pattern == "(a / hate :ARG1 (b / person))"
    draft = {"label": "HOF", "match": pattern}
    shown = work.post("/rule/preview", post=denial, draft=draft)
    assert 'data-exception="(a / hate :polarity (b / -))"' in shown
    assert "Matched in its graph" in shown
    work.post(
        "/api/rules/save", draft=draft | {"unless": "(a / .* :polarity -)"}, post=denial, keep=True
    )
    assert load_rules(rules).rules[0].should_not_match[0].startswith("(u_1 / hate")
    assert CliRunner().invoke(app, ["rules", "test", str(rules)]).exit_code == 0
    assert figures(work, "HOF")["Training"].score.f1 == 1
    assert evaluated(rules, corpus, "train")["classification"]["f1"] == 1
    assert "Your rules say" in work.post("/try/result", text=AMR.format("person", ""))


def test_a_file_of_graphs_is_labelled_and_exported_with_them(bench, tmp_path):
    corpus = tmp_path / "posts.amr"
    corpus.write_text(
        f"# ::snt I hate people\n{AMR.format('person', '')}\n\n{AMR.format('rain', '')}\n"
    )
    work = bench(corpus, tmp_path / "amr.toml")
    assert "data-post-id" in work.get("/label")
    for word, label in (("people", "hate"), ("rain", "normal")):
        work.post("/api/labels/set", post=work.key(word), label=label)
    (tmp_path / "labels.jsonl").write_text(work.get("/export/labels.jsonl"))
    again = bench(tmp_path / "labels.jsonl", tmp_path / "again.toml")
    assert [g[:2] for g in again.space.index.graphs] == [g[:2] for g in work.space.index.graphs]


def test_labels_follow_the_text_and_wait_for_a_post_that_is_away(bench, table):
    texts = ["Good  morning\nZoe\u0308.", "You fool.", "Nice day."]
    work = bench(table([{"text": text} for text in texts]))
    for word, label in (("morning", "normal"), ("fool", "offensive")):
        work.post("/api/labels/set", post=work.key(word), label=label)
    assert "fool" not in work.space.files.notebook.path.read_text()

    edited = bench(
        table([{"text": text} for text in ("You cool.", "Nice day.", "Good morning Zo\u00eb. ")])
    )
    assert edited.space.state().truth.labels == [None, None, "normal"]
    assert "1 stored label belongs to text" in edited.get("/label")
    edited.post("/api/labels/set", post=edited.key("Nice"), label="normal")
    back = bench(table([{"text": text} for text in texts]))
    assert back.space.state().truth.labels == ["normal", "offensive", "normal"]


def test_labels_from_rules_count_in_no_figure_and_replace_no_other(bench, table):
    rows = [
        ("You idiot.", "normal"),
        ("You idiot.", ""),
        ("What a moron.", ""),
        ("Go.", "offensive"),
    ]
    work = bench(table([{"text": text, "label": label} for text, label in rows]))
    before = figures(work, "offensive")
    assert (
        "Accepted 1 label from"
        in work.post("/api/labels/accept", **work.seen("name-calling"))["message"]
    )
    assert figures(work, "offensive") == before
    exports = (work.get(f"/export/labels.jsonl?proposed={each}") for each in ("true", "false"))
    assert [re.findall(r'"labelled_by": "(.*?)"', text) for text in exports] == [
        ["corpus", "rule:name-calling", "corpus"],
        ["corpus", "corpus"],
    ]


def test_a_persons_own_classes(bench, table, tmp_path):
    work = bench(table([{"text": "Buy now."}, {"text": "Hello."}]), tmp_path / "spam.toml")
    work.post("/api/labels/set", 400, post=work.key("Buy"), label="spam")
    work.post("/api/labels/classes", classes=" spam, scam ,normal")
    work.post("/api/labels/set", post=work.key("Buy"), label="spam")
    assert work.space.state().classes == ("spam", "scam")


def test_exported_labels_hold_no_formula_and_train_a_model(bench, table, example_rows, tmp_path):
    risky = {
        "id": "=A1",
        "text": "=1+1 you fool",
        "label": "offensive",
        "split": "",
        "rationale": "fool",
    }
    work = bench(table([*example_rows, risky]))
    exported = tmp_path / "labels.csv"
    exported.write_bytes(work.client.get("/export/labels.csv").content)
    cells = [
        cell for row in csv.reader(io.StringIO(exported.read_text("utf-8-sig"))) for cell in row
    ]
    assert "'=1+1 you fool" in cells and not any(cell.startswith(tuple("=+-@")) for cell in cells)
    assert figures(bench(exported), "hate") == figures(work, "hate")

    pytest.importorskip("sklearn")
    arguments = ["train", str(exported), "-o", str(tmp_path / "model"), "--model", "bag-of-words"]
    assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    assert Detector.load(tmp_path / "model").labels == ("hate", "offensive", "normal")


def test_odd_posts_open_in_every_view(bench, table):
    texts = ["", " ", "🙂", "\x1b[31m idiot \u202e", "word " * 2000 + "you idiot", "שלום idiot"]
    texts.append("a," * 300_000)  # too many words to parse, so it is left out
    work = bench(table([{"id": n, "text": text, "label": ""} for n, text in enumerate(texts)]))
    draft = {"label": "offensive", "match": "idiot"}
    for key in work.space.keys:
        for path in ("/try/result", "/posts/why", "/rule/post", "/rule/preview"):
            assert "\x1b" not in work.post(path, post=key, draft=draft)
    assert "… " in work.get("/posts?kind=all") and "<mark>idiot</mark>" in work.get("/posts")
    assert "label" in work.get("/suggestions") and "Skip" in work.get("/label")


def test_progress_is_shown_until_the_posts_are_parsed(example, rules, monkeypatch):
    monkeypatch.setattr("whyflag.workbench.startup._SECONDS_TO_WAIT", 0)
    startup = Startup(Corpus.of("posts", read_corpus(example)), Files(rules))
    client = TestClient(create_app(startup), base_url="http://localhost")
    waiting = client.get("/")
    assert waiting.status_code == 503 and "0 of 164 posts parsed" in waiting.text
    startup.run()
    assert client.get("/").status_code == 200


def test_what_the_command_refuses_before_it_creates_anything(example, tmp_path, table):
    def refusal(*arguments):
        error = CliRunner().invoke(app, ["workbench", *map(str, arguments)]).exception
        assert isinstance(error, InputError)
        return str(error)

    new = tmp_path / "new.toml"
    assert "neither a file nor" in refusal(tmp_path / "absent.csv", "--rules", new)
    sealed = table([{"text": "Hello.", "split": "test"}])
    assert "no training or validation post" in refusal(sealed, "--rules", new)
    assert "rules convert" in refusal(example, "--rules", tmp_path / "potato.json", "--port", 0)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in refusal(example, "--rules", new, "--port", taken.getsockname()[1])
    assert not new.exists()
