import json
import re
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from whyflag.cli.main import app
from whyflag.errors import WhyflagError

POST = "You are an idiot"


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return CliRunner().invoke(app, list(arguments), catch_exceptions=False)


def records(*arguments):
    return [json.loads(line) for line in run("explain", *arguments, "--json").stdout.splitlines()]


def test_json_has_an_attribution_for_each_word():
    (record,) = records(POST)
    assert (record["method"], record["label"]) == ("model", "offensive")
    assert [POST[word["start"] : word["end"]] for word in record["words"]] == POST.split()
    assert max(record["words"], key=lambda word: word["score"])["text"] == "idiot"


def test_methods_side_by_side_with_phrases():
    options = ["--samples", "16", "--label", "normal", "--phrase", "AN idiot", "--hierarchy"]
    (record,) = records(POST, "--method", "oc,shap", "--method", "lime", *options)
    found = record["explanations"]
    assert [each["method"] for each in found] == ["occlusion", "shapley", "lime", "soc"]
    assert all(each["words"][3]["score"] < 0 for each in found)
    assert found[3]["phrases"][0]["text"] == "an idiot" and found[3]["hierarchy"]


def test_the_terminal_draws_the_hierarchy_and_obeys_no_post():
    post = "[red]you\x1b[2J idiot www.a.com/\x1b[1m"
    shown = run("explain", post, "--hierarchy", "--samples", "2").stdout
    assert "\x1b" not in shown and "┐" in shown and re.search(r"\nidiot +\+\d.* █", shown)


def test_a_page_keeps_text_as_text():
    Path("posts.csv").write_text("id,text\n<i>,<script>you idiot</script>\n")
    run("explain", "posts.csv", "--hierarchy", "--samples", "2", "-o", "page.html")
    page = Path("page.html").read_text(encoding="utf-8")
    assert "<script" not in page and "<i>" not in page and 'class="pyramid"' in page


def test_a_file_gives_a_line_for_each_row_and_bad_rows_say_why():
    rows = [{"id": "007", "text": POST}, {"id": "b", "text": 5}, {"id": "c", "text": "word " * 50}]
    Path("posts.jsonl").write_text("\n".join(map(json.dumps, [*rows, {"id": "d", "text": ""}])))
    result = run("explain", "posts.jsonl", "--method", "occlusion", "--budget", "1000")
    good, not_text, costly, blank = map(json.loads, result.stdout.splitlines())
    assert result.exit_code == 1 and blank["words"] == []
    assert good == records(POST, "--method", "occlusion")[0] | {"id": "007"}
    assert "not text" in not_text["error"] and "line 3: occlusion would" in costly["error"]


def test_only_a_name_like_a_data_files_is_read_as_a_file():
    for name in ("secret", "posts.txt"):
        Path(name).write_text("hidden\n")

    def first_word(*arguments):
        return records(*arguments)[0]["words"][0]["text"]

    assert first_word("secret") == "secret" and first_word("--text", "posts.txt") == "posts"
    assert first_word("posts.txt") == first_word("--file", "secret") == "hidden"
    assert first_word("long " * 99 + "notes.txt") == "long"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give one thing"),
        (["missing.csv"], "no such file"),
        ([POST, "--label", "rude"], "use hate, offensive, normal"),
        ([POST, "--method", "lime", "--samples", "0"], "from 2 to"),
        ([POST, "--method", "soc", "--sampler", "none.npz"], "train-sampler"),
        ([POST, "-o", "out.pdf"], ".html or .jsonl"),
        (["posts.jsonl", "-o", "posts.jsonl"], "also the input"),
        (["posts.jsonl", "-o", "page.html"], "at most 1,000"),
    ],
)
def test_errors_name_the_cause(arguments, message):
    Path("posts.jsonl").write_text('{"text": "hi"}\n' * 1001)
    with pytest.raises(WhyflagError, match=message):
        run("explain", *arguments)
    assert [path.name for path in Path().iterdir()] == ["posts.jsonl"]


def test_a_sampler_trained_on_a_users_file_is_used():
    Path("posts.txt").write_text("The cat sat.\nThe idiot ran.\n")
    run("train-sampler", "posts.txt", "-o", "mine.npz")
    soc = [POST, "--method", "soc", "--samples", "2"]
    assert records(*soc, "--sampler", "mine.npz") != records(*soc)


def test_a_class_is_named_in_any_case():
    assert records(POST, "--class", "Hate")[0]["label"] == "hate"


def test_lines_of_json_are_not_written_as_one_document():
    Path("posts.txt").write_text("one\ntwo\n")
    with pytest.raises(WhyflagError, match=r"end the name in \.jsonl"):
        run("explain", "posts.txt", "-o", "out.json")


def test_a_model_without_a_network_is_refused_gradients_before_torch_is_needed(monkeypatch):
    monkeypatch.setitem(sys.modules, "whyflag.explain.differentiable", None)
    Path("r.toml").write_text('version = 1\n[[rule]]\nname = "r"\nlabel = "x"\nmatch = "idiot"\n')
    with pytest.raises(WhyflagError, match="has no gradients"):
        run("explain", POST, "--model", "r.toml", "--method", "gradients")
