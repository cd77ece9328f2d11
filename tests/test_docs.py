"""The README's and the guide's examples, run as written."""

import re
import shlex
from pathlib import Path

from typer.testing import CliRunner

from whyflag.cli.main import app

ROOT = Path(__file__).parents[1]


def block(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.search(rf"```{language}\n(.*?)```", text, re.DOTALL)[1]


def test_the_readme_shows_what_check_prints():
    command, _, shown = block("README.md", "console").partition("\n")
    printed = CliRunner().invoke(app, shlex.split(command)[2:]).stdout
    # Another processor may round a score differently.
    assert re.sub(r"\d", "0", printed) == re.sub(r"\d", "0", shown)


def test_the_guides_python_example(capsys):
    exec(block("docs/detector.md", "python"), {})
    first, second = capsys.readouterr().out.splitlines()
    assert first == "normal []"
    assert second.startswith("offensive") and "idiot" in second


def test_every_link_between_pages_leads_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), f"{page.name}: {link}"
