import json
import os
from pathlib import Path

import pytest
from typer.testing import CliRunner

from whyflag.cli.main import app
from whyflag.corpora.eraser import eraser_posts
from whyflag.errors import InputError
from whyflag.studies.evaluation.eraser_score import score_eraser


def flat(value, path=""):
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, each in items for k, v in flat(each, f"{path}/{key}").items()}


@pytest.mark.skipif("WHYFLAG_ORACLE" not in os.environ, reason="needs WHYFLAG_ORACLE")
@pytest.mark.parametrize("case", ["classification", "hard_spans", "soft_ties"])
def test_the_reference_scorers_figures(case):
    folder = Path(os.environ["WHYFLAG_ORACLE"], "eraser", case)
    options = json.loads((folder / "options.json").read_text())
    arguments = [str(folder), str(folder / "predictions.jsonl"), "--split", options["split"]]
    arguments += ["--iou-thresholds", ",".join(map(str, options["iou_thresholds"]))]
    printed = CliRunner().invoke(app, ["eraser", "score", *arguments]).stdout
    expected = json.loads((folder / "scores.json").read_text())
    assert flat(json.loads(printed)) == pytest.approx(flat(expected), abs=1e-9)


def evidence(docid, start, end, sentence):
    where = {"start_sentence": sentence, "end_sentence": sentence + 1}
    return {"docid": docid, "start_token": start, "end_token": end, **where}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/a").write_bytes(b"\xef\xbb\xbfhello there\r\n\r\nyou  silly goose\r\n")
    (tmp_path / "docs/b").write_text("what a fool")
    gold = [
        {"annotation_id": "a", "classification": "rude", "evidences": [[evidence("a", 3, 5, 1)]]},
        {"annotation_id": "b", "classification": "rude", "evidences": [[evidence("b", 2, 3, 0)]]},
    ]
    (tmp_path / "test.jsonl").write_text("\n".join(map(json.dumps, gold)))
    return tmp_path


def hard(name, *spans, **more):
    spans = [{"start_token": start, "end_token": end} for start, end in spans]
    rationale = {"docid": name, "hard_rationale_predictions": spans}
    return {"annotation_id": name, "rationales": [rationale], **more}


def soft(name, **scores):
    return {"annotation_id": name, "rationales": [{"docid": name, **scores}]}


def score(folder, *predictions):
    lines = (each if isinstance(each, str) else json.dumps(each) for each in predictions)
    (folder / "out.jsonl").write_text("\n".join(lines))
    return score_eraser(folder, folder / "out.jsonl", split="test")


def test_an_empty_first_prediction_and_an_unknown_label_are_scored(folder):
    scores = score(
        folder, hard("a", classification="fine"), hard("b", (2, 3), classification="rude")
    )
    assert scores["iou_scores"][0]["macro"] == pytest.approx({"p": 1, "r": 0.5, "f1": 2 / 3})
    assert scores["classification_scores"]["accuracy"] == 0.5
    assert scores["classification_scores"]["comprehensiveness"] is None


def test_a_missing_prediction_marks_nothing(folder, caplog):
    assert score(folder, hard("b", (2, 3)))["token_prf"]["instance_macro"]["f1"] == 0.5
    assert "1 of 2 annotations have no prediction" in caplog.text


def test_a_class_spelled_otherwise_than_in_the_gold_is_pointed_out(folder, caplog):
    score(folder, hard("a", classification="Rude "), hard("b", classification="rude"))
    assert "'Rude ' is not the gold's 'rude'" in caplog.text


def test_sentence_scores(folder):
    given = (
        soft("a", soft_sentence_predictions=[0.1, 0.8]),
        soft("b", soft_sentence_predictions=[1]),
    )
    expected = {"auprc": 1, "average_precision": 1, "roc_auc_score": 1}
    assert score(folder, *given) == {"sentence_soft_metrics": expected}


@pytest.mark.parametrize(
    ("first", "message"),
    [
        (hard("a", (0, 2), (1, 3)), "overlap"),
        (hard("a", (4, 6)), "does not lie in a document of length 5"),
        (hard("a", ("x", 6)), "line 1: rationales.0.hard_rationale_predictions.0.start_token"),
        (hard("b"), "2 lines have the annotation_id 'b'"),
        (hard("a", classification="rude"), "'b' has no classification"),
        (hard("a") | {"annotation_id": "c"}, "no annotation 'c'"),
        (hard("../test.jsonl") | {"annotation_id": "a"}, "no document '../test.jsonl'"),
        (soft("a", soft_rationale_predictions=[1]), "has 1 scores, and the document 'a' has 5"),
        ("{", "line 1: this is no whole JSON object"),
    ],
)
def test_faulty_predictions_are_named(folder, first, message):
    with pytest.raises(InputError, match=message):
        score(folder, first, hard("b"))


def test_a_folder_as_posts(folder):
    post, _ = eraser_posts(folder)
    assert (post.text, post.label, post.split) == ("hello there\nyou silly goose", "rude", "test")
    assert [post.text[start:end] for start, end in post.words] == post.text.split()
    assert [post.text[start:end] for start, end in post.rationale] == ["silly", "goose"]
