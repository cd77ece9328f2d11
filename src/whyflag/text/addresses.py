"""Links and mentions, which decide nothing. These are sources for `regex`, with no groups."""

_HOST = r"(?<![._-])(?:[\w-]{1,63}+\.){1,3}"
_COMMON_ENDING = r"(?:com|org|net|edu|gov|io|ly|co\.uk)\b"

LINK = "|".join(
    [
        r"""(?i:https?://|www\.)[^\s<>"]++""",
        r"(?<![.+_-])[\w.+-]{1,64}+@(?:[\w-]{1,63}+\.){1,4}[a-z]{2,6}\b",
        rf"{_HOST}{_COMMON_ENDING}(?:/\S*+)?",
        # With a rarer ending it takes a path to tell a host from words that are joined by dots.
        rf"{_HOST}(?:[a-z]{{2}}|app|dev|info|news|social|xyz)/\S++",
    ]
)
# `<user>` and `<url>` stand in for both in corpora, and `<@123>` is Discord's.
MENTION = r"(?:@|\bu/)\w++(?:[.@-]\w++){0,3}|<(?:user|url)>|<@[!&]?\d++>"
