"""Asking the rules what comes next for locked items. It changes nothing."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from labels.models import Project
from labels.queries.reviewing.cases import ItemContext
from labels.queries.reviewing.policy import policy_of
from labels.queries.reviewing.posteriors import Opinion, Opinions
from labels.rules.enums import Source, State, Verdict
from labels.rules.flows import Facts, Outcome, decide
from labels.rules.flows.verify import Panel, decide_panel
from labels.rules.reasons import Reason, Route, stored_reason


class Outcomes:
    def __init__(self, project: Project, cases: Sequence[ItemContext], now: datetime) -> None:
        self._project, self._now = project, now
        self.policy = policy_of(project)
        self._moving = {case.item.pk for case in cases if not _stays(case)}
        self._opinions = self._opinions_on([case for case in cases if case.item.pk in self._moving])

    def of(self, case: ItemContext) -> Outcome:
        outcome = self._by_the_rules(case)
        if case.item.is_erased and outcome.state not in (State.FINAL, State.EXCLUDED):
            return Outcome(Reason.ERASED, case.count)
        return outcome

    def _by_the_rules(self, case: ItemContext) -> Outcome:
        item = case.item
        if item.pk not in self._moving:
            return case.ruling or self._as_it_stands(case)
        if item.route == Route.PANEL:
            is_closed = not self.policy.rules.has_panel or case.closing is not None
            # A merge of classes can leave nothing to choose between.
            is_closed |= item.given_id == item.proposed_id or item.is_erased
            return decide_panel(self._panel(case), is_closed=is_closed)
        return decide(self.policy, self._facts(case))

    def with_nobody_left(self, case: ItemContext, outcome: Outcome) -> Outcome | None:
        """The outcome if nobody gives the open review. None if the flow cannot do without it."""
        if outcome.reason is Reason.FURTHER:
            return decide(self.policy, replace(self._facts(case), closing=Reason.EXHAUSTED))
        if outcome.reason is Reason.WITH_PANEL:
            return decide_panel(self._panel(case), is_closed=True)
        return None if outcome.state is State.OPEN else outcome

    def _as_it_stands(self, case: ItemContext) -> Outcome:
        item, slots = case.item, case.count
        if item.reason == Reason.REQUESTED:
            # Whoever is reading the item may still answer, but nobody else gets it.
            slots += len(case.live_holds(self._now))
        source = Source(item.source) if item.source else None
        verdict = Verdict(item.verdict) if item.verdict else None
        reason = stored_reason(item.reason)
        return Outcome(reason, slots, item.label_id, source, doubt=item.doubt, verdict=verdict)

    def _opinions_on(self, cases: Sequence[ItemContext]) -> dict[int, Opinion]:
        """Read the run's numbers, but only for the items whose next step depends on them."""
        rules, is_open = self.policy.rules, self.policy.gate is not None
        weighed = [
            case
            for case in cases
            if rules.needs_posterior(len(case.answers), case.item.route, is_gate_open=is_open)
        ]
        if not weighed or (run := self._project.sound_run) is None:
            return {}
        votes = {case.item.pk: case.votes for case in weighed}
        given = {case.item.pk: case.item.given_id for case in weighed}
        return Opinions(run).on(votes, given)

    def _facts(self, case: ItemContext) -> Facts:
        item = case.item
        opinion = self._opinions.get(item.pk, Opinion())
        is_tied = item.reason == Reason.TIE and not case.has_changed
        granted = item.slots if item.slots > item.least_reviews else 0
        return Facts(
            case.answers,
            item.draw,
            opinion.posterior,
            opinion.is_scored,
            route=Route(item.route) if item.route else None,
            granted=(case.count + 1 if case.is_granted else granted)
            if item.route == Route.BUDGET
            else 0,
            closing=Reason.EXHAUSTED if is_tied else case.closing,
        )

    def _panel(self, case: ItemContext) -> Panel:
        given, proposed = case.item.given_id, case.item.proposed_id
        assert given is not None
        assert proposed is not None
        return Panel(given, proposed, self._project.panel_size, case.ballots, len(case.answers))


def _stays(case: ItemContext) -> bool:
    """Whether the item keeps its outcome, because no flow applies or its reviews are unchanged."""
    item = case.item
    if case.ruling or item.source == Source.EXPERT or item.reason == Reason.REQUESTED:
        return True
    if item.route == Route.PANEL:
        return item.reason != Reason.WITH_PANEL and not case.has_changed
    return item.source == Source.IMPORT or (item.state == State.FINAL and not case.has_changed)
