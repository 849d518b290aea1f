"""Where the adaptive flow's budget stands, and which labels it could be spent on."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import batched

from django.db.models import F, Max, Min, QuerySet

from labels.formats.limits import BLOCK_ROWS
from labels.models import Assignment, BudgetCredit, Item, Project, Queue
from labels.queries.reviewing.cases import load_cases
from labels.queries.reviewing.changes import last_visible_change
from labels.queries.reviewing.counters import counters_of
from labels.queries.reviewing.policy import policy_of
from labels.queries.reviewing.posteriors import Opinions, votes_of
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
    gold = (
        BudgetCredit.objects.filter(project=project).values_list("spent_on_gold", flat=True).first()
    )
    has_backlog = unstarted_items(project).exists()
    return Ledger(project.budget, sum(covered.values()), slots + (gold or 0), has_backlog)


def weighed_items(project: Project, state: State) -> QuerySet[Item]:
    return Item.objects.filter(project=project, state=state, doubt__isnull=False)


def granted_items(project: Project) -> QuerySet[Item]:
    """Those whose further review nobody has taken yet."""
    return Item.objects.filter(project=project, queued_at__isnull=False, reason=Reason.FURTHER)


def reviews_in_reach(project: Project) -> int:
    """The granted reviews that the people at work have still to come to.

    One that they have passed over waits for somebody who is away, and must not hold up the rest.
    """
    members = active_members(project)
    holds = Assignment.objects.filter(
        project=project, queue=Queue.REVIEW, state=Assignment.State.HELD
    )
    at_work = members.filter(pk__in=holds.values("member"))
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
    """In a random order. Final labels are among them only while there is budget to spend."""
    columns = ("shuffle", "id", "state", "reason", "label", "given")
    idle = weighed_items(project, State.PROVISIONAL).filter(slots=F("review_count"))
    rows = list(idle.values_list(*columns))
    if ledger.spendable:
        final = (
            weighed_items(project, State.FINAL).filter(slots=F("review_count")).order_by("-doubt")
        )
        rows += final.values_list(*columns)[: max(FINAL_CANDIDATES, 4 * ledger.spendable)]

    policy = policy_of(project)
    opinions = Opinions(run) if (run := project.sound_run) else None
    for chunk in batched(sorted(rows, key=lambda row: row[:2]), BLOCK_ROWS):
        given = {row[1]: row[5] for row in chunk}
        votes = votes_of(given)
        posteriors = (
            {key: each.posterior for key, each in opinions.on(votes, given).items()}
            if opinions
            else {}
        )
        exhausted = Item.objects.filter(
            pk__in=[row[1] for row in chunk if row[3] == Reason.EXHAUSTED]
        )
        out_of_reach = with_no_reviewer_left(project, load_cases(list(exhausted.defer("data"))))
        for _, item_id, state, reason, label_id, _ in chunk:
            answers = [vote.answer for vote in votes[item_id]]
            outcome = decide(policy, Facts(answers, posterior=posteriors.get(item_id)))
            if outcome.doubt is not None and item_id not in out_of_reach:
                yield DoubtedLabel.of(item_id, state, reason, label_id, outcome)
