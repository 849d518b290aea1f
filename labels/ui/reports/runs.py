"""Retraining: each run's figures and plots, and its model."""

from django.core.paginator import Paginator
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect

from labels.actions.projects.projects import request_comparison, request_retraining
from labels.models import Member, Project, Role, Run
from labels.queries.learning.runs import noise_matrix_of, overturns_of, run_of
from labels.queries.reviewing.changes import REST_FACTOR
from labels.ui.access import for_members
from labels.ui.pages import page
from labels.ui.reports.plots import line_plot
from labels.web.downloads import download_model

PER_PAGE = 25
# With a larger standard error, chance alone moves an AUC by 0.14 either way.
MOST_AUC_ERROR = 0.07
_TRAININGS = {
    "first": "First answers",
    "multi": "Labels from several reviews",
    "pruned": "With pruning",
}
_TESTS = {
    "single": "Tested against first answers",
    "multi": "Tested against labels from several reviews",
}
# Where no item has had several reviews, there is only one kind of label.
_PLAIN_TRAININGS = {"multi": "The labels as they are", "pruned": "With pruning"}
_PLAIN_TESTS = {"multi": "Tested against the labels"}


@for_members(Role.LEAD)
def runs(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        request_retraining(project)
        return redirect("runs", project.slug)
    newest_first = project.runs.defer("weights", "comparison", "parameters").order_by("-id")
    shown = Paginator(newest_first, PER_PAGE).get_page(request.GET.get("page"))
    return page(
        request,
        member,
        "reports/runs",
        page=shown,
        overturns=overturns_of(project),
        rest_factor=REST_FACTOR,
    )


@for_members(Role.LEAD, methods=["GET"])
def run(request: HttpRequest, member: Member, run_id: int) -> HttpResponse:
    project = member.project
    found = run_of(project, run_id)
    # It is made on today's labels, which only the latest runs resemble.
    if found.state == Run.State.DONE and not (found.is_dropped or found.comparison):
        request_comparison(found)
        found.refresh_from_db()
    comparison = _comparison(project, found) if "results" in found.comparison else {}
    matrix, overturns = noise_matrix_of(project, found), overturns_of(project)
    return page(
        request, member, "reports/run", run=found, matrix=matrix, overturns=overturns, **comparison
    )


@for_members(Role.LEAD, methods=["GET"])
def model(request: HttpRequest, member: Member, run_id: int) -> FileResponse:
    return download_model(member, run_of(member.project, run_id))


def _comparison(project: Project, found: Run) -> dict[str, object]:
    stored = found.comparison
    if stored["auc_error"] > MOST_AUC_ERROR:
        return {"has_too_few": True}
    results = stored["results"]
    trainings, tests = (
        (_TRAININGS, _TESTS) if stored["has_multi"] else (_PLAIN_TRAININGS, _PLAIN_TESTS)
    )
    panels = []
    for test, title in tests.items():
        rows = {name: results[key][test] for key, name in trainings.items() if results[key][test]}
        if rows:
            curves = {name: figures["roc"] for name, figures in rows.items()}
            panels.append(
                (line_plot(title, ("False positive rate", "True positive rate"), curves), rows)
            )
    plain, pruned = results["multi"]["multi"], results["pruned"]["multi"]
    gain = pruned["auc"] - plain["auc"]
    if pruned == plain:
        verdict = "Pruning did not help: the best setting was to leave no label out."
    elif abs(gain) < 2 * stored["auc_error"]:
        verdict = f"Pruning made no clear difference: {gain:+.3f} AUC, which could be chance."
    else:
        verdict = f"Pruning {'helped' if gain > 0 else 'did harm'}: {gain:+.3f} AUC."
    # The classes may have changed between the run and its comparison, and since.
    class_ids = stored.get("class_ids", found.class_ids)
    names = {each.pk: each.name for each in project.all_classes}
    positive = names[class_ids[1]] if len(class_ids) == 2 else None
    return {"panels": panels, "verdict": verdict, "positive": positive}
