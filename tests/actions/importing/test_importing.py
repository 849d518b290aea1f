from itertools import count

import pytest
from django.db import DataError

from labels.actions.importing import applying, staging, staging_area
from labels.actions.importing.lifecycle import import_file
from labels.actions.jobs.dispatch import run_job
from labels.actions.people.members import add_member
from labels.errors import Invalid
from labels.formats import FileOptions
from labels.models import Decision, Import, Item, Job, LabelClass, Member, Review, StagedAnswer
from tests.samples import separable
from tests.shared import shared_path

TABLES = (Item, Review, Decision, LabelClass, Member, StagedAnswer)


def stored():
    return [list(table.objects.order_by("id").values()) for table in TABLES]


def test_the_same_files_twice_change_nothing(team):
    def import_both():
        team.import_labeled(separable(3) + [row | {"label": ""} for row in separable(3, start=3)])
        return team.import_reviews(("i3", "x", "ok"), ("i3", "x", "ok"), ("i3", "y", "scam"))

    import_both()
    before = stored()
    assert import_both().notes == [
        "Answers that were already in the project, and are left as they are: 3."
    ]
    assert stored() == before


def test_an_id_with_other_content_is_reported_and_kept(team):
    team.add_items()
    entry = team.import_items([{"id": "i0", "text": "other words"}, {"id": "new", "text": "x"}])
    assert entry.message == "Imported 1 item, 0 with a label."
    assert "other content: 1 ('i0')" in entry.notes[0]
    assert team.export()["i0"]["data"] == {"text": "about i0 here"}


def test_an_imported_label_does_not_replace_the_reviewers(team):
    team.add_items(2)
    team.import_reviews(("i0", "ann", "ok"), ("i0", "bob", "ok"))
    entry = team.import_labeled([{"id": "i0", "label": "scam"}, {"id": "i1", "label": "scam"}])
    assert team.standing("i0") == ("final", "ok", "majority", 2)
    assert team.standing("i1") == ("final", "scam", "import", 0)
    assert any("was not taken" in note and "'i0'" in note for note in entry.notes)


def test_the_first_labels_name_the_classes(new_team):
    team = new_team(classes=[])
    team.import_labeled(separable(4))
    assert [each.name for each in team.project.classes] == ["ok", "scam"]


def test_an_unknown_label_stores_nothing(team):
    before = stored()
    with pytest.raises(Invalid, match=r"(?s)[Rr]ow 5.*'spam'.*ok.*scam"):
        team.import_labeled([*separable(3), {"id": "z", "x": 1, "y": 1, "label": "spam"}])
    assert (stored(), team.project.fields) == (before, [])


def test_a_review_of_an_unknown_item_stores_nothing(new_team, monkeypatch):
    monkeypatch.setattr(staging, "ROWS_PER_STEP", 1)
    team = new_team(classes=[])
    team.add_items()
    before = stored()
    with pytest.raises(Invalid, match=r"Row 4, column 'item_id': .* no item 'nope'"):
        team.import_reviews(("i0", "x", "ok"), ("i0", "y", "scam"), ("nope", "x", "ok"))
    assert stored() == before


def test_imported_reviews_count_in_the_flow_and_as_the_members_own(team):
    team.add_items(2)
    team.import_reviews(("i0", "ANN", "ok"), ("i0", "dan", "scam"), ("i1", "dan", "ok"))
    add_member(team.project, "Dan", "reviewer")
    assert team.take("dan") is None
    assert team.answer("ann", "ok") == "i1"
    assert team.answer("bob", "scam") == "i0"
    assert team.standing("i0") == ("final", "scam", "majority", 3)


def test_an_import_that_dies_after_publishing_is_hidden_until_it_is_finished(team, monkeypatch):
    team.add_items(3)
    monkeypatch.setattr(applying, "ANSWERS_PER_STEP", 1)
    settle, calls = applying.settle, []

    def die_after_the_first(*arguments, **options):
        calls.append(1)
        if len(calls) > 1:
            raise KeyboardInterrupt
        settle(*arguments, **options)

    monkeypatch.setattr(applying, "settle", die_after_the_first)
    with pytest.raises(KeyboardInterrupt):
        team.import_reviews(*((f"i{n}", name, "ok") for n in range(3) for name in "xy"))
    monkeypatch.undo()
    assert Review.objects.count() == 2
    assert team.take("ann") is None
    assert Job.objects.get(kind="import").due_at is not None
    assert [row["reviews"] for row in team.export().values()] == [2, 2, 2]


