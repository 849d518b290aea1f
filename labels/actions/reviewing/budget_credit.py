"""A request's own spending of the adaptive budget. Each is one conditional update."""

from django.db.models import F

from labels.models import Project, Purse


def pay_for_review(project: Project, doubt: float) -> bool:
    purse = Purse.objects.filter(project=project, credit__gt=0, level__lte=doubt)
    return bool(purse.update(credit=F("credit") - 1))


def pay_for_gold(project: Project) -> bool:
    purse = Purse.objects.filter(project=project, credit__gt=0)
    return bool(purse.update(credit=F("credit") - 1, spent_on_gold=F("spent_on_gold") + 1))


def withdraw_credit(project_id: int) -> None:
    """Once this has committed, so has every request that took any of the credit."""
    Purse.objects.filter(project=project_id).update(credit=0)
