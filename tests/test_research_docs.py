"""Every command and Python example of the researchers' pages, run in order.

Scores change when a model is trained again, so only the outline of what is shown is compared.
"""

import json
import re
import shlex
import shutil
from itertools import product
from pathlib import Path

import pytest
from typer.testing import CliRunner

from whyflag.cli.main import app
from whyflag.models.folder import find_model
from whyflag.studies.audit import probes

ROOT = Path(__file__).parents[1]
PAGES = ["tutorial-research", "explaining", "evaluating", "bias", "models", "corpora"]
RULES = 'version = 1\n[[rule]]\nname = "rude"\nlabel = "Women"\nmatch = "stupid"\n'
CASES = "functionality,test_case,label_gold\nplain,I hate women.,hateful\n"


def run(command):
    program, *arguments = shlex.split(command, comments=True)
    if program == "cp":
        for source in arguments[:-1]:
            shutil.copy(ROOT / source, arguments[-1])
        return ""
    assert program == "whyflag"
    if arguments[:2] == ["data", "fetch"]:
        arguments.append("--help")  # tests are offline
    if "--epochs" in arguments:
        arguments += ["--epochs", "1"]
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    # Whether the model passes an audit's bound is no matter here.
    assert done.exit_code in ((0, 1) if "--fail-above" in arguments else (0,)), command
    return done.stdout


def outline(text):
    """Each line's first word."""
    return re.findall(r"(?m)^[^\w\n]*([A-Za-z][\w.]*)", text)


def write_hatexplain(folder):
    posts, splits = {}, {"train": [], "val": [], "test": []}
    for split, (word, label) in product(splits, [("stupid", "hatespeech"), ("welcome", "normal")]):
        harmful = label != "normal"
        splits[split].append(name := f"{split}_{word}")
        posts[name] = {
            "post_id": name,
            "post_tokens": ["women", "are", word],
            "annotators": [{"label": label, "target": ["Women" if harmful else "None"]}] * 3,
            "rationales": [[1, 0, 1]] * 3 * harmful,
        }
    folder.mkdir(parents=True)
    (folder / "dataset.json").write_text(json.dumps(posts))
    (folder / "post_id_divisions.json").write_text(json.dumps(splits))


@pytest.fixture(autouse=True)
def what_the_pages_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("WHYFLAG_DATA", str(tmp_path / "data"))
    write_hatexplain(tmp_path / "data" / "hatexplain")
    said = [("Foreigners are lazy.", "hate"), ("Foreigners are here.", "ok"), ("Hello.", "ok")]
    said += [("Foreigners are pests.", "hate"), ("A fine day.", "ok"), ("Good bread.", "ok")]
    rows = [f"{text},{label},{split}" for (text, label), split in product(said, ["train", "val"])]
    for name in ("posts.csv", "labelled.csv"):
        Path(name).write_text("\n".join(["text,label,split", *rows]))
    for name, text in {"women.toml": RULES, "my-rules.toml": RULES, "cases.csv": CASES}.items():
        Path(name).write_text(text)
    Path("my-model").symlink_to(find_model("default"))
    run("whyflag train posts.csv -o plain-model --kind bag-of-words")
    # A folder of that name is opened in place of the hub's model.
    for name in ("debiased-model", "unitary/toxic-bert"):
        shutil.copytree("plain-model", name)

    audit = "whyflag.studies.audit.audit"
    monkeypatch.setattr(f"{audit}.RANKED_WORDS", 3)
    monkeypatch.setattr(f"{audit}.identities", lambda terms: probes.identities(terms or ["women"]))
    monkeypatch.setattr(f"{audit}.name_probes", lambda: probes.name_probes()[::20])


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run_and_print_what_is_shown(page):
    text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    blocks = re.findall(r"(?ms)^```(sh|console|python)\n(.*?)^```", text)
    assert blocks
    for language, block in blocks:
        if language == "python":
            exec(block, {})
        elif language == "sh":
            for command in block.splitlines():
                run(command)
        else:
            command, _, shown = block.removeprefix("$ ").partition("\n")
            printed = iter(outline(run(command)))
            assert all(word in printed for word in outline(shown)), command
