"""Whatever people do, in whatever order, the stored counts and labels match the history."""

import random
from contextlib import suppress

import pytest

from labels.actions.answering import set_label, skip, submit_answer
from labels.actions.classes import merge_classes
from labels.actions.gold import set_gold
from labels.actions.jobs import run_job
from labels.actions.people import update_member
from labels.actions.projects import update_project
from labels.actions.referring import ask_for_another_review, send_to_experts
from labels.actions.sweeping import sweep
from labels.actions.voiding import reinstate, void_reviews
from labels.errors import Refused
from labels.models import Assignment, Item, Job
from labels.models.reviews import STANDING
from labels.rules.flows import Flow
from tests.teams import STAFF

CLASSES = ["a", "b", "c"]


@pytest.mark.parametrize("seed", range(6))
def test_random_sequences_keep_every_item_consistent(new_team, seed):
    rng, team = (
        random.Random(seed),
        new_team(Flow.ADAPTIVE if seed % 2 else Flow.GATED, classes=CLASSES, gold_share=0.3),
    )
    team.add_items(25)

    def anyone():
        return rng.choice(list(STAFF))

    def some_hold():
        return rng.choice(list(Assignment.objects.order_by("-id")[:6]))

    def some_items():
        return Item.objects.filter(external_id__in=[f"i{rng.randrange(25)}" for _ in range(3)])

    def toggle(name):
        update_member(team.member(name), role=STAFF[name], is_active=rng.random() < 0.7)

    moves = {
        lambda: team.take(anyone()): 10,
        lambda: team.take(anyone(), "expert"): 3,
        lambda: submit_answer(some_hold(), rng.choice(CLASSES)): 14,
        lambda: skip(some_hold()): 2,
        lambda: skip(some_hold(), asks_expert=True): 1,
        lambda: send_to_experts(team.member("lea"), some_items()): 0.5,
        lambda: ask_for_another_review(team.member("lea"), some_items()): 2,
        lambda: merge_classes(*rng.sample(team.project.classes, 2)): 0.2,
        lambda: team.expire(some_hold()): 3,
        sweep: 1,
        lambda: update_project(team.project, flow=rng.choice(list(Flow))): 1,
        lambda: toggle(anyone()): 1,
        lambda: team.import_reviews((f"i{rng.randrange(25)}", anyone(), rng.choice(CLASSES))): 1,
        lambda: set_label(team.member("eve"), team.item(f"i{rng.randrange(25)}"), "a"): 0.5,
        lambda: set_gold(team.member("eve"), team.item(f"i{rng.randrange(25)}"), True): 4,
        lambda: update_project(team.project, budget=rng.choice([1.0, 1.5, 3.0])): 2,
        lambda: void_reviews(team.member("lea"), team.member(rng.choice(["ann", "bob"]))): 0.4,
        lambda: reinstate(team.member("lea"), team.member(rng.choice(["ann", "bob"]))): 2,
    }
    team.take("ann")
    for move in rng.choices(list(moves), list(moves.values()), k=250):
        with suppress(Refused):
            move()

    for name, role in STAFF.items():
        update_member(team.member(name), role=role, is_active=True)
        reinstate(team.member("lea"), team.member(name))
    for _ in range(12):
        update_project(team.project, budget=team.project.budget)
        run_job(team.pk, Job.Kind.RETRAIN)
        for name, queue in [
            *((each, "review") for each in STAFF),
            ("eve", "expert"),
            ("lea", "expert"),
        ]:
            check_items()
            while hold := team.take(name, queue):
                submit_answer(hold, rng.choice(CLASSES))
    skipped = Assignment.objects.filter(queue="expert", state="skipped").values("item")
    assert not Item.objects.exclude(state="final").exclude(pk__in=skipped).exists()


def check_items():
    for item in Item.objects.all():
        assert item.review_count == item.reviews.filter(STANDING).count()
        assert (
            item.hold_count
            == item.assignments.filter(queue="review", state="held", is_gold=False).count()
        )
        assert (item.queued_at is not None) == (item.free_slots > 0)
        assert (item.escalated_at is not None) == (item.state == "expert" or item.is_referred)
        assert (item.doubt is not None) == (item.source == "weighted")
        last = item.decisions.last()
        recorded = (last.state, last.label_id, last.source) if last else ("open", None, "")
        assert (item.state, item.label_id, item.source) == recorded
        assert item.label is None or item.reviews.filter(label=item.label, counts=True).exists()
