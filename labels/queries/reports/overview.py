"""What a lead sees: progress, what waits and for whom, and the background work."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, QuerySet
from django.utils import timezone

from labels.models import Assignment, Job, Member, Project, Queue
from labels.models.jobs import LONG_WORK, PENDING
from labels.models.people import EXPERT_ROLES
from labels.queries.reports.reviewer_stats import Measured, precision_by_class
from labels.queries.reviewing.assessment import class_names
from labels.queries.reviewing.counters import Kind, counters_of
from labels.queries.reviewing.flags import standing_findings
from labels.queries.reviewing.policy import open_gate
from labels.queries.reviewing.queues import EXPERT_SKIP, unchecked_sample, with_open_flag
from labels.queries.workers import worker_is_running
from labels.rules.enums import Source, State
from labels.rules.flows.two_then_tiebreak import USUAL_COST
from labels.rules.reasons import UNBIASED_ROUTES, Reason, Route

MOST_COUNTED = 1000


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
    checks: int
    for_experts: int
    """Items, each counted once, however many reasons it has to wait."""

    @property
    def expert_reasons(self) -> int:
        return self.ties + self.stranded + self.requests + self.open_flags + self.checks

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
    precisions = precision_by_class(project)
    by_class: Counter[int] = Counter()
    by_source: Counter[str] = Counter()
    sums: Counter[str] = Counter()
    for group, count in counters_of(project).groups.items():
        reviews, is_unstarted = count * group.reviews, group.state == State.OPEN and not group.slots
        sums.update({group.state: count}, items=count, unstarted=count * is_unstarted)
        if group.state == State.EXPERT:
            sums[group.reason] += count
        else:
            open_slots = group.slots - group.reviews
            sums.update(started=count * (open_slots > 0), open_slots=count * open_slots)
            sums[Reason.WITH_PANEL] += count * (group.reason == Reason.WITH_PANEL)
            sums[Reason.REQUESTED] += count if group.is_referred else 0
        if group.label:
            by_class[project.successors[group.label]] += count
            by_source[group.source] += count
            sums.update(reviewed=count * (reviews > 0), reviews=reviews)
            # The route outlasts an expert's answer, which takes no review.
            sums[Route.KEPT] += count * (group.route == Route.KEPT and group.slots == 1)
        if group.source == Source.MAJORITY and (group.route or None) in UNBIASED_ROUTES:
            sums.update(full=count, full_reviews=min(reviews, 3 * count))

    full_cost = sums["full_reviews"] / sums["full"] if sums["full"] else USUAL_COST
    per_label = sums["reviews"] / sums["reviewed"] if sums["reviewed"] else None
    flagged, sampled = (
        dict(items(project.pk).values_list("id", "escalated_at"))
        for items in (with_open_flag, unchecked_sample)
    )
    escalated = sums[Reason.TIE] + sums[Reason.NO_REVIEWER] + sums[Reason.REQUESTED]
    return Totals(
        items=sums["items"],
        labeled=by_source.total(),
        provisional=sums[State.PROVISIONAL],
        excluded=sums[State.EXCLUDED],
        with_panel=sums[Reason.WITH_PANEL],
        reviews_per_label=per_label,
        flow_cost=_gated_cost(project, full_cost),
        # An answer that the gate keeps would mostly have been confirmed by one more review.
        saved_by_gate=sums[Route.KEPT],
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
        open_flags=len(flagged),
        checks=len(sampled),
        for_experts=escalated + sum(at is None for at in (flagged | sampled).values()),
    )


def findings_beyond_cap(project: Project, open_flags: int) -> int:
    """Up to one more than MOST_COUNTED."""
    if project.rules.has_panel:
        return 0
    return (
        standing_findings(project)
        .values("item")[open_flags : open_flags + MOST_COUNTED + 1]
        .count()
    )


def _gated_cost(project: Project, full_cost: float) -> float:
    """A kept answer saves about one review. The doubted ones bring nearly all the tie-breaks."""
    if not project.rules.has_gate or project.run is None or open_gate(project) is None:
        return full_cost
    return full_cost - (1 - project.audit_share) * float(
        project.run.figures.get("gate_kept_share", 0)
    )


def team_of(project: Project) -> list[MemberRow]:
    """The members with an account."""
    counters = counters_of(project)
    holds = _by_member(Assignment.objects.filter(project=project, state=Assignment.State.HELD))
    recent_skips = Assignment.objects.filter(
        member__in=project.members.filter(role__in=EXPERT_ROLES),
        queue=Queue.EXPERT,
        skipped_at__gt=timezone.now() - EXPERT_SKIP,
    )
    put_off = _by_member(recent_skips.exclude(item__source=Source.EXPERT))
    total = sum(count for group, count in counters.groups.items() if group.is_queued)
    return [
        MemberRow(
            each,
            reviews=counters.members[Kind.REVIEWS][each.pk],
            expert_answers=counters.members[Kind.RULINGS][each.pk],
            holding=holds[each.pk],
            put_off=put_off[each.pk],
            can_take=0 if each.is_suspended else total - counters.members[Kind.SEEN][each.pk],
        )
        for each in project.members.filter(is_active=True, user__is_active=True).order_by("name")
    ]


def pending_jobs(project: Project) -> list[str]:
    now = timezone.now()
    sentences = []
    for job in project.jobs.filter(PENDING).filter(kind__in=_JOB_NAMES):
        name = _JOB_NAMES[Job.Kind(job.kind)]
        if job.lease_until and job.lease_until > now:
            sentences.append(f"{name} is running. {job.progress}".strip())
        elif job.error:
            sentences.append(f"{name} failed, and will be tried again. {job.error}")
        elif not worker_is_running():
            sentences.append(f"{name} waits for a worker.")
        elif job.kind in LONG_WORK and _is_any_long_work_running(now):
            sentences.append(f"{name} waits for other training to end, perhaps another project's.")
        else:
            sentences.append(f"{name} is next in line.")
    return sentences


def _is_any_long_work_running(now: datetime) -> bool:
    return Job.objects.filter(kind__in=LONG_WORK, lease_until__gt=now).exists()


def gate_status(project: Project) -> str | None:
    if not project.rules.has_gate:
        return None
    if gate := open_gate(project):
        names = class_names(project)
        kept = " and ".join(
            f"{value:.3f} for “{names[key]}”" for key, value in gate.thresholds.items()
        )
        status = (
            "The gate is open. It keeps a first answer as the label if the probability that "
            f"the answer is right is at least {kept}."
        )
        if never := [f"“{each}”" for each in project.classes if each.pk not in gate.thresholds]:
            status += f" The gate never keeps the answer {' or '.join(never)}."
        if named := [
            f"{each.precision:g} for “{each}”" for each in project.classes if each.precision
        ]:
            status += f" You asked for a precision of {', and '.join(named)}."
        return status
    if project.run is None:
        return "The gate is closed until a run has trained a model."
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


def _by_member(rows: QuerySet[Assignment]) -> Counter[int]:
    return Counter(dict(rows.values_list("member").annotate(count=Count("*"))))


_JOB_NAMES = {
    Job.Kind.IMPORT: "An import",
    Job.Kind.RETRAIN: "Retraining",
    Job.Kind.SCORE: "Scoring of new items",
    Job.Kind.RESETTLE: "The update of open items",
    Job.Kind.RESTAFF: "The update of open items for the changed team",
    Job.Kind.SPEND: "The choice of further reviews",
    Job.Kind.VOID: "The voiding of reviews",
    Job.Kind.SELECT_FOR_PANEL: "The choice of the panel's items",
    Job.Kind.MERGE: "The merging of classes",
    Job.Kind.COMPARE: "The comparison of trainings",
}
