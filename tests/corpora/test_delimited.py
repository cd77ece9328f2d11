import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyflag.corpora.columns import ID_NAMES, TEXT_NAMES, Column
from whyflag.corpora.decoding import split_lines
from whyflag.corpora.delimited import read_delimited

COLUMNS = {"text": Column(TEXT_NAMES, required=True), "id": Column(ID_NAMES)}
seeded = settings(derandomize=True, deadline=None, database=None)


def texts(content):
    """Each row's post, or None for a bad row."""
    rows = read_delimited(split_lines([content]), COLUMNS)
    return [None if row.problem else row.cells["text"] for row in rows]


@seeded
@given(st.lists(st.text('ab ,;\t"\r\n')), st.sampled_from(",;\t|"))
def test_what_csv_writes_is_read_back(posts, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([("id", "text"), *enumerate(posts)])
    assert texts(file.getvalue()) == posts


@seeded
@given(st.text('a ,"', min_size=1), st.lists(st.sampled_from(["hi", "a, b", 'say "x"', "a\nb"])))
def test_no_line_harms_the_rows_after_it(damage, posts):
    file = io.StringIO()
    csv.writer(file).writerows(enumerate(posts, 2))
    assert texts(f"id,text\n1,{damage}\n{file.getvalue()}")[1:] == posts


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('id,text\n1,"open\n2,b\n3,"c, d"\n', [None, "b", "c, d"]),
        ('id,text\n1,"open\n2,b\n3,it is 6"\n', [None, "b", 'it is 6"']),
        ('id,text\n1,"We were\n2,000 strong"\n', ["We were\n2,000 strong"]),
        ('id,text\n1,"Hi" she said\n2,b\n', [None, "b"]),
        ('id\ttext\n1\t"Hi" she said\n2\t"open\n3\tc"\n', ['"Hi" she said', '"open', 'c"']),
        ("id,text\n1,one, two\n2\n3,c,\n", [None, None, "c"]),
        ("id,text,note\n1,one, two,\n", [None]),
        ('id,text\n1,"a\nb",extra\n2,b\n', [None, "b"]),
        ('text\none, two\n""\n\nmessage\n', ["one, two", "", "message"]),
        ("Posts, January\nauthor,text\nAnn,a\n", ["a"]),
        ("type, message\ntext, a\nlink, b\n", ["a", "b"]),
        ('id,text,"Seen\nby"\n1,a,Ann\n', ["a"]),
    ],
)
def test_odd_rows(content, expected):
    assert texts(content) == expected


def test_a_row_is_placed_by_its_first_line():
    rows = read_delimited(split_lines(['Title\n\nid,text\n1,"a\nb"\n2,"c\n3,d\n']), COLUMNS)
    assert [row.place for row in rows] == ["line 4", "line 6", "line 7"]
