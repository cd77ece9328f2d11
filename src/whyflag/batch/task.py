"""What every worker of one scan does, whether it is a thread, a process or on another machine."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Self

from whyflag.batch.blocks import Block
from whyflag.batch.chunks import Chunk
from whyflag.batch.results import Tally
from whyflag.batch.scan import Checker, score_chunk
from whyflag.batch.spec import DetectorSpec, differences
from whyflag.errors import WhyflagError
from whyflag.report.formats import Format, ScanInfo, encoding_for

if TYPE_CHECKING:
    from whyflag.detector import Detector

_FAILED = b"!"


class WorkerError(WhyflagError):
    """A worker or a cluster that cannot do its share of a scan."""


@dataclass(frozen=True, slots=True)
class Task:
    fingerprint: dict[str, str]
    kind: Format
    info: ScanInfo

    def score(self, detector: Checker, chunk: Chunk) -> Block:
        results, tally = score_chunk(detector, chunk), Tally()
        tally.add(results)
        return Block(tally, encoding_for(self.kind).encode(results, self.info))

    def verify(self, spec: DetectorSpec, detector: "Detector", advice: str) -> None:
        """Refuse a worker's detector unless it is the one that the scan began with."""
        if differing := differences(self.fingerprint, spec.fingerprint(detector)):
            raise WorkerError(f"a worker differs from this scan in {differing}; {advice}")

    def pack(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        fields = json.loads(packed)
        return cls(fields["fingerprint"], Format(fields["kind"]), ScanInfo(**fields["info"]))


def reply(work: Callable[[], Block]) -> bytes:
    """A failure travels as a reply too, so that no worker logs the posts that it failed on."""
    try:
        return work().pack()
    except WhyflagError as error:
        problem = str(error)
    except Exception as error:
        problem = f"a worker failed ({type(error).__name__}: {error}); check its memory and disk"
    return _FAILED + problem.encode(errors="replace")


def read_reply(message: bytes) -> Block:
    if message.startswith(_FAILED):
        raise WorkerError(message.removeprefix(_FAILED).decode())
    return Block.unpack(message)
