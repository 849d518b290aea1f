"""Keeping the verify flow's panel on the worst flags, and on a random sample of the others."""

from datetime import timedelta
from itertools import batched

from django.utils import timezone

from labels.actions.jobs.leases import Lease
from labels.actions.locks import lock_cases
from labels.actions.reviewing.resettling import CASES_PER_STEP
from labels.actions.reviewing.settling import note, settle
from labels.db.bulk import update_all
from labels.models import Item, Project
from labels.queries.reports.verification import Suspect, panel_items, suspects_of
from labels.queries.reviewing.assessment import class_names
from labels.queries.reviewing.cases import ItemContext, Proposal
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
    for item_ids in batched([*unwanted, *paused, *wanted], CASES_PER_STEP):
        with lease.step():
            cases = {case.item.pk: case for case in lock_cases(item_ids)}
            ordered = [cases[key] for key in item_ids if cases[key].item.source == Source.IMPORT]
            for case in ordered:
                case.is_reopened = True
                if case.item.pk in unwanted and not case.ballots:
                    case.closing, case.leaves_panel = Reason.PANEL_CLOSED, True
            current_project = Project.objects.get(pk=project.pk)
            _seat(
                current_project,
                [(case, wanted[case.item.pk]) for case in ordered if case.item.pk in wanted],
                sampled,
            )
            settle(current_project, ordered)


def _seat(project: Project, suspects: list[tuple[ItemContext, Suspect]], sampled: set[int]) -> None:
    names, now = class_names(project), timezone.now()
    items: list[Item] = []
    for rank, (case, suspect) in enumerate(suspects):
        item = case.item
        item.is_sampled = item.pk in sampled
        items.append(item)
        # Whoever holds the item has been shown the earlier proposal.
        if item.route == Route.PANEL and (item.hold_count or case.ballots):
            continue
        case.proposal = Proposal(suspect.proposed_id, now + timedelta(microseconds=rank))
        if item.proposed_id != suspect.proposed_id:
            text = f"Run {project.run_id} proposes {names[suspect.proposed_id]}."
            note([item], Remark.SUSPECTED, None, text)
    update_all(items, ["is_sampled"])
