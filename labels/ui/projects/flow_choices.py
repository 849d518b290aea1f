"""Each flow in a lead's terms: what it costs, and what a change to it does to open items."""

from typing import NamedTuple

from labels.models import Project
from labels.queries.reports.overview import totals_of
from labels.rules.flows import Flow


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
    panel_reviews = project.panel_size * (project.panel_cap + project.panel_sample)
    any_change = (
        f"Final labels stay, and no review is lost. Items that are in progress: {in_progress:,}."
    )
    if project.rules.has_panel:
        any_change = f"The panel stops, and its verdicts stay. {any_change}"
    choices = []
    for flow in Flow:
        rules = flow.rules
        if rules.has_panel:
            cost, total = (
                f"{project.panel_size} reviews per flag",
                f"at most {panel_reviews:,} in all",
            )
        else:
            costs = rules.usual_costs(project.budget)
            each = " to ".join(f"{value:g}" for value in costs)
            cost = "1 review per item" if each == "1" else f"{each} reviews per item"
            in_all = " to ".join(f"{round(value * new_items):,}" for value in costs)
            total = f"about {in_all} for {new_items:,} new items" if new_items else ""
        effect = "" if flow == project.flow else f"{any_change} {rules.effect_on_started_items}"
        choices.append(FlowChoice(flow, rules.title, cost, total, rules.description, effect))
    return choices
