"""Gathers what a run trains and validates on, and deals it into each epoch's batches."""

import hashlib
import logging
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from random import Random
from statistics import mean

from whyflag.corpora.examples import HARMLESS, HATE, Example
from whyflag.errors import InputError
from whyflag.models.folder import MULTITASK
from whyflag.models.pieces import Pieces
from whyflag.models.scripts import main_scripts
from whyflag.text.lexicon import Lexicon
from whyflag.text.reading import Reader
from whyflag.text.terms import Terms
from whyflag.training.detector.augment import Augmenter
from whyflag.training.detector.grammar import Grammar
from whyflag.training.detector.items import WRITTEN, Item, doubted, narrow, read_item
from whyflag.training.detector.objective import Batch
from whyflag.training.detector.wordlists import WordLists
from whyflag.training.recipe import Portion, Recipe

logger = logging.getLogger(__name__)

LONGEST_ITEM = 160  # pieces
LEAST_COUNT_IN_LEXICON = 3
# Corpora shorten posts and mask numbers in their own ways, so a post is known by its first letters.
LETTERS_COMPARED = 70
PROBE_FROM = 0.4  # of the training; before that the network's reasons are not worth learning


class TrainingData:
    def __init__(
        self,
        corpora: Mapping[str, Sequence[Example]],
        recipe: Recipe,
        lists: WordLists,
        lexicon: Lexicon,
        *,
        forbidden: Iterable[str] = (),
    ) -> None:
        """No text that is `forbidden`, or in any validation or test split, is ever trained on."""
        self._recipe, self._lists, self._reader = recipe, lists, Reader(lexicon)
        # A term is looked for in plain spelling too, since that is how posts are read.
        listed = recipe.debias.terms if recipe.debias else ()
        plain = (" ".join(word.plain for word in self._reader.read(term)) for term in listed)
        self.terms = tuple(dict.fromkeys([*listed, *plain]))
        self.removed_terms = (
            self.terms if recipe.debias and recipe.debias.method == "remove" else ()
        )
        held_out = (e.text for corpus in corpora.values() for e in corpus if e.split != "train")
        self._held_out = {
            _identity(word.plain for word in self._reader.read(text))
            for text in (*held_out, *forbidden)
        }
        self.validation = self._items(corpora, "val")
        items = self._items(corpora, "train")
        allowed = [item for item in items if self._may_train_on(item)]
        if overlap := len(items) - len(allowed):
            logger.info(f"left out {overlap} training posts that are also held out")
        self.validation = self._without_terms(self.validation)
        self.training = _weighed(self._without_terms(allowed), recipe)
        if not self.training:
            raise InputError("no post is left to train on; add posts to the training split")

        names = _rare_names(self.training, lexicon, lists)
        fillers = [
            i for i in self.training if i.votes.get(HARMLESS, 0) > 0.8 and i.source != "hatexplain"
        ]
        self._augmenter = Augmenter(
            recipe.augmentation, lists, self._reader, fillers=fillers, rare_names=names
        )
        self._grammar = recipe.sentences and Grammar(
            recipe.sentences,
            lists,
            names=sorted(lists.names) * 10 + names,
            hateful_posts=[i.text.strip(' ."') for i in self.training if self._is_quotable(i)],
        )

    def digest(self) -> str:
        """Changes when any training post, label or setting does."""
        recipe, digest = self._recipe, hashlib.sha256()
        for path in filter(None, (recipe.words, *recipe.sentences)):
            digest.update(path.read_bytes())
        digest.update(repr(replace(recipe, words=None, sentences=(), card=None)).encode())
        for item in self.training:
            votes = [(sorted(vote), share) for vote, share in item.votes.items()]
            digest.update(
                ascii(
                    (item.words, votes, sorted((item.targets or {}).items()), item.marks)
                ).encode()
            )
        return digest.hexdigest()

    def scripts(self) -> tuple[str, ...]:
        """The scripts that make up at least a hundredth of the training text."""
        return main_scripts(("".join(item.words) for item in self.training), least_share=0.01)

    def batches(self, epoch: int, pieces: Pieces) -> list[Batch]:
        """Batches of about `batch_tokens` pieces, each from posts of like length."""
        recipe = self._recipe
        random = Random(f"{recipe.schedule.seed} {epoch}")
        items = [item for item in self.training if random.random() < self._share(item)]
        everyday = [i for i in items if random.random() < self._portion(i.source).add_trait]
        items += (copy for item in everyday for copy in self._augmenter.with_trait(item, random))
        if self._grammar:
            for _ in range(recipe.sentences_per_epoch):
                items.append(read_item(self._grammar.write(random), self._reader, WRITTEN))
        varied = (copy for item in items for copy in self._augmenter.vary(item, random))
        sized = [cut_to_size(item, pieces) for item in varied if self._may_train_on(item)]
        random.shuffle(sized)
        sized.sort(key=lambda pair: pair[0])

        groups: list[list[Item]] = [[]]
        for size, item in sized:
            if groups[-1] and (len(groups[-1]) + 1) * (size + 2) > recipe.batch_tokens:
                groups.append([])
            groups[-1].append(item)
        random.shuffle(groups)
        first_probed = (PROBE_FROM * recipe.schedule.epochs - epoch) * len(groups)
        return [
            Batch(group, len(sized) / len(groups), recipe.probes_per_batch * (step >= first_probed))
            for step, group in enumerate(groups)
        ]

    def _items(self, corpora: Mapping[str, Sequence[Example]], split: str) -> list[Item]:
        items = []
        for name, corpus in corpora.items():
            portion = self._portion(name)
            for read in (read_item(e, self._reader, name) for e in corpus if e.split == split):
                item = narrow(read, self._lists, broad_hate=portion.broad_hate)
                if item and item.words:
                    votes = doubted(item.votes, portion.agreement if read.harm else 1)
                    items.append(replace(item, votes=votes, weight=portion.weight))
        return items

    def _without_terms(self, items: list[Item]) -> list[Item]:
        if not self.removed_terms:
            return items
        terms = Terms(self.removed_terms)
        rests = (item.keeping(terms.outside(item.words)) for item in items)
        return [item for item in rests if item.words]

    def _portion(self, source: str) -> Portion:
        return self._recipe.corpora.get(source) or Portion()

    def _share(self, item: Item) -> float:
        portion = self._portion(item.source)
        return portion.share * (portion.harmless_share if item.harm == 0 else 1)

    def _may_train_on(self, item: Item) -> bool:
        return bool(item.words) and _identity(item.words) not in self._held_out

    def _is_quotable(self, item: Item) -> bool:
        short = 3 <= len(item.words) <= 14 and not {".", "?", '"'} & set(item.words)
        return short and item.votes.get(HATE) == 1 and bool(item.targets)


