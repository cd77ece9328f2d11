"""A scored chunk in the output's format, as workers send it and as parts keep it."""

import json
import struct
import zlib
from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from typing import IO, Self

from whyflag.batch.results import Tally

_HEAD = struct.Struct("!QI")  # a frame's length and checksum
_READ_BYTES = 1 << 24


@dataclass(frozen=True, slots=True)
class Block:
    tally: Tally = field(default_factory=Tally)
    content: bytes = b""

    def pack(self) -> bytes:
        counts = asdict(replace(self.tally, labels=Counter())) | {"labels": self.tally.labels}
        return json.dumps(counts).encode() + b"\n" + self.content

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        head, _, content = packed.partition(b"\n")
        counts = json.loads(head)
        return cls(Tally(Counter(counts.pop("labels")), **counts), content)


def frame(message: bytes) -> bytes:
    return _HEAD.pack(len(message), zlib.crc32(message)) + message


def read_frame(stream: IO[bytes]) -> bytes | None:
    """The next message. None at the end, and for one that is cut short or damaged."""
    if len(head := stream.read(_HEAD.size)) < _HEAD.size:
        return None
    size, checksum = _HEAD.unpack(head)
    message = bytearray()
    # Bit by bit, since a damaged length could be any number.
    while more := stream.read(min(size - len(message), _READ_BYTES)):
        message += more
    return bytes(message) if size and zlib.crc32(message) == checksum else None
