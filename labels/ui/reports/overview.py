from django.http import HttpRequest, HttpResponse

from labels.models import Member, Role
from labels.queries.delivery.webhooks import troubled_webhooks
from labels.queries.reports import progress
from labels.queries.reports.label_error import label_error_of
from labels.queries.reports.overview import (
    MOST_COUNTED,
    findings_beyond_cap,
    gate_status,
    team_of,
    totals_of,
)
from labels.queries.reports.reviewer_stats import audit_result_of, members_by_accuracy, reviewers_of
from labels.queries.reviewing.budget import ledger_of
from labels.ui.access import for_members
from labels.ui.forms import BudgetForm
from labels.ui.pages import page

REVIEWERS_SHOWN = 8


@for_members(Role.LEAD, methods=["GET"])
def overview(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    totals, team = totals_of(project), team_of(project)
    ledger = ledger_of(project) if project.rules.has_budget else None
    reviews_left = progress.reviews_left(project, totals, ledger.spare if ledger else 0)
    reviewers = reviewers_of(project, list(members_by_accuracy(project)[:REVIEWERS_SHOWN]))
    awaited = [row for row in team if row.can_take and row.member.role == Role.REVIEWER]
    return page(
        request,
        member,
        "reports/overview",
        totals=totals,
        team=team,
        further_findings=findings_beyond_cap(project, totals.open_flags),
        most_counted=MOST_COUNTED,
        awaited=sorted(awaited, key=lambda row: -row.can_take)[:REVIEWERS_SHOWN],
        more_awaited=max(len(awaited) - REVIEWERS_SHOWN, 0),
        reviews_left=reviews_left,
        time_left=progress.time_for(project, reviews_left),
        error=label_error_of(project),
        agreement=progress.agreement_of(project),
        rows=[row for row in reviewers if row.reviews],
        shows_nothing=not (project.show_ids or any(each.shown for each in project.fields)),
        troubled_webhooks=troubled_webhooks(project),
        gate=gate_status(project),
        audit=audit_result_of(project) if project.rules.has_gate else None,
        ledger=ledger,
        budget_form=BudgetForm(instance=project),
    )
