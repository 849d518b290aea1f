"""Other tools' files of items give the same result by the command, the page and the API."""

import shutil
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from labels.actions.jobs.dispatch import run_job
from labels.models import Job
from tests.shared import shared_path

pytestmark = pytest.mark.one_database


def stored(team):
    run_job(team.pk, Job.Kind.IMPORT)
    fields = [(each.name, each.kind, each.shown, each.used) for each in team.project.fields]
    return fields, [(key, row["label"], row["data"]) for key, row in team.export().items()]


@pytest.mark.parametrize(
    ("name", "label_column"),
    [
        ("ground-truth.manifest", "verdict"),
        ("hf-unlabeled-minus-one.parquet", "label"),
        ("hf-imagefolder", "label"),
        ("hidden-column.xlsx", "label"),
        ("one-text-a-line-commas.txt", ""),
        ("windows-1250.csv", ""),
    ],
)
def test_every_way_in_stores_the_same(new_team, tmp_path, name, label_column):
    path = shared_path(f"inputs/other-tools/{name}")
    if path.is_dir():
        path = Path(shutil.make_archive(tmp_path / name, "zip", path))
    options = {"label_column": label_column} if label_column else {}
    command, page, api = (
        new_team(slug=slug, classes=() if label_column else ("a", "b"), staff={"lea": "lead"})
        for slug in ("command", "page", "api")
    )

    def upload():
        return {"kind": "items", "file": SimpleUploadedFile(path.name, path.read_bytes())}

    command.import_file(path, **options)
    api.api("lea").post("/api/v1/projects/api/imports/", upload() | options)
    lea = page.browser("lea")
    shown = lea.post("/p/page/data/", upload(), follow=True)
    chosen = {each.name: each.value() or "" for each in shown.context["form"]}
    lea.post(shown.wsgi_request.path, chosen | options | {"import": ""})

    assert stored(command)[1]
    assert stored(page) == stored(api) == stored(command)


def test_the_errors_that_sagemakers_metadata_would_mask_are_flagged(new_team):
    team = new_team(classes=())
    team.import_file(shared_path("inputs/other-tools/ground-truth.jsonl"), label_column="verdict")
    team.retrain()
    rows = team.export().values()
    flagged = [row["data"]["source"].split()[-1] for row in rows if row["flagged"]]
    assert flagged == [f"note{row}" for row in range(0, 80, 13)]
