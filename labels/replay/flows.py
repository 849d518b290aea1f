"""Handing out a replay's reviews in the order that the app would."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

from labels.replay.recording import Recording
from labels.replay.simulation import Desk, Entry
from labels.rules.budget import DEFAULT_BUDGET, Candidate, Ledger, plan_wave
from labels.rules.enums import State
from labels.rules.flows import Flow
from labels.rules.gate import WARM_UP_ITEMS
from labels.rules.reasons import AUDIT_ROUTES, Reason

# The app rests between runs for longer, the longer they take. A replay has no clock, so it waits
# until the labels have grown by this part.
GROWTH_BETWEEN_RUNS = 0.25
MOST_WAVES_DURING_BACKLOG = 40


def run_flow(
    recording: Recording,
    flow: Flow,
    *,
    budget: float = DEFAULT_BUDGET,
    seed: int = 0,
    progress: Callable[[str], None] = lambda message: None,
) -> Desk:
    desk = Desk(recording, flow, seed, progress)
    if flow.rules.has_budget:
        _spend(desk, budget)
    else:
        _stream(desk, retrains=flow.rules.has_gate)
    return desk


def _stream(desk: Desk, *, retrains: bool) -> None:
    next_run = WARM_UP_ITEMS
    for done, entry in enumerate(desk.arrivals):
        if retrains and done >= next_run:
            desk.retrain()
            next_run = done + max(WARM_UP_ITEMS, int(GROWTH_BETWEEN_RUNS * done))
        while desk.settle(entry).slots > len(entry.votes) and desk.ask(entry):
            pass
        if entry.route in AUDIT_ROUTES and entry.outcome.state is not State.OPEN:
            desk.record_audit(entry)


def _spend(desk: Desk, budget: float) -> None:
    started: list[Entry] = []
    step = len(desk.arrivals) // MOST_WAVES_DURING_BACKLOG + 1
    for done, entry in enumerate(desk.arrivals, 1):
        if desk.ask(entry):
            desk.settle(entry)
            started.append(entry)
        if done % step == 0 and done < len(desk.arrivals):
            _wave(desk, started, Ledger(budget, len(started), desk.reviews, has_backlog=True))
    while _wave(desk, started, Ledger(budget, len(started), desk.reviews, has_backlog=False)):
        pass


def _wave(desk: Desk, started: list[Entry], ledger: Ledger) -> bool:
    """Returns whether any review was asked for."""
    if ledger.is_gathering:
        return False
    if ledger.outdates_run(desk.reviews - desk.reviews_at_last_run):
        desk.retrain()
    candidates = []
    for entry in started:
        reason, is_provisional = entry.outcome.reason, entry.outcome.state is State.PROVISIONAL
        if reason not in (Reason.EXHAUSTED, Reason.TIE):
            doubt = (desk.settle(entry) if is_provisional else desk.consider(entry)).doubt or 0.0
            candidates.append(
                Candidate(entry.position, doubt, is_provisional, reason is Reason.CONFIDENT)
            )

    wave = plan_wave(ledger, candidates)
    for position in wave.closing:
        desk.settle(desk.entries[position], Reason.BUDGET_SPENT)
    queue, credit = deque(desk.entries[position] for position in wave.further), wave.credit
    while queue:
        entry = queue.popleft()
        if not desk.ask(entry):
            _keep_best(desk, entry)
        elif (desk.settle(entry).doubt or 0.0) >= wave.level and credit:
            queue.append(entry)
            credit -= 1
    return bool(wave.further)


def _keep_best(desk: Desk, entry: Entry) -> None:
    """The app would send a tie to the experts. Here it keeps the answer that weighs most."""
    best = desk.consider(entry)
    if desk.settle(entry, Reason.EXHAUSTED).label is None:
        entry.outcome = replace(entry.outcome, label=best.label)
