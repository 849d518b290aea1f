"""Answers from other labeling tools, through to the database."""

import json
import re

import pyarrow
import pyarrow.parquet
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from labels.actions.importing.lifecycle import finish_imports
from labels.actions.jobs.dispatch import doing_job, silent
from labels.errors import Invalid
from labels.formats import write_rows
from labels.models import Import, Item, Job, Review
from tests.exports import (
    BIKE,
    CHEQUE,
    GIFT,
    KAYAK,
    REVIEWS,
    SUNDAY,
    WIRE,
    load,
    mturk,
    said,
    save,
    shared,
    shown,
    task,
    votes,
)
from tests.samples import picture, write_folder, write_zip

pytestmark = pytest.mark.one_database

LS_HEADER = "annotation_id,annotator,created_at,id"


SHARED = {
    "ls-old-label-column.csv": (
        {"label_column": "verdict"},
        {KAYAK: "1:ok", WIRE: "1:scam", SUNDAY: "1:ok", CHEQUE: "1:scam"},
    ),
    "argilla-records.json": (
        {},
        {KAYAK: "u-1:ok u-2:ok", WIRE: "u-1:scam u-2:scam", SUNDAY: "u-1:ok u-2:ok"},
    ),
    "ls-project-of-ann.json ls-project-of-bo.json": (
        {},
        {KAYAK: "1:ok 2:ok", WIRE: "1:scam 2:scam", SUNDAY: "1:ok 2:ok"},
    ),
    "ls-batch-1.json ls-batch-2.json": (
        {},
        {KAYAK: "1:ok", WIRE: "1:scam", CHEQUE: "2:scam 3:scam", SUNDAY: "2:ok 3:ok"},
    ),
    "mturk-batch.csv": ({}, {KAYAK: "WA:ok", WIRE: "WA:scam WD:scam"}),
    "prodigy-binary.jsonl": (
        {"reviewer": "p"},
        {KAYAK: "p:reject", WIRE: "p:accept", SUNDAY: "p:reject", CHEQUE: "p:accept"},
    ),
    "crowd-report.csv": ({}, {KAYAK: "40:ok 41:ok 42:ok", WIRE: "40:scam 41:scam 42:scam"}),
    "toloka.tsv": ({}, {KAYAK: "w0:ok w1:ok", WIRE: "w0:scam w1:scam"}),
    "ls-taxonomy.json": ({}, {KAYAK: "1:ok", WIRE: "1:scam"}),
    "doccano-admin.jsonl": (
        {},
        {KAYAK: "doccano-admin:ok", WIRE: "doccano-admin:scam", SUNDAY: ""},
    ),
    "doccano-shared.zip": ({}, {KAYAK: "all:ok", WIRE: "all:scam", SUNDAY: "all:ok"}),
    "doccano-empty-member.zip": ({}, {"t 1": "ann:ok bo:ok", "t 2": "ann:ok bo:ok"}),
}


@pytest.mark.parametrize("names", SHARED)
def test_each_tools_file_gives_its_answers_and_again_changes_nothing(blank, names):
    options, expected = SHARED[names]
    for kind in (REVIEWS, REVIEWS if options else Import.Kind.ITEMS):
        for name in names.split():
            blank.import_file(shared(name), kind, **options)
        assert votes(blank) == sorted(expected.items())
    assert Review.objects.count() == sum(len(each.split()) for each in expected.values())
    assert set(shown(blank)) - {"question"} == {"text"}


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("crowd-report.csv", ("_unit_id", "_worker_id", "verdict")),
        ("mturk-batch.csv", ("HITId", "WorkerId", "Answer.category.label")),
        ("toloka.tsv", ("INPUT:text", "ASSIGNMENT:worker_id", "OUTPUT:result")),
    ],
)
def test_naming_a_platforms_three_columns_gives_the_same(blank, name, columns):
    options = dict(zip(("id_column", "reviewer_column", "label_column"), columns, strict=True))
    blank.import_file(shared(name), REVIEWS, **options)
    assert votes(blank) == sorted(SHARED[name][1].items())


