import gzip
import json
import os
import shutil
import subprocess
import sys

import pytest

from whyflag.batch import task
from whyflag.errors import InputError
from whyflag.models.folder import find_model

KILLED = """
import os, sys
from whyflag.batch.job import scan_files

def die(tally):
    if tally.rows >= 500:
        os.kill(os.getpid(), 9)

scan_files(sys.argv[1], sys.argv[2], model=sys.argv[3], workers=1, progress=die)
"""


@pytest.fixture
def scored(monkeypatch):
    """The ids of the rows that are scored in this process."""
    ids, score_chunk = [], task.score_chunk

    def counting(detector, chunk):
        ids.extend(int(row.id) for _, row in chunk)
        return score_chunk(detector, chunk)

    monkeypatch.setattr(task, "score_chunk", counting)
    return ids


def test_a_killed_scan_resumes_and_leaves_only_its_output(job, tmp_path, scored):
    output = tmp_path / "out.jsonl"
    command = [sys.executable, "-c", KILLED, job.posts, output, job.rule]
    assert subprocess.run(command, check=False).returncode == -9
    assert not output.exists()
    assert (tmp_path / "out.jsonl.parts").stat().st_mode & 0o077 == 0

    _, tally = job.scan(output)
    assert 1 < scored[0] <= 751
    assert scored == list(range(scored[0], job.rows + 1))
    assert (tally.rows, tally.bad_rows, len(tally.first_errors)) == (job.rows, 5, 5)
    assert set(tmp_path.iterdir()) == {job.posts, job.rule, output}
    assert output.read_bytes() == job.expected()


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".html", ".txt"])
def test_every_format_resumes_to_the_same_bytes(job, tmp_path, suffix, caplog):
    job.stop_half_way(output := tmp_path / f"out{suffix}")
    with caplog.at_level("INFO", "whyflag"):
        job.scan(output)
    assert "Resuming after" in caplog.text
    assert output.read_bytes() == job.expected(suffix)


def edit_unseen(path, old, new):
    """Change the content, but neither the size nor the time."""
    status = path.stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    return {}


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda job: edit_unseen(job.posts, "post 999", "post 990"), "in the input\\."),
        (lambda job: edit_unseen(job.rule, "fool", "dear"), "in the rules\\."),
        (lambda job: {"rules": job.rule}, "in the rules\\."),
        (lambda _: {"text_column": "text"}, r"--text-column \(not given, not text\)"),
        (lambda _: {"output_format": "csv"}, r"format \(jsonl, not csv\)"),
    ],
)
def test_parts_of_another_scan_are_refused_and_kept(job, tmp_path, change, named):
    job.stop_half_way(output := tmp_path / "out.jsonl")
    parts = sorted((tmp_path / "out.jsonl.parts").iterdir())
    options = change(job)
    with pytest.raises(InputError, match=f"{named}.*--restart"):
        job.scan(output, **options)
    assert sorted((tmp_path / "out.jsonl.parts").iterdir()) == parts
    job.scan(output, restart=True, **options)
    assert output.read_bytes() == job.expected(**options)


def test_another_threshold_or_other_weights_are_refused(job, tmp_path):
    model = shutil.copytree(find_model("default"), tmp_path / "model")
    (posts := tmp_path / "few.txt").write_text("hello\n")

    def stop(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        job.scan(output := tmp_path / "out.jsonl", posts, model=model, threshold=0.5, progress=stop)
    with (model / "tokenizer.json").open("a") as file:
        file.write(" ")
    with pytest.raises(InputError, match=r"the model, the threshold \(0.5, not 0.7\)"):
        job.scan(output, posts, model=model, threshold=0.7)


def test_a_copy_of_the_input_is_the_same_input(job, tmp_path, scored):
    job.stop_half_way(output := tmp_path / "out.jsonl")
    job.scan(output, shutil.copy(job.posts, tmp_path / "copy.jsonl"))
    assert scored.count(1) == 1


@pytest.mark.parametrize(
    "damage", [lambda part: part[:-9], lambda part: part[:-9] + bytes(9), lambda _: b"\xff" * 40]
)
def test_a_damaged_part_is_scored_again(job, tmp_path, damage):
    job.stop_half_way(output := tmp_path / "out.jsonl")
    first = min((tmp_path / "out.jsonl.parts").glob("*.part"))
    first.write_bytes(damage(first.read_bytes()))
    job.scan(output)
    assert output.read_bytes() == job.expected()


@pytest.mark.parametrize(
    ("text", "said"), [(json.dumps({"format": 2}), "format 2"), ("", "damaged")]
)
def test_parts_in_an_unknown_format_are_refused(job, tmp_path, text, said):
    job.stop_half_way(output := tmp_path / "out.jsonl")
    (tmp_path / "out.jsonl.parts" / "job.json").write_text(text)
    with pytest.raises(InputError, match=said):
        job.scan(output)


def test_a_users_folder_of_that_name_is_left_alone(job, tmp_path):
    (folder := tmp_path / "out.jsonl.parts").mkdir()
    (folder / "draft").write_text("mine")
    with pytest.raises(InputError, match="something else"):
        job.scan(tmp_path / "out.jsonl", restart=True)
    assert (folder / "draft").read_text() == "mine"


def test_two_scans_cannot_write_one_output(job, tmp_path):
    output, refusals = tmp_path / "out.jsonl", []

    def intrude(_):
        if not refusals:
            with pytest.raises(InputError) as refusal:
                job.scan(output, restart=True)
            refusals.append(refusal)

    job.scan(output, progress=intrude)
    assert refusals[0].match("another scan is writing")
    assert output.read_bytes() == job.expected()


def test_a_damaged_input_leaves_no_parts(job, tmp_path):
    (cut := tmp_path / "cut.jsonl.gz").write_bytes(gzip.compress(job.posts.read_bytes())[:-200])
    with pytest.raises(InputError, match="cut short"):
        job.scan(tmp_path / "out.jsonl", cut)
    assert set(tmp_path.iterdir()) == {job.posts, job.rule, cut}


def test_nothing_is_kept_without_an_output(job, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    job.stop_half_way(None)
    assert '"id": "1"' in capfd.readouterr().out
    assert set(tmp_path.iterdir()) == {job.posts, job.rule}
