"""What the routes share: the detector, its lanes, the limits, the key and the metrics."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial

from whyflag.decision import Decision
from whyflag.detector import Detector
from whyflag.errors import InputError
from whyflag.server.access import Access
from whyflag.server.lanes import Lane, Outcome
from whyflag.server.limits import Limits
from whyflag.server.log import SparseLog
from whyflag.server.metrics import Metrics
from whyflag.server.refusal import Refusal
from whyflag.server.reloading import LiveDetector
from whyflag.text.post import MAX_POST_BYTES, Post

# The cost of a post is its length in bytes, and this much for being a post at all.
POST_COST = 64
SHORT_COST = 2500
MEDIUM_COST = 32_000


def size_of(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="surrogatepass"))


class Service:
    def __init__(
        self, detector: Detector, *, key: str | None, threads: int, limits: Limits
    ) -> None:
        self.limits = limits
        self.access = Access(key)
        self.metrics = Metrics()
        self.log = SparseLog()
        self.live = LiveDetector(detector, self.metrics)
        self._lanes: list[Lane] = []
        # A thread reads some 100 kB of posts a second.
        # Short posts often wait for Python's lock, and a spare thread keeps the cores busy then.
        self._short = self._lane("short", threads + 1, each=128_000, patience=1)
        self._medium = self._lane("medium", threads, each=400_000, patience=3)
        self._long = self._lane("long", threads, each=2_000_000, patience=10)
        # Setting a method up can load a network, which must not happen among the short posts.
        self._pricing = self._lane("pricing", 1, each=1_000_000, patience=3)
        self._explain = self._lane("explain", max(1, threads // 2), each=3_000_000, patience=10)

    @contextmanager
    def running(self) -> Iterator[None]:
        with ExitStack() as stack:
            for lane in self._lanes:
                stack.callback(lane.close)
            stack.enter_context(self.live.watching())
            yield

    async def check(self, posts: Sequence[Post]) -> list[Decision | InputError]:
        """The library's outcome for each post."""
        return await self.judge(self._check, posts)

    async def judge(
        self, work: Callable[[list[Post]], Sequence[Outcome]], posts: Sequence[Post]
    ) -> list[Outcome]:
        """Run `work` in the lane that suits the size of the whole request."""
        # The detector refuses an oversized post unread.
        sizes = [size if (size := size_of(post.text)) <= MAX_POST_BYTES else 0 for post in posts]
        if sum(sizes) > (most := self.limits.text_bytes_a_request):
            raise Refusal(
                413, f"the posts hold {sum(sizes):,} bytes, and the limit is {most:,}; send fewer"
            )
        costs = [size + POST_COST for size in sizes]
        cost = sum(costs)
        lane = self._short if cost <= SHORT_COST else self._medium
        return await (lane if cost <= MEDIUM_COST else self._long).run(work, posts, costs)

    async def price(self, work: Callable[[], Outcome], size: int) -> Outcome:
        return await _alone(self._pricing, work, size + POST_COST)

    async def explain(self, work: Callable[[], Outcome], cost: int) -> Outcome:
        return await _alone(self._short if cost <= SHORT_COST else self._explain, work, cost)

    def count(self, decision: Decision) -> None:
        self.metrics.decisions.labels(decision.label).inc()
        for warning in decision.warnings:
            self.metrics.warnings.labels(warning).inc()

    def _check(self, posts: list[Post]) -> list[Decision | InputError]:
        outcomes = list(self.live.detector.check_each(posts))
        for outcome in outcomes:
            if isinstance(outcome, Decision):
                self.count(outcome)
        return outcomes

    def _lane(self, name: str, threads: int, *, each: int, patience: int) -> Lane:
        capacity = threads * each * self.limits.backlog
        lane = Lane(name, threads=threads, capacity=capacity, patience=patience)
        self.metrics.backlog.labels(name).set_function(partial(getattr, lane, "held"))
        self._lanes.append(lane)
        return lane


async def _alone(lane: Lane, work: Callable[[], Outcome], cost: int) -> Outcome:
    (outcome,) = await lane.run(lambda _: [work()], [None], [cost])
    return outcome
