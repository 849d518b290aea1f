"""A request's own spending of the adaptive budget. Each is one conditional update."""

from django.db.models import F

from labels.models import BudgetCredit, Project


def pay_for_review(project: Project, doubt: float) -> bool:
    credit_row = BudgetCredit.objects.filter(project=project, credit__gt=0, level__lte=doubt)
    return bool(credit_row.update(credit=F("credit") - 1))


def pay_for_gold(project: Project) -> bool:
    credit_row = BudgetCredit.objects.filter(project=project, credit__gt=0)
    return bool(credit_row.update(credit=F("credit") - 1, spent_on_gold=F("spent_on_gold") + 1))


def withdraw_credit(project_id: int) -> None:
    """Take back the credit. Once this commits, so has every request that spent any of it."""
    BudgetCredit.objects.filter(project=project_id).update(credit=0)
