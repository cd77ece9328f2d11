"""ERASER's layout (DeYoung et al. 2020): documents, gold annotations and predictions.

A folder holds `docs/<docid>` or `docs.jsonl`, and a `<split>.jsonl` for each split.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from pathlib import Path
from typing import Annotated, NamedTuple, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from whyflag.corpora.decoding import decode, split_lines
from whyflag.corpora.examples import Split
from whyflag.errors import InputError
from whyflag.text.post import Span

DOCS, DOCS_FILE = "docs", "docs.jsonl"
_SPLIT_FILES: dict[str, Split] = {"train": "train", "val": "val", "dev": "val", "test": "test"}

Sentences = list[list[str]]
# Some corpora's classes are JSON's true and false.
Label = Annotated[str, BeforeValidator(lambda v: json.dumps(v) if isinstance(v, bool) else v)]
ClassScores = dict[str, Annotated[float, Field(ge=0)]]


class Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)


class TokenSpan(Record):
    start_token: int
    end_token: int


class Evidence(TokenSpan):
    docid: str
    text: object = ""
    start_sentence: int = -1
    end_sentence: int = -1


class Annotation(Record):
    annotation_id: str
    classification: Label
    evidences: list[list[Evidence]] = []
    query: object = ""
    query_type: object = None
    docids: list[str] | None = None

    def documents(self) -> list[str]:
        """Without evidence or `docids`, the document bears the annotation's own name."""
        named = [*(self.docids or ()), *(each.docid for group in self.evidences for each in group)]
        return list(dict.fromkeys(named)) or [self.annotation_id]


class Rationale(Record):
    docid: str
    hard_rationale_predictions: list[TokenSpan] | None = None
    soft_rationale_predictions: list[float] | None = None
    soft_sentence_predictions: list[float] | None = None


class Perturbed(Record):
    comprehensiveness_classification_scores: ClassScores | None = None
    sufficiency_classification_scores: ClassScores | None = None


class Thresholded(Perturbed):
    threshold: float


class Prediction(Perturbed):
    annotation_id: str
    rationales: list[Rationale] = []
    classification: Label | None = None
    classification_scores: ClassScores | None = None
    thresholded_scores: list[Thresholded] | None = None


class Document(Record):
    docid: str
    document: str


class EraserPost(NamedTuple):
    """An annotation as one post, with the label as its file has it."""

    id: str
    text: str
    label: str
    split: Split
    words: list[Span]
    rationale: dict[Span, float] | None


AnyRecord = TypeVar("AnyRecord", bound=Record)
Identified = TypeVar("Identified", Annotation, Prediction)


def is_eraser_folder(path: str | Path) -> bool:
    return (Path(path) / DOCS).is_dir() or (Path(path) / DOCS_FILE).is_file()


def read_annotations(folder: Path, split: str) -> list[Annotation]:
    if not is_eraser_folder(folder):
        raise InputError(f"{folder} has neither {DOCS}/ nor {DOCS_FILE}; give an ERASER folder")
    path = folder / f"{split}.jsonl"
    if not path.is_file():
        found = sorted(each.name for each in folder.glob("*.jsonl") if each.name != DOCS_FILE)
        raise InputError(f"{folder} has no {path.name}; it has {', '.join(found) or 'no split'}")
    return _distinct(path, Annotation)


def read_predictions(path: Path) -> list[Prediction]:
    return _distinct(path, Prediction)


def read_documents(folder: Path, docids: Iterable[str]) -> dict[str, Sentences]:
    """The tokens of each sentence of each of these documents."""
    wanted = dict.fromkeys(docids)
    if (folder / DOCS_FILE).is_file():
        records = _records(folder / DOCS_FILE, Document)
        texts = {each.docid: each.document for each in records if each.docid in wanted}
    else:
        # By the folder's own listing, so that no docid can name a file elsewhere.
        files = (each for each in (folder / DOCS).iterdir() if each.name in wanted)
        texts = {each.name: "".join(_lines(each)) for each in files}
    if missing := [docid for docid in wanted if docid not in texts]:
        raise InputError(f"{folder} has no document {missing[0]!r}; add it, or mend the docid")
    return {docid: _sentences(text) for docid, text in texts.items()}