@pytest.mark.parametrize("failing_step", [2, 5])
def test_a_write_that_fails_in_any_step_leaves_nothing(team, monkeypatch, failing_step):
    monkeypatch.setattr(staging, "ROWS_PER_STEP", 2)
    insert_rows, steps = staging_area.insert_rows, count(1)

    def insert_and_fail(*arguments):
        insert_rows(*arguments)
        if next(steps) == failing_step:
            raise DataError("No room.")

    monkeypatch.setattr(staging_area, "insert_rows", insert_and_fail)
    before = stored()
    with pytest.raises(DataError):
        team.add_items(10)
    assert stored() == before
    team.add_items(10)
    assert list(team.export()) == [f"i{n}" for n in range(10)]


def test_an_upload_is_imported_by_a_worker_and_then_deleted(team, settings):
    lea = team.browser("lea")
    for name, text in [("bad.csv", "id,text\n1,a\n1,b\n"), ("good.csv", "id,text\n1,a\n")]:
        (team.folder / name).write_text(text)
        with (team.folder / name).open() as file:
            columns = lea.post("/p/p/data/", {"file": file, "kind": "items"}).url
        assert lea.post(columns, {"import": ""}).url == "/p/p/data/"
    assert "An import waits for a worker." in lea.get("/p/p/data/").text
    run_job(team.pk, Job.Kind.IMPORT)
    assert [each.state for each in Import.objects.order_by("id")] == ["failed", "done"]
    assert "is already in row 2" in lea.get("/p/p/data/").text
    assert list(team.export()) == ["1"]
    assert not list((settings.MEDIA_ROOT / "uploads").iterdir())


def test_a_column_of_a_later_import_starts_hidden(team):
    team.add_items()
    entry = team.import_items([{"id": "n", "text": "more words here", "verdict": "banned"}])
    assert "'verdict' was not in the earlier imports" in entry.notes[0]
    assert set(team.api("ann").next().json()["data"]) == {"text"}


def test_the_wide_review_file(team):
    team.import_items(shared_path("inputs/clean.csv"))
    import_file(
        team.project, Import.Kind.REVIEWS, shared_path("inputs/reviews-wide.csv"), FileOptions()
    )
    rows = team.export()
    assert {key: (row["label"], row["reviews"]) for key, row in rows.items()} == {
        "a1": ("ok", 2),
        "a2": ("scam", 3),
        "a3": (None, 2),
        "a4": (None, 0),
    }
    assert [team.answer("ann", "ok") for _ in range(2)] == ["a3", "a4"]


def test_labels_for_unknown_ids_make_no_empty_items(team):
    team.add_items()
    with pytest.raises(Invalid, match=r"Row 3, column 'id': .* no item 'typo'"):
        team.import_labeled([{"id": "i0", "label": "ok"}, {"id": "typo", "label": "ok"}])
    assert [row["label"] for row in team.export().values()] == [None]


def test_a_field_that_repeats_labels_from_a_later_file_is_hidden(team):
    rows = separable(60)
    actions = {"ok": "kept", "scam": "banned"}
    team.import_items(
        [{"id": row["id"], "x": row["x"], "action": actions[row["label"]]} for row in rows]
    )
    entry = team.import_labeled([{"id": row["id"], "label": row["label"]} for row in rows])
    assert entry.message == "No new items. Labeled 60 existing items."
    assert "'action' gives the label away" in entry.notes[-1]
    assert [each.name for each in team.project.fields if each.shown or each.used] == ["x"]


def test_items_that_would_be_blank_are_pointed_out(team):
    team.add_items()
    entry = team.import_items([{"id": "n", "body": "the text under another name"}])
    assert "reviewers would get blank items" in entry.notes[-1]


def test_a_class_written_as_a_fraction_is_the_same_class(new_team):
    team = new_team(classes=["0", "1"])
    team.import_labeled([{"id": "i0", "text": "some words", "label": "1.0"}])
    assert team.standing()[1] == "1"


def test_probabilities_can_be_added_to_existing_items_and_replaced(team):
    team.add_items(2)
    for chance in (0.25, 0.75):
        rows = [{"id": "i0", "p_ok": chance, "p_scam": 1 - chance}]
        entry = team.import_items(rows, probabilities="p_")
        assert team.export()["i0"]["data"] == {
            "text": "about i0 here",
            **{k: v for k, v in rows[0].items() if k != "id"},
        }
    assert any("took the file's probabilities" in note for note in entry.notes)
    assert [(each.name, each.used) for each in team.project.fields][1:] == [
        ("p_ok", True),
        ("p_scam", True),
    ]
    with pytest.raises(Invalid, match="the project has no item"):
        team.import_items([rows[0] | {"id": "typo"}], probabilities="p_")
