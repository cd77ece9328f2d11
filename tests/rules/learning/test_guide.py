"""The example in docs/learning.md, run as written."""

import re
from pathlib import Path

GUIDE = (Path(__file__).parents[3] / "docs" / "learning.md").read_text(encoding="utf-8")


def test_the_python_example():
    names = {}
    exec(re.search(r"```python\n(.*?)```", GUIDE, re.DOTALL)[1], names)
    assert names["best"].rule.name == "rude-01"
