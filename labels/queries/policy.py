"""A project's settings and its run in force, in the form that the rules take."""

from collections.abc import Collection

from labels.errors import Invalid
from labels.models import LabelClass, Project, Score
from labels.rules.flows import Flow, Policy
from labels.rules.gate import Gate
from labels.rules.words import name_key


def policy_of(project: Project) -> Policy:
    if project.flow != Flow.GATED:
        return Policy(Flow(project.flow))

    def classes_with(rule: str) -> frozenset[int]:
        return frozenset(each.pk for each in project.classes if each.second_review == rule)

    return Policy(
        Flow.GATED,
        gate=open_gate(project),
        audit_share=project.audit_share,
        always_second=classes_with(LabelClass.SecondReview.ALWAYS),
        never_second=classes_with(LabelClass.SecondReview.NEVER),
        further_share=project.further_share,
    )


def open_gate(project: Project) -> Gate | None:
    run = project.run
    if run is None or not run.thresholds:
        return None
    if project.audit_failed_at and project.audit_failed_at >= run.started_at:
        return None
    thresholds = zip(run.class_ids, run.thresholds, strict=True)
    return Gate({key: value for key, value in thresholds if value is not None}, run.overturn_rate)


def scores_of(project: Project, item_ids: Collection[int]) -> dict[int, dict[int, float]]:
    """The stored scores of the run in force, by item and then by class."""
    if project.run is None or not item_ids:
        return {}
    class_ids = project.run.class_ids
    stored = Score.objects.filter(run=project.run, item__in=item_ids)
    return {
        item_id: dict(zip(class_ids, Score.unpack(packed), strict=True))
        for item_id, packed in stored.values_list("item", "probabilities")
    }


def class_named(project: Project, name: str) -> LabelClass:
    key = name_key(name)
    for each in project.classes:
        if name_key(each.name) == key:
            return each
    choices = ", ".join(each.name for each in project.classes)
    raise Invalid(f"{name[:150]!r} is not one of the classes: {choices}.")
