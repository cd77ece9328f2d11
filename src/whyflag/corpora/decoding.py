"""Bytes to lines of text, as they arrive, so that neither a big file nor a slow pipe is awaited."""

import codecs
import logging
import re
from collections.abc import Iterable, Iterator
from io import BufferedIOBase

from charset_normalizer import from_bytes

logger = logging.getLogger(__name__)

# Room for a 1 MB post written wholly in JSON escapes, and for the columns beside it.
MAX_ROW_CHARS = 16_000_000

_BLOCK_BYTES = 1 << 16
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# What tells the encodings apart: a byte-order mark, or the first line that goes beyond ASCII.
_SAMPLE = re.compile(rb"\A\xff\xfe|\A\xfe\xff|[\x80-\xff][^\r\n]*")
_LONE_CR_FIRST = re.compile(r"[^\r\n]*\r+[^\r\n]")
# Four different accented letters in a row, which are a word of another alphabet.
_ACCENTED_RUN = re.compile("[\xc0-\xff]{4,}")

# Undecodable bytes become a lone surrogate, which fails the one row that holds it.
_MARK = "whyflag.mark"
codecs.register_error(_MARK, lambda error: ("\udcff", error.end))


def decode(stream: BufferedIOBase) -> Iterator[str]:
    """Yield the text of a stream in blocks."""
    while (block := stream.read1(_BLOCK_BYTES)).isascii():
        if not block:
            return
        yield block.decode("ascii")
    if not block.endswith((b"\n", b"\n\0")):
        block += stream.readline(MAX_ROW_CHARS)
    encoding = _encoding(_SAMPLE.findall(block)[0])
    if encoding == "cp1252":
        yield from _decode_windows(block, stream)
        return
    decoder = codecs.getincrementaldecoder(encoding)(_MARK)
    yield decoder.decode(block).removeprefix("\ufeff")
    while block := stream.read1(_BLOCK_BYTES):
        yield decoder.decode(block)
    yield decoder.decode(b"", final=True)


def _decode_windows(block: bytes, stream: BufferedIOBase) -> Iterator[str]:
    """Windows-1252, line by line, since rows in UTF-8 may have been added to such a file."""
    warned = False
    while block:
        if not block.endswith(b"\n"):
            block += stream.readline(MAX_ROW_CHARS)
        text = "".join(map(_decode_line, block.splitlines(keepends=True)))
        if not warned and any(len(set(run)) >= 4 for run in _ACCENTED_RUN.findall(text)):
            warned = True
            logger.warning(
                "the text is read as Windows-1252, but looks like another alphabet's encoding, "
                "such as Windows-1251; if so it is garbled: save the file as UTF-8"
            )
        yield text
        block = stream.read1(_BLOCK_BYTES)


def _decode_line(line: bytes) -> str:
    try:
        return line.decode("utf-8-sig")
    except UnicodeDecodeError:
        return line.decode("cp1252", _MARK)


def _encoding(sample: bytes) -> str:
    # Emoji and disguised spelling look like noise to the library, so its ranking is not used.
    matches = from_bytes(
        sample, cp_isolation=_ENCODINGS, threshold=float("inf"), preemptive_behaviour=False
    )
    fitting = [name for match in matches for name in match.could_be_from_charset]
    return min(fitting, key=_ENCODINGS.index, default="utf_8")


def split_lines(blocks: Iterable[str]) -> Iterator[str]:
    """Yield lines with their endings. A line is cut short soon after `MAX_ROW_CHARS`."""
    ending = ""
    pending = ""
    for block in blocks:
        # The first line decides, so that a stray CR inside a later post does not split it.
        if not ending and _LONE_CR_FIRST.match(pending[-1:] + block):
            ending, block, pending = "\r", pending + block, ""
        elif not ending and "\n" in block:
            ending = "\n"
        *whole, rest = block.split(ending or "\n")
        for line in whole:
            yield pending + line + ending
            pending = ""
        if len(pending) <= MAX_ROW_CHARS:
            pending += rest
    if pending:
        yield pending
