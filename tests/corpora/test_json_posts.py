import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyflag.corpora.columns import ID_NAMES, TEXT_NAMES, Column
from whyflag.corpora.json_posts import read_json
from whyflag.corpora.rows import Row, check_rows
from whyflag.text.post import Post

COLUMNS = {"text": Column(TEXT_NAMES, required=True), "id": Column(ID_NAMES)}


def posts(*blocks):
    """Each row's post, or None for a bad row."""
    rows = check_rows("file", read_json(iter(blocks), COLUMNS))
    return [row.post if isinstance(row, Row) else None for row in rows]


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.text('a"\\{}[],\n😀')), st.sampled_from([None, 1]), st.integers(1, 9))
def test_a_list_is_read_back_wherever_its_blocks_end(texts, indent, size):
    source = json.dumps([{"text": text, "more": [{}, text]} for text in texts], indent=indent)
    blocks = [source[start : start + size] for start in range(0, len(source), size)]
    assert [post.text for post in posts(*blocks)] == texts


@pytest.mark.parametrize("layout", ['[\n%s,\n{"text": "b"}\n]', '{"text": "a"}\n%s\n{"text": "b"}'])
@pytest.mark.parametrize(
    "bad",
    [
        '{"text": oops}',
        '{"text": "it is 6" long"}',
        '{"text": 42}',
        '{"text": ["a"]}',
        '{"text": "\\ud83d"}',
        '{"id": "\\ud83d", "text": "a"}',
        '{"words": "a"}',
        "42",
        pytest.param("[" * 5000 + "]" * 5000, id="deep"),
    ],
)
def test_a_bad_value_costs_its_row_alone(layout, bad):
    found = posts(layout % bad)
    assert (found[-2], found[-1].text, found.count(None)) == (None, "b", 1)


def test_ids_stay_exact():
    found = posts('[{"id": 123456789012345678901, "text": "a"}, {"id": 7.0, "text": null}, "c"]')
    assert found == [Post("a", "123456789012345678901"), Post("", "7"), Post("c", "3")]


def test_a_post_with_replies_is_not_taken_for_a_wrapper():
    assert posts('{\n"text": "a",\n"comments": [{"text": "b"}]}') == [Post("a", "1")]
