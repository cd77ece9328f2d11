import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from whyflag.cli.main import app
from whyflag.errors import InputError


def run(command):
    return CliRunner().invoke(app, ["evaluate", *command.split()], catch_exceptions=False).stdout


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    Path("posts.csv").write_text("text,label\nYou are an idiot.,HOF\nGood morning.,NOT\n")
    Path("r.toml").write_text('version = 1\n[[rule]]\nname = "r"\nlabel = "x"\nmatch = "idiot"\n')


def test_a_file_with_other_classes_and_neither_splits_nor_rationales():
    result = json.loads(run("default posts.csv --json"))
    assert (result["split"], result["classification"]["macro_f1"]) == ("all", 1)
    assert result["plausibility"] is None and result["faithfulness"]["comprehensiveness"] > 0.5
    assert result["notes"] == ["The system's 'hate' and 'offensive' count as 'HOF'."]


def test_systems_side_by_side_in_every_format():
    options = "--method model --method occlusion --words 2 --rule-words named"
    printed = run(f"default r.toml posts.csv {options} -o a.json -o a.html -o a.tex --eraser out")
    systems = json.loads(Path("a.json").read_text())["systems"]
    names = [each["explanation"] for each in systems]
    assert names == ["model, top 2", "occlusion, top 2", "rules, named nodes"]
    for report in (printed, Path("a.html").read_text(), Path("a.tex").read_text()):
        assert all(name in report for name in names)
    assert Path("out/3/predictions.jsonl").is_file()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--split test", "has no test posts"),
        ("--words few", "give own, or a number"),
        ("--convention old", "choose from: equal, published"),
        ("--match hate", "give two classes"),
        ("-o report.pdf", "end the name in"),
        ("-o posts.csv --format json", "also the input"),
        ("--annotators", "is for hatexplain"),
        ("--no-explain --words 5", "need explanations"),
    ],
)
def test_faulty_options_are_named_and_nothing_is_written(options, message):
    with pytest.raises(InputError, match=message):
        run(f"r.toml posts.csv -o a.html {options}")
    assert not Path("a.html").exists()


def test_options_take_lists_and_a_split_its_other_names():
    Path("dev.csv").write_text("text,label,split\nYou idiot.,1,dev\nHello.,0,dev\nHi.,0,test\n")
    found = json.loads(run("default dev.csv --split dev --method own,loo --words own,2 --json"))
    assert (found["split"], found["posts"], len(found["systems"])) == ("val", 2, 4)


@pytest.mark.parametrize(("label", "positives"), [("0", 0), ("normal", 0), ("1", 2), ("hate", 2)])
def test_a_file_of_one_class_is_scored(label, positives, caplog):
    Path("one.csv").write_text(f"text,label\nYou idiot.,{label}\nHello.,{label}\n")
    found = json.loads(run("r.toml one.csv --json -o a.html -o a.tex"))["classification"]
    assert (found["positives"], found["predicted"], found["auroc"]) == (positives, 1, None)
    assert ("taken as harmful" in caplog.text) == bool(positives)


def test_a_file_without_posts_says_so():
    Path("none.csv").write_text("text,label\n")
    with pytest.raises(InputError, match="has no labelled posts"):
        run("r.toml none.csv")


def test_a_file_in_hatechecks_layout_is_a_corpus():
    rows = "a,You idiot.,hateful\nb,Hello.,non-hateful\n"
    Path("cases.csv").write_text(f"functionality,test_case,label_gold\n{rows}")
    assert json.loads(run("r.toml cases.csv --json"))["classification"]["f1"] == 1
