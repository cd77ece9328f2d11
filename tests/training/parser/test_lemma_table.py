from whyflag.syntax.lemmas import Lemmatiser
from whyflag.syntax.tree import ParsedPost, Sentence, Word
from whyflag.training.parser.lemma_table import build_lemma_table


def learn(counts, *annotated):
    words = tuple(Word(form, lemma, upos, 0, "root", 0, 0) for form, lemma, upos in annotated)
    return Lemmatiser(build_lemma_table([ParsedPost("", (Sentence(words),))], counts)).lemma


def test_counts_settle_ambiguous_endings():
    lemma = learn({"snorkie": 20, "snorky": 1, "zorbis": 30, "us": 900, "use": 50, "uses": 20})
    found = [lemma(form, "NOUN") for form in ("snorkies", "zorbis", "uses")]
    assert found == ["snorkie", "zorbis", "use"]


def test_the_treebank_teaches_irregular_words_but_not_slips_or_whole_plurals():
    lemma = learn(
        {"later": 99, "giant": 20, "giants": 10},
        ("went", "go", "VERB"),
        ("later", "layer", "NOUN"),
        ("Giants", "Giants", "PROPN"),
    )
    found = lemma("went", "VERB"), lemma("later", "NOUN"), lemma("Giants", "PROPN")
    assert found == ("go", "later", "Giant")
