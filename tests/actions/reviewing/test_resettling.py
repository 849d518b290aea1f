import pytest

from labels.actions.jobs import dispatch
from labels.actions.people.members import add_member, update_member
from labels.actions.projects.projects import update_project
from labels.actions.reviewing import resettling
from labels.models import Job
from tests.invariants import check_project


@pytest.fixture
def started(team):
    """Ann has reviewed four items, and Bob two of those differently."""
    team.add_items(4)
    team.import_reviews(*((f"i{n}", "ann", "ok") for n in range(4)))
    team.import_reviews(("i0", "bob", "scam"), ("i1", "bob", "scam"))
    return team


def states(team):
    return [row["state"] for row in team.export().values()]


def test_a_change_of_the_team_touches_only_items_that_it_can_matter_to(started, monkeypatch):
    touched, settle = [], resettling.settle

    def note(project, cases):
        touched.append([case.item.external_id for case in cases])
        settle(project, cases)

    monkeypatch.setattr(resettling, "settle", note)
    add_member(started.project, "eli", "expert")
    assert touched == []
    update_member(started.member("cat"), role="reviewer", is_active=False)
    assert states(started) == ["expert", "expert", "open", "open"]
    add_member(started.project, "dan", "reviewer")
    assert states(started) == ["open"] * 4
    assert touched == [["i0", "i1"]] * 2
    check_project(started.project)


def test_a_change_of_flow_with_many_items_in_progress_is_left_to_a_worker(started, monkeypatch):
    monkeypatch.setattr(dispatch, "MOST_ITEMS_AT_ONCE", 3)
    update_project(started.project, flow="single")
    assert states(started) == ["open"] * 4
    dispatch.run_job(started.pk, Job.Kind.RESETTLE)
    assert states(started)[2:] == ["final", "final"]
    check_project(started.project)
