"""Whatever people do, in whatever order, counts and labels match the history, and all gets done."""

import os
import random
from contextlib import suppress
from itertools import count

from django.db import connection
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from labels.actions.jobs.dispatch import run_job
from labels.actions.people.members import update_member
from labels.actions.people.voiding import reinstate, void_reviews
from labels.actions.projects.classes import merge_classes
from labels.actions.projects.projects import update_project
from labels.actions.retention.erasing import erase_items
from labels.actions.reviewing.answering import set_label, skip, submit_answer
from labels.actions.reviewing.gold import set_gold
from labels.actions.reviewing.referring import ask_for_another_review, send_to_experts
from labels.actions.sweeping import sweep
from labels.errors import DomainError
from labels.models import Assignment, Item, Job
from labels.rules.flows import Flow
from tests.invariants import check_project
from tests.teams import STAFF

CLASSES, ITEMS = ["a", "b", "c"], 6
people, labels, flows = (st.sampled_from(list(each)) for each in (STAFF, CLASSES, Flow))
item_ids = st.sampled_from([f"i{n}" for n in range(ITEMS)])
queues, recent = st.sampled_from(["review", "review", "expert"]), st.integers(0, 4)


def action(**arguments):
    """A rule whose action may be refused."""

    def decorate(act):
        def attempt(self, **chosen):
            with suppress(DomainError):
                act(self, **chosen)

        attempt.__name__ = act.__name__
        return rule(**arguments)(attempt)

    return decorate


class Work(RuleBasedStateMachine):
    def __init__(self, new_team, slug):
        super().__init__()
        self.new_team, self.slug, self.team = new_team, slug, None

    @initialize(flow=flows)
    def start(self, flow):
        random.seed(0)
        self.team = self.new_team(flow, slug=self.slug, classes=CLASSES, gold_share=0.3)
        self.team.add_items(ITEMS)
        self.lea, self.eve = map(self.team.member, ("lea", "eve"))

    def holds(self, back):
        return Assignment.objects.filter(project=self.team.pk).order_by("-id")[back : back + 1]

    def items(self, item_id):
        return Item.objects.filter(project=self.team.pk, external_id=item_id)

    @action(turns=st.lists(st.tuples(people, queues, labels), min_size=1, max_size=5))
    def review(self, turns):
        for name, queue, label in turns:
            if hold := self.team.take(name, queue):
                submit_answer(hold, label)

    @action(name=people, queue=queues)
    def take(self, name, queue):
        self.team.take(name, queue)

    @action(back=recent, label=labels)
    def answer_late_or_again(self, back, label):
        for hold in self.holds(back):
            submit_answer(hold, label)

    @action(name=people, queue=queues, asks_expert=st.booleans())
    def skip(self, name, queue, asks_expert):
        if hold := self.team.take(name, queue):
            skip(hold, asks_expert=asks_expert)

    @action(back=recent, sweeps=st.booleans())
    def expire(self, back, sweeps):
        self.team.expire(*self.holds(back))
        if sweeps:
            sweep()

    @action(item_id=item_ids, send=st.sampled_from([send_to_experts, ask_for_another_review]))
    def refer(self, item_id, send):
        send(self.lea, self.items(item_id))

    @action(name=st.sampled_from(["ann", "bob"]))
    def void_and_reinstate(self, name):
        void_reviews(self.lea, self.team.member(name))
        reinstate(self.lea, self.team.member(name))

    @action(source=st.integers(0, 1))
    def merge(self, source):
        classes = self.team.project.classes
        merge_classes(classes[source], classes[source - 1])

    @action(flow=flows, budget=st.sampled_from([1.0, 1.5, 3.0]))
    def change_flow(self, flow, budget):
        update_project(self.team.project, flow=flow, budget=budget)

    @action(name=people, is_active=st.booleans())
    def come_or_go(self, name, is_active):
        update_member(self.team.member(name), role=STAFF[name], is_active=is_active)

    @action(item_id=item_ids, name=st.none() | people, label=labels)
    def import_answer(self, item_id, name, label):
        if name:
            self.team.import_reviews((item_id, name, label))
        else:
            self.team.import_labeled([{"id": item_id, "label": label}])

    @action(item_id=item_ids, label=labels, is_gold=st.booleans())
    def settle_as_expert(self, item_id, label, is_gold):
        set_label(self.eve, self.team.item(item_id), label)
        set_gold(self.eve, self.team.item(item_id), is_gold)

    @action(item_id=st.sampled_from(["i0", "i1"]))
    def erase(self, item_id):
        erase_items(self.team.project, self.items(item_id), self.lea)

    @invariant()
    def all_is_consistent(self):
        check_project(self.team.project)

    def teardown(self):
        """With everybody back at work, nothing is left but what the experts have put off."""
        if self.team is None:
            return
        for name, role in STAFF.items():
            update_member(self.team.member(name), role=role, is_active=True)
        put_off = Assignment.objects.filter(queue="expert", state="skipped").values("item")
        left = Item.objects.filter(project=self.team.pk).exclude(state__in=["final", "excluded"])
        for _ in range(12):
            update_project(self.team.project, budget=self.team.project.budget)
            run_job(self.team.pk, Job.Kind.RETRAIN)
            self.team.work(lambda *_: random.choice(CLASSES), list(STAFF))
            self.team.work(lambda *_: random.choice(CLASSES), ["eve", "lea"], "expert")
            if not left.exclude(pk__in=put_off).exists():
                break
        assert not left.exclude(pk__in=put_off).exists()
        self.all_is_consistent()


def test_any_sequence_of_actions(new_team):
    slugs = (f"p{n}" for n in count())
    # Each database gets sequences of its own.
    own_seed = int(os.environ.get("FUZZ_SEED", connection.vendor == "postgresql"))
    run_state_machine_as_test(
        seed(own_seed)(lambda: Work(new_team, next(slugs))),
        settings=settings(
            max_examples=int(os.environ.get("FUZZ_EXAMPLES", 7)),
            stateful_step_count=40,
            deadline=None,
            database=None,
            # Shrinking a failure takes five minutes.
            phases=list(Phase) if "FUZZ_EXAMPLES" in os.environ else [Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
