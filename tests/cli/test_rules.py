import json

import pytest
from typer.testing import CliRunner

from whyflag.cli.main import app
from whyflag.errors import InputError

RULES = """version = 1
[[rule]]
name = "chasing"
label = "offensive"
match = "(v / chase :obj cat)"
unless = "not"
should_match = "(c / chase :obj (d / cat))"
should_not_match = "(c / chase :obj (d / ball))"
"""
CONLLU = """# sent_id = s1
1\tChase\tchase\tVERB\t_\t_\t0\troot\t_\t_
2\tcats\tcat\tNOUN\t_\t_\t1\tobj\t_\t_
"""
TABLE = """text,label,graph
chase cats\x1b[2J,offensive,(c / chase :obj (d / cat))
chase balls,offensive,(c / chase :obj (d / ball))
broken,normal,(c / chase
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"r.toml": RULES, "new.toml": RULES.replace("obj cat", "obj BALL")}
    for name, text in {**files, "p.conllu": CONLLU, "p.csv": TABLE}.items():
        (tmp_path / name).write_text(text)
    return lambda line, *more: CliRunner().invoke(app, ["rules", *line.split(), *more])


def test_match(run):
    match = {"index": 0, "rule": "chasing", "label": "offensive"}
    match |= {"tokens": [1, 2], "spans": [[0, 5], [6, 10]]}
    assert json.loads(run("match r.toml p.conllu").stdout) == {"id": "s1", "matches": [match]}


def test_match_reports_a_bad_row_in_its_place(run):
    result = run("match new.toml p.csv --case-sensitive")
    first, second, third = map(json.loads, result.stdout.splitlines())
    assert first["matches"] == second["matches"] == []
    assert set(third) == {"id", "error"}
    assert result.exit_code == 1


def test_test(run):
    passed, failed = run("test r.toml"), run("test new.toml")
    assert (passed.exit_code, passed.stdout) == (0, "Examples: 2 passed, 0 failed.\n")
    assert failed.exit_code == 1
    assert 'failed: did not find "BALL"' in failed.stdout


def test_why(run):
    held = run("why r.toml", "(c / chase :obj (d / cat) :advmod (n / not))")
    assert 'the exception holds: found "not"' in held.stdout
    answer = json.loads(run("why r.toml --rule chasing --file p.conllu --id s1 --json").stdout)
    assert (answer["label"], answer["rules"][0]["fires"]) == ("offensive", True)
    assert "no post with the id" in str(run("why r.toml --file p.conllu --id 9").exception)


def test_diff_shows_no_control_codes(run):
    result = run("diff r.toml new.toml p.csv")
    assert "lost 1: offensive (chasing) -> normal\n  chase cats␛[2J\n" in result.stdout
    assert result.stdout.endswith("Posts: 2; 1 gained, 1 lost, 0 relabelled\n")
    assert "Left out: p.csv, line 4" in result.stderr


def test_stats(run):
    [score] = json.loads(run("stats r.toml p.csv --json").stdout)["rules"]
    assert (score["precision"], score["recall"], score["unique"]) == (1, 0.5, 1)
    row = run("stats r.toml p.csv").stdout.splitlines()[1]
    assert row.split() == ["chasing", "offensive", "1", "1", "1.000", "0.500", "0.667", "1"]


def test_convert_and_show(run, tmp_path):
    run("convert r.toml -o out.json")
    assert '"chase" whose object is "cat", unless it has "not".' in run("show out.json").stdout
    assert isinstance(run("convert r.toml -o ./r.toml").exception, InputError)
    assert (tmp_path / "r.toml").read_text() == RULES


def test_convert_replaces_a_file_only_when_told_to(run, tmp_path):
    assert "--overwrite" in str(run("convert r.toml -o new.toml").exception)
    assert "BALL" in (tmp_path / "new.toml").read_text()
    assert run("convert r.toml -o new.toml --overwrite").exit_code == 0
    assert "BALL" not in (tmp_path / "new.toml").read_text()


def test_why_names_the_allow_rule_that_clears_a_flag(run, tmp_path):
    allow = '[[rule]]\nname = "{}"\naction = "allow"\nmatch = "{}"\n'
    more = allow.format("play", "(v / chase :obj cat)") + allow.format("other", "dog")
    (tmp_path / "r.toml").write_text(RULES + more)
    answer = run("why r.toml", "(c / chase :obj (d / cat) :nsubj (e / dog))").stdout
    assert "chasing: fires, but its words are allowed by play\n" in answer


def test_only_the_embedded_parser_warns_of_inflected_words(run, tmp_path, caplog):
    (tmp_path / "r.toml").write_text(RULES.replace("obj cat", "obj cats"))
    run("match r.toml p.conllu")
    assert "not a lemma" not in caplog.text
    run("why r.toml", "Chase cats.")
    assert caplog.text.count("not a lemma") == 1


def test_too_many_words_cost_one_row(run, tmp_path, monkeypatch):
    monkeypatch.setattr("whyflag.syntax.words.MAX_WORDS", 5)
    (tmp_path / "p.txt").write_text("a-a-a-a\nChase cats.\n")
    first, second = map(json.loads, run("match r.toml p.txt").stdout.splitlines())
    assert "limit of 5 words" in first["error"]
    assert "matches" in second
