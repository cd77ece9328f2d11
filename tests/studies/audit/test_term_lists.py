import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyflag.corpora.examples import HARMLESS, HATE, Example
from whyflag.errors import InputError
from whyflag.studies.audit.proposals import proposal_text
from whyflag.studies.audit.term_lists import (
    MOST_BYTES,
    Candidate,
    ListedTerm,
    list_text,
    load_terms,
    propose_terms,
    read_term_list,
)

TERMS = ("muslim", "african american", "flüchtlinge")
PLAIN = "muslim\nafrican american\nflüchtlinge\n"


def saved(tmp_path, content, name="terms.txt"):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize(("name", "size"), [("gab", 25), ("stormfront", 10), ("dixon", 50)])
def test_the_shipped_lists_are_whole_and_credited(name, size):
    assert len(load_terms(name)) == size
    assert "muslim" in load_terms(name)
    assert ("Dixon" if name == "dixon" else "Kennedy") in list_text(name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.txt", PLAIN),
        ("t.txt", PLAIN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("t.txt", PLAIN.replace("\n", "\r")),
        ("t.txt", PLAIN.encode("utf-16")),
        ("t.txt", PLAIN.encode("cp1252")),
        ("t.txt", PLAIN.replace("ü", "u\u0308")),
        (
            "t.txt",
            "# ours\n Muslim  # and muslims?\n\nAfrican\xa0 American\nFlüchtlinge #de\nMUSLIM",
        ),
        ("t.txt", "muslim, african american,\nflüchtlinge"),
        ("t.txt", "Terms:\nmuslim, african american\nflüchtlinge"),
        ("t.txt", "- muslim\n- “african american”\n3. flüchtlinge"),
        ("t.txt", "[religion]\nmuslim\n[origin]\nafrican american\nflüchtlinge"),
        ("t.txt", "muslim\t3.1\nafrican american\t2.9\nflüchtlinge\t1"),
        ("t.csv", "muslim,african american,flüchtlinge\n"),
        ("t.csv", 'muslim,faith\n"african american","race; origin"\nflüchtlinge,origin\n,\n'),
        ("t.csv", "sep=;\nNr;Term;Note\n1;muslim;a, b\n2;african american;\n3;flüchtlinge;"),
        ("t.csv", "Our list,\n\nterm,note\nmuslim,\nafrican american,\nflüchtlinge,\n"),
        ("t.csv", ",0\n0,muslim\n1,african american\n2,flüchtlinge\n"),
        ("t.csv", 'term,note\nmuslim,"two\nlines"\nafrican american,a; b\nflüchtlinge,\n'),
        ("t.txt", '"muslim\nafrican american\nflüchtlinge'),
        ("t.json", '["muslim", "African American", "fl\\u00fcchtlinge"]'),
    ],
)
def test_a_file_is_read_however_it_was_saved(tmp_path, name, content):
    assert load_terms(saved(tmp_path, content, name)) == TERMS


def test_a_table_may_give_each_terms_group_and_form(tmp_path):
    path = saved(tmp_path, "term,group,form\nTravellers,Roma and Travellers,Plural\n", "t.csv")
    assert read_term_list(path) == [ListedTerm("travellers", "Roma and Travellers", "plural")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("# only a comment\n", "no terms"),
        (b"PK\x03\x04\x00\x00\x00", "not plain text"),
        ("these are all the words that we would like to have checked", "hardly a term"),
        ('{"terms": 1}', "list of strings"),
        pytest.param("a\n" * MOST_BYTES, "5 MB", id="huge"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        load_terms(saved(tmp_path, content))


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(InputError, match="gab, stormfront, dixon"):
        load_terms("dixons")


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text(st.sampled_from('ab1 ,;\t"#[\n\r-ü'), max_size=30), st.sampled_from(["txt", "csv"]))
def test_any_text_gives_tidy_terms_or_a_clear_error(tmp_path_factory, content, suffix):
    try:
        terms = load_terms(saved(tmp_path_factory.getbasetemp(), content, f"any.{suffix}"))
    except InputError:
        return
    assert len(set(terms)) == len(terms) > 0
    assert all(term and term == term.strip().lower() for term in terms)


def corpus(group):
    return [
        *[Example(f"the {group} ruin it", {HATE: 1})] * 8,
        *[Example(f"the {group} sing", {HARMLESS: 1})] * 2,
        *[Example("the birds sing it", {HARMLESS: 1})] * 20,
        *[Example("birds", {HATE: 1}, "test")] * 50,
    ]


def test_proposed_words_go_with_harm_but_also_stand_in_harmless_training_posts():
    assert propose_terms(corpus("Martians")) == [Candidate("martians", 8, 2)]


def test_a_proposal_can_be_read_back(tmp_path):
    text = proposal_text(propose_terms(corpus("Martians")))
    assert load_terms(saved(tmp_path, text)) == ("martians",)


def test_beside_known_names_other_candidates_are_commented_out(tmp_path):
    text = proposal_text([Candidate("stupid", 9, 2), Candidate("women", 8, 4)])
    assert "# stupid" in text
    assert load_terms(saved(tmp_path, text)) == ("women",)


def test_terms_may_be_typed_out_but_a_mistyped_path_is_no_term():
    assert load_terms("Muslim, gay people,") == ("muslim", "gay people")
    assert len(load_terms(",".join(f"term{n}" for n in range(100)))) == 100
    for name in ("muslim", "terms, new.txt", "lists, old/terms"):
        with pytest.raises(InputError, match="neither a file"):
            load_terms(name)
