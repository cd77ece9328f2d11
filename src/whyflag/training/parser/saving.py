"""Writes a trained parser's folder, with a card that states what the folder itself scores."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

from tokenizers import Tokenizer

from whyflag.errors import InputError
from whyflag.syntax.folder import CARD, LEMMAS, MANIFEST, NETWORK, TOKENIZER, Manifest
from whyflag.syntax.parser import UDParser
from whyflag.syntax.scoring import MEASURES, score_parses
from whyflag.syntax.tree import ParsedPost
from whyflag.text.post import Post
from whyflag.training.export import export
from whyflag.training.parser.lemma_table import Table
from whyflag.training.parser.network import OUTPUTS, ParserNetwork
from whyflag.training.parser.passages import Passages
from whyflag.training.parser.recipe import Recipe

_FILES = (NETWORK, TOKENIZER, LEMMAS, CARD, MANIFEST)
_CARD = """\
# {recipe.name} {recipe.version}

A Universal Dependencies parser for whyflag's rules. It gives sentences, lemmas, word classes,
heads and relations. It is `{recipe.encoder}` with biaffine heads, in int8 ONNX,
trained for {recipe.schedule.epochs} epochs on `{recipe.train}`, partly rewritten
in lower case, without punctuation, and with mentions, hashtags, links and emoji.

## Scores

F1 on `{recipe.dev}`, which guided its design:

{table}

## Limits

Posts are less like the treebank than its own development set is, so expect more errors on them,
and on dialects that the treebank lacks. It gives no morphological features.

## Sources and licences

{recipe.credit}"""


def refuse_foreign_folder(output: Path) -> None:
    """Before training, make sure that saving will overwrite nothing but a parser."""
    if (output / MANIFEST).exists():
        Manifest.read(output)
    elif output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise InputError(f"{output} exists and is not a parser; choose a new or empty folder")


def save_parser(
    output: Path,
    network: ParserNetwork,
    tokenizer: Tokenizer,
    passages: Passages,
    lemmas: Table,
    *,
    recipe: Recipe,
    dev: Sequence[ParsedPost],
) -> dict[str, dict[str, float]]:
    draft = output.with_name(f"{output.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    samples = [batch[0].ids for batch in passages.batches(0)]
    export(network, draft / NETWORK, samples=samples, outputs=OUTPUTS)
    tokenizer.save(str(draft / TOKENIZER), pretty=False)
    (draft / LEMMAS).write_text(json.dumps(lemmas, separators=(",", ":")), encoding="utf-8")
    Manifest(
        name=recipe.name,
        version=recipe.version,
        window=recipe.window,
        tags=passages.tags,
        relations=passages.relations,
    ).write(draft)

    parser = UDParser(draft)
    scores = {
        "given words": score_parses(dev, parser.reparse(dev)),
        "raw text": score_parses(dev, parser.parse(Post(post.text) for post in dev)),
    }
    card = _CARD.format(recipe=recipe, table=_table(scores))
    (draft / CARD).write_text(card, encoding="utf-8")
    output.mkdir(exist_ok=True)
    for name in _FILES:
        (draft / name).replace(output / name)
    draft.rmdir()
    return scores


def _table(scores: dict[str, dict[str, float]]) -> str:
    rows = [["input", *MEASURES], ["---"] * (len(MEASURES) + 1)]
    rows += [[name, *(f"{row[m]:.1f}" for m in MEASURES)] for name, row in scores.items()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
