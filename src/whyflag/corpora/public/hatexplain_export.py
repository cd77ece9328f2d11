"""Writes a target's 18 files, one for each voting, split and purity filter."""

import csv
import io
import json
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby, product
from pathlib import Path

from whyflag.corpora.corpus import SPLITS, LabelledPost, in_split, label_hatexplain
from whyflag.corpora.public.hatexplain import read_hatexplain
from whyflag.corpora.public.hatexplain_groups import PURITY, VOTING, GroupTask
from whyflag.decision import NORMAL
from whyflag.errors import InputError
from whyflag.report.destination import open_destination

_COLUMNS = ("id", "text", "label", "label_id", "split", "rationale", "rationale_id")


def export_target(task: GroupTask, folder: Path, *, overwrite: bool = False) -> list[Path]:
    """Write `{voting}_{split}_{purity}.tsv` for the task's target, strictness and marks."""
    paths = {key: folder / f"{'_'.join(key)}.tsv" for key in product(VOTING, SPLITS, PURITY)}
    # The names do not hold the target, so a second target would replace the first.
    if not overwrite and (taken := [path for path in paths.values() if path.exists()]):
        raise InputError(f"{taken[0]} exists; give each target its own folder, or add --overwrite")
    posts = list(read_hatexplain())
    task.check_target(posts)
    folder.mkdir(parents=True, exist_ok=True)
    for voting, purity in product(VOTING, PURITY):
        labelled = list(label_hatexplain(posts, replace(task, voting=voting, purity=purity)))
        for split in SPLITS:
            with open_destination(paths[voting, split, purity]) as stream:
                stream.write(_table(in_split(labelled, split)).encode())
    return list(paths.values())


def _table(posts: Iterable[LabelledPost]) -> str:
    table = io.StringIO()
    csv.writer(table, delimiter="\t", lineterminator="\n").writerows([_COLUMNS, *map(_row, posts)])
    return table.getvalue()


def _row(each: LabelledPost) -> tuple[object, ...]:
    text, words, marked = each.post.text, each.words or (), each.rationale or {}
    runs = (list(run) for is_marked, run in groupby(words, marked.__contains__) if is_marked)
    phrases = [text[run[0].start : run[-1].end] for run in runs]
    places = [at for at, word in enumerate(words) if word in marked]
    label = ("None", 0) if each.label == NORMAL else (each.label, 1)
    return each.post.id, text, *label, each.split, json.dumps(phrases, ensure_ascii=False), places
