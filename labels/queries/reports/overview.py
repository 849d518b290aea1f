"""What a lead sees: progress, what waits and for whom, and the background work."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean

from django.db.models import Count
from django.utils import timezone

from labels.models import Assignment, Job, Member, Project, Queue
from labels.models.jobs import LONG_WORK, PENDING
from labels.models.people import EXPERT_ROLES
from labels.queries.reports.reviewer_stats import precision_by_class
from labels.queries.reviewing.counters import Counters, Kind, counters_of
from labels.queries.reviewing.flags import standing_findings
from labels.queries.reviewing.policy import open_gate
from labels.queries.reviewing.queues import EXPERT_SKIP, unchecked_sample, with_open_flag
from labels.queries.workers import worker_is_running
from labels.rules.enums import Source, State
from labels.rules.flows.two_then_tiebreak import USUAL_COST
from labels.rules.reasons import UNBIASED_ROUTES, Reason, Route
from labels.rules.sampling import Proportion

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
    by_class: list[tuple[str, int, Proportion]]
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
    put_off: int
    """Unsettled items that this member skipped as an expert in the last day."""
    can_take: int
    """Started items that wait for a review which this member could give."""


def totals_of(project: Project) -> Totals:
    counters, precisions = counters_of(project), precision_by_class(project)
    count = counters.count_items
    by_class: Counter[int] = Counter()
    by_source: Counter[str] = Counter()
    for group, size in counters.groups.items():
        if group.label:
            by_class[project.successors[group.label]] += size
            by_source[group.source] += size
    in_review = {each: size for each, size in counters.groups.items() if each.state != State.EXPERT}
    reviewed = count(lambda each: each.label and each.reviews)
    reviews = sum(size * each.reviews for each, size in counters.groups.items() if each.label)
    flagged = dict(with_open_flag(project.pk).values_list("id", "escalated_at"))
    sampled = dict(unchecked_sample(project.pk).values_list("id", "escalated_at"))
    escalated = count(lambda each: each.state == State.EXPERT or each.is_referred)
    ties = count(lambda each: each.reason == Reason.TIE)
    stranded = count(lambda each: each.reason == Reason.NO_REVIEWER)
    # The route outlasts an expert's answer, which takes no review.
    kept = count(lambda each: each.label and each.route == Route.KEPT and each.slots == 1)
    return Totals(
        items=sum(counters.groups.values()),
        labeled=by_source.total(),
        provisional=count(lambda each: each.state == State.PROVISIONAL),
        excluded=count(lambda each: each.state == State.EXCLUDED),
        with_panel=count(lambda each: each.reason == Reason.WITH_PANEL),
        reviews_per_label=reviews / reviewed if reviewed else None,
        flow_cost=_flow_cost(project, counters),
        # An answer that the gate keeps would mostly have been confirmed by one more review.
        saved_by_gate=kept,
        by_class=[
            (each.name, by_class[each.pk], precisions.get(each.pk, Proportion(0, 0)))
            for each in project.classes
        ],
        by_source=[(source, by_source[source]) for source in Source if by_source[source]],
        unstarted=count(lambda each: each.state == State.OPEN and not each.slots),
        started=sum(size for each, size in in_review.items() if each.slots > each.reviews),
        open_slots=sum(size * (each.slots - each.reviews) for each, size in in_review.items()),
        ties=ties,
        stranded=stranded,
        requests=escalated - ties - stranded,
        open_flags=len(flagged),
        checks=len(sampled),
        for_experts=escalated + sum(at is None for at in (flagged | sampled).values()),
    )


def findings_beyond_cap(project: Project, open_flags: int) -> int:
    """Count the suspicious labels that have no open flag, up to MOST_COUNTED + 1."""
    if project.rules.has_panel:
        return 0
    findings = standing_findings(project).values("item")
    return findings[open_flags : open_flags + MOST_COUNTED + 1].count()


def _flow_cost(project: Project, counters: Counters) -> float:
    """Estimate a new item's reviews from those that had the full flow by chance."""
    full = {
        group: count
        for group, count in counters.groups.items()
        if group.source == Source.MAJORITY and (group.route or None) in UNBIASED_ROUTES
    }
    cost = fmean([min(each.reviews, 3) for each in full], full.values()) if full else USUAL_COST
    if project.rules.has_gate and project.run and open_gate(project):
        # A kept answer saves about one review. The doubted ones bring nearly all the tie-breaks.
        cost -= (1 - project.audit_share) * project.run.figures.get("gate_kept_share", 0)
    return cost


def team_of(project: Project) -> list[MemberRow]:
    """List what waits for each member who has an account."""
    counters = counters_of(project)
    recent_skips = Assignment.objects.filter(
        member__in=project.members.filter(role__in=EXPERT_ROLES),
        queue=Queue.EXPERT,
        skipped_at__gt=timezone.now() - EXPERT_SKIP,
    )
    unsettled = recent_skips.exclude(item__source=Source.EXPERT)
    put_off = dict(unsettled.values_list("member").annotate(count=Count("*")))
    queued, seen = counters.count_items(lambda each: each.is_queued), counters.members[Kind.SEEN]
    return [
        MemberRow(each, put_off.get(each.pk, 0), 0 if each.is_suspended else queued - seen[each.pk])
        for each in project.members.filter(is_active=True, user__is_active=True).order_by("name")
    ]


def pending_jobs(project: Project) -> list[str]:
    now = timezone.now()
    training = Job.objects.filter(kind__in=LONG_WORK, lease_until__gt=now)
    sentences = []
    for job in project.jobs.filter(PENDING).filter(kind__in=_JOB_NAMES):
        name = _JOB_NAMES[Job.Kind(job.kind)]
        if job.lease_until and job.lease_until > now:
            sentences.append(f"{name} is running. {job.progress}".strip())
        elif job.error:
            sentences.append(f"{name} failed, and will be tried again. {job.error}")
        elif not worker_is_running():
            sentences.append(f"{name} waits for a worker.")
        elif job.kind in LONG_WORK and training.exists():
            sentences.append(f"{name} waits for other training to end, perhaps another project's.")
        else:
            sentences.append(f"{name} is next in line.")
    return sentences


def gate_status(project: Project) -> str | None:
    if not project.rules.has_gate:
        return None
    if gate := open_gate(project):
        names = project.class_names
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
    why: str = project.run.figures.get("why_closed") or "The gate is closed until the next run."
    failed_at = project.audit_failed_at
    return f"{why} Its audit failed on {failed_at:%Y-%m-%d}." if failed_at else why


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
