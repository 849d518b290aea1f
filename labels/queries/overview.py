"""What a lead sees: progress, what waits and for whom, and the background work."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet, Sum
from django.utils import timezone

from labels.models import Assignment, Flag, Job, Member, Project, Queue, Review, Run
from labels.models.reviews import STANDING
from labels.queries.access import items_of
from labels.queries.assessment import class_names
from labels.queries.flags import standing_findings
from labels.queries.policy import open_gate
from labels.queries.queues import EXPERT_SKIP
from labels.queries.records import Measured, precision_by_class
from labels.rules.flows import Flow, Reason
from labels.rules.words import Source, State


@dataclass(frozen=True)
class Totals:
    items: int
    labeled: int
    reviews_per_label: float | None
    """Among the labeled items that were reviewed at all."""
    provisional: int
    by_class: list[tuple[str, int, Measured]]
    """Each class's labels, and how the experts' sample of them has fared."""
    by_source: list[tuple[str, int]]
    unstarted: int
    started: int
    ties: int
    stranded: int
    open_flags: int
    findings: int

    @property
    def checks(self) -> int:
        return sum(precision.waiting for _, _, precision in self.by_class)

    @property
    def for_experts(self) -> int:
        return self.ties + self.stranded + self.open_flags + self.checks

    @property
    def further_findings(self) -> int:
        return max(0, self.findings - self.open_flags)


@dataclass(frozen=True)
class MemberRow:
    member: Member
    reviews: int
    expert_answers: int
    holding: int
    put_off: int
    """Unsettled items that this member skipped as an expert in the last day."""
    can_take: int
    """Started items that wait for a review which this member could give."""


def totals_of(project: Project) -> Totals:
    groups = items_of(project).values("state", "reason", "source", "label")
    counted = groups.annotate(
        count=Count("*"),
        unstarted=Count("id", filter=Q(slots=0)),
        reviewed=Count("id", filter=Q(review_count__gt=0)),
        review_total=Sum("review_count"),
    )
    precisions = precision_by_class(project)
    by_class: Counter[int] = Counter()
    by_source: Counter[str] = Counter()
    sums: Counter[str] = Counter()
    for group in counted:
        sums["items"] += group["count"]
        if group["label"]:
            by_class[group["label"]] += group["count"]
            by_source[group["source"]] += group["count"]
            sums.update(reviewed=group["reviewed"], reviews=group["review_total"])
            if group["state"] == State.PROVISIONAL:
                sums["provisional"] += group["count"]
                sums["started"] += group["count"] * (group["reason"] == Reason.FURTHER)
        elif group["state"] == State.OPEN:
            sums.update(unstarted=group["unstarted"], started=group["count"] - group["unstarted"])
        else:
            sums[group["reason"]] += group["count"]
    return Totals(
        items=sums["items"],
        labeled=by_source.total(),
        reviews_per_label=sums["reviews"] / sums["reviewed"] if sums["reviewed"] else None,
        provisional=sums["provisional"],
        by_class=[
            (each.name, by_class[each.pk], precisions.get(each.pk, Measured(0, 0)))
            for each in project.classes
        ],
        by_source=[(source, by_source[source]) for source in Source if by_source[source]],
        unstarted=sums["unstarted"],
        started=sums["started"],
        ties=sums[Reason.TIE],
        stranded=sums[Reason.NO_REVIEWER],
        open_flags=Flag.objects.filter(project=project, state=Flag.State.OPEN).count(),
        findings=standing_findings(project).count(),
    )


def team_of(project: Project) -> list[MemberRow]:
    """The members with an account."""
    reviews = Review.objects.filter(item__project=project)
    assignments = Assignment.objects.filter(project=project)
    standing = _by_member(reviews.filter(STANDING))
    rulings = _by_member(reviews.filter(kind=Review.Kind.EXPERT))
    holds = _by_member(assignments.filter(state=Assignment.State.HELD))

    recent_skips = assignments.filter(
        queue=Queue.EXPERT, skipped_at__gt=timezone.now() - EXPERT_SKIP
    )
    put_off = _by_member(recent_skips.exclude(item__source=Source.EXPERT))

    waiting = items_of(project).filter(queued_at__isnull=False)
    taken = assignments.filter(
        queue=Queue.REVIEW, state__in=[Assignment.State.HELD, Assignment.State.SKIPPED]
    )
    seen = _by_member(Review.objects.filter(STANDING, item__in=waiting))
    seen += _by_member(taken.filter(item__in=waiting))
    total = waiting.count()
    return [
        MemberRow(
            each,
            reviews=standing[each.pk],
            expert_answers=rulings[each.pk],
            holding=holds[each.pk],
            put_off=put_off[each.pk],
            can_take=total - seen[each.pk],
        )
        for each in project.members.filter(is_active=True, user__is_active=True).order_by("name")
    ]


def recent_runs(project: Project) -> QuerySet[Run]:
    return project.runs.defer("weights").order_by("-id")[:8]


def pending_jobs(project: Project) -> list[str]:
    now = timezone.now()
    sentences = []
    for job in project.jobs.exclude(due_at=None, lease_until=None):
        name = _JOB_NAMES[Job.Kind(job.kind)]
        if job.lease_until and job.lease_until > now:
            sentences.append(f"{name} is running.")
        elif job.error:
            sentences.append(f"{name} failed, and will be tried again. {job.error}")
        else:
            sentences.append(f"{name} waits for a worker.")
    return sentences


def gate_status(project: Project) -> str | None:
    if project.flow != Flow.GATED:
        return None
    if gate := open_gate(project):
        names = class_names(project)
        kept = ", ".join(f"{names[key]} from {value:.3f}" for key, value in gate.thresholds.items())
        return f"The gate is open. A first answer stands if it is this likely to be right: {kept}."
    if project.run is None:
        return "The gate is closed until a run has a model."
    if project.audit_failed_at:
        return (
            f"The gate is closed: its audit failed on {project.audit_failed_at:%Y-%m-%d}. "
            "It opens again once a run finds enough new evidence."
        )
    return "The gate is closed: the run in force has too little evidence for it."


def _by_member(rows: QuerySet[Review] | QuerySet[Assignment]) -> Counter[int]:
    return Counter(dict(rows.values_list("member").annotate(count=Count("*"))))


_JOB_NAMES = {
    Job.Kind.IMPORT: "An import",
    Job.Kind.RETRAIN: "Retraining",
    Job.Kind.SCORE: "Scoring of new items",
    Job.Kind.RESETTLE: "The update of open items",
    Job.Kind.SPEND: "The choice of further reviews",
    Job.Kind.VOID: "The voiding of reviews",
}
