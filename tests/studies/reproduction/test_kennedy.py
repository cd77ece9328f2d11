import json

import numpy as np
import pytest

from whyflag.corpora.examples import HARMLESS, HATE, Example
from whyflag.studies.reproduction import kennedy
from whyflag.studies.reproduction.kennedy_systems import PAPERS_ROWS
from whyflag.studies.reproduction.kennedy_tables import best_soc
from whyflag.studies.reproduction.runs import Options
from whyflag.studies.reproduction.tables import published


def results(f1, false_alarms, *, test_f1=0.5, **more):
    test = {"precision": 0.5, "recall": 0.5, "auroc": 0.8, "false_alarms": 0.1, "sentences": 9}
    return {
        "val": {"f1": f1, "false_alarms": false_alarms},
        "test": test | {"f1": test_f1},
        "base": "tiny",
        "seconds_per_epoch": 2.0,
        **more,
    }


def ranked(*terms):
    return [
        {"term": term, "rank": rank, "score": 1 / rank, "identifier": term == "muslim"}
        for rank, term in enumerate(terms, 1)
    ]


GRID = {
    "kennedy/ghc/plain/1": results(0.55, 0.20, terms=ranked("muslim", "retard", "vile")),
    "kennedy/ghc/plain/2": results(0.53, 0.20, test_f1=0.6),
    "kennedy/ghc/soc-0.01/1": results(0.55, 0.12, test_f1=0.9),
    "kennedy/ghc/soc-0.1/1": results(0.525, 0.06, terms=ranked("retard", "vile", "muslim")),
    "kennedy/ghc/soc-1/1": results(0.50, 0.01),
}


def test_every_row_of_the_paper_is_run_on_both_corpora_and_no_run_waits():
    runs = kennedy.runs(Options())
    names = {run.name for run in runs}
    assert len(names) == len(runs)
    assert [system.name for system in PAPERS_ROWS] == list(published("kennedy")["ghc"])
    for corpus in ("ghc", "stormfront"):
        for system in PAPERS_ROWS:
            last = 3 if system.model == "encoder" else 1
            assert f"kennedy/{corpus}/{system.name}/{last}" in names
    assert not any(run.needs for run in runs)
    assert all(json.loads(json.dumps(run.settings)) == run.settings for run in runs)


def test_the_best_strength_has_the_fewest_false_alarms_near_plain_dev_f1():
    assert best_soc(GRID).strength == 0.1
    assert best_soc(GRID | {"kennedy/ghc/plain/2": results(0.9, 0.2)}).strength == 0.01
    assert best_soc({}) is None


def test_the_tables_stand_beside_the_papers_with_slurs_masked():
    page = kennedy.tables(GRID)
    assert "| Encoder | 2 | 50.0 ± 0.0 | 50.0 ± 0.0 | 55.0 ± 7.1 |" in page
    assert "69.87 / 66.83 / 67.91 | 22.21 |" in page
    assert r"| **muslim** | -2 | r\*\*ard | +1 |" in page
    assert "| muslim | 1 | 3 | -2 | -1855 |" in page
    assert "not comparable" in " ".join(page.split())
    assert kennedy.tables({}).startswith("# Kennedy")


def test_the_threshold_comes_from_the_development_posts():
    class Echo:
        labels = ("hate", "normal")

        def predict_proba(self, texts):
            return np.array([[float(text), 1 - float(text)] for text in texts])

    def posts(vote, split, *scores):
        return [Example(str(score), {vote: 1}, split) for score in scores]

    examples = [
        *(*posts(HATE, "val", 0.75, 0.9), *posts(HARMLESS, "val", 0.5)),
        *(*posts(HATE, "test", 0.3, 0.8), *posts(HARMLESS, "test", 0.1)),
    ]
    harmless = [*posts(HARMLESS, "val", 0.1), *posts(HARMLESS, "test", 0.2, 0.5, 0.6, 0.8)]
    found = kennedy.score(Echo(), examples, harmless)
    assert found["threshold"] == pytest.approx(0.75)
    assert (found["test"]["recall"], found["test"]["false_alarms"]) == (0.5, 0.25)
