"""A prepared query gives what its queryset gives."""

import pytest

from labels.db.prepared import prepared
from labels.models import Decision, Member


def with_run(member_id):
    return Member.objects.select_related("project__run").defer("project__name").filter(pk=member_id)


def stored_in(row):
    return row and {name: value for name, value in vars(row).items() if name != "_state"}


@pytest.mark.parametrize("has_run", [False, True])
def test_rows_and_their_related_rows_are_built_as_django_builds_them(
    team, has_run, django_assert_num_queries
):
    if has_run:
        team.open_gate({})
    member_id = team.member("ann").pk
    (ours,), (usual,) = prepared(with_run)(member_id), with_run(member_id)
    with django_assert_num_queries(0):
        assert stored_in(ours) == stored_in(usual)
        assert stored_in(ours.project) == stored_in(usual.project)
        assert stored_in(ours.project.run) == stored_in(usual.project.run)
    assert ours.project.name == team.project.name


def test_a_related_row_that_two_keys_could_name_is_refused(db):
    with pytest.raises(TypeError, match="exactly one key to LabelClass"):
        prepared(lambda: Decision.objects.select_related("previous_label"))()
