"""Where the adaptive flow's budget stands, and which labels it could be spent on."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import batched
from typing import Any

from django.db.models import F, Max, Min, QuerySet

from labels.formats.limits import BLOCK_ROWS
from labels.models import Assignment, BudgetCredit, Item, Project, Queue
from labels.queries.reviewing.changes import last_visible_change
from labels.queries.reviewing.contexts import load_contexts
from labels.queries.reviewing.counters import counters_of
from labels.queries.reviewing.policy import policy_of
from labels.queries.reviewing.posteriors import RunPosteriors, votes_of
from labels.queries.reviewing.queues import active_members, unstarted_items, with_no_reviewer_left
from labels.rules.budget import DoubtedLabel, Ledger
from labels.rules.enums import Source, State
from labels.rules.flows import Facts, decide
from labels.rules.reasons import Reason, Route

# A round also looks at this many final labels, or at a few for each review that it can spend.
FINAL_CANDIDATES = 10_000
# Skips can end the backlog without changing a label, so provisional labels get a look this often.
LONGEST_REST = timedelta(minutes=2)


def ledger_of(project: Project) -> Ledger:
    covered = {
        group: count
        for group, count in counters_of(project).groups.items()
        if group.route == Route.BUDGET and group.source not in (Source.REVIEW, Source.MAJORITY)
    }
    slots = sum(group.slots * count for group, count in covered.items())
    credit_rows = BudgetCredit.objects.filter(project=project)
    gold = credit_rows.values_list("spent_on_gold", flat=True).first()
    has_backlog = unstarted_items(project).exists()
    return Ledger(project.budget, sum(covered.values()), slots + (gold or 0), has_backlog)


def weighed_items(project: Project, state: State) -> QuerySet[Item]:
    return Item.objects.filter(project=project, state=state, doubt__isnull=False)


def granted_items(project: Project) -> QuerySet[Item]:
    """The items whose further review nobody has taken yet."""
    return Item.objects.filter(project=project, queued_at__isnull=False, reason=Reason.FURTHER)


def reviews_in_reach(project: Project) -> int:
    """Count the granted reviews that the people at work have not reached yet. One that they have
    passed over waits for somebody who is away, and must not hold up the rest."""
    members = active_members(project)
    holds = Assignment.objects.filter(project=project, state=Assignment.State.HELD)
    at_work = members.filter(pk__in=holds.filter(queue=Queue.REVIEW).values("member"))
    since = (
        at_work.aggregate(at=Min("seen_until"))["at"]
        or members.aggregate(at=Max("seen_until"))["at"]
    )
    granted = granted_items(project)
    return (granted.filter(queued_at__gte=since) if since else granted).count()


def round_is_due(project: Project, now: datetime) -> bool:
    credit_row = BudgetCredit.objects.filter(project=project).first()
    if credit_row is None or credit_row.rests_until is None:
        return True
    if now < credit_row.rests_until:
        return False
    if last_visible_change(project) > credit_row.planned_through:
        return True
    is_overdue = now > credit_row.rests_until + LONGEST_REST
    return is_overdue and weighed_items(project, State.PROVISIONAL).exists()


def candidates_of(project: Project, ledger: Ledger) -> Iterator[DoubtedLabel]:
    """The labels that could get a review, shuffled. Final ones count only while budget is left."""
    columns = ("shuffle", "id", "state", "reason", "label", "given")

    def idle(state: State) -> QuerySet[Item, Any]:
        items = weighed_items(project, state).filter(slots=F("review_count"))
        return items.values_list(*columns, named=True)

    rows = list(idle(State.PROVISIONAL))
    if ledger.spendable:
        rows += idle(State.FINAL).order_by("-doubt")[: max(FINAL_CANDIDATES, 4 * ledger.spendable)]

    policy = policy_of(project)
    from_run = RunPosteriors(run) if (run := project.sound_run) else None
    for chunk in batched(sorted(rows), BLOCK_ROWS):
        given = {row.id: row.given for row in chunk}
        votes = votes_of(given)
        posteriors = from_run.of_items(votes, given) if from_run else {}
        exhausted = [row.id for row in chunk if row.reason == Reason.EXHAUSTED]
        items = Item.objects.filter(pk__in=exhausted).defer("data")
        out_of_reach = with_no_reviewer_left(project, load_contexts(list(items)))
        for row in chunk:
            answers = [vote.answer for vote in votes[row.id]]
            posterior = posteriors[row.id].posterior if from_run else None
            outcome = decide(policy, Facts(answers, posterior=posterior))
            if outcome.doubt is not None and row.id not in out_of_reach:
                yield DoubtedLabel.of(row.id, row.state, row.reason, row.label, outcome)
