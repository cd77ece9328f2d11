"""Builds the lemmatiser's exceptions from a treebank and from word counts.

The treebank knows irregular words. Counts settle what spelling cannot: "commies" is from "commie"
because that is written far more than "commy", and "Paris" is no plural because "pari" hardly is.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from whyflag.syntax.conllu import NO_VALUE
from whyflag.syntax.inflection import infinitives, singulars
from whyflag.syntax.lemmas import WORD_CLASSES, Lemmatiser, plain_word
from whyflag.syntax.tree import ParsedPost

Table = dict[str, dict[str, str]]

_IRREGULAR = {
    "NOUN": (
        "lice:louse mice:mouse geese:goose oxen:ox fungi:fungus larvae:larva bacteria:bacterium "
        "goyim:goy goyims:goy womens:woman mens:man womyn:woman teeth:tooth feet:foot"
    ),
    "VERB": (
        "slain:slay slew:slay bred:breed bled:bleed spat:spit stank:stink stunk:stink swung:swing "
        "flung:fling stung:sting clung:cling crept:creep wept:weep swept:sweep knelt:kneel "
        "shat:shit bitten:bite torn:tear tore:tear swore:swear sworn:swear froze:freeze "
        "frozen:freeze forbade:forbid forgave:forgive forgiven:forgive sank:sink sunk:sink "
        "swam:swim shrank:shrink dug:dig hid:hide spun:spin burnt:burn woke:wake stole:steal "
        "goin:go doin:do dying:die dyin:die lying:lie lyin:lie tying:tie inbred:inbreed"
    ),
}
_SINGULARS = (
    "abdomen",
    "acumen",
    "bias",
    "feces",
    "ramen",
    "regimen",
    "semen",
    "specimen",
    "yemen",
)
# A word is no plural if it is seen this often, and this many times as often as its "singular".
_OFTEN = 8
_FAR_MORE = 25


def build_lemma_table(treebank: Iterable[ParsedPost], counts: Mapping[str, int]) -> Table:
    """`counts` says how often each lower-case word is written."""
    annotated = _commonest_lemmas(treebank, counts)
    adjectives = {lemma.lower() for lemma in annotated["ADJ"].values()}
    wanted = {
        "NOUN": dict(_singulars_by_count(counts)) | {word: word for word in _SINGULARS},
        "VERB": dict(_infinitives_by_count(counts)),
        "ADJ": dict(_comparatives(adjectives, counts)),
    }
    for upos, pairs in _IRREGULAR.items():
        wanted[upos] |= dict(pair.split(":") for pair in pairs.split())

    table: Table = {upos: {} for upos in WORD_CLASSES}
    # Other classes fall back on nouns and verbs, so those are settled first.
    for upos in dict.fromkeys(("NOUN", "VERB", *WORD_CLASSES)):
        so_far = Lemmatiser(table)
        entries = {}
        for form, lemma in sorted((wanted.get(upos, {}) | annotated[upos]).items()):
            default = so_far.lemma(form, upos)
            # The treebank leaves some plurals whole ("the Giants"), which would hide them.
            hides_plural = (
                upos in ("NOUN", "PROPN", "ADJ", "X")
                and lemma.lower() == form
                and _is_word_beside(default, form, counts)
            )
            if default != lemma and not hides_plural:
                entries[form] = lemma
        table[upos] = entries
    return table


def _commonest_lemmas(
    treebank: Iterable[ParsedPost], counts: Mapping[str, int]
) -> defaultdict[str, dict[str, str]]:
    seen: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for post in treebank:
        for words, _ in post.sentences:
            broken = {word.head for word in words if word.relation == "goeswith"}
            for number, word in enumerate(words, 1):
                form = plain_word(word.form).lower()
                if form and word.lemma != NO_VALUE and number not in broken:
                    seen[word.upos, form][word.lemma] += 1
    lemmas: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for (upos, form), found in seen.items():
        [(lemma, times)] = found.most_common(1)
        # The treebank corrects slips, but one "later" for "layer" says nothing about "later".
        is_slip = (
            times == 1
            and upos != "VERB"
            and counts.get(form, 0) > _OFTEN
            and lemma.lower() not in (form, *singulars(form))
        )
        if not is_slip:
            lemmas[upos][form] = lemma.lower() if upos in ("NOUN", "PROPN", "VERB") else lemma
    return lemmas


def _is_word_beside(stem: str, form: str, counts: Mapping[str, int]) -> bool:
    """Whether a stem is written often enough to account for a form."""
    return counts.get(stem, 0) >= max(_OFTEN, counts.get(form, 0) / 4)


def _singulars_by_count(counts: Mapping[str, int]) -> Iterator[tuple[str, str]]:
    # A plural may never have been written although its singular is common.
    common = [word for word, count in counts.items() if count >= _OFTEN]
    unseen = [f"{word}s" for word in common if word.endswith("e")]
    unseen += [f"{word}es" for word in common if word.endswith(("us", "as"))]
    for form in {*counts, *unseen}:
        if candidates := singulars(form):
            best = _likeliest(form, candidates, counts)
            # Names end like "Hamas" or "Paris"; other endings need more proof that they are whole.
            doubt = 0 if form.endswith(("as", "is", "os", "us", "z")) else 1
            count = counts.get(form, 0)
            is_whole = count >= _OFTEN and count > _FAR_MORE * (counts.get(best, 0) + doubt)
            yield form, form if is_whole else best


def _infinitives_by_count(counts: Mapping[str, int]) -> Iterator[tuple[str, str]]:
    for form in counts:
        if candidates := infinitives(form):
            yield form, _likeliest(form, candidates, counts)


def _comparatives(adjectives: set[str], counts: Mapping[str, int]) -> Iterator[tuple[str, str]]:
    for adjective in sorted(adjectives):
        stem = adjective.removesuffix("e")
        for spelling in (stem, adjective + adjective[-1], adjective.removesuffix("y") + "i"):
            # Only with both degrees written is "-er" sure not to make a noun.
            forms = (f"{spelling}er", f"{spelling}est")
            if len(adjective) > 2 and all(form in counts for form in forms):
                yield from ((form, adjective) for form in forms)


def _likeliest(form: str, candidates: Sequence[str], counts: Mapping[str, int]) -> str:
    # The regular stem stands if it is a word at all: "uses" is not from the commoner "us".
    if _is_word_beside(candidates[0], form, counts):
        return candidates[0]
    return max(candidates, key=lambda candidate: counts.get(candidate, 0))
