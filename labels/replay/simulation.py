"""What the database would hold during a replay. A vote is hidden until it is asked for."""

import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from labels.replay.recording import Recording
from labels.rules.confidence import Probabilities, Vote
from labels.rules.flows import Facts, Flow, Outcome, Policy, decide
from labels.rules.flows.gated import audit_of
from labels.rules.gate import Alarms, Gate
from labels.rules.reasons import Reason, Route, is_fully_reviewed
from labels.rules.weighing import weigh
from labels.training import NotEnoughLabels, Reviews, Snapshot, TrainingResult, train


@dataclass
class SimulatedItem:
    position: int
    draw: float
    votes: list[Vote] = field(default_factory=list)
    outcome: Outcome = field(default_factory=lambda: Outcome(Reason.NEEDS_REVIEW, slots=0))
    route: Route | None = None
    is_outdated: bool = False

    @property
    def answers(self) -> list[int]:
        return [vote.answer for vote in self.votes]

    @property
    def label(self) -> int | None:
        """The item's label. With no experts, an undecided item has its commonest or first
        answer."""
        if self.outcome.label is None and self.votes:
            return weigh(self.answers, None, None).label
        return self.outcome.label


class Simulation:
    def __init__(
        self, recording: Recording, flow: Flow, seed: int, progress: Callable[[str], None]
    ) -> None:
        chance = random.Random(seed)
        self._recording, self._flow, self._progress = recording, flow, progress
        self._hidden = [chance.sample(each, len(each)) for each in recording.votes]
        self.items = [SimulatedItem(at, chance.random()) for at in range(len(recording.ids))]
        self.arrivals = chance.sample(self.items, len(self.items))
        self.training: TrainingResult | None = None
        self.policy = Policy(flow.rules)
        self.reviews = self.reviews_at_last_run = self.runs = self.failed_audits = 0
        self._alarms: Alarms = {}

    def ask(self, item: SimulatedItem) -> bool:
        """Pay for one more review. False if the item's votes have run out."""
        hidden = self._hidden[item.position]
        if not hidden:
            return False
        item.votes.append(hidden.pop())
        self.reviews += 1
        return True

    def posterior(self, item: SimulatedItem) -> Probabilities | None:
        if self.training is None:
            return None
        scores = self.training.scores
        own = None if scores is None else scores[item.position].tolist()
        return self.training.posterior_model.posterior(own, item.votes)

    def consider(self, item: SimulatedItem, closing: Reason | None = None) -> Outcome:
        is_scored = self.training is not None and self.training.scores is not None
        facts = Facts(
            item.answers, item.draw, self.posterior(item), is_scored, item.route, 0, closing
        )
        return decide(self.policy, facts)

    def settle(self, item: SimulatedItem, closing: Reason | None = None) -> Outcome:
        item.outcome = self.consider(item, closing)
        item.route = item.outcome.route or item.route
        return item.outcome

    def record_audit(self, item: SimulatedItem) -> None:
        audit, gate = audit_of(item.route or "", item.votes, item.outcome), self.policy.gate
        run = self.training
        if gate and run and gate.fails(audit, run.posterior_model, self._alarms):
            self.failed_audits += 1
            self._set_gate(None)
            for each in self.items:
                each.is_outdated = bool(each.votes)

    def retrain(self) -> None:
        self._progress(f"Retraining after {self.reviews:,} reviews.")
        self.reviews_at_last_run = self.reviews
        with suppress(NotEnoughLabels):
            self.training = train(
                self._snapshot(), lambda: self._recording.inputs, with_ablation=False
            )
            self.runs += 1
            self._set_gate(self.training.gate)

    def _set_gate(self, gate: Gate | None) -> None:
        shares = self.training.posterior_model.shares if self.training else None
        self.policy = Policy(self._flow.rules, gate=gate, shares=shares)

    def _snapshot(self) -> Snapshot:
        items = self.items
        rows = [(each.position, *vote, each.is_outdated) for each in items for vote in each.votes]
        positions, reviewers, answers, is_outdated = np.array(rows, dtype=int).reshape(-1, 4).T
        labels = [-1 if each.outcome.label is None else each.outcome.label for each in items]
        fair = [
            is_fully_reviewed(len(each.votes), each.outcome.slots, each.route)
            and not each.is_outdated
            for each in items
        ]
        return Snapshot(
            n_classes=len(self._recording.content.classes),
            labels=np.array(labels),
            reviews=Reviews(positions, reviewers, answers, is_outdated.astype(bool)),
            given=np.full(len(items), -1),
            settled=np.zeros(len(items), dtype=bool),
            fully_reviewed=np.array(fair),
        )
