import os

import pytest

from whyflag.corpora.corpus import read_corpus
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
        (lambda: GroupTask(purity="clean"), "all, one_majority, pure"),
    ],
)
def test_an_option_that_would_be_ignored_is_an_error(call, message):
    with pytest.raises(InputError, match=message):
        call()
