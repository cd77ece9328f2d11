import gzip
import json
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyflag.batch.chunks import pack_chunk, unpack_chunk
from whyflag.batch.job import scan_files
from whyflag.batch.scan import read_files
from whyflag.batch.storage import shown
from whyflag.corpora.rows import BadRow
from whyflag.errors import InputError
from whyflag.text.post import Post


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "b.csv": "id,text\n1,you fool\n",
        "a/deep.jsonl": '{"id": 1, "text": "hello"}\n',
        "users.csv": "name,age\nAda,36\n",
        "settings.json": '{"theme": "dark"}',
        "empty.csv": "",
        **dict.fromkeys(
            [".hidden.txt", ".git/x.txt", "~$b.xlsx", "README.txt", "logo.png"], "no\n"
        ),
    }
    for name, text in files.items():
        (path := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tmp_path / "in"


@pytest.fixture
def memory(tmp_path):
    system = pytest.importorskip("fsspec").filesystem("memory")
    return system, f"memory://{tmp_path.name}"


def test_a_pattern_that_the_shell_left_stands_for_its_files(folder):
    assert [post.text for _, post in read_files(["in/**/d*.jsonl"])] == ["hello"]
    with pytest.raises(InputError, match="no file fits"):
        read_files(["in/*.tsv"])


@pytest.mark.skipif(sys.platform == "win32", reason="no name there can hold a star")
def test_a_file_with_a_star_in_its_name_is_no_pattern(folder):
    (folder / "*.csv").write_text("text\nstarred\n")
    assert [post.text for _, post in read_files(["in/*.csv"])] == ["starred"]


def test_an_output_that_is_named_like_a_folder_is_refused(folder):
    with pytest.raises(InputError, match=r"such as out/decisions\.jsonl"):
        scan_files(folder, "out/")
    assert not folder.with_name("out").exists()


def test_a_folder_gives_its_posts_and_names_what_it_leaves_out(folder, caplog):
    (folder / "loop").symlink_to(folder)
    rows = [(file, row.id, row.text) for file, row in read_files(["in"])]
    assert rows == [("in/a/deep.jsonl", "1", "hello"), ("in/b.csv", "1", "you fool")]
    for name in ("users.csv", "settings.json", "README.txt", "logo.png"):
        assert name in caplog.text
    assert "hidden" not in caplog.text


def test_a_file_that_is_given_is_not_taken_from_its_folder_too(folder):
    assert [file for file, _ in read_files(["in/b.csv", "in"])] == ["in/b.csv", "in/a/deep.jsonl"]


def test_a_scan_never_reads_its_own_or_an_earlier_output(job, folder):
    for name in ["out.jsonl", "out.csv", "out.txt", "out.parquet", "out.html", "out.jsonl"]:
        assert job.scan(folder / name, "in").tally.rows == 2


def test_an_output_that_holds_posts_is_refused(job, folder):
    with pytest.raises(InputError, match="also the input"):
        job.scan(folder / "b.csv", "in")
    assert (folder / "b.csv").read_text() == "id,text\n1,you fool\n"


def test_a_scan_resumes_with_its_parts_inside_the_folder(job, tmp_path):
    job.stop_half_way(output := tmp_path / "out.jsonl", tmp_path)
    job.scan(output, tmp_path)
    rows = list(map(json.loads, output.read_text().splitlines()))
    assert [(row["file"], row["id"]) for row in rows] == [
        (str(job.posts), str(n + 1)) for n in range(job.rows)
    ]


def test_a_damaged_file_or_no_posts_at_all_stop_the_scan(folder):
    with pytest.raises(InputError, match="no file of posts"):
        read_files(["in"], text_column="absent")
    (folder / "z.csv.gz").write_bytes(gzip.compress(b"text\nhello\n")[:12])
    with pytest.raises(InputError, match=r"z\.csv\.gz.*damaged"):
        read_files(["in"])
    with pytest.raises(InputError, match="name is empty"):
        read_files([""])


def test_urls_name_files_folders_and_patterns(memory):
    system, url = memory
    system.pipe(f"{url}/a.csv.gz", gzip.compress(b"text\nfirst\n"))
    with system.open(f"{url}/b/c.parquet", "wb") as file:
        pq.write_table(pa.table({"text": ["second"]}), file)

    def texts(path):
        return [row.text for _, row in read_files([path])]

    assert texts(url) == ["first", "second"]
    assert texts(f"{url}/*.gz") == texts(f"{url}/a.csv.gz") == ["first"]
    for missing in ("none.csv", "*.none"):
        with pytest.raises(InputError, match=f"{url}/.*none"):
            texts(f"{url}/{missing}")


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet"])
def test_a_scan_to_a_url_resumes(job, memory, suffix, caplog):
    system, url = memory
    job.stop_half_way(output := f"{url}/out{suffix}")
    assert not system.exists(output)
    with caplog.at_level("INFO", "whyflag"):
        job.scan(output)
    assert "Resuming after" in caplog.text
    assert (system.cat(output), len(system.ls(url))) == (job.expected(suffix), 1)


def test_a_url_cannot_be_both_input_and_output(job, memory):
    system, url = memory
    system.pipe(f"{url}/a.jsonl", b'"hello"\n')
    with pytest.raises(InputError, match="also an input"):
        job.scan(f"{url}/a.jsonl", f"{url}/a.jsonl")
    assert system.cat(f"{url}/a.jsonl") == b'"hello"\n'


def test_a_url_without_the_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "fsspec.core", None)
    with pytest.raises(InputError, match=r"whyflag\[dask\]"):
        read_files(["memory://a.csv"])


def test_a_urls_secrets_are_never_shown():
    assert shown("memory://me:secret@store/a.csv?signature=secret") == "memory://store/a.csv"


ROWS = st.builds(Post, st.text(), st.text()) | st.builds(BadRow, st.text(), st.text(), st.text())


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.text(), ROWS)))
def test_a_chunk_reaches_a_worker_unchanged(chunk):
    assert unpack_chunk(pack_chunk(chunk)) == chunk
