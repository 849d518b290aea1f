"""An export imported into a new project gives the same items, reviews and labels."""

import json

import pytest

from labels.actions.exporting import export_labels, export_reviews
from labels.actions.people.voiding import void_reviews
from labels.actions.reviewing.answering import set_label
from labels.formats import WRITERS, decode_data, display
from labels.models import Import, Review
from labels.queries.items.export import label_rows, review_rows

CLASSES = ["=ok", "0", "NA"]
IDS = ["007", "=1+1", " a/b ", "1e5", "-5", "'x"]
TEXTS = ["=cmd|' /C calc'!A0", "two\r\nlines\x01", "_x000D_ <r>é😀</r>", "<r>a</r>", "'@a", " -5 "]
NUMBERS = ["-5", "0.30000000000000004", "12345678901234567890", "1e-7", "null", "2.5"]


@pytest.fixture
def old(new_team):
    team = new_team(classes=CLASSES)
    lines = [
        json.dumps({"id": key, "=text": text, "state": {"a": [n]}, "vector": [n + 0.5] * 8})[:-1]
        + f', "amount": {number}}}\n'
        for n, (key, text, number) in enumerate(zip(IDS, TEXTS, NUMBERS, strict=True))
    ]
    (path := team.folder / "items.jsonl").write_text("".join(lines))
    team.import_items(path)
    answers = {"ann": ["0", "0", "NA", "NA"], "@bo": ["0", "=ok", "NA"], "cat": ["NA", "NA"]}
    team.import_reviews(
        *(
            (key, name, label)
            for name, own in answers.items()
            for key, label in zip(IDS, own, strict=False)
        ),
        (IDS[0], "ann", "NA"),
    )
    set_label(team.member("eve"), team.item(IDS[2]), "=ok", "=A note.")
    void_reviews(team.member("lea"), team.member("cat"))
    vote = {
        "kind": "import",
        "choice": "both",
        "counts": False,
        "created_at": team.project.created_at,
    }
    Review.objects.create(item=team.item(IDS[4]), member=team.member("bob"), **vote)
    return team


def saved(team, name, blocks):
    (team.folder / name).write_bytes(b"".join(blocks))
    return team.folder / name


@pytest.mark.parametrize("format", WRITERS)
def test_items_and_reviews_give_the_labels_again(new_team, old, format):
    labels = saved(old, f"labels.{format}", export_labels(old.project, format))
    reviews = saved(old, f"reviews.{format}", export_reviews(old.project, format))

    def items(team):
        as_stored = display if format in ("csv", "xlsx") else lambda value: value
        return [
            (*row[:5], {name: as_stored(value) for name, value in decode_data(row.data).items()})
            for row in label_rows(team.project)
        ]

    new = new_team(slug="new", classes=CLASSES)
    for team in (new, new, old):
        assert "other_content" not in team.import_file(labels).counts
        team.import_file(reviews, Import.Kind.REVIEWS)
    assert items(new) == items(old)
    assert [row[1:4] for row in items(new)[:3]] == [
        ("0", "final", "majority"), (None, "open", None), ("=ok", "final", "expert")
    ]  # fmt: skip
    assert list(review_rows(new.project)) == list(review_rows(old.project))
    assert Review.objects.count() == 2 * 12
    assert {(f.name, f.kind) for f in new.project.fields} >= {
        ("amount", "number"),
        ("vector", "embedding"),
    }

    labeled = new_team(slug="labeled", classes=CLASSES)
    labeled.import_file(labels, label_column="label")
    assert [row[:2] for row in items(labeled)] == [row[:2] for row in items(old)]


def test_an_imported_experts_answer_does_not_overrule_this_projects(new_team, old):
    new = new_team(slug="new", classes=CLASSES)
    new.import_file(saved(old, "labels.jsonl", export_labels(old.project, "jsonl")))
    set_label(new.member("lea"), new.item(IDS[2]), "0")
    new.import_file(
        saved(old, "reviews.csv", export_reviews(old.project, "csv")), Import.Kind.REVIEWS
    )
    assert new.standing(IDS[2])[:3] == ("final", "0", "expert")


@pytest.mark.parametrize("format", ["csv", "parquet", "xlsx"])
def test_a_project_with_no_reviews_exports_a_file_that_imports(team, format):
    path = saved(team, f"reviews.{format}", export_reviews(team.project, format))
    assert team.import_file(path, Import.Kind.REVIEWS).message == "Read 0 reviews."
