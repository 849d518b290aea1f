"""Adding, renaming and merging classes. What people answered stays in the history."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q

from labels.actions.audit_log import Author, log_action, setting_text
from labels.actions.jobs.dispatch import request_a_newer_run, request_job_by_size
from labels.actions.jobs.leases import Lease
from labels.actions.locks import lock_items, lock_project, lock_unarchived
from labels.actions.reviewing.flagging import refresh_flags
from labels.actions.reviewing.resettling import ITEMS_PER_STEP
from labels.actions.reviewing.settling import rename_labels, settle
from labels.actions.validation import change, check
from labels.db.bulk import update_all
from labels.errors import Conflict, Invalid
from labels.models import AuditLogEntry, Import, Item, Job, LabelClass, Member, Project, Review
from labels.models.items import UNSTARTED
from labels.queries.access import require_unarchived
from labels.queries.chunks import rows_in_chunks
from labels.queries.reports.overview import totals_of
from labels.queries.reviewing.contexts import ItemContext
from labels.rules.enums import MAX_CLASSES, Source, name_key
from labels.rules.flows import majority_of
from labels.rules.reasons import Reason

CLASS_SETTINGS = ("second_review", "precision")


def add_classes(
    project: Project, names: Sequence[str], *, published: bool = True, by: Author = None
) -> list[LabelClass]:
    with transaction.atomic():
        lock_unarchived(project.pk)
        taken = _names_taken(project)
        if len(set(taken.values())) + len(names) > MAX_CLASSES:
            raise Invalid(f"A project can have at most {MAX_CLASSES:,} classes.")
        added = []
        for name in names:
            label_class = LabelClass(project=project, name=_claim(name, taken), published=published)
            check(label_class)
            label_class.save()
            added.append(label_class)
        if by and added:
            text = f"Added {', '.join(map(str, added))}."
            log_action(project, AuditLogEntry.Topic.CLASSES, text, by)
    return added


def update_class(label_class: LabelClass, by: Author = None, **changes: object) -> None:
    """Change a class's name or settings. A new precision needs a run to set its threshold."""
    with transaction.atomic():
        if "name" in changes:
            rename_class(label_class, str(changes.pop("name")), by)
        project = lock_unarchived(label_class.project_id)
        current = LabelClass.objects.get(pk=label_class.pk)
        former_target = current.target_precision
        for name in sorted(change(current, changes, CLASS_SETTINGS)):
            text = setting_text(current, name, f"the class {current}")
            log_action(project, AuditLogEntry.Topic.CLASSES, text, by)
        if current.target_precision != former_target and project.rules.has_gate:
            request_a_newer_run(project.pk, "gate changed")


def rename_class(label_class: LabelClass, name: str, by: Author = None) -> None:
    """Rename a class. An answer that is on its way under the old name still counts."""
    with transaction.atomic():
        project = lock_without_import(label_class.project_id)
        require_unarchived(project)
        current = LabelClass.objects.get(pk=label_class.pk)
        old, name = current.name, _claim(name, _names_taken(project, but=current))
        if name != old:
            current.name, current.former_names = name, [*current.former_names, old]
            check(current)
            current.save(update_fields=["name", "former_names"])
            log_action(project, AuditLogEntry.Topic.CLASSES, f"Renamed {old} to {name}.", by)


def correct_classes(project: Project, names: Sequence[str], by: Member) -> None:
    """Make these the classes. New names rename the classes that are left out, in order."""
    with transaction.atomic():
        project = lock_without_import(project.pk)
        wanted: dict[str, LabelClass | None] = {}
        spelled = {name_key(name): _claim(name, wanted) for name in names}
        if len(spelled) < 2:
            raise Invalid("Name at least two classes for the reviewers to choose from.")
        present = {name_key(each.name) for each in project.classes}
        new = [name for key, name in spelled.items() if key not in present]
        for each in project.classes:
            if name := spelled.get(name_key(each.name)) or (new and new.pop(0)):
                rename_class(each, name, by)
            elif _has_work(project):
                raise Invalid(f"The project has labels or reviews, so {each} can only be merged.")
            else:
                log_action(project, AuditLogEntry.Topic.CLASSES, f"Removed {each}.", by)
                each.delete()
        add_classes(project, new, by=by)


def _has_work(project: Project) -> bool:
    return (
        Item.objects.filter(project=project).exclude(UNSTARTED).exists()
        or Review.objects.filter(member__project=project).exists()
        or project.runs.exists()
        or project.imports.filter(kind=Import.Kind.PREDICTIONS).exists()
    )


