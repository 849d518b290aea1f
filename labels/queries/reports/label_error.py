"""The estimated error of the labels that a lead would download now."""

from collections import Counter
from statistics import fmean
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet

from labels.models import Decision, Project, Run, SpotCheck
from labels.queries.access import items_of
from labels.queries.reviewing.changes import changes_since
from labels.queries.reviewing.counters import Counters, counters_of
from labels.queries.reviewing.flags import standing_findings
from labels.rules.enums import SETTLED_SOURCES, Source, State
from labels.rules.label_error import CheckResult, Stratum, label_error
from labels.rules.sampling import Share

# Reading more flags or changes would slow the page.
MOST_ROWS = 1000


class LabelError(NamedTuple):
    share: Share
    unsettled: int
    """The labels that may be wrong: all but the experts', the panel's and gold."""
    has_checks: bool


def label_error_of(project: Project) -> LabelError | None:
    """Estimate the labels' error. None until a run or a spot check says anything of it."""
    counters, run = counters_of(project), project.run
    final = counters.count_items(lambda each: each.state == State.FINAL)
    provisional = counters.count_items(lambda each: each.state == State.PROVISIONAL)
    by_class = _unsettled_final_labels(project, counters)
    labeled, unsettled = final + provisional, by_class.total() + provisional
    if not unsettled:
        return LabelError(Share(0, 0, 0), 0, has_checks=False) if labeled else None
    checks = _spot_checks(project, by_class)
    # The first release's runs have no rates.
    if run and "error_rates" in run.figures:
        flagged, unflagged, *parts = _strata(project, run, final, provisional, by_class.total())
    elif checks and not run:
        flagged, unflagged = Stratum(0, None), Stratum(by_class.total(), None)
        parts = [Stratum(provisional, None)]
    else:
        return None

    # A class that the sample has not reached keeps the run's estimate.
    reached = sum(check.weight for _, check in checks) / max(by_class.total(), 1)
    for is_flagged, (labels, expected, _) in ((True, flagged), (False, unflagged)):
        own = [check for was_flagged, check in checks if was_flagged == is_flagged]
        parts.append(Stratum(labels * reached, expected, own))
        parts.append(Stratum(labels * (1 - reached), expected))
    return LabelError(label_error(parts, labeled), unsettled, bool(checks))


def answered_checks(project: Project) -> QuerySet[SpotCheck]:
    """The sampled labels that experts were asked about, and have answered.

    One that an expert reached for another reason would have been settled anyway, so it says
    nothing of the labels that are left.
    """
    return SpotCheck.objects.filter(
        project=project, is_current=True, was_asked=True, is_right__isnull=False
    )


def _unsettled_final_labels(project: Project, counters: Counters) -> Counter[int]:
    """Count by class the final labels that may be wrong."""
    unsettled: Counter[int] = Counter()
    for group, count in counters.groups.items():
        if group.state == State.FINAL and group.source not in SETTLED_SOURCES:
            unsettled[project.successors[group.label]] += count
    gold = items_of(project).filter(is_gold=True)
    for label_id, source, count in gold.values_list("label", "source").annotate(count=Count("*")):
        if source == Source.IMPORT:
            unsettled[project.successors[label_id]] -= count
    return +unsettled


def _spot_checks(project: Project, unsettled: Counter[int]) -> list[tuple[bool, CheckResult]]:
    """The answered spot checks, each with whether its label was flagged."""
    answered = answered_checks(project).values_list("label", "was_flagged", "is_right")
    rows = [
        (class_id, was_flagged, is_right)
        for label_id, was_flagged, is_right in answered
        if unsettled[class_id := project.successors[label_id]]
    ]
    sizes = Counter(class_id for class_id, _, _ in rows)
    return [
        (was_flagged, CheckResult(unsettled[class_id] / sizes[class_id], not is_right))
        for class_id, was_flagged, is_right in rows
    ]


def _strata(project: Project, run: Run, final: int, provisional: int, left: int) -> list[Stratum]:
    """Split the `left` final labels into flagged, unflagged and new, and add the provisional."""
    figures = run.figures
    rates = {name: Share(*rate) for name, rate in figures["error_rates"].items()}
    new = min(max(final - figures["final"] - _settled_at_once(project, run), 0), left)

    flagged = _flags_left(project, run, rates["flagged"], left - new)
    unflagged = Stratum(left - new - flagged.labels, rates["unflagged"])
    unsampled = [Stratum(new, rates["new"]), Stratum(provisional, rates["provisional"])]
    return [flagged, unflagged, *unsampled]


def _flags_left(project: Project, run: Run, rate: Share, unsettled: int) -> Stratum:
    """The stratum of flags that still stand, among `unsettled` labels that the run has seen. `rate`
    is the error rate of all its flags."""
    figures = run.figures
    suspicions = list(standing_findings(project).values_list("suspicion", flat=True)[:MOST_ROWS])
    if len(suspicions) == MOST_ROWS:
        return Stratum(max(unsettled - figures["unflagged"], 0), rate)
    if not (suspicions and figures["flags_suspicion"]):
        return Stratum(min(len(suspicions), unsettled), rate)
    # The worst flags go first. Those that are left are less often wrong, and all that the run
    # has misjudged may lie among them.
    value = rate.value * fmean(each or 0 for each in suspicions) / figures["flags_suspicion"]
    ends = (value + (end - rate.value) * figures["flags"] / len(suspicions) for end in rate)
    return Stratum(min(len(suspicions), unsettled), Share(*(min(max(at, 0), 1) for at in ends)))


def _settled_at_once(project: Project, run: Run) -> int:
    """The items whose first label, since the run, was an expert's or gold."""
    latest = changes_since(project, run).order_by("-id").values("id")[:MOST_ROWS]
    first_labels = Decision.objects.filter(pk__in=latest, previous_label=None)
    return first_labels.filter(Q(source=Source.EXPERT) | Q(item__is_gold=True)).count()
