import json
import os
from collections import Counter

import pytest

from whyflag.corpora.corpus import read_corpus, read_examples
from whyflag.corpora.counts import count_splits
from whyflag.corpora.public.hatexplain import Annotation, HatexplainPost, read_hatexplain
from whyflag.corpora.public.hatexplain_groups import GroupTask
from whyflag.errors import InputError
from whyflag.text.post import Span

public = pytest.mark.skipif(not os.environ.get("WHYFLAG_DATA"), reason="WHYFLAG_DATA is not set")


@pytest.fixture(scope="module")
def hatexplain():
    return list(read_hatexplain())


def by_split(posts):
    splits = [post.split for post in posts]
    return tuple(map(splits.count, ("train", "val", "test")))


@public
@pytest.mark.parametrize(
    ("target", "voting", "positives", "strict_on_test"),
    [
        ("women", "majority", (1236, 151, 147), 126),
        ("women", "minority", (2986, 383, 357), 257),
        ("homosexual", "majority", (1473, 182, 182), 156),
        ("homosexual", "minority", (1972, 251, 249), 192),
    ],
)
def test_positives_equal_the_published_counts(
    hatexplain, target, voting, positives, strict_on_test
):
    tasks = (GroupTask(target=target, voting=voting, strict=strict) for strict in (False, True))
    loose, strict = (by_split(p for p in hatexplain if t.label(p) != "normal") for t in tasks)
    assert (loose, strict[2]) == (positives, strict_on_test)


@public
@pytest.mark.parametrize(
    ("purity", "sizes"),
    [
        ("all", (15383, 1922, 1924)),
        ("one_majority", (12803, 1596, 1598)),
        ("pure", (9296, 1146, 1174)),
    ],
)
def test_purity_equals_the_published_counts(hatexplain, purity, sizes):
    assert by_split(filter(GroupTask(purity=purity).keeps, hatexplain)) == sizes


@public
def test_the_name_resolves_to_the_task():
    task = GroupTask(target="women", voting="minority", purity="pure")
    counts = count_splits(read_corpus("hatexplain", task=task))["test"]
    assert (counts.posts, list(counts.labels)) == (1174, ["Women", "normal"])


@public
def test_an_unknown_target_lists_the_choices():
    with pytest.raises(InputError, match=r"no target 'woman'.*women"):
        read_corpus("hatexplain", task=GroupTask(target="woman"))


@public
def test_not_hate_is_the_harmless_class_of_a_two_class_corpus():
    assert list(count_splits(read_corpus("dynahate"))["val"].labels) == ["hate", "normal"]


def test_a_target_takes_the_masks_of_the_annotators_who_name_it():
    annotations = (
        Annotation("normal", ("Women",)),
        Annotation("offensive", ("Men",)),
        Annotation("offensive", ("Women",)),
    )
    post = HatexplainPost("1", "train", ("a", "b"), annotations, ((1, 0), (0, 1)))
    assert GroupTask(target="women").rationale(post) == {Span(2, 3): 1}
    assert GroupTask().rationale(post) == {Span(0, 1): 0.5, Span(2, 3): 0.5}


