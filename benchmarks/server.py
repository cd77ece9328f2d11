"""`whyflag serve` beside the library: rate, latency, and with --soak its errors and memory.

    WHYFLAG_DATA=... python benchmarks/server.py [--posts N] [--soak SECONDS]

Run it on an idle machine. The load generator shares the server's cores, so it writes ready-made
requests to bare sockets. Memory and processor time need Linux.
"""

import argparse
import asyncio
import json
import re
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing, contextmanager
from itertools import cycle, takewhile
from random import Random
from statistics import median, quantiles

from commands import WHYFLAG
from inputs import gab
from table import show

from whyflag import Detector

CONNECTIONS = 16
ANALYZE = "/v1alpha1/comments:analyze"
LENGTH = re.compile(rb"content-length: (\d+)")


def request(path, body=b"", method="POST"):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    head = f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    return head.encode() + body


def check(text):
    return request("/v1/check", {"text": text})


def analyze(text, attribute="TOXICITY"):
    body = {"comment": {"text": text}, "requestedAttributes": {attribute: {}}}
    return request(ANALYZE, {**body, "spanAnnotations": True})


@contextmanager
def running_server():
    """Gives the port of a `whyflag serve` with default settings."""
    with subprocess.Popen([WHYFLAG, "serve", "--port", "0"], stderr=subprocess.PIPE) as process:
        try:
            yield int(re.search(rb"127\.0\.0\.1:(\d+)", process.stderr.readline())[1])
        finally:
            process.terminate()


