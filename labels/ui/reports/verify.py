"""The verify flow's page: the flags, the panel's verdicts and the models' ranking."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from labels.actions.learning.uploaded_models import remove_uploaded_model
from labels.models import Import, Member, Role
from labels.queries.reports.verification import (
    ScoredModel,
    findings_of,
    rankings_of,
    uploaded_models,
)
from labels.queries.reviewing.queues import expected_reviewers
from labels.rules.enums import NEVER_SHOWN, FieldKind, Verdict
from labels.ui.access import for_members
from labels.ui.forms import PanelForm
from labels.ui.pages import page
from labels.ui.reports.plots import line_plot
from pruning.rankings import Rankings

# Below this accuracy, most of what a model flags is its own mistake.
WEAK_MODEL = 0.8
MOST_LINES = 6
WIDEST_SHARE = 0.5
_VERDICTS = {
    Verdict.NON_ERROR: ("No error", "The given label is right, and stays."),
    Verdict.CORRECTABLE: ("Correctable", "The proposed label is right, and replaces it."),
    Verdict.MULTI_LABEL: ("Multi-label", "Both fit. The item is left out."),
    Verdict.NEITHER: ("Neither", "Neither fits. The item is left out."),
    Verdict.NON_AGREEMENT: ("No agreement", "No answer has a majority. The item is left out."),
}


@for_members(Role.LEAD)
def verify(request: HttpRequest, member: Member) -> HttpResponse:
    if request.method == "POST":
        return _remove_model(request, member)
    project = member.project
    findings = findings_of(project)
    model = project.run.figures.get("verify") if project.run else None
    kinds = {each.kind for each in project.fields if each.used}
    models, rankings = rankings_of(project)
    return page(
        request,
        member,
        "reports/verify",
        findings=findings,
        verdicts=[(*_VERDICTS[verdict], count) for verdict, count in findings.verdicts],
        model=model,
        reviewers=len(expected_reviewers(project, project.panel_size)),
        is_weak=model and model["accuracy"] < WEAK_MODEL,
        lacks_outputs=FieldKind.IMAGE in kinds and kinds.isdisjoint(NEVER_SHOWN),
        form=PanelForm(instance=project),
        last_upload=project.imports.filter(kind=Import.Kind.PREDICTIONS).order_by("id").last(),
        **(_ranking(models, rankings) if models else {}),
    )


def _remove_model(request: HttpRequest, member: Member) -> HttpResponse:
    # A second click finds it gone, which is what the lead wanted.
    for model in uploaded_models(member.project):
        if str(model.pk) == request.POST.get("remove"):
            remove_uploaded_model(member, model)
            messages.success(request, f"The model {model} is removed.")
    return redirect("verify", member.project.slug)


def _ranking(models: list[ScoredModel], rankings: Rankings) -> dict[str, object]:
    given, corrected = rankings.on_given(), rankings.on_corrected()
    wrong_share = rankings.wrong_share

    def placed(name: str, among: dict[str, float]) -> tuple[float, int]:
        return among[name], 1 + sum(other > among[name] + 1e-12 for other in among.values())

    rows = [(each, *placed(each.name, given), *placed(each.name, corrected)) for each in models]
    rows.sort(key=lambda row: row[4])
    best, ends = [row[0].name for row in rows[:MOST_LINES]], (0, max(WIDEST_SHARE, wrong_share))
    measures = {"given": rankings.on_given, "corrected": rankings.on_corrected}
    plots = [
        line_plot(
            f"On the {kind} labels",
            ("Share of wrong labels", "Accuracy"),
            {name: [(share, measure(share)[name]) for share in ends] for name in best},
            marker=wrong_share,
        )
        for kind, measure in measures.items()
    ]
    overtakings = [
        (share, other, leader)
        for leader in best
        for other in best
        if (share := rankings.overtaking_share(leader, other)) and wrong_share < share <= ends[1]
    ]
    return {
        "ranking": rows,
        "plots": plots if wrong_share else [],
        "wrong_share": wrong_share,
        "overtakings": sorted(overtakings),
    }
