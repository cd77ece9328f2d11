"""A job of several chunks whose model is one rule, so that it takes a moment."""

import json
from types import SimpleNamespace

import pytest

from whyflag.batch.job import scan_files

ROWS = 1000
RULE = 'version = 1\n[[rule]]\nname = "rude"\nlabel = "offensive"\nmatch = ["(a / {})"]\n'


class Stop(Exception):
    pass


@pytest.fixture
def job(tmp_path):
    posts, rule = tmp_path / "posts.jsonl", tmp_path / "rude.toml"
    texts = (
        n if n % 200 == 5 else f"post {n}, you {'dear' if n % 3 else 'fool'} é" for n in range(ROWS)
    )
    # Large enough on disk that a scan starts a second worker at once.
    posts.write_text("".join(json.dumps({"text": text, "x": "." * 99}) + "\n" for text in texts))
    rule.write_text(RULE.format("fool"))

    def scan(output, source=posts, **options):
        return scan_files(source, output, **{"model": rule, "workers": 1} | options)

    def stop_half_way(output, source=posts, **options):
        def stop(tally):
            if tally.rows >= ROWS // 2:
                raise Stop

        with pytest.raises(Stop):
            scan(output, source, progress=stop, **options)

    def expected(suffix=".jsonl", **options):
        """What one process writes, undisturbed."""
        scan(output := tmp_path / f".expected{suffix}", **options)
        return output.read_bytes()

    return SimpleNamespace(
        rows=ROWS, posts=posts, rule=rule, scan=scan, stop_half_way=stop_half_way, expected=expected
    )
