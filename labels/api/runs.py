"""Retraining, what it finds, and scoring with its model."""

from typing import Any

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.response import Response

from labels.actions.learning.uploaded_models import remove_uploaded_model
from labels.actions.projects.projects import request_retraining
from labels.api.files import ROWS, rows_in
from labels.api.operations import Call, operation
from labels.api.paging import PageQuery, page_of, serialized_page
from labels.api.serializers import StrictModelSerializer, StrictSerializer
from labels.models import Flag, Run
from labels.queries.learning.runs import run_of
from labels.queries.reports.verification import findings_of, rankings_of, uploaded_model_of
from labels.web.downloads import download_model
lazy from labels.actions.learning.predicting import score_with_current_model

_FIGURES = ("labeled", "accuracy", "balanced_accuracy", "baseline_accuracy")


class RunQuery(PageQuery):
    state = serializers.ChoiceField(Run.State.values, required=False)


class RunStatus(StrictModelSerializer):
    url = serializers.SerializerMethodField()
    finished = serializers.SerializerMethodField()
    in_force = serializers.SerializerMethodField()
    figures = serializers.SerializerMethodField()
    notes = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Run
        fields = (
            *("id", "url", "state", "finished", "in_force", "cause", "message", "notes"),
            *("figures", "started_at", "finished_at"),
        )

    def get_url(self, run: Run) -> str:
        return str(self.context["call"].address_of("run", run.pk))

    def get_finished(self, run: Run) -> bool:
        return run.finished_at is not None

    def get_in_force(self, run: Run) -> bool:
        return run.project.run_id == run.pk

    def get_figures(self, run: Run) -> dict[str, float]:
        return {name: run.figures[name] for name in _FIGURES if run.figures.get(name) is not None}


class FlagQuery(PageQuery):
    state = serializers.ChoiceField(Flag.State.values, required=False)
    run = serializers.IntegerField(required=False, min_value=1, max_value=2**62)


class RaisedFlag(StrictModelSerializer):
    item_id = serializers.CharField(source="item.external_id")
    label: Any = serializers.CharField()
    proposed = serializers.CharField(source="proposed.successor")

    class Meta:
        model = Flag
        fields = (
            "id",
            "item_id",
            "label",
            "proposed",
            "suspicion",
            "score",
            "run",
            "state",
            "opened_at",
            "closed_at",
        )


class Scored(StrictSerializer):
    id = serializers.CharField(help_text="The row's own, or one made from its content.")
    predicted = serializers.CharField()
    probabilities = serializers.DictField(child=serializers.FloatField())


class Scores(StrictSerializer):
    run = serializers.IntegerField(allow_null=True)
    results = Scored(many=True)


class RankedModel(StrictSerializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    on_given = serializers.FloatField(help_text="Its accuracy on the labels as they were imported.")
    on_corrected = serializers.FloatField()


class Verification(StrictSerializer):
    labels = serializers.IntegerField()
    flags = serializers.IntegerField()
    waiting = serializers.IntegerField()
    wrong = serializers.IntegerField(help_text="The labels that the panel or experts found wrong.")
    verdicts = serializers.DictField(child=serializers.IntegerField())
    corrected_by_experts = serializers.IntegerField(
        help_text="Flagged or not. They are no verdicts."
    )
    confirmed_by_experts = serializers.IntegerField(
        help_text="The panel's items on which an expert gave the imported label."
    )
    reviews = serializers.IntegerField(help_text="The panel's votes, given or still asked for.")
    models = RankedModel(many=True)


@operation("List the runs", {200: page_of(RunStatus)}, query=RunQuery)
def list_runs(call: Call) -> object:
    return serialized_page(call, call.project.runs.filter(**call.filters), RunStatus, "project")


@operation("Retrain", {202: RunStatus})
def retrain(call: Call) -> Response:
    """Ask at `url` until it is `finished`."""
    data = RunStatus(request_retraining(call.project), context={"call": call}).data
    return Response(data, 202, headers={"Location": data["url"]})


@operation("See how a run is getting on", {200: RunStatus})
def get_run(call: Call, run_id: int) -> object:
    run = call.project.runs.select_related("project").filter(pk=run_id).first()
    return RunStatus(run or run_of(call.project, run_id), context={"call": call}).data


@operation("Download a run's model", {(200, "application/octet-stream"): OpenApiTypes.BINARY})
def get_model(call: Call, run_id: int) -> FileResponse:
    """`reviewflow predict` scores files with it."""
    return download_model(call.member, run_of(call.project, run_id))


@operation("List the flags", {200: page_of(RaisedFlag)}, query=FlagQuery)
def list_flags(call: Call) -> object:
    """Those that were put before the experts. Setting an item's label closes its flag."""
    flags = Flag.objects.filter(project=call.project, **call.filters)
    return serialized_page(call, flags, RaisedFlag, "item", "label", "proposed__merged_into")


@operation("Score rows with the current model", {200: Scores}, described_body=ROWS)
def score_rows(call: Call) -> object:
    """The rows have the items' fields, with null for a missing value. Nothing is stored."""
    rows = rows_in(call)
    results = [
        {"id": key, "predicted": max(scores, key=scores.__getitem__), "probabilities": scores}
        for key, scores in (score_with_current_model(call.project, rows) if rows else ())
    ]
    return {"run": call.project.run_id, "results": results}


@operation("See what the verify flow has found", {200: Verification})
def get_verification(call: Call) -> object:
    findings, (models, rankings) = findings_of(call.project), rankings_of(call.project)
    given, corrected = rankings.on_given(), rankings.on_corrected()
    return {
        **{name: getattr(findings, name) for name in ("labels", "flags", "waiting", "reviews")},
        "wrong": findings.errors,
        "verdicts": dict(findings.verdicts),
        "corrected_by_experts": findings.by_experts,
        "confirmed_by_experts": findings.confirmed,
        "models": [
            {"id": pk, "name": name, "on_given": given[name], "on_corrected": corrected[name]}
            for pk, name, _ in models
        ],
    }


@operation("Remove an uploaded model's predictions", {204: None})
def remove_model(call: Call, model_id: int) -> None:
    remove_uploaded_model(call.member, uploaded_model_of(call.project, model_id))
