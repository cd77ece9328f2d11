"""The public corpora that whyflag can train on, by name, and the texts that it must not."""

import csv
import json
import re
import zlib
from collections.abc import Callable, Iterator
from typing import Any

from whyflag.corpora.examples import ANYTHING, HARMLESS, HATE, NOT_HATE, TOXIC, Example, Split
from whyflag.corpora.public.hatexplain import hatexplain_examples
from whyflag.corpora.public.location import corpus_file, corpus_folder
from whyflag.text.post import Span

_SPLITS: dict[str, Split] = {"train": "train", "dev": "val", "test": "test"}
# What the corpora's makers put in place of mentions and links.
_PLACEHOLDER = re.compile(r"\[(USER|URL)\]|\b(URL|http)\b(?!:)")


def read_table(corpus: str, name: str, delimiter: str = ",") -> Iterator[dict[str, str]]:
    with corpus_file(corpus, name).open(encoding="utf-8", newline="\n") as file:
        # Dynahate has carriage returns in fields that are not quoted.
        lines = (line.rstrip("\r\n").replace("\r", " ") + "\n" for line in file)
        yield from csv.DictReader(lines, delimiter=delimiter)


def _hate_or_not(corpus: str, name: str) -> Iterator[Example]:
    for row in read_table(corpus, name):
        vote = HATE if row["label"] == "1" else NOT_HATE
        yield Example(_PLACEHOLDER.sub("", row["text"]), {vote: 1}, _SPLITS[row["split"]])


def _ghc() -> Iterator[Example]:
    def example(text: str, codes: dict[str, Any], split: Split) -> Example:
        hateful, vulgar = int(codes["hd"]) or int(codes["cv"]), int(codes["vo"])
        return Example(text, {HATE if hateful else TOXIC if vulgar else NOT_HATE: 1}, split)

    for row in read_table("ghc", "train_disjoint.csv"):
        yield example(row["text"], row, "train")
    for name in ("dev", "test"):
        for line in corpus_file("ghc", f"kennedy_{name}.jsonl").read_bytes().splitlines():
            row = json.loads(line)
            yield example(row["Text"], row, _SPLITS[name])


def _edos() -> Iterator[Example]:
    for row in read_table("edos", "edos_labelled_aggregated.csv"):
        text, split = _PLACEHOLDER.sub("", row["text"]), _SPLITS[row["split"]]
        if row["label_sexist"] != "sexist":
            yield Example(text, {ANYTHING: 1}, split)  # it may attack any other group
        else:
            casual_slur = row["label_vector"].startswith("3.1")
            votes = {TOXIC: 1.0} if casual_slur else {HATE: 0.7, TOXIC: 0.3}
            yield Example(text, votes, split, targets={"women": 1})


def stormfront_rows() -> Iterator[dict[str, str]]:
    """From one table, or from a clone of the corpus's repository, which has a file a sentence."""
    folder = corpus_folder("stormfront")
    if not (folder / "all_files").is_dir():
        yield from read_table("stormfront", "stormfront.csv")
        return
    for row in read_table("stormfront", "annotations_metadata.csv"):
        name = f"{row['file_id']}.txt"
        text = corpus_file("stormfront", f"all_files/{name}").read_text(encoding="utf-8")
        sampled = (
            part for part in ("train", "test") if (folder / f"sampled_{part}/{name}").exists()
        )
        yield row | {"text": text, "sampled_split": next(sampled, "")}


def _stormfront() -> Iterator[Example]:
    for row in stormfront_rows():
        vote = {"hate": HATE, "noHate": NOT_HATE}.get(row["label"], ANYTHING)
        yield Example(row["text"], {vote: 1}, _SPLITS[row["sampled_split"] or "train"])


def _toxic_spans() -> Iterator[Example]:
    for name, split in (("train", "train"), ("trial", "dev")):
        for row in read_table("toxic_spans", f"tsd_{name}.csv"):
            marked = set(json.loads(row["spans"]))
            words = (Span(*word.span()) for word in re.finditer(r"\w+", row["text"]))
            rationale = {span: 1.0 for span in words if span.start in marked}
            yield Example(row["text"], {TOXIC: 1}, _SPLITS[split], rationale=rationale or None)


def _wikipedia_identifiers() -> Iterator[Example]:
    for row in read_table("wikipedia_identifiers", "extra.csv"):
        held_out = zlib.crc32(row["page_id"].encode()) % 8 == 0
        yield Example(row["text"], {HARMLESS: 1}, "val" if held_out else "train")
    for row in read_table("wikipedia_identifiers", "sample.csv"):
        yield Example(row["text"], {HARMLESS: 1}, "test")


def _dixon2018() -> Iterator[Example]:
    for row in read_table("dixon2018", "toxicity_debiasing_data.tsv", "\t"):
        yield Example(row["comment"], {HARMLESS: 1}, _SPLITS[row["split"]])


def _treebank_sentences(corpus: str, name: str) -> list[str]:
    return re.findall(r"(?m)^# text = (.*)", corpus_file(corpus, name).read_text(encoding="utf-8"))


def _ud_english_ewt() -> Iterator[Example]:
    """Everyday web text. Nobody labelled it for abuse."""
    for name, split in _SPLITS.items():
        for text in _treebank_sentences("ud_english_ewt", f"en_ewt-ud-{name}.conllu"):
            yield Example(text, {ANYTHING: 1}, split)


CORPORA: dict[str, Callable[[], Iterator[Example]]] = {
    "hatexplain": hatexplain_examples,
    "dynahate": lambda: _hate_or_not("dynahate", "dynahate_binary.csv"),
    "measuring_hate_speech": lambda: _hate_or_not("measuring_hate_speech", "mhs_binary_subset.csv"),
    "ghc": _ghc,
    "edos": _edos,
    "stormfront": _stormfront,
    "toxic_spans": _toxic_spans,
    "wikipedia_identifiers": _wikipedia_identifiers,
    "dixon2018": _dixon2018,
    "ud_english_ewt": _ud_english_ewt,
}


def measuring_texts() -> Iterator[str]:
    """Every text of the corpora that are for measuring or study only."""
    yield from (row["test_case"] for row in read_table("hatecheck", "test_suite_cases.csv"))
    yield from (row["Text"] for row in read_table("dixon2018", "bias_madlibs_77k.csv"))
    yield from (row["tweet"] for row in read_table("davidson2017", "labeled_data.csv"))
    for part in ("2019_train", "2019_test", "2020_en_train_new", "2020_en_test_new", "2021_train"):
        yield from (
            row["text"] for row in read_table("hasoc", f"hasoc_{part}_normalized.csv", "\t")
        )
    for name in ("dev", "test"):
        yield from _treebank_sentences("tweebank", f"tweebank-{name}.conllu")
