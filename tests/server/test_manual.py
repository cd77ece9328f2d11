"""The examples in docs/serving.md and docs/perspective.md, run against `whyflag serve`."""

import json
import re
import shlex
from pathlib import Path

from whyflag.server.metrics import Metrics

DOCS = Path(__file__).parents[2] / "docs"
SERVING = (DOCS / "serving.md").read_text(encoding="utf-8")
MANUAL = SERVING + (DOCS / "perspective.md").read_text(encoding="utf-8")
SHOWN_URL = "http://127.0.0.1:8000"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def outline(value):
    """Keys, types and labels. Scores and evidence change when the model is trained again."""
    if isinstance(value, dict):
        return {k: v if k in ("label", "flagged") else outline(v) for k, v in value.items()}
    if isinstance(value, list):
        return [outline(item) for item in value[:1] if isinstance(item, dict)]
    return type(value)


def test_the_examples(command, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (rules := tmp_path / "rules.toml").write_text(blocks("toml")[0])
    _, client = command("--rules", rules)
    assert (len(blocks("console")), len(blocks("python"))) == (3, 2)
    for session in blocks("console"):
        typed, _, shown = session.partition("\n")
        *_, url, _, body = shlex.split(typed)
        reply = client.post(url.removeprefix(SHOWN_URL), body.encode())
        assert outline(reply.json) == outline(json.loads(shown))
    for program in blocks("python"):
        exec(program.replace(SHOWN_URL, client.url), {})


def test_every_metric_is_listed():
    names = {metric.name for metric in Metrics().registry.collect() if "whyflag" in metric.name}
    assert names == set(re.findall(r"^\| `(whyflag_\w+?)(?:_total)?`", SERVING, re.MULTILINE))
