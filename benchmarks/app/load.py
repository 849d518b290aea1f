"""Clients light enough to leave the cores to the server."""

import http.client
import json
import random
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple
from urllib.parse import urlsplit

PROJECT = "/api/v1/projects/p/"


class Client:
    def __init__(self, url: str, token: str) -> None:
        self._connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=3600)
        self._headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
        self.first_byte = 0.0

    def send(self, method: str, path: str, body: object = None) -> bytes:
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        started = time.perf_counter()
        self._connection.request(method, path, content, self._headers)
        reply = self._connection.getresponse()
        first = reply.read(1)
        self.first_byte = time.perf_counter() - started
        text = first + reply.read()
        assert reply.status < 300, (path, reply.status, text[:300])
        return text

    def call(self, method: str, path: str, body: object = None) -> Any:
        return json.loads(self.send(method, path, body) or "null")

    def close(self) -> None:
        self._connection.close()


class Load(NamedTuple):
    rate: float
    median: float
    p99: float
    slowest: float


def next_and_submit(client: Client, slug: str = "p") -> None:
    held = client.call("POST", f"/api/v1/projects/{slug}/next/")
    assert held, "The project has run out of open items."
    answer = {"label": held["choices"][0]}
    client.send("POST", f"/api/v1/assignments/{held['assignment']}/review/", answer)


def under_load(
    clients: Sequence[Client],
    cycle: Callable[[Client], None],
    goes_on: Callable[[int], bool],
    think: float = 0,
) -> Load:
    """`goes_on` gets the number of cycles so far. Any error ends the benchmark."""
    times: list[float] = []

    def work(client: Client) -> None:
        client.close()  # The server may have dropped an idle connection.
        time.sleep(random.random() * think)
        while goes_on(len(times)):
            started = time.perf_counter()
            cycle(client)
            times.append(time.perf_counter() - started)
            time.sleep(think)

    started = time.perf_counter()
    with ThreadPoolExecutor(len(clients)) as pool:
        list(pool.map(work, clients))
    seconds = time.perf_counter() - started
    times.sort()
    median, p99 = times[len(times) // 2], times[int(0.99 * len(times))]
    return Load(len(times) / seconds, median, p99, times[-1])