def merge_classes(source: LabelClass, target: LabelClass, by: Author = None) -> None:
    """Make `source` read as `target` everywhere at once. A job then moves its items."""
    with transaction.atomic():
        project = lock_without_import(source.project_id)
        require_unarchived(project)
        if source == target or not {source, target} <= set(project.classes):
            raise Invalid("Choose two different classes of this project.")
        if len(project.classes) < 3:
            raise Invalid("A project needs at least two classes, so these two cannot be merged.")
        absorbed = LabelClass.objects.filter(Q(pk=source.pk) | Q(merged_into=source))
        absorbed.update(merged_into=target, is_merging=True)
        log_action(project, AuditLogEntry.Topic.CLASSES, f"Merged {source} into {target}.", by)
        request_job_by_size(project.pk, Job.Kind.MERGE, totals_of(project).items)


def finish_merges(lease: Lease) -> None:
    merging = LabelClass.objects.filter(project=lease.project_id, is_merging=True)
    while source := merging.select_related("merged_into").first():
        _wait_for_answers_under_way(lease)
        reviews = Review.objects.filter(item__project=lease.project_id, label=source)
        named = Q(label=source) | Q(given=source) | Q(proposed=source)
        items = Item.objects.filter(named, project=lease.project_id)
        for rows, item_key in ((reviews, "item"), (items, "pk")):
            for chunk in rows_in_chunks(rows, item_key, size=ITEMS_PER_STEP):
                with lease.step():
                    _merge(source, lock_items([item_id for _, item_id in chunk]))
        refresh_flags(lease.project_id)
        with lease.step():
            merging.filter(pk=source.pk, merged_into=source.merged_into).update(is_merging=False)
            request_a_newer_run(lease.project_id, "classes merged")


def _wait_for_answers_under_way(lease: Lease) -> None:
    """Wait for the requests that began before the merge, by taking their members' locks."""
    members = Member.objects.filter(project=lease.project_id).exclude(user=None)
    for chunk in rows_in_chunks(members):
        with lease.step():
            list(members.select_for_update(no_key=True).filter(pk__in=[pk for (pk,) in chunk]))


def _merge(source: LabelClass, contexts: list[ItemContext]) -> None:
    target = source.merged_into
    assert target is not None
    answers = (review for each in contexts for review in each.reviews)
    reviews = [each for each in answers if each.label_id == source.pk]
    for review in reviews:
        review.label_id, review.answered_id = target.pk, review.answered_id or source.pk
    update_all(reviews, ["label", "answered"])
    labeled = [each.item for each in contexts if each.item.label_id == source.pk]
    rename_labels(labeled, target.pk, None, f"{source} was merged into {target}.")
    for context in contexts:
        item = context.item
        item.given_id = target.pk if item.given_id == source.pk else item.given_id
        item.proposed_id = target.pk if item.proposed_id == source.pk else item.proposed_id
        # Answers that differed may now agree. A final label is counted again by the rule that made
        # it, whatever the flow is now, and a lone answer that stood must not meet the gate again.
        context.is_reopened = item.reason == Reason.TIE
        if item.source == Source.MAJORITY:
            recount = majority_of(context.answers)
            context.ruling = None if recount.label == item.label_id else recount
    settle(Project.objects.get(pk=source.project_id), contexts)


def lock_without_import(project_id: int) -> Project:
    project = lock_project(project_id)
    if project.imports.filter(state__in=[Import.State.STAGING, Import.State.APPLYING]).exists():
        raise Conflict("An import is in progress. Try again when it has ended.")
    return project


def _names_taken(project: Project, but: LabelClass | None = None) -> dict[str, LabelClass | None]:
    others = LabelClass.objects.filter(project=project).exclude(pk=but.pk if but else 0)
    return {name_key(name): each for each in others for name in (each.name, *each.former_names)}


def _claim(name: str, taken: dict[str, LabelClass | None]) -> str:
    key = name_key(name)
    if not key or "\0" in key:
        raise Invalid("A class needs a name.")
    if key in taken:
        # An answer under that name may be on its way, and must not land in another class.
        if (holder := taken[key]) and (holder.merged_into or name_key(holder.name) != key):
            raise Invalid(
                f"{name!r} still stands for {holder.merged_into or holder}. Choose another."
            )
        raise Invalid(f"There are two classes {name!r}. Letter case does not count.")
    taken[key] = None
    return name.strip()
