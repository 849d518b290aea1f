"""Keeping the verify flow's panel on the worst flags, and on a random sample of the others."""

from datetime import timedelta
from itertools import batched

from django.utils import timezone

from labels.actions.jobs.leases import Lease
from labels.actions.locks import lock_items
from labels.actions.reviewing.resettling import ITEMS_PER_STEP
from labels.actions.reviewing.settling import add_remark, settle
from labels.db.bulk import update_all
from labels.models import Project
from labels.queries.reports.verification import Suspect, panel_items, suspects_of
from labels.queries.reviewing.contexts import ItemContext, Proposal
from labels.rules.enums import Source
from labels.rules.reasons import Reason, Remark, Route
from labels.rules.sampling import sample_key


def select_for_panel(lease: Lease) -> None:
    """Choose the panel's items. One that has a vote stays, and counts against the cap."""
    project = Project.objects.get(pk=lease.project_id)
    if not project.rules.has_panel:
        return
    rows = panel_items(project).values_list("id", "is_sampled", "review_count", "reason")
    current = {item_id: (is_sampled, count, reason) for item_id, is_sampled, count, reason in rows}
    started = {key: is_sampled for key, (is_sampled, count, _) in current.items() if count}
    fresh = [each for each in suspects_of(project) if each.item_id not in started]
    sampled_so_far = sum(started.values())
    room = max(project.panel_cap - (len(started) - sampled_so_far), 0)
    others = sorted(fresh[room:], key=lambda each: sample_key(each.draw))
    sample = others[: max(project.panel_sample - sampled_so_far, 0)]

    wanted = {each.item_id: each for each in [*fresh[:room], *sample]}
    unwanted = current.keys() - started.keys() - wanted.keys()
    paused = [key for key in started if current[key][2] == Reason.PANEL_CLOSED]
    sampled = {each.item_id for each in sample}
    for item_ids in batched([*unwanted, *paused, *wanted], ITEMS_PER_STEP):
        with lease.step():
            by_id = {each.item.pk: each for each in lock_items(item_ids)}
            ordered = [by_id[key] for key in item_ids if by_id[key].item.source == Source.IMPORT]
            for context in ordered:
                context.is_reopened = True
                if context.item.pk in unwanted and not context.ballots:
                    context.closing, context.leaves_panel = Reason.PANEL_CLOSED, True
            current_project = Project.objects.get(pk=project.pk)
            chosen = [each for each in ordered if each.item.pk in wanted]
            _propose(current_project, chosen, wanted, sampled)
            settle(current_project, ordered)


def _propose(
    project: Project, contexts: list[ItemContext], suspects: dict[int, Suspect], sampled: set[int]
) -> None:
    names, now = project.class_names, timezone.now()
    for rank, context in enumerate(contexts):
        item, suspect = context.item, suspects[context.item.pk]
        item.is_sampled = item.pk in sampled
        # Whoever holds the item has been shown the earlier proposal.
        if item.route == Route.PANEL and (item.hold_count or context.ballots):
            continue
        context.proposal = Proposal(suspect.proposed_id, now + timedelta(microseconds=rank))
        if item.proposed_id != suspect.proposed_id:
            text = f"Run {project.run_id} proposes {names[suspect.proposed_id]}."
            add_remark([item], Remark.SUSPECTED, None, text)
    update_all([each.item for each in contexts], ["is_sampled"])
