"""`whyflag workbench`."""

import getpass
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from whyflag.cli.options import CorpusOptions, takes_corpus_options
from whyflag.cli.rules import ParserName, say
from whyflag.errors import InputError

_CORPUS_HELP = (
    "Posts with or without labels, a file of graphs, or a public corpus's name. "
    "Leave it out for an example."
)
_RULES_HELP = "The rule file, which is created if there is none. By default rules.toml."
_PORT_HELP = "By default 8765, or any free port if that is taken."
_MODEL_HELP = "The model that Try compares the rules with."
_HOLD_OUT_HELP = "The share of posts kept for validation, if the corpus names none."


@takes_corpus_options
def workbench(
    corpus: Annotated[str | None, typer.Argument(metavar="[CORPUS]", help=_CORPUS_HELP)] = None,
    rules: Annotated[Path | None, typer.Option(metavar="FILE", help=_RULES_HELP)] = None,
    port: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=65535, help=_PORT_HELP)
    ] = None,
    browser: Annotated[bool, typer.Option(help="Whether to open a browser.")] = True,
    annotator: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who gives labels. By default your login.")
    ] = None,
    hold_out: Annotated[
        float, typer.Option(metavar="S", min=0, max=0.5, help=_HOLD_OUT_HELP)
    ] = 0.2,
    model: Annotated[str, typer.Option(metavar="M", help=_MODEL_HELP)] = "default",
    parser: ParserName = "default",
    *,
    reading: CorpusOptions,
) -> None:
    """Write and refine rules in the browser. It is served to this machine alone."""
    from whyflag.detector import Detector
    from whyflag.syntax.inputs import is_graph_file
    from whyflag.workbench import launch
    from whyflag.workbench.corpus import Corpus
    from whyflag.workbench.startup import Startup, without_collecting
    from whyflag.workbench.workspace import Files

    if model != "default" and not Detector.load(model).has_model:
        raise InputError(f"{model} holds rules; give it to --rules, and a model to --model")
    source = corpus or str(launch.EXAMPLE / "posts.csv")
    with without_collecting():
        if is_graph_file(source):
            posts = Corpus.of_graphs(Path(source), hold_out=hold_out)
        else:
            name = Path(source).name if corpus else "Example posts"
            posts = Corpus.of(name, reading.posts(source, unlabelled=True), hold_out=hold_out)
    with launch.listen(port) as listener:
        files = Files(rules or Path("rules.toml")) if corpus else launch.example_files(rules)
        say(f"The workbench is at {launch.address_of(listener)}")
        say(f"Rules are saved in {files.rules.path}", aside=True)
        startup = Startup(posts, files, parser=parser, model=model, annotator=annotator or _login())
        launch.serve(startup, listener, browser=browser and _has_desktop())


def _login() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "unknown"


def _has_desktop() -> bool:
    """Without one, Python would open a text browser in this very terminal."""
    has_display = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    return sys.stdout.isatty() and bool(has_display)