@pytest.mark.parametrize("classes", [[], ["ok", "scam"]])
def test_an_old_label_beside_the_answers_makes_it_ask(new_team, classes):
    team = new_team(classes=classes, staff={})
    with pytest.raises(Invalid, match=r"could be in 'label', 'verdict'.*--label-column"):
        team.import_file(shared("ls-old-label-column.csv"), REVIEWS)
    team.import_file(shared("ls-old-label-column.csv"), REVIEWS, label_column="label")
    assert shown(team) == ["text"]


def test_an_old_label_in_other_words_makes_it_ask_too(blank):
    rows = [f"{n},1,,{n},{n % 2},{BIKE} {n},{('fine', 'bad')[n % 3 > 0]}" for n in range(1, 40)]
    with pytest.raises(Invalid, match="could be in 'label', 'mood'"):
        load(blank, "\n".join([f"{LS_HEADER},label,text,mood", *rows]), "a.csv")


@pytest.mark.parametrize("form", ["csv", "json"])
def test_the_datas_upper_case_id_stands_beside_label_studios(blank, form):
    path = shared("ls-upper-ID.csv")
    if form == "json":
        header, *rows = (line.split(",") for line in path.read_text().splitlines())
        path = save(blank, [dict(zip(header, row, strict=True)) for row in rows], "min.json")
    blank.import_file(path, REVIEWS, id_column="ID")
    assert [(key, row["reviews"]) for key, row in blank.export().items()] == [
        ("700", 1), ("701", 1), ("702", 1)
    ]  # fmt: skip


def through_the_page(team, name, content, kind, **boxes):
    lea = team.browser("lea")
    upload = {"kind": kind, "file": SimpleUploadedFile(name, content)}
    address = lea.post("/p/p/data/", upload).url
    form = lea.get(address).context["form"]
    assert boxes.keys() <= form.fields.keys()
    untouched = {each.name: each.value() or "" for each in form}
    assert lea.post(address, untouched | boxes | {"import": ""}).status_code == 302
    with doing_job(team.pk, Job.Kind.IMPORT, "test", silent) as lease:
        finish_imports(lease)


def test_the_page_takes_the_reviewer_and_the_three_columns(blank):
    name = "ls-old-label-column.csv"
    content = shared(name).read_bytes()
    through_the_page(blank, name, content, "items", label_column="verdict", reviewer="ann")
    table = f"key,text,who,said\nk,{BIKE},bo,ok\nk,{BIKE},cy,scam\n".encode()
    columns = {"id_column": "key", "reviewer_column": "who", "label_column": "said"}
    through_the_page(blank, "a.csv", table, "reviews", **columns)
    assert {(WIRE, "ann:scam"), (BIKE, "bo:ok cy:scam")} < set(votes(blank))


@pytest.mark.parametrize(
    "content", ["item_id,label\ni0,ok\n", "item_id,reviewer,label\ni0,1,ok\n", "id,me\ni0,ok\n"]
)
def test_a_plain_files_one_reviewer_can_be_named(team, content):
    team.add_items()
    load(team, content, "a.csv", reviewer=" Bob")
    assert votes(team) == [("about i0 here", "bob:ok")]


