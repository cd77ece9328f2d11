import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyflag.rules import Branch, Label, Pattern, PatternError, WordList, format_pattern
from whyflag.rules import parse_pattern as parse

PETS = WordList("pets", ("cat", "dog"))


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("(a / I | we)", "(a / I|we)"),
        ("rat|$pets", "(w / rat|$pets)"),
        ("(a/dog:nmod:poss(b/my))", "(a / dog :nmod:poss (b / my))"),
        ("(a / see :obj dog :nsubj a)", "(a / see :obj (w1 / dog) :nsubj a)"),
        ('(w1 / see :obj "w1")', "(w1 / see :obj (w2 / w1))"),
        ("(a / see :obj b :dep (b / it))", "(a / see :obj b :dep (b / it))"),
        ("(a / it :obj-of|:nsubj-of .*)", "(a / it :obj|nsubj-of (w1 / .*))"),
        ("(a / pos=noun form=Dogs)", "(a / .* pos=NOUN form=Dogs)"),
        ('(a / (dog|cat)s?|":)"|#tag)', '(a / ":)"|#tag|(dog|cat)s?)'),
        (" 2((a / x),(b / bi{1,2}g))", "2((a / x), (b / bi{1,2}g))"),
        ("undirected((a / x),\n (a / [ )]))", "undirected((a / x), (a / [ )]))"),
    ],
)
def test_prints_one_spelling(text, printed):
    assert format_pattern(parse(text, [PETS])) == printed
    assert parse(printed, [PETS]) == parse(text, [PETS])


@pytest.mark.parametrize(
    ("marked", "problem"),
    [
        ("(a / like :obj (b / bone)^", "close the node"),
        ("(a / ^*)", "not a valid regex"),
        (r"(a / ^(x)\1)", "not a valid regex"),
        ("(dog^)", "expected /"),
        ("(a / x) ^y", "end of the pattern"),
        ("white ^trash", "end of the pattern"),
        ("(a / x :obj (^a / y))", "already defined"),
        ("(a / ^$pet)", "no such word list"),
        ("(a / x pos=^NUON)", "unknown word class"),
        ("^form=pigs", "belong in a node"),
        ("(a / x :obj ^pos=NOUN)", "belong in a node"),
        ("(a / x ^tag=NOUN)", "pos= and form="),
        ("(a / x :^obj-of|nsubj y)", "write it last"),
        ("^near((a / x), (b / y))", "unknown operator"),
        ("path((a / x), ^path((b / y), (c / z)))", "do not nest"),
        ('(a / ^"x)', "never closed"),
        ("^", "expected a word"),
    ],
)
def test_an_error_puts_a_caret_at_its_place(marked, problem):
    with pytest.raises(PatternError, match=problem) as raised:
        parse(marked.replace("^", ""), [PETS])
    _, line, caret = str(raised.value).split("\n")
    assert line.strip() == marked.replace("^", "")
    assert caret.index("^") - 4 == marked.index("^")


def test_deep_nesting_is_refused():
    with pytest.raises(PatternError, match="at most 32 edges"):
        parse("".join(f"(n{n} / x :dep " for n in range(5000)))


labels = st.builds(
    Label,
    st.lists(st.text('ab "\\|():=$.é\n', max_size=4), min_size=1, max_size=2).map(tuple),
    st.sampled_from([(), (PETS,)]),
    st.sampled_from([(), ("a.*",), ("x[)|]", r"\w+")]),
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(labels, labels, labels, st.booleans())
def test_any_words_survive_printing(word, form, relation, inverse):
    branches = (Branch(relation, Pattern("b", form=form), inverse), Branch(relation, "a"))
    pattern = Pattern("a", word, branches)
    assert parse(format_pattern(pattern), [PETS]) == pattern


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*'()/:|"\\[]$, a=*', "(a / ", ":obj ", "path(", "-of"])))
def test_any_text_parses_or_is_refused_clearly(parts):
    try:
        pattern = parse("".join(parts))
    except PatternError as error:
        assert str(error).endswith("^")
    else:
        assert parse(format_pattern(pattern)) == pattern