def write_records(path: Path, records: Iterable[Record]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for record in records:
            print(json.dumps(record.model_dump(exclude_unset=True)), file=file)


def write_documents(folder: Path, tokens: Mapping[str, list[str]]) -> None:
    """Each document as one sentence. No token may hold a space."""
    documents = (Document(docid=key, document=" ".join(words)) for key, words in tokens.items())
    write_records(folder / DOCS_FILE, documents)


def check_span(start: int, end: int, length: int, place: str) -> None:
    if not 0 <= start <= end <= length:
        raise InputError(
            f"{place}: the span from {start} to {end} does not lie in a document of length "
            f"{length}; count from 0, and leave out the end"
        )


def eraser_posts(folder: str | Path) -> Iterator[EraserPost]:
    """The annotations of every split. One with several documents gets them a line each."""
    folder = Path(folder)
    names = [name for name in _SPLIT_FILES if (folder / f"{name}.jsonl").is_file()]
    if not names:
        raise InputError(f"{folder} has no train.jsonl, val.jsonl or test.jsonl; add one")
    splits = {name: read_annotations(folder, name) for name in names}
    docids = (docid for split in splits.values() for each in split for docid in each.documents())
    documents = read_documents(folder, docids)
    for name, annotations in splits.items():
        for annotation in annotations:
            yield _post(annotation, documents, _SPLIT_FILES[name], f"{folder / name}.jsonl")


def _post(
    annotation: Annotation, documents: Mapping[str, Sentences], split: Split, file: str
) -> EraserPost:
    lines: list[str] = []
    words: dict[str, list[Span]] = {}
    start = 0
    for docid in annotation.documents():
        lines += map(" ".join, documents[docid])
        sizes = [len(token) for sentence in documents[docid] for token in sentence]
        *starts, start = accumulate((size + 1 for size in sizes), initial=start)
        words[docid] = [Span(at, at + size) for at, size in zip(starts, sizes, strict=True)]
    rationale: dict[Span, float] = {}
    for evidence in (each for group in annotation.evidences for each in group):
        first, last, spans = evidence.start_token, evidence.end_token, words[evidence.docid]
        if (first, last) != (-1, -1):
            check_span(first, last, len(spans), f"{file}, annotation {annotation.annotation_id!r}")
            rationale |= dict.fromkeys(spans[first:last], 1.0)
    every = [span for spans in words.values() for span in spans]
    name, label = annotation.annotation_id, annotation.classification
    return EraserPost(name, "\n".join(lines), label, split, every, rationale or None)


def _sentences(text: str) -> Sentences:
    lines = (line.strip() for line in text.split("\n"))
    return [[token for token in line.split(" ") if token] for line in lines if line]


def _lines(path: Path) -> Iterator[str]:
    try:
        with path.open("rb") as stream:
            for line in split_lines(decode(stream)):
                yield line.rstrip("\r\n") + "\n"
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check the name") from error


def _records(path: Path, kind: type[AnyRecord]) -> Iterator[AnyRecord]:
    for number, line in enumerate(_lines(path), 1):
        # Files joined with `cat` have a byte-order mark at each seam.
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        try:
            yield kind.model_validate(json.loads(line, strict=False))
        except ValidationError as error:
            first = error.errors()[0]
            field = ".".join(map(str, first["loc"])) or "the line"
            raise InputError(
                f"{path}, line {number}: {field}: {first['msg'].lower()}; "
                f"each line must be one {kind.__name__.lower()} in ERASER's format"
            ) from None
        except (ValueError, RecursionError):
            raise InputError(
                f"{path}, line {number}: this is no whole JSON object; write one on each line"
            ) from None


def _distinct(path: Path, kind: type[Identified]) -> list[Identified]:
    records = list(_records(path, kind))
    if not records:
        raise InputError(f"{path} is empty; it needs one {kind.__name__.lower()} a line")
    [(name, uses)] = Counter(each.annotation_id for each in records).most_common(1)
    if uses > 1:
        raise InputError(f"{path}: {uses} lines have the annotation_id {name!r}; keep one")
    return records
