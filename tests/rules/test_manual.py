"""The examples in docs/rules.md, run as written."""

import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from whyflag.cli.main import app
from whyflag.rules import WordList, format_pattern, parse_pattern

MANUAL = (Path(__file__).parents[2] / "docs" / "rules.md").read_text(encoding="utf-8")


def block(language):
    return re.search(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1]


@pytest.fixture(autouse=True)
def beside_the_rules(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rules.toml").write_text(block("toml"))


def test_commands_print_what_is_shown():
    Path("posts.csv").write_text("id,text\n007,Refugees are parasites.\n")
    session = block("console") + "$ whyflag rules match rules.toml posts.csv\n" + block("json")
    for step in session.split("$ whyflag ")[1:]:
        command, _, output = step.partition("\n")
        assert CliRunner().invoke(app, shlex.split(command)).stdout == output


def test_the_python_example():
    names = {}
    exec(block("python"), names)
    assert len(names["index"]) == 2


def test_every_pattern_in_the_table_parses():
    table = MANUAL.partition("| Pattern | Finds |")[2].partition("\n\n")[0]
    texts = [
        cell.replace("\\|", "|") for cell in re.findall(r"^\| `(.*?)` \|", table, re.MULTILINE)
    ]
    lists = [WordList("pests", ("rat",))]
    patterns = [parse_pattern(text, lists) for text in texts]
    assert patterns and patterns == [parse_pattern(format_pattern(p), lists) for p in patterns]
