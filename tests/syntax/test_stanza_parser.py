import sys

import pytest

from whyflag.errors import ModelError
from whyflag.syntax.loading import load_parser
from whyflag.syntax.stanza_parser import StanzaParser, from_stanza
from whyflag.syntax.tree import Word
from whyflag.text.post import Post

TEXT = "Don't! du"


@pytest.fixture
def stanza():
    return pytest.importorskip("stanza")


def word(number, text, head, **rest):
    return {"id": number, "text": text, "lemma": text.lower(), "upos": "X", "head": head, **rest}


def document(stanza):
    first = [
        {"id": (1, 2), "text": "Don't", "start_char": 0, "end_char": 5},
        word(1, "Do", 0, deprel="root"),
        word(2, "n't", 1, deprel="advmod"),
        word(3, "!", 1, deprel="punct", start_char=5, end_char=6),
    ]
    second = [
        {"id": (1, 2), "text": "du", "start_char": 7, "end_char": 9},
        word(1, "de", 2, deprel="case"),
        word(2, "le", 0, deprel="root"),
    ]
    return stanza.Document([first, second], text=TEXT)


def test_converts_a_document(stanza):
    parsed = from_stanza(document(stanza), Post(TEXT, "007"))
    assert parsed.id == "007"
    assert parsed.sentences[0].words[1] == Word("n't", "n't", "X", 1, "advmod", 2, 5)
    spans = [[TEXT[w.start : w.end] for w in sentence.words] for sentence in parsed.sentences]
    assert spans == [["Do", "n't", "!"], ["du", "du"]]


def test_parses_and_reparses_through_a_pipeline(stanza, monkeypatch):
    class Pipeline:
        def __init__(self, **options):
            assert options["lang"] == "fr"

        def bulk_process(self, texts):
            return [document(stanza) for _ in texts]

        def __call__(self, sentences):
            rows = [[word(n, form, n - 1) for n, form in enumerate(s, 1)] for s in sentences]
            return stanza.Document(rows)

    monkeypatch.setattr(stanza, "Pipeline", Pipeline)
    parser = load_parser("stanza:fr")
    [parsed] = parser.parse([Post(TEXT)])
    [again] = parser.reparse([parsed])
    assert parsed == from_stanza(document(stanza), Post(TEXT))
    assert [(w.form, w.head, w.start) for w in again.sentences[1].words] == [
        ("de", 0, 7),
        ("le", 1, 7),
    ]


def test_missing_models_are_explained(stanza, tmp_path):
    parser = StanzaParser(dir=str(tmp_path), download_method=None)
    with pytest.raises(ModelError, match=r"stanza\.download\('en'\)"):
        list(parser.parse([Post("Hi")]))


def test_a_missing_extra_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "stanza", None)
    with pytest.raises(ModelError, match=r"\.\[stanza\]"):
        load_parser("stanza")
