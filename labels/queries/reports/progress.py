"""How fast the work goes, and how good its labels look."""

from collections import defaultdict
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from labels.models import Assignment, Member, Project, Review
from labels.models.reviews import STANDING
from labels.queries.access import items_of
from labels.queries.reports.overview import Totals
from labels.queries.reviewing.counters import counters_of
from labels.rules.agreement import krippendorff_alpha
from labels.rules.reasons import UNBIASED_ROUTES

PACE_SAMPLE = 500
FEWEST_GAPS = 10
# A longer gap between two of the team's answers is a break, and not work.
LONGEST_GAP = timedelta(minutes=5)
AGREEMENT_ITEMS = 5000


class Agreement(NamedTuple):
    alpha: float
    items: int
    is_fair: bool
    """False if only doubtful items had a second review, which makes it too low."""


def answered_since(member: Member, since: datetime) -> int:
    answers = Review.objects.filter(member=member).exclude(assignment=None)
    return answers.filter(created_at__gte=since).count()


def reviews_left(project: Project, totals: Totals, spare_budget: int) -> int:
    cost = project.rules.expected_cost(project.budget, totals.flow_cost)
    to_spend = max(spare_budget, 0) if totals.provisional else 0
    return round(totals.unstarted * cost + totals.open_slots + to_spend)


def time_for(project: Project, reviews: int) -> timedelta | None:
    """How long these reviews will take at the team's latest pace, without its breaks."""
    answered = Assignment.objects.filter(project=project, state=Assignment.State.ANSWERED)
    latest = answered.order_by("-id").values("id")[:PACE_SAMPLE]
    answers = Review.objects.filter(assignment__in=latest)
    times = sorted(answers.values_list("created_at", flat=True))
    gaps = [later - earlier for earlier, later in pairwise(times) if later - earlier < LONGEST_GAP]
    return reviews * sum(gaps, timedelta()) / len(gaps) if len(gaps) >= FEWEST_GAPS else None


def agreement_of(project: Project) -> Agreement | None:
    """The agreement on the latest items. Tie-breaks follow a disagreement, so are left out."""
    routes = {group.route for group in counters_of(project).groups if group.reviews >= 2}
    fair_routes = routes.intersection(route or "" for route in UNBIASED_ROUTES)
    compared = items_of(project).filter(review_count__gte=2, proposed=None).order_by("-id")
    fair = compared.filter(route__in=fair_routes)
    for items in (fair, compared) if routes else ():
        reviews = Review.objects.filter(STANDING, item__in=items.values("id")[:AGREEMENT_ITEMS])
        answers: defaultdict[int, list[int]] = defaultdict(list)
        rows = reviews.values_list("id", "item", "label", "kind")
        for _, item_id, label_id, kind in sorted(rows):
            if label_id and (kind == Review.Kind.IMPORT or len(answers[item_id]) < 2):
                answers[item_id].append(label_id)
        if (alpha := krippendorff_alpha(answers.values())) is not None:
            return Agreement(alpha, len(answers), items is fair)
    return None