@pytest.mark.parametrize(
    ("kind", "name", "options", "message"),
    [
        ("reviews", "two.json", {"reviewer": "x"}, "one reviewer, and this has '1', '2'"),
        ("reviews", "wide.csv", {"reviewer": "x"}, "one reviewer, and this has 'ann', 'bob'"),
        ("reviews", "two.json", {"reviewer": " "}, "--reviewer needs a name"),
        ("reviews", "two.json", {"reviewer_column": "x"}, "--reviewer-column does not apply"),
        ("reviews", "two.json", {"id_column": "x"}, "no column 'x'"),
        ("items", "two.json", {"gold": True}, "--gold does not apply"),
        ("items", "wide.csv", {"reviewer": "x"}, "--reviewer does not apply"),
        ("items", "wide.csv", {"reviewer_column": "ann"}, "--reviewer-column does not apply"),
        ("items", "wide.csv", {"sheet": "x"}, "--sheet does not apply"),
        ("items", "wide.csv", {"class_order": "ok,scam"}, "--class-order does not apply"),
        ("items", "wide.xlsx", {"encoding": "gbk"}, "--encoding does not apply"),
        ("items", "wide.zip", {"table": "wide.csv"}, "--table goes with"),
        ("reviews", "wide.csv", {"priority_column": "ann"}, "--priority-column does not apply"),
        ("predictions", "wide.csv", {"reviewer": "x"}, "--reviewer does not apply"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(team, kind, name, options, message):
    team.add_items()
    wide = "id,ann,bob\ni0,ok,ok\n"
    files = {
        "two.json": json.dumps([task(1, BIKE, said(1, "ok"), said(2, "ok"))]),
        "wide.csv": wide,
        "wide.xlsx": b"".join(write_rows("xlsx", ["id", "text"], [["a", "b"]])),
    }
    write_zip(write_folder(team.folder, files) / "wide.zip", {"wide.csv": wide})
    if "table" in options:
        options = {"table": team.folder / options["table"]}
    with pytest.raises(Invalid, match=message):
        team.import_file(team.folder / name, Import.Kind(kind), **options)
    assert (Item.objects.count(), Review.objects.count()) == (1, 0)


def test_one_file_of_doccanos_still_gives_labels_when_asked(team):
    rows = [{"id": 1, "text": BIKE, "label": ["ok"], "Comments": []}]
    team.import_file(save(team, rows, "all.jsonl"), label_column="label")
    assert team.standing("1") == ("final", "ok", "import", 0)


def test_doccanos_csv_with_members_who_answered_nothing(team):
    header = "id,text,label,Comments\n"
    files = {"a.csv": "\n", "b.csv": header, "cat.csv": f"{header}1,{BIKE},ok#ok,\n"}
    team.import_file(write_zip(team.folder / "a.zip", files), REVIEWS)
    assert votes(team) == [(BIKE, "cat:ok")]


def prodigy(text, answer, person, **more):
    hashes = {"_input_hash": len(text), "_task_hash": -len(text)}
    return {"text": text, **hashes, "answer": answer, "_annotator_id": person, **more}


def test_prodigys_verdicts_on_one_of_two_classes_are_those_classes(team):
    rows = [
        prodigy(BIKE, "reject", "a", label="SCAM", meta={"score": 0.4}),
        prodigy(BIKE, "accept", "b", label="OK", meta={"score": 0.6}),
        prodigy(GIFT, "accept", "a", label="SCAM", _timestamp=1741000000),
        prodigy(GIFT, "ignore", "b", label="SCAM"),
    ]
    load(team, rows, "a.jsonl")
    assert (votes(team), shown(team)) == ([(BIKE, "a:ok b:ok"), (GIFT, "a:scam")], ["text"])


def test_prodigys_choices_count_only_where_accepted(blank):
    options = [{"id": 0, "text": "ok"}, {"id": 1, "text": "scam"}]
    rows = [
        prodigy(GIFT, verdict, who, options=options, accept=[chosen])
        for who, verdict, chosen in [("a", "accept", 1), ("b", "reject", 0), ("c", "ignore", 0)]
    ]
    load(blank, rows, "a.jsonl")
    assert (votes(blank), shown(blank)) == ([(GIFT, "a:scam")], ["text"])


@pytest.mark.parametrize("form", ["by question", "by person", "flat"])
def test_argillas_submitted_responses_are_reviews(team, form):
    given = [("u", "scam", "submitted"), ("v", "ok", "discarded"), ("w", "ok", "draft")]
    record = {"id": "r", "fields": {"text": GIFT}, "metadata": {"queue": "reported"}}
    if form == "flat":
        users, values, states = map(list, zip(*given, strict=True))
        columns = {"responses": values, "responses.users": users, "responses.status": states}
        row = {f"kind.{name}": cell for name, cell in (columns | {"suggestion": "ok"}).items()}
        table = pyarrow.Table.from_pylist([{"id": "r", "status": "pending", "text": GIFT} | row])
        pyarrow.parquet.write_table(table, path := team.folder / "a.parquet")
    else:
        by_question = [{"user_id": u, "value": y, "status": status} for u, y, status in given]
        by_person = [each | {"values": {"kind": each}} for each in by_question]
        responses = {"kind": by_question} if form == "by question" else by_person
        path = save(team, [record | {"responses": responses}], "a.jsonl")
    team.import_file(path)
    assert (votes(team), shown(team), list(team.export())) == ([(GIFT, "u:scam")], ["text"], ["r"])


def test_a_taxonomys_leaf_is_the_answer_in_a_csv_too(blank):
    cell = '"[{""taxonomy"": [[""fraud""], [""fraud"", ""cards""]]}]"'
    load(blank, f"{LS_HEADER},label,text,topic\n1,1,,1,old,{GIFT},{cell}\n", "a.csv")
    assert votes(blank) == [(GIFT, "1:cards")]


def test_two_leaves_with_one_name_are_not_merged_unasked(new_team):
    paths = [["fine", "other"], ["fraud", "other"]]
    tasks = [task(n, f"t{n}", said(1, path, control="taxonomy")) for n, path in enumerate(paths)]
    with pytest.raises(Invalid, match="both 'fine > other' and 'fraud > other'"):
        load(new_team(slug="q", classes=[], staff={}), tasks)
    load(team := new_team(classes=["fine > other", "fraud > other"]), tasks)
    assert votes(team) == [("t0", "1:fine > other"), ("t1", "1:fraud > other")]


def test_label_studios_uploads_name_their_images(blank):
    blank.import_file(shared("ls-photos"), REVIEWS, table=shared("ls-uploaded-images.json"))
    assert (Item.objects.count(), Review.objects.count()) == (2, 2)

    content = picture(side=9)
    folder = write_folder(blank.folder / "in", {"trip/my cat (1).png": content})
    address = "/data/upload/7/00c0ffee-my_cat_1.png"
    tasks = [{"id": 1, "data": {"image": address}, "annotations": [said(1, "scam")]}]
    blank.import_file(folder, REVIEWS, table=save(blank, tasks, "a.json"))
    key = Review.objects.latest("id").item.external_id
    assert re.fullmatch(r"1-[0-9a-f]{8}", key)
    assert blank.export()[key]["data"]["image"].startswith("data:image/png")


def test_label_studios_old_and_enterprise_exports(team):
    answers = [said(1, "ok"), said(2, "scam") | {"last_action": "rejected"}]
    load(team, [{"id": 1, "data": {"text": BIKE}, "completions": answers}])
    assert votes(team) == [(BIKE, "1:ok")]


def test_other_controls_in_a_csv_are_neither_classes_nor_fields(blank):
    rows = [
        f'{n},{who},,{key},{text},{label},{note},"[{{""rating"": {n % 2}}}]"'
        for n, (who, key, text, label, note) in enumerate(
            [(1, 1, BIKE, "ok", "fine"), (2, 1, BIKE, "ok", ""), (1, 2, GIFT, "scam", "fine")]
        )
    ]
    load(blank, "\n".join([f"{LS_HEADER},text,kind,note,stars", *rows]), "a.csv")
    assert (votes(blank), shown(blank)) == ([(BIKE, "1:ok 2:ok"), (GIFT, "1:scam")], ["text"])


def in_two_regions():
    answer = said(1, "ok")
    answer["result"] += said(1, "scam")["result"]
    return [task(1, BIKE, answer)]


@pytest.mark.parametrize(
    ("content", "name", "options", "message"),
    [
        (in_two_regions(), "a.json", {}, "needs one value"),
        (f"__label__ok {BIKE}\n__label__scam {GIFT}", "admin.txt", {}, "fastText's format"),
        ("OUTPUT:y\tASSIGNMENT:worker_id\nok\ta", "a.tsv", {}, "neither an id nor any content"),
        (mturk(("A", "Approved", "ok|scam")), "a.csv", {}, "needs one value"),
        (f'_unit_id,_worker_id,label,text\n1,1,"ok\nscam",{BIKE}', "a.csv", {}, "needs one value"),
        (
            f'{LS_HEADER},text,label\n1,1,,1,{BIKE},"[{{""start"": 0, ""labels"": [""X""]}}]"',
            "a.csv",
            {},
            "No answer in this export is a class",
        ),
        (
            f"_unit_id,_worker_id,kind,sure,text\n1,1,ok,1,{BIKE}\n1,2,ok,2,{BIKE}\n2,1,no,2,{GIFT}",
            "a.csv",
            {},
            "could be in 'kind', 'sure'",
        ),
        ([task(1, BIKE, label="ok")], "a.json", {"label_column": "label"}, "No answer is in"),
        (
            [prodigy(BIKE, "reject", "a", label="SCAM")],
            "a.jsonl",
            {"label_column": "label"},
            "They are in 'answer'",
        ),
    ],
)
def test_what_is_not_one_class_is_refused_with_its_cause(blank, content, name, options, message):
    with pytest.raises(Invalid, match=message):
        load(blank, content, name, **options)


def test_prodigys_unnamed_sessions_are_one_person(blank):
    rows = [
        prodigy(text, "accept", f"2025-03-0{day}_09-00-00", label="SCAM")
        for day, text in enumerate([BIKE, GIFT], 1)
    ]
    load(blank, rows, "a.jsonl", reviewer="ann")
    entry = load(blank, [{"text": BIKE, "label": "SCAM", "answer": "reject"}], "b.jsonl")
    assert votes(blank) == [(BIKE, "Prodigy:reject ann:accept"), (GIFT, "ann:accept")]
    assert "The reviewer is called 'Prodigy'. Name the person with --reviewer." in entry.notes


@pytest.mark.parametrize(
    "record",
    [
        {
            **{"text": GIFT, "external_id": None, "metadata": '{"queue": "reported"}'},
            **{"kind": [{"user_id": "u", "value": "scam"}], "kind-suggestion": "ok"},
        },
        {
            **{"text": GIFT, "inputs": {"text": GIFT}, "prediction": [{"label": "ok"}]},
            **{"annotation": "scam", "annotation_agent": "u", "status": "Validated"},
        },
    ],
)
def test_the_records_of_argilla_1(team, record):
    team.import_file(save(team, [record], "a.jsonl"))
    assert (votes(team), shown(team)) == ([(GIFT, "u:scam")], ["text"])


def test_prodigys_answers_in_a_project_with_other_classes(new_team):
    team = new_team(classes=["0", "1", "scam"], staff={})
    with pytest.raises(Invalid, match="only accept or reject 'SCAM'"):
        team.import_file(shared("prodigy-binary.jsonl"))
    options = [{"id": 0, "text": "Fine"}, {"id": 1, "text": "Odd"}]
    load(team, [prodigy(GIFT, "accept", "a", options=options, accept=[1])], "a.jsonl")
    assert votes(team) == [(GIFT, "a:1")]


@pytest.mark.parametrize(
    ("classes", "counts"), [([], [1, 2, 2, 1]), (["ok", "scam", "NA"], [3] * 4)]
)
def test_rs_missing_values_are_no_answers_unless_they_are_a_class(new_team, classes, counts):
    team = new_team(classes=classes)
    team.import_file(shared("r-items.csv"))
    team.import_file(shared("r-missing-answers.csv"), REVIEWS)
    assert [row["reviews"] for row in team.export().values()] == counts
    assert team.standing("t0")[:2] == (("final", "NA") if classes else ("open", None))


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (f"id,text,ann,bo,cy\n1,{GIFT},scam,#N/A,NaN", {"reviewers": "ann,bo,cy"}),
        (f'"","id","worker","label","text"\n1,1,ann,scam,{GIFT}\n2,1,bo,NA,{GIFT}', {}),
        (mturk(("ann", "Approved", "scam,NA,NA"), ("bo", "Approved", "NA,NA,NA")), {}),
    ],
)
def test_missing_values_are_no_answers_in_files_with_items_either(blank, content, options):
    load(blank, content, "a.csv", **options)
    assert [people for _, people in votes(blank)] == ["ann:scam"]


def test_the_page_asks_for_the_answers_column_before_it_gives_up_the_file(blank):
    lea, content = blank.browser("lea"), shared("ls-old-label-column.csv").read_bytes()
    upload = {"kind": "items", "file": SimpleUploadedFile("a.csv", content)}
    reply = lea.post(lea.post("/p/p/data/", upload).url, {"id_column": "id", "import": ""})
    assert list(reply.context["form"].errors) == ["label_column"]
