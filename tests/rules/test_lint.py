import pytest

from whyflag.rules.lint import warn_of_misfits
from whyflag.rules.toml_file import parse_toml


@pytest.fixture
def warnings(caplog):
    def warnings(pattern, top=""):
        text = f'version = 1\n{top}\n[[rule]]\nname = "a"\nlabel = "x"\nmatch = "{pattern}"'
        warn_of_misfits(parse_toml(text), "rules.toml")
        return caplog.text

    return warnings


@pytest.mark.parametrize(
    ("pattern", "top", "advice"),
    [
        ("rats", "", "write 'rat', or (w / form=rats)"),
        ("(v / hate :obj them)", "", "write 'they'"),
        ("(v / chased :obj cat)", "", "write 'chase'"),
        ("$pests", '[lists]\npests = ["mice"]', "write 'mouse'"),
        ("$pests", "[lists]\npests = []", "the list pests is empty"),
        ("rat-like", "", "['rat', '-', 'like']"),
        ("(r / rat :subj they)", "", "did you mean :nsubj?"),
    ],
)
def test_what_cannot_match_is_named_with_its_fix(warnings, pattern, top, advice):
    assert advice in warnings(pattern, top)


@pytest.mark.parametrize(
    "pattern",
    [
        "rat | rats",
        "(w / form=rats)",
        "saw | disgusting | people | US | I",
        "(v / leave :root-of root :NMOD_POSS|obl.* .*)",
    ],
)
def test_sound_patterns_pass(warnings, pattern):
    assert not warnings(pattern)


def test_learned_sets_are_left_alone(warnings):
    assert not warnings("rats", "learned = true")