def build_lexicon(texts: Iterable[str], vocabulary: Iterable[str], lists: WordLists) -> Lexicon:
    """The words of `texts`, commonest first, then the whole words of a tokenizer's vocabulary."""
    prose = (re.sub(r"https?://\S+|@\w+", "", text.lower()) for text in texts)
    counts = Counter(word for text in prose for word in re.findall(r"[\w'’*@$]+", text))
    words = [word for word, count in counts.most_common() if count >= LEAST_COUNT_IN_LEXICON]
    words += [*vocabulary, *sorted(lists.group_of)]
    return Lexicon(
        (word for word in words if word.isalpha() and not re.search(r"(.)\1\1", word)),
        abusive=lists.abusive,
        names=lists.names,
        readings=lists.readings,
    )


def _weighed(items: list[Item], recipe: Recipe) -> list[Item]:
    """The items, each weighed by its class. The class weights average 1."""
    if recipe.class_weights is None and recipe.model == MULTITASK:
        return items
    counts = Counter(item.majority for item in items)
    given = recipe.class_weights
    weights = {
        vote: 1 / count if given is None else mean(given.get(label, 1.0) for label in vote)
        for vote, count in counts.items()
    }
    total = sum(weights[vote] * count for vote, count in counts.items())
    return [replace(i, weight=i.weight * weights[i.majority] * len(items) / total) for i in items]


def _identity(words: Iterable[str]) -> str:
    whole = " ".join(words)
    letters = re.sub(r"number|[\W\d_]", "", whole)
    return letters[:LETTERS_COMPARED] or whole


def _rare_names(items: Sequence[Item], lexicon: Lexicon, lists: WordLists) -> list[str]:
    """Capitalised words of harmless posts that no list holds: stand-ins for unlisted names."""
    found = (
        word.lower()
        for item in items
        if item.votes.get(HARMLESS) == 1
        for word in re.findall(r"(?<=[a-z] )[A-Z][a-z]{3,9}\b", item.text)
    )
    return sorted({w for w in found if not lexicon.is_among(w, 12_000) and w not in lists.abusive})


def cut_to_size(item: Item, pieces: Pieces) -> tuple[int, Item]:
    ends = [end for end in accumulate(map(len, pieces.of(item.words))) if end <= LONGEST_ITEM]
    if len(ends) < len(item.words):
        item = replace(
            item, words=item.words[: len(ends)], marks=item.marks and item.marks[: len(ends)]
        )
    return ends[-1], item
