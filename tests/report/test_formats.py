import csv
import io
import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from whyflag.batch.results import Result
from whyflag.corpora.posts import BadRow
from whyflag.decision import Decision, Evidence
from whyflag.errors import InputError
from whyflag.report.formats import Format, ScanInfo, format_of, writer_for

INFO = ScanInfo("test 1", ("offensive", "normal"), ["posts.csv"])
BAD = Result("posts.csv", "", BadRow("8", "posts.csv, line 3", "broken"))


def flagged(text="you fool", id="007"):
    decision = Decision(
        id=id,
        label="offensive",
        scores={"offensive": 0.75, "normal": 0.25},
        evidence=[Evidence(len(text) - 4, len(text), text[-4:], 0.5)],
        reason="It is rude.",
        model="test 1",
    )
    return Result("posts.csv", text, decision)


def written(kind, *results, info=INFO):
    out = io.BytesIO()
    writer_for(kind)([[result] for result in results], out, info)
    return out.getvalue()


def csv_rows(*results):
    return list(csv.DictReader(io.StringIO(written(Format.CSV, *results).decode())))


def test_json_lines_hold_the_decision_or_only_an_error():
    good, bad = map(json.loads, written(Format.JSONL, flagged(), BAD).splitlines())
    assert good == flagged().outcome.to_dict()
    assert bad == {"id": "8", "error": "posts.csv, line 3: broken"}


def test_rows_name_their_file_when_there_are_several():
    info = ScanInfo("test 1", INFO.labels, ["posts.csv", "more.csv"])
    assert json.loads(written(Format.JSONL, BAD, info=info))["file"] == "posts.csv"


def test_parquet_matches_json_lines():
    rows = pq.read_table(io.BytesIO(written(Format.PARQUET, flagged(), BAD))).to_pylist()
    filled = [{key: value for key, value in row.items() if value is not None} for row in rows]
    assert filled == [flagged().outcome.to_dict(), BAD.outcome.to_dict()]


@pytest.mark.parametrize("count", [0, 10_001])
def test_parquet_holds_every_row(count):
    out = io.BytesIO()
    writer_for(Format.PARQUET)([[flagged()] * count], out, INFO)
    assert len(pq.read_table(io.BytesIO(out.getvalue()))) == count


def test_csv_leaves_a_bad_row_without_a_verdict():
    good, bad = csv_rows(flagged(), BAD)
    assert (good["id"], good["score_offensive"], good["spans"]) == ("007", "0.75", "[[4, 8]]")
    assert {name for name, cell in bad.items() if cell} == {"id", "error"}


@pytest.mark.parametrize("formula", ["=1+1", "+1+1", "-1+1", "@A11", " =1+1", "\t=1+1"])
def test_a_formula_stays_text(formula):
    (row,) = csv_rows(flagged(formula, formula))
    assert row["id"] == row["text"] == f"'{formula}"
    assert row["evidence"].startswith("'")


def test_html_marks_evidence_and_escapes_everything():
    page = written(Format.HTML, flagged("<i>😀</i> fool", "<i>"), BAD).decode()
    assert '&lt;i&gt;😀&lt;/i&gt; <mark title="model: 0.50">fool</mark></p>' in page
    assert "<i>" not in page
    assert "posts.csv, line 3: broken" in page


def test_html_keeps_every_row_of_a_large_scan_but_opens_one_section():
    page = written(Format.HTML, *[flagged()] * 1001).decode()
    assert [page.count(tag) for tag in ("<article", "<details", "<details open")] == [1001, 3, 1]
    assert "<dd>1,001</dd>" in page


@pytest.mark.parametrize("kind", [Format.JSONL, Format.CSV, Format.HTML, Format.TEXT])
def test_control_characters_are_never_written_raw(kind):
    nasty = "\x1b[2J\x9b\x07\x7f fool"
    text = written(kind, flagged(nasty, nasty), Result("f", "", BadRow(nasty, "f", nasty))).decode()
    assert "fool" in text
    assert not set(text) & set("\x1b\x9b\x07\x7f")


def test_the_name_chooses_the_format():
    assert (format_of(None), format_of(Path("out.HTML"))) == (Format.JSONL, Format.HTML)
    with pytest.raises(InputError, match=r"out\.xlsx.*\.parquet"):
        format_of(Path("out.xlsx"))


@pytest.mark.parametrize("kind", list(Format))
def test_the_output_does_not_depend_on_how_rows_are_divided(kind):
    results, out = [flagged("two\nlines\u2028 fool"), BAD] * 300, io.BytesIO()
    writer_for(kind)([results[:7], [], results[7:]], out, INFO)
    assert out.getvalue() == written(kind, *results)
