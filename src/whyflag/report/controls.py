"""Makes control characters visible, so that a post cannot give orders to a terminal."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202d\u202e]|\r(?!\n)")


def show_controls(text: str) -> str:
    """Swap each control character for its picture (␛), one for one, so that spans still hold.

    Tabs and line breaks stay.
    """
    return _CONTROL.sub(lambda c: chr(0x2400 + ord(c[0])) if c[0] < " " else "\ufffd", text)
