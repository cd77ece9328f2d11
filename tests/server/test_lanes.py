import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from whyflag import Detector
from whyflag.server.lanes import Lane
from whyflag.server.limits import Limits
from whyflag.server.refusal import Refusal


class Work:
    """Doubles numbers. Its first call lasts until `release`."""

    def __init__(self):
        self.calls = []
        self.entered, self.release = threading.Event(), threading.Event()

    def __call__(self, items):
        self.calls.append(items)
        self.entered.set()
        self.release.wait(60)
        return [2 * item for item in items]


def behind_a_running_job(items, *, capacity=100, patience=60, cancel=None):
    work, lane = Work(), Lane("test", threads=1, capacity=capacity, patience=patience)

    async def scenario():
        tasks = [asyncio.create_task(lane.run(work, [0], [10]))]
        await asyncio.to_thread(work.entered.wait)
        for item in items:
            tasks.append(asyncio.create_task(lane.run(work, [item], [10])))
            await asyncio.sleep(0.02)
        if cancel is not None:
            tasks[cancel].cancel()
            await asyncio.sleep(0.02)
        work.release.set()
        return await asyncio.gather(*tasks, return_exceptions=True)

    outcomes = asyncio.run(scenario())
    lane.close()
    assert lane.held == 0
    return outcomes, work.calls


def test_what_waits_is_run_as_one_batch():
    assert behind_a_running_job([1, 2, 3]) == ([[0], [2], [4], [6]], [[0], [1, 2, 3]])


def test_a_fault_fails_only_its_own_request():
    (_, before, failed, after), _ = behind_a_running_job([1, None, 3])
    assert (before, type(failed), after) == ([2], TypeError, [6])


def test_a_cancelled_request_is_not_run():
    assert behind_a_running_job([1, 2], cancel=1)[1] == [[0], [2]]


@pytest.mark.parametrize("limit", [{"capacity": 20}, {"patience": 0}])
def test_a_full_or_slow_lane_refuses(limit):
    (_, taken, refused), _ = behind_a_running_job([1, 2], **limit)
    assert taken == [2] and isinstance(refused, Refusal) and refused.code == 429


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/check", {"text": "hold " * 50_000}),
        ("/v1/check", {"texts": ["hold"] * 1000}),
        ("/v1/explain", {"text": "hold on to all of these words", "method": "lime"}),
    ],
    ids=["long post", "many posts", "explanation"],
)
def test_costly_work_stalls_no_other_and_its_queue_is_bounded(serve, held, wait_until, path, body):
    client = serve(Detector.load(held), limits=Limits(backlog=0))
    with ThreadPoolExecutor() as pool:
        costly = pool.submit(client.post, path, body)
        wait_until(held.entered.is_set)
        others = [client.check("Hi"), client.analyze("Hi " * 6000), client.get("/healthz")]
        refused = client.post(path, body)
        assert not costly.done()
        held.release.set()
    assert [reply.status for reply in others] == [200, 200, 200]
    assert refused.status == 429 and int(refused.headers["Retry-After"]) > 0
    assert costly.result().status == client.post(path, body).status == 200
