"""Every format, through the one entry point."""

import gzip
import json
import tracemalloc

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from whyflag.corpora.posts import BadRow, Column, read_posts, read_rows
from whyflag.errors import InputError
from whyflag.text.post import Post

POSTS = [Post("Nice café, isn’t it?", "007"), Post("", "8"), Post("two\nlines", "9")]
RECORDS = [{"id": post.id, "text": post.text} for post in POSTS]
BODY = '007,"Nice café, isn’t it?"\n8,\n9,"two\nlines"\n'
CSV = "id,text\n" + BODY
TSV = 'id\ttext\n007\tNice café, isn’t it?\n8\t\n9\t"two\nlines"\n'
JSONL = "".join(json.dumps(record) + "\n" for record in RECORDS)

SAME_POSTS = {
    "clean.csv": CSV.encode(),
    "bom.csv": CSV.encode("utf-8-sig"),
    "windows.csv": CSV.encode("cp1252"),
    "big-endian.csv": ("\ufeff" + CSV).encode("utf-16-be"),
    "excel-unicode.txt": TSV.encode("utf-16"),
    "semicolons.csv": TSV.replace("\t", ";").encode(),
    "tabs.csv": TSV.encode(),
    "old-mac.csv": 'id,text\r007,"Nice café, isn’t it?"\r8,\r9,"two\nlines"\r'.encode(),
    "spaced.csv": 'id, text\n007, "Nice café, isn’t it?"\n8, \n9, "two\nlines"\n'.encode(),
    "names.csv": ("Post ID,Comment Text\n" + BODY).encode(),
    "title.csv": ("Forum export, January\n\n" + CSV).encode(),
    "title-like-a-header.csv": ("Comments,\n" + CSV).encode(),
    "title-in-two-cells.csv": ("Report,Comments\nJanuary\n" + CSV).encode(),
    "blank-rows.csv": CSV.replace("\n8", "\n\n,\n8").encode(),
    "packed.CSV.gz": gzip.compress(CSV.encode("cp1252")),
    "csv-with-no-suffix": CSV.encode(),
    "lines.jsonl": JSONL.encode(),
    "lines.json": JSONL.encode(),
    "jsonl-with-no-suffix": JSONL.encode(),
    "list.json": json.dumps(RECORDS).encode(),
    "list.jsonl": json.dumps(RECORDS, indent=2).encode(),
    "wrapped.json": json.dumps({"count": 3, "posts": RECORDS, "next": None}, indent=1).encode(),
    "one-after-another.json": "\n".join(json.dumps(r, indent=1) for r in RECORDS).encode(),
}


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


def save_workbook(path, **sheets):
    workbook = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


@pytest.mark.parametrize("name", SAME_POSTS)
def test_each_way_of_saving_gives_the_same_posts(save, name):
    assert list(read_posts(save(name, SAME_POSTS[name]))) == POSTS


def test_workbook_with_notes_a_title_and_numbers(tmp_path):
    rows = [["January"], [], ["ID", "Text"], [7, "hello"], [], ["007", 42], [9, "#NAME?"]]
    path = save_workbook(tmp_path / "posts.xlsx", Notes=[["Made by Ann"]], Posts=rows)
    *good, bad = read_posts(path)
    assert good == [Post("hello", "7"), Post("42", "007")]
    assert (bad.id, bad.place) == ("9", f"{path}, sheet 'Posts', row 7")


def test_parquet_keeps_big_ids_and_reads_null_as_blank(tmp_path):
    pq.write_table(pa.table({"id": [2**62 + 1, 2], "text": ["hi", None]}), tmp_path / "p.parquet")
    assert list(read_posts(tmp_path / "p.parquet")) == [Post("hi", str(2**62 + 1)), Post("", "2")]


@pytest.mark.parametrize("first", ["Nice, post", "[deleted]", "{sigh}", '"Hi" she said', "message"])
def test_plain_lines_are_taken_as_they_are(save, first):
    posts = list(read_posts(save("posts.txt", f"{first}\r\n\r\na\u2028b\rc")))
    assert posts == [Post(first, "1"), Post("", "2"), Post("a\u2028b\rc", "3")]


def test_input_format_overrules_the_name(save):
    posts = read_posts(save("posts.csv", "text\nhi\n"), input_format="lines")
    assert [post.text for post in posts] == ["text", "hi"]


def test_windows_1252_is_noticed_late_in_a_big_file(save):
    content = "text\n" + "plain words\n" * 30_000 + "café\n"
    *_, last = read_posts(save("posts.csv", content.encode("cp1252")))
    assert last == Post("café", "30001")


def test_a_broken_byte_costs_its_row_alone(save):
    first, bad, last = read_posts(save("posts.txt", "é\n".encode() + b"\xf0\x9f\n" + "😀".encode()))
    assert (first.text, last.text) == ("é", "😀")
    assert "broken character" in bad.problem


