"""Handing out a replay's reviews in the order that the app would."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

from labels.replay.recording import Recording
from labels.replay.simulation import SimulatedItem, Simulation
from labels.rules.budget import DEFAULT_BUDGET, DoubtedLabel, Ledger, plan_round
from labels.rules.enums import State
from labels.rules.flows import Flow
from labels.rules.gate import WARM_UP_ITEMS
from labels.rules.reasons import AUDIT_ROUTES, Reason

# The app rests between runs for longer, the longer they take. A replay has no clock, so it waits
# until the labels have grown by this part.
GROWTH_BETWEEN_RUNS = 0.25
MOST_ROUNDS_DURING_BACKLOG = 40


def run_flow(
    recording: Recording,
    flow: Flow,
    *,
    budget: float = DEFAULT_BUDGET,
    seed: int = 0,
    progress: Callable[[str], None] = lambda message: None,
) -> Simulation:
    simulation = Simulation(recording, flow, seed, progress)
    if flow.rules.has_budget:
        _spend(simulation, budget)
    else:
        _stream(simulation, retrains=flow.rules.has_gate)
    return simulation


def _stream(simulation: Simulation, *, retrains: bool) -> None:
    next_run = WARM_UP_ITEMS
    for done, item in enumerate(simulation.arrivals):
        if retrains and done >= next_run:
            simulation.retrain()
            next_run = done + max(WARM_UP_ITEMS, int(GROWTH_BETWEEN_RUNS * done))
        while simulation.settle(item).slots > len(item.votes) and simulation.ask(item):
            pass
        if item.route in AUDIT_ROUTES and item.outcome.state is not State.OPEN:
            simulation.record_audit(item)


def _spend(simulation: Simulation, budget: float) -> None:
    started: list[SimulatedItem] = []

    def allocate(*, has_backlog: bool) -> bool:
        ledger = Ledger(budget, len(started), simulation.reviews, has_backlog)
        return not ledger.is_gathering and _allocate(simulation, started, ledger)

    step = len(simulation.arrivals) // MOST_ROUNDS_DURING_BACKLOG + 1
    for done, item in enumerate(simulation.arrivals, 1):
        if simulation.ask(item):
            simulation.settle(item)
            started.append(item)
        if done % step == 0 and done < len(simulation.arrivals):
            allocate(has_backlog=True)
    while allocate(has_backlog=False):
        pass


def _allocate(simulation: Simulation, started: list[SimulatedItem], ledger: Ledger) -> bool:
    """Play one allocation round. Returns whether it asked for any review."""
    if ledger.outdates_run(simulation.reviews - simulation.reviews_at_last_run):
        simulation.retrain()
    items, consider = simulation.items, simulation.consider
    candidates = [
        DoubtedLabel.of(item.position, last.state, last.reason, last.label, consider(item))
        for item in started
        if (last := item.outcome).reason not in (Reason.EXHAUSTED, Reason.TIE)
    ]
    allocation = plan_round(ledger, candidates)
    for position in allocation.outdated:
        simulation.settle(items[position])
    for position in allocation.closing:
        simulation.settle(items[position], Reason.BUDGET_SPENT)
    queue, credit = deque(items[position] for position in allocation.further), allocation.credit
    while queue:
        item = queue.popleft()
        if not simulation.ask(item):
            _keep_best(simulation, item)
        elif (simulation.settle(item).doubt or 0.0) >= allocation.level and credit:
            queue.append(item)
            credit -= 1
    return bool(allocation.further)


def _keep_best(simulation: Simulation, item: SimulatedItem) -> None:
    """Keep the answer that weighs most. The app would send a tie to the experts."""
    best = simulation.consider(item)
    if simulation.settle(item, Reason.EXHAUSTED).label is None:
        item.outcome = replace(item.outcome, label=best.label)
