"""`--rules` and its neighbours, on the commands that take them and with the embedded model."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from whyflag import Detector
from whyflag.cli.main import app
from whyflag.cli.options import CorpusOptions
from whyflag.judging import shipped


def run(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, fields in {
        "flag": 'label = "spam"\nmatch = "(b / buy :obj pill)"',
        "allow": 'action = "allow"\nmatch = "idiot"',
    }.items():
        Path(f"{name}.toml").write_text(f'version = 1\n[[rule]]\nname = "{name}"\n{fields}\n')
    Path("posts.csv").write_text("id,text\n1,Please buy these pills.\n2,Idiot.\n3,Hello.\n")


def test_rules_can_be_repeated_and_check_agrees_with_scan():
    rules = "--rules", "flag.toml", "--rules", "allow.toml"
    rows = run("scan", "posts.csv", *rules)
    verdicts = [(row["label"], row["rules"]) for row in rows]
    assert verdicts == [("spam", ["flag"]), ("normal", ["allow"]), ("normal", [])]
    assert run("check", "Idiot.", "--json", *rules) == [rows[1] | {"id": None}]


def test_a_rule_file_as_the_model_shows_the_words_of_rules_match():
    decision = run("scan", "posts.csv", "--model", "flag.toml")[0]
    (match,) = run("rules", "match", "flag.toml", "posts.csv")[0]["matches"]
    assert [[word["start"], word["end"]] for word in decision["evidence"]] == match["spans"]
    assert decision["scores"] == {"spam": 1, "normal": 0}


def test_shipped_rules_can_be_left_out(monkeypatch):
    Path("refugee.toml").write_text(
        Path("flag.toml").read_text().replace("buy :obj pill", "vermin")
    )
    monkeypatch.setattr("whyflag.detector.SHIPPED", Path())
    command = "check", "Refugees are filthy vermin and I hate them all.", "--json"
    (cited,), (bare,) = run(*command), run(*command, "--no-shipped-rules")
    assert (cited["rules"], cited | {"rules": []}) == (["flag"], bare)


def test_every_shipped_set_is_named_for_a_group_of_the_model():
    names = {file.stem for file in shipped.SHIPPED.glob("*.toml")}
    assert set() < names <= set(Detector.load().model.manifest.groups)


def test_a_normal_post_loads_neither_rules_nor_parser():
    program = "import sys, whyflag; whyflag.Detector.load().check('Hello.'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"whyflag.rules", "whyflag.syntax"} & set(loaded)


def test_a_purity_filter_may_be_spelled_as_options_are():
    task = CorpusOptions(target="women", voting="Minority", purity="one-majority").task
    assert (task.voting, task.purity) == ("minority", "one_majority")
