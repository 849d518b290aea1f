"""What a lead sees: progress, what waits and for whom, and the background work."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, F, Q, QuerySet, Sum
from django.utils import timezone

from labels.models import Assignment, Flag, Job, Member, Project, Queue, Review
from labels.models.jobs import PENDING
from labels.models.reviews import COUNTED, IN_SLOTS
from labels.queries.access import items_of
from labels.queries.assessment import class_names
from labels.queries.flags import standing_findings
from labels.queries.policy import open_gate
from labels.queries.queues import EXPERT_SKIP
from labels.queries.records import Measured, precision_by_class
from labels.queries.workers import worker_is_running
from labels.rules.flows import UNBIASED_ROUTES, Flow, Reason
from labels.rules.words import Source, State

# What two then tie-break costs until the project's own items show it.
USUAL_FULL_COST = 2.3


@dataclass(frozen=True)
class Totals:
    items: int
    labeled: int
    provisional: int
    excluded: int
    with_panel: int
    reviews_per_label: float | None
    """Among the labeled items that were reviewed at all."""
    flow_cost: float
    """The reviews that a new item can be expected to take."""
    saved_by_gate: int
    by_class: list[tuple[str, int, Measured]]
    """Each class's labels, and how the experts' sample of them has fared."""
    by_source: list[tuple[str, int]]
    unstarted: int
    started: int
    open_slots: int
    ties: int
    stranded: int
    requests: int
    open_flags: int
    findings: int

    @property
    def checks(self) -> int:
        return sum(precision.waiting for _, _, precision in self.by_class)

    @property
    def for_experts(self) -> int:
        return self.ties + self.stranded + self.requests + self.open_flags + self.checks

    @property
    def further_findings(self) -> int:
        return max(0, self.findings - self.open_flags)

    @property
    def done(self) -> int:
        return self.labeled - self.provisional - self.with_panel + self.excluded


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
    groups = items_of(project).values("state", "reason", "route", "source", "label", "is_referred")
    counted = groups.annotate(
        count=Count("*"),
        unstarted=Count("id", filter=Q(slots=0, state=State.OPEN)),
        started=Count("id", filter=Q(slots__gt=F("review_count"))),
        reviewed=Count("id", filter=Q(review_count__gt=0)),
        review_total=Sum("review_count"),
        slot_total=Sum("slots"),
    )
    precisions = precision_by_class(project)
    by_class: Counter[int] = Counter()
    by_source: Counter[str] = Counter()
    sums: Counter[str] = Counter()
    for group in counted:
        count, reviews = group["count"], group["review_total"]
        sums.update({group["state"]: count}, items=count, unstarted=group["unstarted"])
        if group["state"] == State.EXPERT:
            sums[group["reason"]] += count
        else:
            sums.update(started=group["started"], open_slots=group["slot_total"] - reviews)
            sums[Reason.WITH_PANEL] += count * (group["reason"] == Reason.WITH_PANEL)
            sums[Reason.REQUESTED] += count * group["is_referred"]
        if group["label"]:
            by_class[project.successors[group["label"]]] += count
            by_source[group["source"]] += count
            sums.update(reviewed=group["reviewed"], reviews=reviews)
        if group["source"] == Source.MAJORITY and (group["route"] or None) in UNBIASED_ROUTES:
            sums.update(full=count, full_reviews=min(reviews, 3 * count))

    full_cost = sums["full_reviews"] / sums["full"] if sums["full"] else USUAL_FULL_COST
    per_label = sums["reviews"] / sums["reviewed"] if sums["reviewed"] else None
    return Totals(
        items=sums["items"],
        labeled=by_source.total(),
        provisional=sums[State.PROVISIONAL],
        excluded=sums[State.EXCLUDED],
        with_panel=sums[Reason.WITH_PANEL],
        reviews_per_label=per_label,
        flow_cost=_gated_cost(project, full_cost),
        # An answer that the gate keeps would mostly have been confirmed by one more review.
        saved_by_gate=by_source[Source.GATE],
        by_class=[
            (each.name, by_class[each.pk], precisions.get(each.pk, Measured(0, 0)))
            for each in project.classes
        ],
        by_source=[(source, by_source[source]) for source in Source if by_source[source]],
        unstarted=sums["unstarted"],
        started=sums["started"],
        open_slots=sums["open_slots"],
        ties=sums[Reason.TIE],
        stranded=sums[Reason.NO_REVIEWER],
        requests=sums[Reason.REQUESTED],
        open_flags=Flag.objects.filter(project=project, state=Flag.State.OPEN).count(),
        findings=0 if project.flow == Flow.VERIFY else standing_findings(project).count(),
    )


def _gated_cost(project: Project, full_cost: float) -> float:
    """A kept answer saves about one review. The doubted ones bring nearly all the tie-breaks."""
    if project.flow != Flow.GATED or project.run is None or open_gate(project) is None:
        return full_cost
    return full_cost - (1 - project.audit_share) * float(
        project.run.figures.get("gate_kept_share", 0)
    )


def team_of(project: Project) -> list[MemberRow]:
    """The members with an account."""
    reviews = Review.objects.filter(member__project=project)
    assignments = Assignment.objects.filter(project=project)
    counted = _by_member(reviews.filter(COUNTED))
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
    seen = _by_member(
        Review.objects.filter(IN_SLOTS | Q(voided_at__isnull=False), item__in=waiting)
    )
    seen += _by_member(taken.filter(item__in=waiting))
    total = waiting.count()
    return [
        MemberRow(
            each,
            reviews=counted[each.pk],
            expert_answers=rulings[each.pk],
            holding=holds[each.pk],
            put_off=put_off[each.pk],
            can_take=0 if each.is_suspended else total - seen[each.pk],
        )
        for each in project.members.filter(is_active=True, user__is_active=True).order_by("name")
    ]


def pending_jobs(project: Project) -> list[str]:
    now = timezone.now()
    sentences = []
    for job in project.jobs.filter(PENDING).exclude(kind=Job.Kind.DELIVER):
        name = _JOB_NAMES[Job.Kind(job.kind)]
        if job.lease_until and job.lease_until > now:
            sentences.append(f"{name} is running. {job.progress}".strip())
        elif job.error:
            sentences.append(f"{name} failed, and will be tried again. {job.error}")
        else:
            sentences.append(
                f"{name} is next in line." if worker_is_running() else f"{name} waits for a worker."
            )
    return sentences


def gate_status(project: Project) -> str | None:
    if project.flow != Flow.GATED:
        return None
    if gate := open_gate(project):
        names = class_names(project)
        kept = ", ".join(f"{names[key]} from {value:.3f}" for key, value in gate.thresholds.items())
        status = f"The gate is open. A first answer stands from this score on: {kept}."
        if never := [each.name for each in project.classes if each.pk not in gate.thresholds]:
            status += f" It keeps no answer {', '.join(never)}."
        if named := [f"{each} {each.precision:g}" for each in project.classes if each.precision]:
            status += f" The thresholds are set for these precisions: {', '.join(named)}."
        return status
    if project.run is None:
        return "The gate is closed until a run has a model."
    if project.audit_failed_at and project.audit_failed_at >= project.run.started_at:
        return (
            f"The gate is closed: its audit failed on {project.audit_failed_at:%Y-%m-%d}. "
            "It opens again once a run finds enough new evidence."
        )
    if project.run.thresholds:
        return "The gate is closed until a run has seen the changed classes or voided reviews."
    failure = (
        f"Its audit failed on {project.audit_failed_at:%Y-%m-%d}."
        if project.audit_failed_at
        else ""
    )
    why = project.run.figures.get("why_closed") or "The gate is closed until the next run."
    return f"{why} {failure}".strip()


def _by_member(rows: QuerySet[Review] | QuerySet[Assignment]) -> Counter[int]:
    return Counter(dict(rows.values_list("member").annotate(count=Count("*"))))


_JOB_NAMES = {
    Job.Kind.IMPORT: "An import",
    Job.Kind.RETRAIN: "Retraining",
    Job.Kind.SCORE: "Scoring of new items",
    Job.Kind.RESETTLE: "The update of open items",
    Job.Kind.SPEND: "The choice of further reviews",
    Job.Kind.VOID: "The voiding of reviews",
    Job.Kind.CONVENE: "The choice of the panel's items",
    Job.Kind.MERGE: "The merging of classes",
    Job.Kind.COMPARE: "The comparison of trainings",
}
