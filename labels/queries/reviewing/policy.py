"""A project's settings and its run in force, in the form that the rules take."""

from labels.errors import Invalid
from labels.models import LabelClass, Project
from labels.queries.access import require_found
from labels.queries.reviewing.posteriors import weights_of
from labels.rules.enums import name_key
from labels.rules.flows import Policy
from labels.rules.gate import Gate


def policy_of(project: Project) -> Policy:
    if project.rules.has_budget and (run := project.run):
        shares = dict(zip(run.class_ids, weights_of(run).prior, strict=True))
        return Policy(project.rules, shares=shares)
    if not project.rules.has_gate:
        return Policy(project.rules)

    def classes_with(rule: str) -> frozenset[int]:
        return frozenset(each.pk for each in project.classes if each.second_review == rule)

    return Policy(
        project.rules,
        gate=open_gate(project),
        audit_share=project.audit_share,
        always_second=classes_with(LabelClass.SecondReview.ALWAYS),
        never_second=classes_with(LabelClass.SecondReview.NEVER),
        further_share=project.further_share,
    )


def open_gate(project: Project) -> Gate | None:
    run = project.sound_run
    if run is None or not run.thresholds:
        return None
    if project.audit_failed_at and project.audit_failed_at >= run.started_at:
        return None
    # A threshold does not hold for a precision that the lead has named since.
    wanted = {each.pk: each.target_precision for each in project.classes}
    thresholds = {
        key: threshold
        for key, threshold, used in zip(run.class_ids, run.thresholds, run.precisions, strict=True)
        if threshold is not None and wanted.get(key) in (used, 1.0)
    }
    return Gate(thresholds, run.overturn_rate, run.surprise_rate) if thresholds else None


def class_of(project: Project, class_id: int) -> LabelClass:
    found = next((each for each in project.classes if each.pk == class_id), None)
    return require_found(found, "The project has no such class. It may have been merged.")


def class_named(project: Project, name: str) -> LabelClass:
    """Look up a class by its name, a former name or the name of a class merged into it."""
    key = name_key(name)
    named = [each for each in project.all_classes if name_key(each.name) == key]
    named += [each for each in project.all_classes if key in map(name_key, each.former_names)]
    if named:
        return next(each for each in project.classes if each.pk == project.successors[named[0].pk])
    choices = ", ".join(each.name for each in project.classes)
    raise Invalid(f"{name[:150]!r} is not one of the classes: {choices}.")