def test_a_file_keeps_ids_and_graphs_beside_their_labels(tmp_path):
    path = tmp_path / "posts.csv"
    path.write_text("id,text,label,graph\n007,x,1,(a / a)\n8,x,,(b / b)\n9,x,0,(c / c)\n")
    found = [(each.post.id, each.label, each.graph.cell) for each in read_corpus(path)]
    assert found == [("007", "1", "(a / a)"), ("9", "normal", "(c / c)")]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: read_corpus("hatexplane"), "neither a file nor one of the corpora hatexplain"),
        (lambda: read_corpus("ghc", task=GroupTask(target="women")), "are for hatexplain"),
        (lambda: read_corpus("ghc", label_column="hd"), "are for files"),
        (lambda: GroupTask(voting="minority"), "--target"),
        (lambda: read_corpus("hasoc", task=GroupTask(classes=3)), "choose 2 or 4"),
        (lambda: GroupTask(purity="clean"), "all, one_majority, pure"),
    ],
)
def test_an_option_that_would_be_ignored_is_an_error(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_whose_marks_make_the_rationale():
    annotations = (Annotation("offensive", ("Women",)),) * 2 + (Annotation("offensive", ("Men",)),)
    masks = ((1, 1, 0), (0, 1, 0), (1, 0, 1))
    post = HatexplainPost("1", "train", ("a", "b", "c"), annotations, masks)

    def marked(**task):
        return "".join(post.text[span.start] for span in GroupTask(**task).rationale(post))

    assert marked(marks="union", target="women") == "abc"
    assert marked(marks="majority") == "ab"
    assert marked(marks="majority", target="women") == "b"
    assert marked(marks="annotator3") == "ac"


@public
@pytest.mark.parametrize(
    "task",
    [
        GroupTask(),
        GroupTask(classes=2),
        GroupTask(target="women"),
        GroupTask(target="women", strict=True),
        GroupTask(target="homosexual", voting="minority"),
        GroupTask(target="any"),
    ],
)
def test_the_largest_vote_is_the_label(hatexplain, task):
    for post in hatexplain:
        votes = task.votes(post)
        assert max(votes, key=votes.get) == {task.label(post)}
        assert abs(sum(votes.values()) - 1) < 1e-9


@public
@pytest.mark.parametrize(
    ("name", "classes", "labels"),
    [
        ("ghc", None, {"hate": 2447, "normal": 25_035}),
        ("stormfront", None, {"hate": 1196, "normal": 9507}),
        ("davidson2017", None, {"hate": 1430, "offensive": 19_190, "normal": 4163}),
        ("hasoc2019", None, {"HOF": 2549, "normal": 4456}),
        ("hasoc2021", 4, {"HATE": 683, "OFFN": 622, "PRFN": 1196, "normal": 1342}),
    ],
)
def test_a_corpus_keeps_its_own_classes(name, classes, labels):
    posts = read_corpus(name, task=GroupTask(classes=classes))
    assert Counter(post.label for post in posts) == labels
    assert {"train", "val"} <= {post.split for post in posts}


def test_a_clone_of_stormfront_is_split_by_post(tmp_path, monkeypatch):
    monkeypatch.setenv("WHYFLAG_DATA", str(tmp_path))
    (tmp_path / "stormfront/all_files").mkdir(parents=True)
    labels = {1: "hate", 2: "noHate", 3: "relation"}
    rows = {f"{post}_{n}": label for post in range(20) for n, label in labels.items()}
    for name in rows:
        (tmp_path / f"stormfront/all_files/{name}.txt").write_text(name)
    lines = ["file_id,label", *map(",".join, rows.items())]
    (tmp_path / "stormfront/annotations_metadata.csv").write_text("\n".join(lines))
    posts = read_corpus("stormfront")
    assert by_split(posts) == (32, 4, 4)
    assert len({(each.post.text.partition("_")[0], each.split) for each in posts}) == 20


def test_toxic_spans_are_runs_of_characters(tmp_path, monkeypatch):
    monkeypatch.setenv("WHYFLAG_DATA", str(tmp_path))
    (tmp_path / "toxic_spans").mkdir()
    for name in ("train", "trial", "test"):
        content = 'spans,text\n"[0, 1, 2, 6, 7]",odd a ox\n'
        (tmp_path / f"toxic_spans/tsd_{name}.csv").write_text(content)
    *_, last = read_corpus("toxic_spans")
    assert (last.split, last.rationale) == ("test", {Span(0, 3): 1, Span(6, 8): 1})


def test_a_folder_in_erasers_layout_is_a_corpus(tmp_path):
    (tmp_path / "docs").mkdir()
    lines = []
    for name, label in (("a", "Women"), ("b", "None")):
        (tmp_path / "docs" / name).write_text("you fool")
        evidence = {"docid": name, "text": "fool", "start_token": 1, "end_token": 2}
        annotation = {"annotation_id": name, "classification": label, "query": ""}
        lines.append(json.dumps(annotation | {"evidences": [[evidence]]}))
    (tmp_path / "test.jsonl").write_text("\n".join(lines))
    first, second = read_corpus(tmp_path)
    assert (first.label, second.label, first.rationale) == ("Women", "normal", {Span(4, 8): 1})
    assert read_examples(tmp_path)[1].votes == {frozenset({"normal"}): 1}


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ("text\na\nb\n", ["", ""]),
        ("text,label\na,\nb,spam\n", ["", "spam"]),
        ("text,label\na,0\nb,\n", ["normal", ""]),
        ("text,label\na,hate\nb,offensive\n", ["hate", "offensive"]),
    ],
)
def test_a_file_may_be_partly_labelled(tmp_path, content, labels):
    (tmp_path / "posts.csv").write_text(content)
    assert [each.label for each in read_corpus(tmp_path / "posts.csv", unlabelled=True)] == labels


def test_labels_and_rationales_are_matched_as_people_type_them(tmp_path):
    rows = ["utter\xa0fool,Ordinär,utter fool", "b,ordina\u0308r.,", "c,ok,"]
    (tmp_path / "posts.csv").write_text("\n".join(["text,label,rationale", *rows]), "utf-8")
    posts = read_corpus(tmp_path / "posts.csv")
    assert [each.label for each in posts] == ["Ordinär", "Ordinär", "normal"]
    assert posts[0].rationale == {Span(0, 10): 1}
