import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from whyflag.cli.main import app
from whyflag.rules import load_rules

ROWS = ["a secret post,1,train,(f / fool)", "another,0,train,(w / weather)"] * 12
ROWS += ["x,1,val,(f / fool)", "y,1,val,(t / twit)", "z,0,val,(w / weather)"]
HATE = 'version = 1\n[[rule]]\nname = "r"\nlabel = "hate"\nmatch = "fool"\n'


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("p.csv").write_text("\n".join(["text,label,split,graph", *ROWS]))
    return lambda line: CliRunner().invoke(app, line.split())


def test_data_stats(run):
    counts = json.loads(run("data stats p.csv --json").stdout)
    sizes = {split: (part["posts"], part["positive"]) for split, part in counts.items()}
    assert sizes == {"train": (24, 12), "val": (3, 2), "test": (0, 0)}
    assert run("data stats p.csv").stdout.splitlines()[2].split() == ["positive", "12", "2", "0"]


def test_a_label_gives_no_orders_to_the_terminal(run):
    Path("p.csv").write_text(Path("p.csv").read_text().replace(",1,", ",bad\x1b[2J,"))
    Path("p.csv").write_text(Path("p.csv").read_text().replace(",0,", ",normal,"))
    for line in ("data stats p.csv", "rules learn p.csv -o r.toml"):
        assert "bad␛[2J" in run(line).stdout


def test_learn_writes_rules_without_posts_and_scores_the_validation_split(run):
    result = run("rules learn p.csv -o r.toml")
    assert load_rules("r.toml").learned
    assert "secret" not in Path("r.toml").read_text()
    assert result.stdout.splitlines()[-2].split()[-5:] == ["1", "1", "1.000", "0.500", "0.667"]


def test_learn_replaces_a_file_only_when_asked(run):
    Path("r.toml").write_text(HATE)
    assert "--overwrite" in str(run("rules learn p.csv -o r.toml").exception)
    assert Path("r.toml").read_text() == HATE
    run("rules learn p.csv -o r.toml --overwrite")
    assert load_rules("r.toml").learned


def test_learn_writes_nothing_when_it_finds_nothing(run):
    Path("p.csv").write_text("\n".join(["text,label,split,graph", *ROWS[:2]]))
    assert "no rule was found" in str(run("rules learn p.csv -o r.toml").exception)
    assert not Path("r.toml").exists()


def test_stats_maps_zero_and_one_to_the_rules_labels(run):
    Path("r.toml").write_text(HATE)
    [score] = json.loads(run("rules stats r.toml p.csv --split val --json").stdout)["labels"]
    assert (score["label"], score["precision"], score["recall"]) == ("hate", 1, 0.5)
    assert "choose another --split" in str(run("rules stats r.toml p.csv --split test").exception)
