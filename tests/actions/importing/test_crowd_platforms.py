"""Reports of crowd platforms and other tables of judgments, through to the database."""

import pytest

from labels.errors import Invalid
from labels.models import Item, Review
from tests.exports import (
    BIKE,
    GIFT,
    load,
    mturk,
    shown,
    votes,
)

pytestmark = pytest.mark.one_database


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("Answer.taskAnswers", '"[{""kind"":{""label"":""scam""}}]"'),
        ("Answer.taskAnswers", '"[{""kind"":{""ok"":false,""scam"":true}}]"'),
        ("Answer.kind.ok,Answer.kind.scam", "false,true"),
    ],
)
def test_the_forms_of_mturks_answers(blank, columns, cells):
    load(blank, mturk(("A", "Approved", cells), answers=columns), "a.csv")
    assert votes(blank) == [(BIKE, "A:scam")]


def test_only_mturks_last_two_cells_may_be_missing(blank):
    with pytest.raises(Invalid, match="Row 2: has 5 cells"):
        load(blank, mturk(("A", "Approved", "ok")).removesuffix(",ok"), "a.csv")


def test_appens_tainted_judgments_and_test_answers_are_left_out(blank):
    rows = [
        f"1,false,7,10.0.0.1,scam,,scam,{GIFT},en",
        f"2,false,7,10.0.0.1,ok,,,{BIKE},de",
        f"1,true,8,10.0.0.2,ok,looks fine to me,scam,{GIFT},en",
    ]
    header = "_unit_id,_tainted,_worker_id,_ip,kind,why,kind_gold,text,language"
    load(blank, "\n".join([header, *rows]), "a.csv")
    assert votes(blank) == [(BIKE, "7:ok"), (GIFT, "7:scam")]
    assert sorted(each.name for each in blank.project.fields) == ["language", "text"]


def test_tolokas_rejected_assignments_are_left_out(blank):
    lines = [
        "INPUT:text,OUTPUT:kind,GOLDEN:kind,ASSIGNMENT:worker_id,ASSIGNMENT:status,ACCEPT:verdict",
        f"{GIFT},scam,scam,a,SUBMITTED,+",
        f"{GIFT},ok,,b,REJECTED,",
        f"{GIFT},ok,,c,SUBMITTED,-",
        ",,,,,+",
    ]
    load(blank, "\n".join(lines).replace(",", "\t"), "a.tsv")
    assert (votes(blank), shown(blank)) == ([(GIFT, "a:scam")], ["text"])


def test_any_table_of_judgments_brings_its_items_without_what_varies(blank):
    """It is sorted by person, so an item's rows lie in different blocks."""
    count = 2001
    rows = [
        f"u{n},{who},{('ok', 'scam')[n % 2]},{BIKE} {n},{who} was sure"
        for who in ("ann", "bo")
        for n in range(count)
    ]
    columns = {"id_column": "unit", "reviewer_column": "who", "label_column": "said"}
    entry = load(blank, "\n".join(["unit,who,said,text,why", *rows]), "a.csv", **columns)
    assert (Item.objects.count(), Review.objects.count()) == (count, 2 * count)
    assert [each.name for each in blank.project.fields] == ["text"]
    assert blank.standing("u7") == ("final", "scam", "majority", 2)
    assert "Left out, as no part of an item: 'why'." in entry.notes


def test_a_table_whose_texts_are_its_only_ids(blank):
    for _ in range(2):
        text = f"text,worker,label\n{BIKE},a,ok\n{GIFT},a,scam\n{BIKE},b,ok\n"
        load(blank, text, "a.csv", id_column="text")
    assert votes(blank) == [(BIKE, "a:ok b:ok"), (GIFT, "a:scam")]


def test_one_id_with_two_texts_is_refused(blank):
    rows = [f"{n},{who},ok,{BIKE} {n}" for n in range(4) for who in "ab"]
    with pytest.raises(Invalid, match=r"Row 10.*'3' is already in row 8, with other content"):
        load(blank, "\n".join(["id,worker,label,text", *rows, f"3,c,ok,{GIFT}"]), "a.csv")


@pytest.mark.parametrize("has_items", [True, False])
def test_reviews_without_their_items_fields_make_no_items(team, has_items):
    team.add_items() if has_items else None
    with pytest.raises(Invalid, match="no item 'x'"):
        load(team, "id,item_id,reviewer,label,created_at,gold\n1,x,ann,ok,today,ok\n", "a.csv")


def test_appens_json_report(blank):
    judgments = [
        {"worker_id": who, "tainted": who == 8, "data": {"kind": label, "comment": "hm"}}
        for who, label in [(7, "scam"), (8, "ok")]
    ]
    unit = {"id": 1, "data": {"text": GIFT, "kind_gold": "scam"}, "judgments_count": 2}
    load(blank, [unit | {"results": {"judgments": judgments, "kind": {"agg": "scam"}}}])
    assert votes(blank) == [(GIFT, "7:scam")]
    assert [each.name for each in blank.project.fields] == ["text"]


def test_tolokas_results_without_workers_can_be_one_persons(blank):
    load(blank, f"INPUT:text\tOUTPUT:kind\n{GIFT}\tscam\n", "a.tsv", reviewer="ann")
    assert votes(blank) == [(GIFT, "ann:scam")]
