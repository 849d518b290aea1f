"""A second export: of other people, with other task numbers, or with corrected answers."""

import json
import random
from uuid import UUID

import pytest
from django.core.management import call_command

from labels.actions.retention.erasing import erase_items
from labels.models import Item, Member, Review
from labels.queries.items.history import history_of
from tests.exports import (
    BIKE,
    GIFT,
    KAYAK,
    REVIEWS,
    SUNDAY,
    WIRE,
    load,
    mturk,
    said,
    shared,
    task,
    votes,
)


def test_two_peoples_own_installations_by_command_and_api(blank):
    call_command("import_reviews", "p", shared("ls-laptop-a.json"), "--reviewer", "ann")
    rows = json.loads(shared("ls-laptop-b.json").read_text())
    blank.api("lea").call("POST", "reviews/?reviewer=bo", rows, expect=201)
    assert votes(blank) == [
        (SUNDAY, "ann:ok bo:scam"), (KAYAK, "ann:ok bo:ok"), (WIRE, "ann:scam bo:scam")
    ]  # fmt: skip


def test_without_a_name_the_second_installation_corrects_nothing_and_is_told(blank):
    blank.import_file(shared("ls-laptop-a.json"), REVIEWS)
    assert "--reviewer" not in str(blank.import_file(shared("ls-laptop-a.json"), REVIEWS).notes)
    entry = blank.import_file(shared("ls-laptop-b.json"), REVIEWS)
    assert (SUNDAY, "1:ok") in votes(blank)
    assert any("another time: 3" in note and "--reviewer" in note for note in entry.notes)


@pytest.mark.parametrize("seed", range(2))
def test_however_tasks_are_numbered_each_text_is_one_item_with_everyones_answers(blank, seed):
    chance, expected = random.Random(seed), {}
    texts = [f"{BIKE} {n}" for n in range(12)]
    files = []
    for person in range(1, 5):
        own = [(text, chance.choice(["ok", "scam"])) for text in chance.sample(texts, 7)]
        own = own if files else [(own[0][0], "ok"), (own[1][0], "scam")]
        start = chance.randrange(1, 6)
        files.append([task(n, text, said(person, y)) for n, (text, y) in enumerate(own, start)])
        for text, label in own:
            expected[text] = f"{expected.get(text, '')} {person}:{label}".strip()
    for tasks in [*files, *chance.sample(files, 4)]:
        load(blank, tasks)
    assert votes(blank) == sorted(expected.items())


def test_two_tasks_with_one_text_stay_two_items(team):
    load(team, [task(1, BIKE, said(1, "ok"))])
    load(team, [task(2, BIKE, said(1, "scam")), task(1, BIKE, said(1, "ok"))])
    load(team, [task(8, BIKE, said(2, "ok")), task(9, BIKE, said(2, "scam"))])
    assert votes(team) == [(BIKE, "1:ok 2:ok"), (BIKE, "1:scam 2:scam")]


def test_an_erased_item_that_got_a_new_id_is_not_brought_back(team):
    load(team, [task(1, BIKE)])
    load(team, second := [task(1, GIFT, said(1, "scam"))])
    erase_items(team.project, Item.objects.exclude(external_id="1"), None)
    assert (load(team, second).counts["erased"], Item.objects.count()) == (1, 2)


def test_the_shared_correction_counts_and_the_history_keeps_both(new_team):
    team = new_team("single", classes=[])
    for name in ("ls-answer.json", "ls-answer-corrected.json", "ls-answer.json"):
        team.import_file(shared(name), REVIEWS)
    assert team.standing("1") == ("final", "scam", "review", 1)
    assert [each.text for each in history_of(team.item("1")) if each.event == "review"] == [
        "1 answered ok (imported, and not counted: they have answered more than once).",
        "1 answered scam (imported).",
    ]