@pytest.mark.parametrize("size", [1_000_001, 17_000_000])
@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("posts.csv", 'text\n"%s"\nfine\n'),
        ("posts.txt", "%s\nfine\n"),
        ("posts.jsonl", '{"text": "%s"}\n{"text": "fine"}\n'),
        ("posts.json", '[{"text": "%s"}, {"text": "fine"}]'),
    ],
)
def test_an_oversized_post_costs_its_row_alone(save, name, layout, size):
    bad, good = read_posts(save(name, layout % ("a" * size)))
    assert (bad.id, "1 MB" in bad.problem, good) == ("1", True, Post("fine", "2"))


def test_a_post_at_the_limit_is_read_whole(save):
    (post,) = read_posts(save("posts.csv", f'id,text\n1,"{"a" * 1_000_000}"\n'))
    assert len(post.text) == 1_000_000


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("p.csv", "id,kind,words\n1,text,hi\n", "columns are 'id', 'kind', 'words'.*--text-column"),
        ("p.csv", "remark\nhello\nmessage\n", "columns are 'remark'"),
        ("p.csv", "post,comment\na,b\n", "any of the columns 'post', 'comment'"),
        ("p.csv", "id,\x1b[2Jwords\n", r"'\\x1b\[2Jwords'"),
        ("p.jsonl", '{"words": "hi"}\n', "columns are 'words'"),
        ("p.json", '[{"text": "a"},\n{"text": "b', "never closed from line 2"),
        ("p.json", '{"posts": ["a"], "comments": ["b"]}', "more follows"),
        ("p.csv.gz", gzip.compress(CSV.encode())[:-12], "cut short"),
        ("p.parquet", b"PAR1\x15 and no more", "as Parquet"),
        ("p.xlsx", b"PK\x03\x04 and no more", "as a workbook"),
        ("p.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
    ],
)
def test_an_unreadable_file_is_named_with_its_fault(save, name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        list(read_posts(save(name, content)))


def test_named_columns_must_exist(save):
    path = save("posts.csv", "Key,Words,text\nk,hi,no\n")
    assert list(read_posts(path, text_column="words", id_column="Key")) == [Post("hi", "k")]
    with pytest.raises(InputError, match=r"no column named 'nr'.*--id-column"):
        list(read_posts(path, id_column="nr"))


def test_extra_columns_come_as_text_with_the_place(save):
    path = save("posts.jsonl", '\n{"text": "hi", "Class": 0, "groups": ["a"]}\n{"text": "yo"}\n')
    extra = {
        "label": Column(["label", "class"], required=True),
        "targets": Column(["targets"], override="groups"),
        "split": Column(["split"]),
    }
    row, bad = read_rows(path, extra_columns=extra)
    assert (row.place, row.extras) == (f"{path}, line 2", {"label": "0", "targets": '["a"]'})
    assert isinstance(bad, BadRow)


@pytest.mark.parametrize(
    ("name", "start", "row", "end"),
    [("p.csv", "text\n", "%s\n", ""), ("p.json", "[\n", '"%s",', "]")],
)
def test_memory_does_not_grow_with_the_file(save, name, start, row, end):
    path = save(name, start + row % ("word " * 200) * 5000 + end)
    tracemalloc.start()
    count = sum(1 for _ in read_posts(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 5000
    assert peak < path.stat().st_size / 4


@pytest.mark.parametrize("first", ['["lol"] nice', '["lol"]', '{"lol"} nice', '["lol" he said'])
def test_a_post_that_opens_like_json_is_a_plain_line(save, first):
    posts = read_posts(save("posts.txt", f"{first}\nyou fool\n"))
    assert [post.text for post in posts] == [first, "you fool"]


def test_a_first_row_that_names_a_column_is_no_header(save):
    assert list(read_posts(save("posts.csv", "type,comment\ntext,hi\n"))) == [Post("hi", "1")]


@pytest.mark.parametrize("name", ["g.conllu", "g.txt", "g.amr"])
def test_graphs_are_not_taken_for_posts(save, name):
    with pytest.raises(InputError, match="seems to hold graphs"):
        list(read_posts(save(name, "# text = Go\n1\tGo" + "\t_" * 8 + "\n")))


def test_utf_8_rows_may_follow_windows_1252_rows(save):
    content = "café\n".encode("cp1252") + "naïve 😀\n".encode() + "it’s\n".encode("cp1252")
    texts = [post.text for post in read_posts(save("posts.txt", content))]
    assert texts == ["café", "naïve 😀", "it’s"]


@pytest.mark.parametrize(
    ("text", "encoding", "warnings"), [("привет\n", "cp1251", 1), ("olééééé, ação\n", "cp1252", 0)]
)
def test_another_code_page_is_warned_of_once(save, caplog, text, encoding, warnings):
    list(read_posts(save("posts.txt", text.encode(encoding) * 20_000)))
    assert caplog.text.count("Windows-1251") == warnings


def test_a_formula_with_no_saved_value_is_no_blank_post(tmp_path):
    rows = [["id", "text", "n"], [1, "=A2", 1], [2, "hi", "=A3"], [3, None], [None, "=A4"]]
    path = save_workbook(tmp_path / "posts.xlsx", Notes=[["=1", "=2"]], Posts=rows)
    first, *good, last = read_posts(path)
    assert good == [Post("hi", "2"), Post("", "3")]
    assert (first.id, last.place) == ("1", f"{path}, sheet 'Posts', row 5")
    assert all("no saved value" in row.problem for row in (first, last))
