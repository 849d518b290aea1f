"""Other tools' exports, and the kinds of file that trip other tools, through to the database."""

import json

import numpy as np
import pytest
from django.core.files.storage import default_storage

from labels.actions.importing import staging_area
from labels.actions.importing.lifecycle import check_file
from labels.errors import Invalid
from labels.formats import FileOptions, FileSource
from labels.formats.images import pictures
from labels.models import Import, Item, LabelClass, OutboxEvent, Review
from tests.samples import picture, write_csv, write_folder, write_zip
from tests.shared import shared_path

REVIEWS = Import.Kind.REVIEWS
EXPORTS = [
    *(f"label-studio-1.23.2-all.{ending}" for ending in ("json", "csv", "min.json")),
    "doccano-1.8.4-jsonl.zip",
]


def reviews():
    return sorted(Review.objects.values_list("item__external_id", "member__name", "label__name"))


def task(number, data, *answers):
    def annotation(person, **chosen):
        results = [
            {"type": "choices", "from_name": name, "value": {"choices": choices}}
            for name, choices in chosen.items()
            if name != "was_cancelled"
        ]
        return {
            "completed_by": person,
            "result": results,
            "was_cancelled": "was_cancelled" in chosen,
        }

    return {
        "id": number,
        "data": data,
        "annotations": [annotation(who, **what) for who, what in answers],
    }


def save(team, content, name="export.json"):
    return (
        write_folder(
            team.folder, {name: content if isinstance(content, str) else json.dumps(content)}
        )
        / name
    )


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize("is_told", [True, False])
@pytest.mark.one_database
def test_a_real_export_keeps_its_ids_and_reviewers(new_team, name, is_told):
    team = new_team(classes=["ok", "spam", "abuse"] * is_told)
    path, options = (
        shared_path(f"inputs/peer-exports/{name}"),
        {"id_column": "source_id"} if is_told else {},
    )
    for kind in (REVIEWS, Import.Kind.ITEMS):
        team.import_file(path, kind, **options)
        rows = team.export()
        assert sorted(rows) == [f"post-{n:03}" for n in range(1, 31)]
        assert (len(reviews()), len({who for _, who, _ in reviews()})) == (60, 3)
    assert rows["post-022"]["data"] == {"text": "  leading and trailing spaces  "}
    still_open = {key for key, row in rows.items() if row["state"] == "open"}
    assert {"post-029", "post-030"} <= still_open < set(rows)
    handed = set()
    team.work(lambda _, item_id: handed.add(item_id) or "ok")
    assert handed == still_open


def test_label_studio_answers_are_told_from_data_and_from_cancelled_ones(team):
    ann = {"id": 2, "email": "ann@example.com"}
    tasks = [
        task(
            1,
            {"id": "007", "text": "one two", "label": "scam"},
            (ann, {"y": ["OK"], "sure": ["no"]}),
        ),
        task(2, {"id": "8", "text": "three four"}, (3, {"y": ["scam"], "was_cancelled": True})),
    ]
    entry = team.import_file(save(team, tasks), REVIEWS)
    assert reviews() == [("007", "ann@example.com", "ok")]
    assert {each.name: each.shown for each in team.project.fields} == {"text": True, "label": False}
    assert "Left out, as answers of other kinds: 'sure'." in entry.notes


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        ({"y": ["ok", "scam"]}, "Row 2, column 'y': needs one value"),
        ({"y": ["spam"]}, "Row 2, column 'y': 'spam' is not a class"),
        ({"z": ["ok"]}, "could be in 'y', 'z'"),
    ],
)
def test_a_fault_in_the_reviews_stores_no_item_either(team, chosen, message):
    tasks = [task(1, {"text": "a"}, (2, {"y": ["ok"]})), task(2, {"text": "b"}, (2, chosen))]
    with pytest.raises(Invalid, match=message):
        team.import_file(save(team, tasks), REVIEWS)
    assert not Item.objects.exists()


def test_a_label_studio_csv_with_an_old_label_among_its_data(team):
    text = (
        "annotation_id;annotator;created_at;id;was;verdict;text\n"
        "2;bo;2024-05-02T10:00:00Z;1;ok;scam;one two\n1;bo;2024-05-01T10:00:00Z;1;ok;ok;one two\n"
        ";;;2;scam;;three four\n"
    )
    team.import_file(save(team, text, "export.csv"), REVIEWS)
    counted = Review.objects.get(counts=True)
    assert (counted.label.name, counted.created_at.day, len(reviews())) == ("ok", 1, 2)
    assert [each.name for each in team.project.fields if each.shown] == ["text"]


def test_reviews_of_other_content_are_not_put_on_the_item_with_that_id(team):
    team.import_items([{"id": "1", "text": "mine"}])
    entry = team.import_file(
        save(team, [task(7, {"id": "1", "text": "theirs"}, (2, {"y": ["scam"]}))])
    )
    assert (reviews(), entry.counts["other_content"]) == ([], 1)


