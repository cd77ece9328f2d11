import json

import pytest
from typer.testing import CliRunner

from whyflag.cli.main import app
from whyflag.errors import InputError


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("whyflag.studies.audit.audit.RANKED_WORDS", 3)
    (tmp_path / "terms.txt").write_text("deaf\n")
    (tmp_path / "crude.toml").write_text(
        'version = 1\n[[rule]]\nname = "deaf"\nlabel = "hate"\nmatch = "(u / deaf)"\n'
    )
    rows = ["deaf people are lazy,hate"] * 6 + ["a deaf poet,ok"] + ["a fine day,ok"] * 9
    (tmp_path / "posts.csv").write_text("\n".join(["text,label", *rows]))


def test_a_breached_bound_exits_with_one_and_still_writes_the_report(tmp_path):
    options = ["--terms", "terms.txt", "--json", "-o", "report.html", "--fail-above", "5%"]
    done = run("audit", "crude.toml", *options)
    assert done.exit_code == 1
    assert json.loads(done.stdout)["check"]["breaches"][0]["term"] == "deaf"
    assert "crude.toml: deaf" in done.stderr
    assert "<svg" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_two_models_stand_side_by_side_on_a_users_posts():
    options = ["--terms", "terms.txt", "--data", "posts.csv", "--fail-above", "1"]
    done = run("audit", "default", "default", "--threshold", "0.9", *options)
    assert done.exit_code == 0
    assert "default (second)" in done.stdout
    assert "False alarms on labelled posts" in done.stdout
    assert "Passed" in done.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--fail-above", "5"], "0.05 or 5%"),
        (["--fail-above", "nan"], "0.05 or 5%"),
        (["--label-column", "verdict"], "need --data"),
        (["--data", "posts.csv", "--split", "val"], "no posts in the split"),
        (["-o", "posts.csv"], "web page"),
        (["posts.csv"], "write --data posts.csv"),
        (["hatexplain"], "write --data hatexplain"),
        (["-o", "nowhere/report.html"], "cannot write"),
    ],
)
def test_a_bad_option_is_refused_before_the_work(options, cause):
    with pytest.raises(InputError, match=cause):
        run("audit", "default", *options)


def test_proposed_terms_can_be_shown_as_a_list():
    run("terms", "--propose", "posts.csv", "-o", "proposed.txt")
    assert run("terms", "proposed.txt").stdout == "deaf\n"
    assert "dixon (50 terms)" in run("terms").stdout


def test_harmless_posts_alone_and_the_fetched_suite_give_a_json_file(tmp_path, monkeypatch):
    monkeypatch.setenv("WHYFLAG_DATA", str(tmp_path))
    (tmp_path / "hatecheck").mkdir()
    suite = "functionality,test_case,label_gold\nplain,I hate deaf people,hateful\n"
    (tmp_path / "hatecheck" / "test_suite_cases.csv").write_text(suite)
    (tmp_path / "fine.csv").write_text("text,label\na deaf poet,0\na fine day,0\n")
    options = ["--data", "fine.csv", "--functional", "hatecheck", "--fail-above", "1"]
    done = run("audit", "crude.toml", "--terms", "deaf,", *options, "-o", "audit.json")
    result = json.loads((tmp_path / "audit.json").read_text())
    (model,) = result["models"]
    assert (model["data"]["false_alarms"]["rate"], model["functional"]["overall"]["of"]) == (0.5, 1)
    assert result["check"]["breaches"] == []
    assert "crude.toml: [deaf]" in done.stdout
