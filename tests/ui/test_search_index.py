import json
import random
from urllib.parse import urlencode

import pytest
from django.core.management import call_command
from django.db import connection

from labels.actions.importing import indexing
from labels.actions.jobs.dispatch import run_job
from labels.actions.retention.erasing import erase_items
from labels.db import search_index
from labels.formats.images import pictures
from labels.models import Item, Job, Project
from labels.queries.items import text_search
from labels.queries.items.search import Search, matching_ids
from tests.samples import picture

WORDS = ["Zebra", "100%", "a_b", 'say "hi"', "back\\slash", "café", "正常的消息", "it's", "AND"]


@pytest.fixture
def indexed(team, monkeypatch):
    monkeypatch.setattr(indexing, "FEWEST_TO_INDEX", 50)
    rng = random.Random(0)
    rows = [{"id": f"Key{n}", "text": " ".join(rng.sample(WORDS, 2))} for n in range(60)]
    team.import_items(
        [*rows, {"id": "long", "text": "x " * 3000 + "needle"}, {"id": "p", "text": "Quax ѫѭѩ"}]
    )
    run_job(team.pk, Job.Kind.INDEX)
    team.import_items([{"id": "late", "text": "a late zebra"}])
    return team


def test_the_index_finds_just_what_reading_every_item_finds(indexed, monkeypatch):
    def found():
        texts = [
            *WORDS,
            *(word[1:-1] for word in WORDS),
            "zEBRA",
            "key1",
            "needle",
            "absent",
            "%%%",
            *("qU", "消息", "É", "%", "_", '""', "a ѭ", "zq"),
        ]
        return [matching_ids(indexed.member("lea"), Search(words=each), 100) for each in texts]

    assert search_index.candidates(["absent"], 10) == []
    assert search_index.candidates(["NEEDLE"], 10) == [indexed.item("long").pk]
    assert search_index.candidates(["QU", "Ѭ"], 10) == [indexed.item("p").pk]
    through_the_index = found()
    assert indexed.item("late").pk in through_the_index[0]
    monkeypatch.setattr(text_search, "MOST_CANDIDATES", 5)
    assert found() == through_the_index
    Project.objects.update(indexed_through=0)
    assert found() == through_the_index


ROWS = {
    "bike": {"message": "a red bicycle", "more": {"note": "Überweisung"}},
    "back": {"message": "The bicycle is RED", "amount": 1250},
    "lines": {"message": 'one\nice cream, say "hi": C:\\new МОСКВА'},
    "Ключ": {"message": "a nice message (1+1)? ΟΔΟΣ"},
    "curly": {"message": "it\u2019s “fine” [sic] 1,250", "more": {"a,b": [1, 250]}},
    "plain": {"message": "it's \\", "more": {"list": [1, 250]}},
}
FINDS = {
    "bicycle red": "bike back",
    '"red  bicycle"': "bike",
    '"one ice" say': "lines",
    "message": "Ключ",
    "note": "",
    "nice": "Ключ",
    "new": "lines",
    "hi": "lines",
    ":\\new": "lines",
    " überweisung ": "bike",
    "москва": "lines",
    "ключ οδοσ": "Ключ",
    "(1+1)?": "Ключ",
    "1250 back": "back",
    "r.d": "",
    ",": "lines curly",
    ":": "lines",
    "{": "",
    "[": "curly",
    '"': "lines curly",
    "\\": "lines plain",
    "a,b": "",
    "1,250": "curly",
    "“red bicycle”": "bike",
    "„bicycle red“": "",
    "it's": "curly plain",
    "IT\u2019S": "curly plain",
    '"hi":': "lines",
    'fine"': "curly",
}


@pytest.mark.parametrize("fewest_to_index", [1, 100], ids=["indexed", "unindexed"])
def test_words_are_found_in_any_order_and_case_and_only_in_values(
    team, monkeypatch, fewest_to_index
):
    monkeypatch.setattr(indexing, "FEWEST_TO_INDEX", fewest_to_index)
    (path := team.folder / "a.json").write_text(
        json.dumps([{"id": key, **row} for key, row in ROWS.items()])
    )
    team.import_file(path)
    run_job(team.pk, Job.Kind.INDEX)
    assert bool(team.project.indexed_through) == (fewest_to_index == 1)
    lea = team.api("lea")
    for text, ids in FINDS.items():
        found = lea.all(f"labels/?{urlencode({'q': text})}")
        assert [each["id"] for each in found] == ids.split(), text


@pytest.mark.parametrize("fewest_to_index", [1, 100], ids=["indexed", "unindexed"])
@pytest.mark.parametrize("side", [8, 200], ids=["inline", "stored"])
def test_an_image_has_no_words(team, monkeypatch, fewest_to_index, side):
    monkeypatch.setattr(indexing, "FEWEST_TO_INDEX", fewest_to_index)
    photo = pictures.as_data_uri(picture(side=side))
    texts = {"x": ("", ""), "y": ("an image", ""), "z": ("", 'a "png" image')}
    team.import_items(
        [{"id": key, "a": a, "photo": photo, "b": b} for key, (a, b) in texts.items()]
    )
    run_job(team.pk, Job.Kind.INDEX)
    stored = json.loads(team.item("x").data)["photo"]
    assert stored.startswith(pictures.STORED) == (side == 200)
    lea = team.api("lea")
    for text, ids in {"image": ["y", "z"], "png": ["z"], stored[25:33]: []}.items():
        assert [each["id"] for each in lea.all(f"labels/?{urlencode({'q': text})}")] == ids


def test_erasing_reaches_the_index(indexed):
    erase_items(indexed.project, Item.objects.filter(external_id="p"), None)
    with connection.cursor() as cursor:
        texts = [text for (text,) in cursor.execute("SELECT words FROM labels_search").fetchall()]
    assert (len(texts), "quax" in str(texts)) == (62, False)


def test_no_trigram_of_an_erased_item_stays_in_the_index(indexed, monkeypatch):
    def stored():
        columns = {
            "sqlite": "block FROM labels_search_data",
            "postgresql": "convert_to(words, 'UTF8') FROM labels_search",
        }
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {columns[connection.vendor]}")
            return b"".join(bytes(each) for (each,) in cursor.fetchall())

    monkeypatch.setattr(search_index, "_PAGES_PER_STEP", 1)
    assert "ѭѩ".encode() in stored()
    call_command("erase_items", indexed.project.slug, "p")
    assert "ѭѩ".encode() not in stored()
