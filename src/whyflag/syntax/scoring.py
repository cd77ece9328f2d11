"""Scores parses against a treebank, in the manner of the CoNLL 2018 shared task."""

from collections import Counter
from collections.abc import Iterable

from whyflag.syntax.conllu import NO_VALUE
from whyflag.syntax.tree import ROOT, ParsedPost, Word

Place = tuple[int, int]
MEASURES = ("words", "sentences", "upos", "lemmas", "uas", "las", "las_subtypes")


def score_parses(gold: Iterable[ParsedPost], parsed: Iterable[ParsedPost]) -> dict[str, float]:
    """F1 in percent for each of `MEASURES`. Two words are the same if their spans are.

    Punctuation counts, `las` ignores what follows a relation's colon, and lemmas ignore case.
    """
    right: Counter[str] = Counter()
    words = sentences = 0
    for truth, guess in zip(gold, parsed, strict=True):
        true_words, guessed_words = _by_place(truth), _by_place(guess)
        words += len(true_words) + len(guessed_words)
        sentences += len(truth.sentences) + len(guess.sentences)
        right["sentences"] += len(_sentence_places(truth) & _sentence_places(guess))
        for place in true_words.keys() & guessed_words.keys():
            (true, true_head), (word, head) = true_words[place], guessed_words[place]
            attached = true_head == head
            right["words"] += 1
            right["upos"] += true.upos == word.upos
            right["lemmas"] += true.lemma.lower() in (word.lemma.lower(), NO_VALUE)
            right["uas"] += attached
            right["las"] += attached and true.relation.split(":")[0] == word.relation.split(":")[0]
            right["las_subtypes"] += attached and true.relation == word.relation
    return {
        measure: 200 * right[measure] / max(1, sentences if measure == "sentences" else words)
        for measure in MEASURES
    }


def _by_place(post: ParsedPost) -> dict[Place, tuple[Word, Place | None]]:
    """Each word, and the place of its head."""
    found = {}
    for words, _ in post.sentences:
        places = [(word.start, word.end) for word in words]
        for word, place in zip(words, places, strict=True):
            found[place] = word, None if word.head == ROOT else places[word.head - 1]
    return found


def _sentence_places(post: ParsedPost) -> set[Place]:
    return {(words[0].start, words[-1].end) for words, _ in post.sentences}
