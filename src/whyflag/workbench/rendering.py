"""Fills the templates, which escape every value, and gives the views their workspace."""

from functools import cache
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment

from whyflag.decision import NORMAL
from whyflag.report.controls import show_controls
from whyflag.report.numbers import counted
from whyflag.report.page import escaping_environment
from whyflag.rules.english import describe_pattern, describe_rule
from whyflag.rules.printer import format_pattern
from whyflag.workbench.drafts import seal
from whyflag.workbench.drawings import draw_pattern
from whyflag.workbench.workspace import State, Workspace


def _workspace(request: Request) -> Workspace:
    space: Workspace = request.app.state.startup.workspace()
    return space


Space = Annotated[Workspace, Depends(_workspace)]
# What an edit answers with, once it is on disk.
Done = dict[str, str]


def render(template: str, *, status: int = 200, **values: Any) -> HTMLResponse:
    text = _environment().get_template(template).render(**values)
    return HTMLResponse(text.encode(errors="replace"), status)


def page(template: str, space: Workspace, state: State, **values: Any) -> HTMLResponse:
    return render(template, space=space, state=state, **values)


def done(message: str) -> Done:
    return {"message": message}


def link(path: str, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{path}?{given}" if given else path


@cache
def _environment() -> Environment:
    environment = escaping_environment("whyflag.workbench")
    environment.globals |= {"link": link, "NORMAL": NORMAL}
    environment.filters |= {
        "counted": counted,
        "thousands": "{:,}".format,
        "percent": "{:.1%}".format,
        "plain": show_controls,
        "pattern": format_pattern,
        "drawing": draw_pattern,
        "seal": seal,
        "in_english": describe_rule,
        "pattern_in_english": describe_pattern,
    }
    return environment
