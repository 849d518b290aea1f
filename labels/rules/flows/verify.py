"""A panel votes on the flagged labels of a labeled set."""

from collections import Counter
from collections.abc import Sequence

from labels.rules.enums import Choice, Source, Verdict
from labels.rules.flows.base import Outcome
from labels.rules.flows.two_then_tiebreak import TwoThenTiebreak
from labels.rules.reasons import Reason
from pruning.panels import panel_verdict


class Verify(TwoThenTiebreak):
    """Items with no label get two then tie-break. `decide_panel` is for the flagged ones."""

    title = "Verify a labeled set"
    description = (
        "For a test set that has its labels. A model flags the suspicious ones, and a panel votes."
    )
    effect_on_started_items = (
        f"{TwoThenTiebreak.effect_on_started_items} Flags go to the panel, in place of the experts."
    )
    has_panel = True


def decide_panel(
    given: int, proposed: int, ballots: Sequence[Choice], size: int, others: int, *, is_closed: bool
) -> Outcome:
    """Count the panel's votes. One that is closed early needs a majority of all its seats.

    `others` counts the item's imported reviews, which fill slots but have no say.
    """
    count = others + len(ballots)
    if len(ballots) < size and not is_closed:
        return Outcome(Reason.WITH_PANEL, others + size, given, Source.IMPORT)
    verdict = Verdict(panel_verdict(Counter(map(str, ballots)), size))
    if verdict is Verdict.NON_AGREEMENT and len(ballots) < size:
        return Outcome(Reason.PANEL_CLOSED, count, given, Source.IMPORT)
    label = {Verdict.NON_ERROR: given, Verdict.CORRECTABLE: proposed}.get(verdict)
    return Outcome(Reason.VERDICT, count, label, Source.PANEL if label else None, verdict=verdict)
