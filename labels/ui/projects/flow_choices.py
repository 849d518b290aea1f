"""Each flow in a lead's terms: what it costs, and what a change to it does to open items."""

from typing import NamedTuple

from labels.models import Project
from labels.queries.reports.overview import USUAL_FULL_COST, totals_of
from labels.rules.flows import FLOW_NAMES, Flow

# The lowest and highest reviews an item that the gated flow took in the benchmarks.
GATED_COSTS = (1.3, 2.0)
_FULL_FLOW = "Those with one review get a second, and a third if the two differ."
_TEXTS = {
    Flow.TWO_THEN_TIEBREAK: (
        "Two people answer, and a third if they differ. It needs no model.",
        _FULL_FLOW,
    ),
    Flow.ADAPTIVE: (
        "Each item gets one review, and the rest of your budget goes to the labels most in doubt. "
        "It is the most accurate for its cost, but labels are provisional until the end.",
        "Those with a review get a provisional label at once, and further reviews from the budget.",
    ),
    Flow.GATED: (
        "One review stands where the model and the reviewer's record back it. Labels are final at "
        "once, and as good as with two reviews and a tie-break.",
        "Those with one review meet the gate, and get a second if it is closed or doubts them.",
    ),
    Flow.SINGLE: (
        "The first answer is the label. Retraining still flags the labels that look wrong.",
        "Those with one review become final at once, and other holds on them end.",
    ),
    Flow.VERIFY: (
        "For a test set that has its labels. A model flags the suspicious ones, and a panel votes.",
        f"{_FULL_FLOW} Flags go to the panel, in place of the experts.",
    ),
}


class FlowChoice(NamedTuple):
    flow: Flow
    name: str
    cost: str
    total: str
    description: str
    effect: str
    """Empty for the flow in force."""


def flow_choices(project: Project) -> list[FlowChoice]:
    totals = totals_of(project)
    new_items = totals.unstarted
    in_progress = (
        totals.items - totals.done - new_items - totals.ties - totals.requests - totals.stranded
    )
    costs = {
        Flow.TWO_THEN_TIEBREAK: (USUAL_FULL_COST,),
        Flow.ADAPTIVE: (project.budget,),
        Flow.GATED: GATED_COSTS,
        Flow.SINGLE: (1,),
    }
    panel_reviews = project.panel_size * (project.panel_cap + project.panel_sample)
    any_change = (
        f"Final labels stay, and no review is lost. Items with the reviewers: {in_progress:,}."
    )
    if project.flow == Flow.VERIFY:
        any_change = f"The panel stops, and its verdicts stay. {any_change}"
    choices = []
    for flow, name in FLOW_NAMES.items():
        if flow is Flow.VERIFY:
            cost, total = (
                f"{project.panel_size} reviews a flag",
                f"at most {panel_reviews:,} in all",
            )
        else:
            each = " to ".join(f"{value:g}" for value in costs[flow])
            cost = "1 review an item" if each == "1" else f"{each} reviews an item"
            in_all = " to ".join(f"{round(value * new_items):,}" for value in costs[flow])
            total = f"about {in_all} for {new_items:,} new items" if new_items else ""
        description, effect = _TEXTS[flow]
        effect = "" if flow == project.flow else f"{any_change} {effect}"
        choices.append(FlowChoice(flow, name, cost, total, description, effect))
    return choices
