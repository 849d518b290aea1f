"""Simulated reviewers and a lead, on a network that repeats and delays, with a ledger."""

import http.client
import json
import random
import threading
import time
from collections import Counter
from contextlib import closing, suppress

RETRYABLE = (429, 503)


class Ledger:
    def __init__(self):
        self.answers = {}
        self.created = Counter()
        self.troubles = Counter()
        self.surprises = []
        self.lock = threading.Lock()

    def count(self, counter, key):
        with self.lock:
            counter[key] += 1


class Client:
    def __init__(self, port, token, project, ledger, seed):
        self.port, self.project, self.ledger = port, f"projects/{project}/", ledger
        self.headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
        self.rng = random.Random(seed)
        self.connection = self.connect()

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def call(self, method, address, body=None, *, expect=(200,), headers=None):
        """Sends until there is an answer that is not a retryable error."""
        content = (
            body if isinstance(body, bytes) else json.dumps(body).encode() * (body is not None)
        )
        deadline = time.monotonic() + 300
        while time.monotonic() < deadline:
            try:
                status, reply = self.send(self.connection, method, address, content, headers)
            except (OSError, http.client.HTTPException) as error:
                self.connection.close()
                status, reply = type(error).__name__, None
            if status in expect:
                return status, reply
            assert isinstance(status, str) or status in RETRYABLE, (method, address, status, reply)
            self.ledger.count(self.ledger.troubles, status)
            time.sleep(self.rng.uniform(0.2, 0.8))
        raise TimeoutError(f"{method} {address} got no answer for five minutes")

    def send(self, connection, method, address, content, headers=None, delay=0):
        def slowly():
            time.sleep(delay)
            yield content

        own = self.headers | (headers or {}) | {"Content-Length": str(len(content))}
        connection.request(method, f"/api/v1/{address}", slowly() if delay else content, own)
        response = connection.getresponse()
        text = response.read()
        is_json = response.headers.get("Content-Type") == "application/json"
        return response.status, json.loads(text) if text and is_json else text


class Reviewer(Client):
    def work(self, name, queue, has_ended):
        copies = []
        while not has_ended.is_set():
            status, task = self.call(
                "POST", f"{self.project}next/?queue={queue}", expect=(200, 204)
            )
            if status == 204 or queue == "expert":
                has_ended.wait(0.5)
            if status == 204:
                continue
            number, fields = task["assignment"], task["data"]
            assert number not in self.ledger.answers, f"{number} was handed out after its answer"
            if queue == "review" and self.rng.random() < 0.02:
                self.call("POST", f"assignments/{number}/skip/", {})
                continue
            is_scam = (fields["x"] > 0) != (self.rng.random() < 0.15)
            body = {"label": "scam" if is_scam else "ok"}
            if self.rng.random() < 0.08:
                delay = self.rng.choice([0, 0, 0.05, 2])
                copies.append(threading.Thread(target=self.repeat, args=[number, body, delay]))
                copies[-1].start()
            status, _ = self.call("POST", f"assignments/{number}/review/", body, expect=(200, 201))
            self.ledger.count(self.ledger.created, (number, status))
            self.ledger.answers[number] = (name, fields["about"].split()[-1], body["label"])
        for copy in copies:
            copy.join()

    def repeat(self, number, body, delay):
        """The same request on another connection, at once or with its body held back."""
        address, content = f"assignments/{number}/review/", json.dumps(body).encode()
        self.ledger.count(self.ledger.troubles, "delayed" if delay else "repeated")
        with suppress(OSError, http.client.HTTPException), closing(self.connect()) as connection:
            status, reply = self.send(connection, "POST", address, content, delay=delay)
            self.ledger.count(self.ledger.created, (number, status))
            if status not in (200, 201, *RETRYABLE):
                self.ledger.surprises.append((address, status, reply))


class Lead(Client):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.made = 0
        self.imports = []

    def new_rows(self, count):
        numbers = range(self.made, self.made + count)
        self.made += count
        return [
            {"id": f"i{n}", "about": f"the item i{n}", "x": round(self.rng.gauss(0, 1), 3)}
            for n in numbers
        ]

    def work(self, has_ended):
        while not has_ended.wait(self.rng.uniform(2, 8)):
            if self.rng.random() < 0.2:
                self.call("POST", f"{self.project}runs/", expect=(202,))
            self.upload(self.new_rows(40))

    def upload(self, rows):
        labeled = [row | {"label": "scam" if row["x"] > 0 else "ok"} for row in rows[::4]]
        content = json.dumps(labeled + [row for n, row in enumerate(rows) if n % 4])
        parts = {'name="file"; filename="a.json"': content, 'name="label_column"': "label"}
        body = "".join(
            f"--part\r\nContent-Disposition: form-data; {name}\r\n\r\n{value}\r\n"
            for name, value in parts.items()
        )
        kind = {"Content-Type": "multipart/form-data; boundary=part"}
        address = f"{self.project}imports/"
        _, entry = self.call(
            "POST", address, f"{body}--part--".encode(), expect=(202,), headers=kind
        )
        self.imports.append(entry["id"])

    def get(self, address):
        return self.call("GET", self.project + address)[1]

    def all(self, address):
        page = self.get(f"{address}?limit=1000")
        results = page["results"]
        while page["next"]:
            page = self.get(page["next"].partition(self.project)[2])
            results += page["results"]
        return results
