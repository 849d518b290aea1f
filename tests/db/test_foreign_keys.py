"""The database itself keeps people's answers whole."""

import pytest
from django.db import IntegrityError

from labels.models import Assignment, Review


@pytest.mark.parametrize("model", [Review, Assignment])
def test_no_key_of_a_review_or_an_assignment_can_name_a_missing_row(team, model):
    team.add_items()
    team.answer("ann", "ok")
    for key in (field for field in model._meta.fields if field.is_relation):
        with pytest.raises(IntegrityError, match=r"(?i)foreign key"):
            model.objects.update(**{key.attname: 10**9})