@pytest.mark.parametrize(
    ("flow", "order"),
    [
        ("two_then_tiebreak", "0 1 2 1 0"),
        ("single", "1 0 2 2"),
        ("gated", "2 1 0"),
        ("adaptive", "0 1 2"),
    ],
)
def test_the_latest_edit_counts_in_whatever_order_exports_come(new_team, flow, order):
    team, labels, newest = new_team(flow), ["ok", "scam", "ok"], 0
    for version in map(int, order.split()):
        load(team, [task(1, BIKE, said(1, labels[version], edited=1 + version), said(2, "ok"))])
        newest = max(newest, version)
        assert votes(team) == [(BIKE, f"1:{labels[newest]} 2:ok")]
        assert team.item("1").is_split == (newest == 1)
    assert team.standing("1")[1] == "ok"


def test_a_corrected_only_answer_meets_the_gate_anew(new_team):
    team = new_team("gated")
    load(team, [task(1, BIKE)])
    team.set_draw(0.5)
    team.open_gate({"1": 0.99})
    load(team, [task(1, BIKE, said(1, "ok"))])
    assert team.item("1").route == "doubted"
    load(team, [task(1, BIKE, said(1, "scam", edited=2))])
    assert team.standing("1") == ("final", "scam", "gate", 1)


def test_a_second_annotation_is_no_correction_of_the_first(team):
    for _ in range(2):
        load(team, [task(1, BIKE, said(1, "scam", 2, edited=9), said(1, "ok", 1, edited=5))])
        assert (votes(team), Review.objects.count()) == ([(BIKE, "1:ok")], 2)


def test_a_later_export_of_doccano_corrects_the_earlier(team):
    for label in ("ok", "scam"):
        load(team, [{"id": 1, "text": BIKE, "label": [label], "Comments": []}], "ann.jsonl")
    assert (votes(team), Review.objects.count()) == ([(BIKE, "ann:scam")], 2)


def test_answers_that_were_rejected_after_their_import_stop_counting(blank):
    good, bad = ("A", "Approved", "ok"), ("D", "Rejected", "asdf")
    load(blank, mturk(good, ("B", "Submitted", "scam"), ("C", "Submitted", "scam"), bad), "a.csv")
    assert next(iter(blank.export().values()))["label"] == "scam"
    load(blank, mturk(good, ("B", "Rejected", "scam"), ("C", "Submitted", "scam,,x"), bad), "a.csv")
    assert (votes(blank), blank.standing("H")) == ([(BIKE, "A:ok")], ("open", None, "", 1))
    assert [each.name for each in blank.project.classes] == ["ok", "scam"]
    assert not Member.objects.filter(name="D").exists()
    assert Review.objects.get(counts=True).created_at.isoformat() == "2025-03-03T17:30:00+00:00"


def test_a_named_persons_new_annotation_replaces_the_one_that_they_deleted(team):
    for day, label in [(1, "ok"), (2, "scam"), (1, "ok")]:
        load(team, [task(1, BIKE, said(1, label, day))], reviewer="ann")
        load(team, [task(2, GIFT, said({"email": "bo@example.com"}, label, day))])
    assert votes(team) == [(BIKE, "ann:scam"), (GIFT, "bo@example.com:scam")]


def test_a_further_column_in_a_later_export_makes_no_second_item(team):
    load(team, [task(1, BIKE, said(1, "ok")), task(2, GIFT)])
    load(team, [task(1, BIKE, said(2, "ok"), batch="b"), task(7, GIFT, said(2, "scam"), batch="b")])
    assert votes(team) == [(BIKE, "1:ok 2:ok"), (GIFT, "2:scam")]


def test_a_table_that_numbers_other_texts_alike_does_not_review_the_first_ones(team):
    for text, who in [(BIKE, "a"), (GIFT, "b"), (f" {BIKE.upper()}", "c")]:
        entry = load(team, f"id,worker,label,text\n1,{who},ok,{text}\n", "a.csv")
        assert ("other content" in str(entry.notes)) == (text == GIFT)
    assert votes(team) == [(BIKE, "a:ok c:ok")]


def test_one_text_in_two_of_argillas_data_sets_is_one_item(team):
    for number, user in enumerate("uv"):
        responses = {"kind": [{"user_id": user, "value": "ok"}]}
        record = {"id": str(UUID(int=number)), "fields": {"text": BIKE}, "responses": responses}
        load(team, [record])
    assert (votes(team), list(team.export())) == ([(BIKE, "u:ok v:ok")], [str(UUID(int=0))])
