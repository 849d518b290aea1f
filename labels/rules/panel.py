"""The verify flow: what a panel's votes on a flagged label come to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from labels.rules.enums import Choice, Source, Verdict
from labels.rules.flows import Outcome, Reason

_VERDICTS = {
    Choice.GIVEN: Verdict.NON_ERROR,
    Choice.PROPOSED: Verdict.CORRECTABLE,
    Choice.BOTH: Verdict.MULTI_LABEL,
    Choice.NEITHER: Verdict.NEITHER,
}


@dataclass(frozen=True, slots=True)
class Panel:
    given: int
    proposed: int
    size: int
    ballots: Sequence[Choice]
    other_reviews: int
    """Imported reviews of the item, which fill slots but have no say."""


def decide_panel(panel: Panel, *, is_closed: bool) -> Outcome:
    """A panel that is closed early gives a verdict only if it already has its majority."""
    count = panel.other_reviews + len(panel.ballots)
    if len(panel.ballots) < panel.size and not is_closed:
        slots = panel.other_reviews + panel.size
        return Outcome(Reason.WITH_PANEL, slots, panel.given, Source.IMPORT)
    majority = [key for key, votes in Counter(panel.ballots).items() if votes > panel.size / 2]
    if not majority and len(panel.ballots) < panel.size:
        return Outcome(Reason.PANEL_CLOSED, count, panel.given, Source.IMPORT)
    verdict = _VERDICTS[majority[0]] if majority else Verdict.NON_AGREEMENT
    label = {Verdict.NON_ERROR: panel.given, Verdict.CORRECTABLE: panel.proposed}.get(verdict)
    return Outcome(Reason.VERDICT, count, label, Source.PANEL if label else None, verdict=verdict)