def test_doccanos_csv_files_name_the_reviewers(team):
    header = "id,text,label,Comments\n"
    files = {
        "Ann.csv": f"{header}1,a b,ok,\n2,c d,,\n",
        "zed.csv": f"{header}1,a b,ok,Hm\n2,c d,scam,\n",
    }
    team.import_file(write_zip(team.folder / "a.zip", files), REVIEWS)
    assert reviews() == [("1", "ann", "ok"), ("1", "zed", "ok"), ("2", "zed", "scam")]
    assert team.standing("1") == ("final", "ok", "majority", 2)


def test_a_sheet_with_a_column_for_each_person_and_no_ids(team):
    text = "text;Ann;bo\none two;ok;OK\none two;;scam\nthree four;;\n"
    for _ in range(2):
        team.import_file(save(team, text, "sheet.csv"), REVIEWS, reviewers="ann, Bo")
    rows = [(row["data"], row["label"], row["reviews"]) for row in team.export().values()]
    assert rows == [
        ({"text": "one two"}, "ok", 2),
        ({"text": "one two"}, None, 1),
        ({"text": "three four"}, None, 0),
    ]
    with pytest.raises(Invalid, match="Row 5, column 'bo': 'spam' is not a class"):
        team.import_file(save(team, text + "x;ok;spam", "sheet.csv"), REVIEWS, reviewers="ann,bo")
    with pytest.raises(Invalid, match="no column 'cat'"):
        team.import_file(save(team, text, "sheet.csv"), REVIEWS, reviewers="ann,cat")


def test_a_dry_run_says_what_the_import_will_say_and_stores_nothing(new_team):
    team = new_team(classes=[])
    path = save(team, [task(1, {"text": "a"}, (2, {"y": ["ok"]}), (3, {"y": ["scam"]}))])
    dry = check_file(team.project, REVIEWS, FileSource.at(path), FileOptions())
    assert not any(model.objects.exists() for model in (Import, Item, LabelClass))
    real = team.import_file(path, REVIEWS)
    assert (dry.message.splitlines()[1], dry.notes, dry.counts) == (
        real.message,
        real.notes,
        real.counts,
    )

    rows = [{"item_id": key, "reviewer": "x", "label": "ok"} for key in ("1", "y", "z")]
    with pytest.raises(Invalid, match=r"Row 3, column 'item_id'.*\nRow 4, column 'item_id'"):
        check_file(
            team.project,
            REVIEWS,
            FileSource.at(write_csv(path.with_suffix(".csv"), rows)),
            FileOptions(),
        )


def test_an_array_is_added_by_id_and_makes_no_item(team):
    team.add_items(2)
    np.save(path := team.folder / "p.npy", [[0.2, 0.8]])
    team.import_file(path, table=save(team, "id\ni1\n", "ids.csv"), probabilities="p_")
    assert [row["data"].get("p_scam") for row in team.export().values()] == [None, 0.8]
    with pytest.raises(Invalid, match="no item 'i2'"):
        team.import_file(path, table=save(team, "id\ni2\n", "ids.csv"), probabilities="p_")


def test_large_images_lie_in_the_storage_and_look_the_same_from_outside(
    team, settings, monkeypatch
):
    settings.MEDIA_ROOT = team.folder / "stored"
    content = picture(side=60)
    folder = write_folder(team.folder / "in", {"scam/a.png": content, "b.png": content})

    def stored():
        return [each.read_bytes() for each in settings.MEDIA_ROOT.rglob("*.png")]

    with monkeypatch.context() as patch:
        patch.setattr(staging_area.StagingArea, "add_labels", None)
        with pytest.raises(TypeError):
            team.import_file(folder)
    assert (stored(), default_storage.exists("images"), OutboxEvent.objects.count()) == (
        [],
        True,
        0,
    )

    assert [team.import_file(folder).counts.get("same") for _ in range(2)] == [None, 2]
    assert stored() == [content] * 2
    assert len(team.item("b.png").data) < 100
    whole = {"image": pictures.as_data_uri(content)}
    assert team.api("ann").next().json()["data"] == team.export()["scam/a.png"]["data"] == whole
    lea = team.browser("lea")
    assert "/p/p/image/?id=b.png" in lea.get("/p/p/items/").text
    assert lea.get("/p/p/image/?id=b.png").content == content


@pytest.mark.one_database
def test_the_shared_files_give_their_results(new_team):
    def imported(name, classes=("ok", "scam"), **options):
        team = new_team(slug=name.replace(".", "-"), classes=classes, staff={})
        return team, team.import_file(shared_path(f"inputs/{name}"), **options), team.export()

    names = ["None", "NA", "null", "0", "false"]
    *_, rows = imported("class-names.csv", names, label_column="label")
    assert [row["label"] for row in rows.values()] == [*names, None]
    _, entry, rows = imported("odd-values.jsonl")
    assert (len(rows), "U+FFFD" in entry.notes[0]) == (4, True)
    for name, message in [
        ("repeated-id.csv", "already in row"),
        ("unclosed-quote.csv", "a quote opens"),
    ]:
        with pytest.raises(Invalid, match=message):
            imported(name)
    team, *_ = imported("clean.csv")
    team.import_file(shared_path("inputs/reviews-wide.csv"), REVIEWS)
    assert [(row["label"], row["reviews"]) for row in team.export().values()] == [
        ("ok", 2), ("scam", 3), (None, 2), (None, 0)
    ]  # fmt: skip
