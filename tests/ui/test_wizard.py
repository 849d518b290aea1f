import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from labels.actions.jobs.dispatch import run_job
from labels.actions.projects.classes import correct_classes
from labels.errors import Invalid
from labels.models import Job, Project
from tests.forms import forms_of, press

LABELED = "id,text,label\n1,fine words,ok\n2,bad words,scam\n3,more words,\n"


def upload(text=LABELED):
    return SimpleUploadedFile("a.csv", text.encode())


def names(slug):
    return [each.name for each in Project.objects.get(slug=slug).classes]


def imported(lea, columns, **values):
    page = press(lea, columns, "Import", **values)
    run_job(Project.objects.get(slug="new").pk, Job.Kind.IMPORT)
    return lea.get(page.request["PATH_INFO"], follow=True)


@pytest.fixture
def lea(team):
    return team.browser("lea")


@pytest.fixture
def columns(lea):
    return press(lea, lea.get("/projects/new/"), "Continue", name="New", file=upload())


def test_a_mistyped_class_that_refuses_the_file_can_be_corrected(lea, columns):
    page = imported(lea, columns, classes="ok, scma")
    assert "scam" in page.context["upload"].message
    page = imported(lea, press(lea, page, "Upload", classes="ok, scam", file=upload()))
    assert "Check the fields" in page.text
    assert names("new") == ["ok", "scam"]


def test_a_mistyped_class_that_no_label_names_can_be_corrected(lea, columns):
    page = imported(lea, columns, classes="ok, scma, extra", label_column="")
    page = press(lea, page, "Continue", classes="only")
    assert "at least two classes" in page.text
    assert 'value="only"' in page.text
    assert "Pick a flow" in press(lea, page, "Continue", classes="Scam, OK").text
    assert names("new") == ["OK", "Scam"]


def test_a_class_is_not_removed_once_there_are_labels(new_team):
    team = new_team(classes=["ok", "scam", "spma"])
    team.import_labeled([{"id": "a", "text": "some words", "label": "scam"}])
    with pytest.raises(Invalid, match="scam can only be merged"):
        correct_classes(team.project, ["ok", "spma"], team.member("lea"))
    correct_classes(team.project, ["spam", "ok", "scam", "other"], team.member("lea"))
    assert names("p") == ["ok", "scam", "spam", "other"]


def test_back_and_discard_stay_in_the_wizard(lea, columns):
    page = press(lea, columns, "Discard the file")
    assert page.redirect_chain[-1][0] == "/p/new/start/file/"
    columns = press(lea, page, "Upload", file=upload())
    imported(lea, columns)
    assert lea.get(columns.redirect_chain[-1][0]).url == "/p/new/start/fields/"


def test_going_back_to_the_first_step_makes_no_second_project(lea, columns):
    def begin():
        return press(lea, lea.get("/projects/new/"), "Continue", name="New", file=upload())

    imported(lea, begin())
    assert Project.objects.filter(name="New").count() == 1
    # One that has items is in use, so the same name now means another.
    assert begin().request["PATH_INFO"].startswith("/p/new-2/")


def test_reading_a_file_again_keeps_what_was_typed(lea, columns):
    typed = {"classes": "ok, scam", "id_column": "text", "label_column": "", "gold": "on"}
    page = press(lea, columns, "Read it again", encoding="no-such", **typed)
    assert page.context["fault"]
    page = press(lea, page, "Read it again", encoding="")
    assert forms_of(page)[-1].values.items() >= {key: [typed[key]] for key in typed}.items()


def test_only_a_page_that_answers_no_form_reloads_when_a_job_ends(team, lea):
    lea.post("/p/p/runs/")
    page = lea.get("/p/p/guidelines/")
    assert "data-reloads" in page.text
    draft = press(lea, page, "Preview", guidelines="A draft.").text
    assert ('id="jobs"' in draft, "data-reloads" in draft) == (True, False)
