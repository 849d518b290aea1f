"""Generated texts with simulated reviewers. Another seed gives other words and other answers."""

import csv
import json
import random
import string
from itertools import accumulate
from pathlib import Path

CLASSES = ("ok", "scam")
REVIEWERS = 20
RARE_WORD = "zyzzyvas"


class Texts:
    def __init__(self, seed: int) -> None:
        self._rng = rng = random.Random(seed)
        self.words = [
            "".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 9))) for _ in range(30_000)
        ]
        self._weights = list(accumulate(1 / rank for rank in range(1, len(self.words) + 1)))

    def item(self) -> tuple[str, str]:
        """A text, and its class."""
        rng, is_scam = self._rng, self._rng.random() < 0.3
        telling = self.words[1000 + 200 * is_scam : 1200 + 200 * is_scam]
        words = rng.choices(self.words, cum_weights=self._weights, k=11) + rng.choices(telling, k=2)
        return " ".join(words), CLASSES[is_scam]

    def answers(self, truth: str, *, breaks_ties: bool) -> list[tuple[int, str]]:
        rng = self._rng
        people = rng.sample(range(REVIEWERS), 3)
        answers = [(each, truth if rng.random() < 0.8 else rng.choice(CLASSES)) for each in people]
        return answers if breaks_ties and answers[0][1] != answers[1][1] else answers[:2]


def write_project(folder: Path, texts: Texts, count: int) -> None:
    """items.csv, and in reviews.csv all the reviews that nine tenths of them need."""
    with (folder / "items.csv").open("w") as one, (folder / "reviews.csv").open("w") as other:
        items, reviews = csv.writer(one), csv.writer(other)
        items.writerow(["id", "text"])
        reviews.writerow(["item_id", "reviewer", "label"])
        for n in range(count):
            text, truth = texts.item()
            items.writerow([f"t{n}", f"{text} {RARE_WORD}" if n == count - 7 else text])
            if n % 10:
                answers = texts.answers(truth, breaks_ties=True)
                reviews.writerows((f"t{n}", f"simulated-{who}", label) for who, label in answers)


def as_tasks(texts: Texts, count: int, reviewers: list[int] | None) -> bytes:
    """As Label Studio imports them, with two reviews each if there are reviewers."""

    def task(n: int) -> dict[str, object]:
        text, truth = texts.item()
        data = {"data": {"id": f"t{n}", "text": text}}
        if not reviewers:
            return data
        answers = texts.answers(truth, breaks_ties=False)
        annotations = [
            {"completed_by": reviewers[(n + at) % len(reviewers)], "result": choice_of(label)}
            for at, (_, label) in enumerate(answers)
        ]
        return data | {"annotations": annotations}

    return json.dumps(list(map(task, range(count)))).encode()


def choice_of(label: str) -> list[dict[str, object]]:
    return [
        {"from_name": "label", "to_name": "text", "type": "choices", "value": {"choices": [label]}}
    ]
