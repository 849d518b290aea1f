"""Asking the rules what comes next for locked items. It changes nothing."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from labels.models import Project
from labels.queries.reviewing.contexts import ItemContext
from labels.queries.reviewing.policy import policy_of
from labels.queries.reviewing.posteriors import ItemPosterior, RunPosteriors
from labels.rules.enums import Source, State, Verdict
from labels.rules.flows import Facts, Outcome, decide
from labels.rules.flows.verify import decide_panel
from labels.rules.reasons import Reason, Route, stored_reason


class Outcomes:
    def __init__(self, project: Project, contexts: Sequence[ItemContext], now: datetime) -> None:
        self._project, self._now = project, now
        self.policy = policy_of(project)
        moving = [each for each in contexts if not _stays(each)]
        self._moving = {each.item.pk for each in moving}
        self._posteriors = self._read_posteriors(moving)

    def of(self, context: ItemContext) -> Outcome:
        outcome = self._by_the_rules(context)
        if context.item.is_erased and outcome.state not in (State.FINAL, State.EXCLUDED):
            return Outcome(Reason.ERASED, context.count)
        return outcome

    def _by_the_rules(self, context: ItemContext) -> Outcome:
        item = context.item
        if item.pk not in self._moving:
            return context.ruling or self._as_it_stands(context)
        if item.route == Route.PANEL:
            is_closed = not self.policy.rules.has_panel or context.closing is not None
            # A merge of classes can leave nothing to choose between.
            is_closed |= item.given_id == item.proposed_id or item.is_erased
            return self._by_the_panel(context, is_closed=is_closed)
        return decide(self.policy, self._facts(context))

    def with_nobody_left(self, context: ItemContext, outcome: Outcome) -> Outcome | None:
        """The outcome if nobody gives the open review. None if the flow cannot do without it."""
        if outcome.reason is Reason.FURTHER:
            return decide(self.policy, replace(self._facts(context), closing=Reason.EXHAUSTED))
        if outcome.reason is Reason.WITH_PANEL:
            return self._by_the_panel(context, is_closed=True)
        return None if outcome.state is State.OPEN else outcome

    def _as_it_stands(self, context: ItemContext) -> Outcome:
        item, slots = context.item, context.count
        if item.reason == Reason.REQUESTED:
            # Whoever is reading the item may still answer, but nobody else gets it.
            slots += len(context.live_holds(self._now))
        source = Source(item.source) if item.source else None
        verdict = Verdict(item.verdict) if item.verdict else None
        reason = stored_reason(item.reason)
        return Outcome(reason, slots, item.label_id, source, doubt=item.doubt, verdict=verdict)

    def _read_posteriors(self, contexts: Sequence[ItemContext]) -> dict[int, ItemPosterior]:
        """Read the run's numbers, but only for the items whose next step depends on them."""
        rules, is_open = self.policy.rules, self.policy.gate is not None
        weighed = [
            each
            for each in contexts
            if rules.needs_posterior(len(each.answers), each.item.route, is_gate_open=is_open)
        ]
        if not weighed or (run := self._project.sound_run) is None:
            return {}
        votes = {each.item.pk: each.votes for each in weighed}
        given = {each.item.pk: each.item.given_id for each in weighed}
        return RunPosteriors(run).of_items(votes, given)

    def _facts(self, context: ItemContext) -> Facts:
        item = context.item
        posterior, is_scored, *_ = self._posteriors.get(item.pk, ItemPosterior())
        is_tied = item.reason == Reason.TIE and not context.has_changed
        granted = 0
        if item.route == Route.BUDGET and context.is_granted:
            granted = context.count + 1
        elif item.route == Route.BUDGET and item.slots > item.least_reviews:
            granted = item.slots
        route = Route(item.route) if item.route else None
        closing = Reason.EXHAUSTED if is_tied else context.closing
        return Facts(context.answers, item.draw, posterior, is_scored, route, granted, closing)

    def _by_the_panel(self, context: ItemContext, *, is_closed: bool) -> Outcome:
        given, proposed = context.item.given_id, context.item.proposed_id
        assert given is not None
        assert proposed is not None
        size, others = self._project.panel_size, len(context.answers)
        return decide_panel(given, proposed, context.ballots, size, others, is_closed=is_closed)


def _stays(context: ItemContext) -> bool:
    """Whether the item keeps its outcome, because no flow applies or its reviews are unchanged."""
    item = context.item
    if context.ruling or item.source == Source.EXPERT or item.reason == Reason.REQUESTED:
        return True
    if item.route == Route.PANEL:
        return item.reason != Reason.WITH_PANEL and not context.has_changed
    return item.source == Source.IMPORT or (item.state == State.FINAL and not context.has_changed)
