import json
import os

import pytest
from typer.testing import CliRunner

from whyflag.cli.data import app
from whyflag.corpora.corpus import read_corpus
from whyflag.errors import InputError

public = pytest.mark.skipif(not os.environ.get("WHYFLAG_DATA"), reason="WHYFLAG_DATA is not set")


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_stats_count_a_files_words(tmp_path):
    (tmp_path / "posts.csv").write_text(
        "text,label,rationale\nyou utter fool,1,utter fool\nhi,0,\n"
    )
    found = json.loads(run("stats", tmp_path / "posts.csv", "--json"))
    assert found["train"]["words"] == {"mean": 2, "median": 2}
    assert found["train"]["marked_words"]["rationale"]["mean"] == 2
    assert (found["train"]["positive"], found["test"]["words"]) == (1, None)


@public
def test_stats_give_a_row_of_the_thesis():
    found = json.loads(
        run("stats", "hatexplain", "--target", "women", "--purity", "pure", "--json")
    )
    train = found["train"]
    marked = [train["marked_words"][whose] for whose in ("annotator1", "annotator3", "union")]
    averages = [train["words"], train["positive_words"], *marked]
    shown = [(round(each["mean"], 2), each["median"]) for each in averages]
    assert (train["posts"], shown) == (
        9296,
        [(21.77, 18), (17.61, 14), (4.34, 2), (1, 0), (7.04, 4)],
    )


def test_export_writes_18_files_that_read_back(tmp_path, monkeypatch):
    def post(name, targets, masks):
        label = "offensive" if masks else "normal"
        annotators = [{"label": label, "target": [target]} for target in targets]
        tokens = ["so", '"odd",', "a", "fool"]
        return {
            "post_id": name,
            "annotators": annotators,
            "rationales": masks,
            "post_tokens": tokens,
        }

    posts = {
        "a": post("a", ["Women", "Men", "Men"], [[1, 1, 0, 0], [0, 0, 0, 1]]),
        "b": post("b", ["None"] * 3, []),
    }
    (tmp_path / "hatexplain").mkdir()
    (tmp_path / "hatexplain/dataset.json").write_text(json.dumps(posts))
    (tmp_path / "hatexplain/post_id_divisions.json").write_text('{"test": ["a", "b"]}')
    monkeypatch.setenv("WHYFLAG_DATA", str(tmp_path))
    run("export", "hatexplain", "--target", "women", "-o", tmp_path / "women")

    assert len(list((tmp_path / "women").iterdir())) == 18
    first, second = read_corpus(tmp_path / "women/minority_test_all.tsv")
    assert (first.label, first.split, second.label) == ("Women", "test", "normal")
    assert [first.post.text[start:end] for start, end in first.rationale] == ['so "odd",', "fool"]
    assert "Women" not in (tmp_path / "women/majority_test_all.tsv").read_text()
    with pytest.raises(InputError, match="its own folder"):
        run("export", "hatexplain", "--target", "men", "-o", tmp_path / "women")
