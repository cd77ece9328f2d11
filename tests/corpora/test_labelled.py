import pytest

from whyflag.corpora.corpus import read_examples
from whyflag.errors import InputError


@pytest.fixture
def read(tmp_path):
    def read(content, name="posts.csv", **options):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return read_examples(tmp_path / name, **options)

    return read


def labels(examples):
    return [label for example in examples for vote in example.votes for label in vote]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["Hate", "NORMAL", "hate "], ["hate", "normal", "hate"]),
        (["Spam", "not spam", "spam"], ["Spam", "normal", "Spam"]),
        (["hate", "none", "not hate"], ["hate", "normal", "normal"]),
        (["spam", "normal", "not spam", "not sure"], ["spam", "normal", "normal", "not sure"]),
        (["HOF", "NOT"], ["HOF", "normal"]),
        (["1.0", "0", "1"], ["1", "normal", "1"]),
        (["TRUE", "FALSE"], ["TRUE", "normal"]),
    ],
)
def test_the_harmless_class_becomes_normal(read, given, expected):
    assert labels(read("text,label\n" + "".join(f"a post,{g}\n" for g in given))) == expected


def test_an_unclear_harmless_class_is_asked_for(read):
    content = "text,class\na,0\nb,1\nc,2\n"
    with pytest.raises(InputError, match="--normal-label"):
        read(content)
    assert labels(read(content, normal_label="2")) == ["0", "1", "normal"]


def test_a_row_without_a_label_is_named_and_left_out(read, caplog):
    assert labels(read("text,label\na,hate\nb,\nc,normal\n")) == ["hate", "normal"]
    assert "line 3" in caplog.text


def test_splits_targets_and_rationales(read):
    first, second = read(
        '{"text": "Idiots, all idiots", "label": "hate", "split": "Dev",'
        ' "targets": ["Women", "men"], "rationale": ["idiots"]}\n'
        '{"text": "hello", "label": "ok", "split": "train", "targets": [], "rationale": []}\n',
        "posts.jsonl",
    )
    assert (first.split, first.targets) == ("val", {"women": 1, "men": 1})
    assert first.rationale == {(0, 6): 1, (12, 18): 1}
    assert (second.split, second.targets, second.rationale) == ("train", {}, None)


def test_an_unknown_split_names_its_place(read):
    with pytest.raises(InputError, match=r"line 2: 'holdout'"):
        read("text,label,split\na,hate,holdout\nb,normal,train\n")


def test_a_doubtful_label_is_not_merged(read):
    with pytest.raises(InputError, match="cannot tell"):
        read("text,label\na,hate\nb,none\nc,not sure\n")


def test_normal_cannot_be_the_harmful_class(read):
    with pytest.raises(InputError, match="rename that label"):
        read("text,label\na,normal\nb,rude\n", normal_label="rude")
