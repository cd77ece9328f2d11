"""The studies as the command runs them, on made-up posts."""

import json
import math
import random

import pytest
from typer.testing import CliRunner

from whyflag.cli.main import app
from whyflag.errors import InputError
from whyflag.studies.reproduction.runs import Options
from whyflag.studies.reproduction.studies import declare
from whyflag.studies.reproduction.tables import figure

STUDIES = ["hatexplain", "thesis", "hasoc"]
WORDS = ["we", "they", "want", "like", "apples", "books", "today", "here"]


def reproduce(*arguments):
    command = ["reproduce", *map(str, arguments)]
    return CliRunner().invoke(app, command, catch_exceptions=False).stdout


def row(page, start):
    line = next(line for line in page.splitlines() if line.startswith(f"| {start}"))
    return line.strip("| ").split(" | ")


@pytest.fixture
def hatexplain(tmp_path, monkeypatch):
    """Posts about women are those that hold "fool", which every annotator marks."""
    draw, posts = random.Random(0), {}
    for number in range(150):
        tokens, harmful = draw.choices(WORDS, k=5), number % 3 == 0
        if harmful:
            tokens[draw.randrange(5)] = "fool"
        label, target = ("offensive", "Women") if harmful else ("normal", "None")
        posts[str(number)] = {
            "post_id": str(number),
            "post_tokens": tokens,
            "annotators": [{"label": label, "target": [target]}] * 3,
            "rationales": [[int(token == "fool") for token in tokens]] * 2 * harmful,
        }
    splits = {"train": list(posts)[:90], "val": list(posts)[90:120], "test": list(posts)[120:]}
    folder = tmp_path / "data/hatexplain"
    folder.mkdir(parents=True)
    (folder / "dataset.json").write_text(json.dumps(posts))
    (folder / "post_id_divisions.json").write_text(json.dumps(splits))
    monkeypatch.setenv("WHYFLAG_DATA", str(folder.parent))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def test_the_thesis_learns_rules_and_scores_them(hatexplain, tmp_path):
    arguments = ("thesis", "-o", tmp_path / "out", "--quick", "--only", "rules", "--only", "annot")
    page = reproduce(*arguments)
    assert "--quick" in page
    _, _, flagged, _, _, f1 = row(page, "Women, majority | Rules, precise")
    assert (flagged, f1) == ("10 / *59*", "1.000 (1.000 to 1.000) / *.350*")
    assert row(page, "Women, majority | train")[2] == "1.00 / *1.63*"
    assert row(page, "Women, majority | 1 |")[2].startswith("1.000")
    assert (tmp_path / "out/thesis.md").read_text(encoding="utf-8") == page == reproduce(*arguments)
    with pytest.raises(InputError, match="differs in seed"):
        reproduce(*arguments, "--seed", 1)


def test_tables_show_the_published_figures_before_any_run(tmp_path):
    page = reproduce(*STUDIES, "-o", tmp_path, "--tables")
    assert row(page, "BERT-HateXplain, large")[2] == "– / *.687*"
    assert row(page, "Homosexual, majority | BERT-HateXplain")[-1] == "– / *.831*"
    assert row(page, "*2021, published* | Logreg")[-1] == "*.802*"


@pytest.mark.parametrize("quick", [False, True])
def test_each_study_stands_alone_and_agrees_on_shared_runs(quick):
    together = declare(STUDIES, Options(quick=quick))
    for study in STUDIES:
        runs = declare([study], Options(quick=quick))
        assert all(set(run.needs) <= runs.keys() for run in runs.values())
        assert runs.items() <= together.items()
    # Starting a run empties its model's folder, so no name may lie inside another.
    assert not [name for name in together for other in together if other.startswith(f"{name}/")]
    assert any("large" in name for name in together) != quick


def test_no_model_is_trained_twice():
    runs = declare(STUDIES, Options()).values()
    trainings = [repr((run.corpora, run.settings)) for run in runs if run.name.endswith("/train")]
    assert len(set(trainings)) == len(trainings) > 0


@pytest.mark.parametrize(
    ("value", "shown"),
    [(0.6874, ".687"), (-0.082, "-.082"), (-1e-5, ".000"), (10.5, "10.500"), (math.nan, "–")],
)
def test_figures_are_written_as_the_papers_write_them(value, shown):
    assert figure(value) == shown
