"""What every page offers: undo, the exports, and word of changes made elsewhere."""

import json
import sys
from collections.abc import Sequence
from logging.handlers import BufferingHandler
from typing import Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel

from whyflag.errors import InputError
from whyflag.rules import potato_export
from whyflag.rules.files import FORMATS
from whyflag.workbench.export import format_csv, format_jsonl, labelled_posts
from whyflag.workbench.rendering import Done, Space, done

router = APIRouter()


class StepId(BaseModel):
    step: str


@router.get("/api/status")
def status(space: Space) -> dict[str, str]:
    return {"revision": space.state().revision, "problem": space.problem}


@router.post("/api/undo")
def undo(form: StepId, space: Space) -> Done:
    with space.editing():
        return done(f"Undone: {space.history.undo(form.step).description}")


@router.post("/api/redo")
def redo(form: StepId, space: Space) -> Done:
    with space.editing():
        return done(f"Redone: {space.history.redo(form.step).description}")


@router.get("/export/potato.{kind}")
def export_rules(kind: Literal["json", "tsv"], space: Space) -> Response:
    # What POTATO will read differently is logged, and the page must say it too.
    warnings = BufferingHandler(sys.maxsize)
    potato_export.logger.addHandler(warnings)
    try:
        text = FORMATS[f".{kind}"].write(space.state().rules)
    finally:
        potato_export.logger.removeHandler(warnings)
    return _download(text, f"potato.{kind}", [each.getMessage() for each in warnings.buffer[:3]])


@router.get("/export/labels.{kind}")
def export_labels(kind: Literal["csv", "jsonl"], space: Space, proposed: bool = True) -> Response:
    records = list(labelled_posts(space, space.state(), proposed=proposed))
    if not records:
        raise InputError("No post has a label yet; give some under Label.")
    return _download(
        format_csv(records) if kind == "csv" else format_jsonl(records), f"labels.{kind}"
    )


def _download(text: str, name: str, warnings: Sequence[str] = ()) -> Response:
    headers = {
        "Content-Disposition": f'attachment; filename="{name}"',
        "Whyflag-Warnings": json.dumps([each[:300] for each in warnings]),
    }
    return Response(text.encode(errors="replace"), 200, headers, "application/octet-stream")
