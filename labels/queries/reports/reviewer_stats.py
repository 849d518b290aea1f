"""The reviewers' stats, each class's precision, and what the audit has found."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery

from labels.errors import Invalid
from labels.models import Assignment, Decision, Member, Project, Review, ReviewerStats, SpotCheck
from labels.models.reviews import COUNTED
from labels.queries.access import require_found
from labels.queries.reviewing.counters import Kind, counters_of
from labels.queries.reviewing.policy import open_gate
from labels.queries.reviewing.queues import unchecked_sample
from labels.rules.enums import name_key
from labels.rules.sampling import Proportion, Share, share_with_interval

PACE_SAMPLE = 200


@dataclass(frozen=True)
class ReviewerRow:
    member: Member
    reviews: int
    voided: int
    stats: ReviewerStats | None
    """None until a run has seen their reviews."""
    accuracy: Share | None
    mistakes: list[tuple[str, str, int, int]]
    """A label, the answer given against it, how often, and out of how many answers."""


def reviewer_of(project: Project, member_id: int) -> Member:
    member = project.members.filter(pk=member_id).first()
    return require_found(member, "The project has no such member.")


def members_named(members: QuerySet[Member], name: str) -> QuerySet[Member]:
    """The members of this name in any letter case. Databases know only A to Z's cases."""
    names = members.values_list("id", "name")
    return members.filter(pk__in=[key for key, each in names if name_key(each) == name_key(name)])


def reviewer_named(project: Project, name: str) -> Member:
    member = members_named(project.members.all(), name).first()
    if member is None:
        raise Invalid(f"The project has no member {name[:150]!r}.")
    return member


def members_by_accuracy(project: Project) -> QuerySet[Member]:
    """The members, the least accurate first, and those with no stats last."""
    stats = ReviewerStats.objects.filter(run=project.run_id or 0, member=OuterRef("pk"))
    ranked = project.members.annotate(accuracy=Subquery(stats.values("accuracy")))
    return ranked.select_related("user").order_by(F("accuracy").asc(nulls_last=True), "name")


def reviewers_of(project: Project, members: list[Member]) -> list[ReviewerRow]:
    names = project.class_names
    stored = ReviewerStats.objects.filter(run=project.run_id or 0, member__in=members)
    by_member = {each.member_id: each for each in stored.defer("confusion")}
    counts = counters_of(project).members
    rows = []
    for member in members:
        reviews, voided = counts[Kind.REVIEWS][member.pk], counts[Kind.VOIDED][member.pk]
        stats = by_member.get(member.pk) if reviews else None
        accuracy = share_with_interval(stats.accuracy, stats.evidence) if stats else None
        # The first release stored an estimated rate in place of the two counts.
        counted = [each for each in stats.mistakes if len(each) == 4] if stats else []
        mistakes = [
            (names[label], names[answer], times, out_of)
            for label, answer, times, out_of in counted
            if names[label] != names[answer]
        ]
        rows.append(ReviewerRow(member, reviews, voided, stats, accuracy, mistakes))
    return rows


def skips_of(member: Member) -> QuerySet[Assignment]:
    """The member's latest skips and requests that came with a reason."""
    skips = Assignment.objects.filter(member=member, skipped_at__isnull=False).exclude(note="")
    return skips.select_related("item").defer("item__data").order_by("-skipped_at")[:20]


def pace_of(member_id: int) -> float | None:
    """The median seconds of their latest answers, each timed from the one before at most."""
    answers = Review.objects.filter(COUNTED, member=member_id, assignment__isnull=False)
    latest = answers.order_by("-created_at").values_list("created_at", "assignment__handed_at")
    seconds = [
        (at - max(handed_at, previous)).total_seconds()
        for (at, handed_at), (previous, _) in pairwise(latest[:PACE_SAMPLE])
    ]
    return median(seconds) if seconds else None


def precision_by_class(project: Project) -> dict[int, Proportion]:
    """How many of each class's sampled labels the experts found right.

    Experts reach suspicious labels early. Those count only once the sample has got as far.
    """
    checks, unchecked = defaultdict(list), set(unchecked_sample(project.pk).values_list("id"))
    for check in SpotCheck.objects.filter(project=project, is_current=True):
        if check.is_right is not None or (check.item_id,) in unchecked:
            checks[check.label_id].append(check)
    precisions = {}
    for class_id, sample in checks.items():
        answered = [each for each in sample if each.is_right is not None]
        waiting = len(sample) - len(answered)
        asked = [each.key for each in answered if each.was_asked]
        reached = max(asked, default=-1) if waiting else 1
        verdicts = Counter(each.is_right for each in answered if each.key <= reached)
        precisions[class_id] = Proportion(verdicts[True], verdicts.total(), waiting)
    return precisions


def audit_result_of(project: Project) -> Proportion:
    """How often the full flow overturned an answer that the gate would have kept.

    The count starts anew when the gate has reopened after a failed audit.
    """
    audits = Decision.objects.filter(project=project, overturned__isnull=False)
    if project.audit_failed_at and open_gate(project):
        audits = audits.filter(created_at__gt=project.audit_failed_at)
    hits = Count("id", filter=Q(overturned=True))
    return Proportion(**audits.aggregate(cases=Count("*"), hits=hits))