async def replies(port, requests):
    """Sends each request in turn on one connection, and yields its status, seconds and body."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    with closing(writer):
        for each in requests:
            began = time.perf_counter()
            writer.write(each)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(LENGTH.search(head)[1]))
            yield int(head[9:12]), time.perf_counter() - began, body


async def latencies(port, requests):
    found = [(status, seconds) async for status, seconds, _ in replies(port, requests)]
    if failed := [status for status, _ in found if status != 200]:
        sys.exit(f"requests failed: {Counter(failed)}")
    return [seconds for _, seconds in found]


async def metric(port, name):
    ((_, _, body),) = [each async for each in replies(port, [request("/metrics", method="GET")])]
    return float(re.search(rf"^{name} (\S+)", body.decode(), re.MULTILINE)[1])


def spread(seconds):
    p99 = quantiles(seconds, n=100, method="inclusive")[-1]
    return f"median {median(seconds) * 1e3:.1f} ms, p99 {p99 * 1e3:.0f} ms"


def until(done, requests):
    return takewhile(lambda _: not done(), requests)


def library_rate(texts):
    detector = Detector.load()
    list(detector.check_many(texts[-200:]))
    began, cpu = time.perf_counter(), time.process_time()
    rate = sum(1 for _ in detector.check_many(texts)) / (time.perf_counter() - began)
    each = (time.process_time() - cpu) / len(texts) * 1e3
    show("Detector.check_many", f"{rate:,.0f} posts a second, {each:.2f} ms of processor each")
    return rate


async def under_load(port, name, requests, library):
    shared = iter(requests)
    began, cpu = time.perf_counter(), await metric(port, "process_cpu_seconds_total")
    found = await asyncio.gather(*(latencies(port, shared) for _ in range(CONNECTIONS)))
    rate = len(requests) / (time.perf_counter() - began)
    each = (await metric(port, "process_cpu_seconds_total") - cpu) / len(requests) * 1e3
    show(
        f"{name}, {CONNECTIONS} connections",
        f"{rate:,.0f} posts a second ({rate / library:.0%}), {each:.2f} ms of processor each, "
        + spread([seconds for some in found for seconds in some]),
    )


async def measure(port, texts, others):
    idle = [check(text) for text in others[: min(300, len(texts))]]
    show("One request at a time", spread(await latencies(port, idle)))
    library = library_rate(texts)
    await under_load(port, "/v1/check", [check(text) for text in texts], library)
    await under_load(port, "comments:analyze", [analyze(text) for text in texts], library)
    long = " ".join(others)[: min(900_000, 100 * len(texts))]
    lime = request("/v1/explain", {"text": long[:300], "method": "lime"})
    for name, costly in [(f"a post of {len(long):,} characters", check(long)), ("LIME", lime)]:
        task = asyncio.create_task(latencies(port, [costly]))
        beside = await latencies(port, until(task.done, cycle(idle)))
        show(f"One request beside {name}", f"{spread(beside)}, slowest {max(beside) * 1e3:.0f} ms")
        show("  which itself took", f"{(await task)[0]:.1f} s")


def mixed_load(texts, seed):
    """Endless requests: four in five are single posts, and one in seven is at fault."""
    random = Random(seed)

    def post():
        # A new word each time, so that a cache without a bound would show.
        return f"{random.choice(texts)} {random.getrandbits(32):x}"

    def posts(count):
        return random.choices(texts, k=count)

    kinds = [
        (5000, lambda: check(post())),
        (3000, lambda: analyze(post())),
        (200, lambda: analyze(random.choice(["", "😀" * 50, "\ud800\x00", "Привет"]))),
        (100, lambda: request("/v1/check", {"texts": posts(30)})),
        (100, lambda: request("/v1/explain", {"text": post()})),
        (5, lambda: request("/v1/explain", {"text": post(), "method": "lime", "samples": 200})),
        (20, lambda: check(" ".join(posts(100)))),
        (0.2, lambda: check(" ".join(posts(9000))[:900_000])),
        (100, lambda: request("/healthz", method="GET")),
        (400, lambda: request("/v1/check", json.dumps({"text": post()}).encode()[:-2])),
        (400, lambda: request(ANALYZE, random.randbytes(200))),
        (100, lambda: request("/v1/check", b"[" * 5000)),
        (100, lambda: request("/batch", random.randbytes(200))),
        (100, lambda: request(f"/{random.getrandbits(32)}")),
        (200, lambda: analyze(post(), "THREAT")),
        (50, lambda: request("/v1/check", {"texts": ["a"] * 2000})),
        (30, lambda: request("/v1/explain", {"text": "word " * 2000, "method": "shapley"})),
        (20, lambda: check("a" * 1_100_000)),
        (10, lambda: request("/v1/check", b" " * 9_000_000)),
    ]
    weights, makers = zip(*kinds, strict=True)
    while True:
        yield random.choices(makers, weights)[0]()


async def soak(port, texts, seconds):
    statuses, memory = Counter(), []
    end = time.monotonic() + seconds

    async def connection(seed):
        requests = until(lambda: time.monotonic() > end, mixed_load(texts, seed))
        async for status, _, _ in replies(port, requests):
            statuses[status] += 1

    load = asyncio.gather(*map(connection, range(CONNECTIONS)))
    while time.monotonic() < end:
        memory.append(await metric(port, "process_resident_memory_bytes") / 2**20)
        await asyncio.sleep(min(1, seconds / 50))
    await load
    show(f"{seconds} s of mixed load, by status", dict(sorted(statuses.items())))
    show("Server errors", sum(count for status, count in statuses.items() if status >= 500))
    fifths = [memory[len(memory) * n // 5 : len(memory) * (n + 1) // 5] for n in range(5)]
    show("Median memory in each fifth, MB", [round(median(fifth)) for fifth in fifths])
    show("Peak memory, MB", round(max(memory)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=10_000, help="for each rate")
    parser.add_argument("--soak", type=int, metavar="SECONDS", help="run only the mixed load")
    options = parser.parse_args()
    texts = gab()
    with running_server() as port:
        if options.soak:
            asyncio.run(soak(port, texts, options.soak))
        else:
            asyncio.run(measure(port, texts[: options.posts], texts[-10_000:]))


if __name__ == "__main__":
    main()
