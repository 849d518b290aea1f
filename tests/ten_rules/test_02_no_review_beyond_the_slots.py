from functools import partial

import pytest
from django.db import IntegrityError
from django.db.models import F
from django.utils import timezone

from labels.actions.reviewing.answering import submit_answer
from labels.errors import Conflict
from labels.models import Assignment, Item, Review
from tests.teams import together


def test_only_the_open_slots_are_handed_out(team):
    team.add_items()
    first, second = team.take("ann"), team.take("bob")
    assert team.take("cat") is None
    submit_answer(first, "ok")
    assert team.take("ann") is None
    assert team.take("cat") is None
    submit_answer(second, "scam")
    assert team.take("ann") is None
    team.answer("cat", "scam")
    assert team.take("eve") is None
    assert team.standing() == ("final", "scam", "majority", 3)


def test_a_late_answer_is_refused_once_its_slot_is_gone(team):
    team.add_items()
    late = team.take("ann")
    team.expire(late)
    team.answer("bob", "ok")
    team.take("cat")
    with pytest.raises(Conflict, match="no longer needs your answer"):
        submit_answer(late, "scam")
    assert team.standing() == ("open", None, "", 1)


def test_racing_reviewers_never_overfill_an_item(new_team):
    names = [f"r{n}" for n in range(6)]
    team = new_team(staff=dict.fromkeys(names, "reviewer"))
    team.add_items(40)

    def work(name):
        while assignment := team.take(name):
            submit_answer(assignment, ("ok", "scam")[names.index(name) % 2])

    assert together(*(partial(work, name) for name in names)) == [None] * 6
    for name in names:
        work(name)
    for item in Item.objects.all():
        answers = [review.label_id for review in item.reviews.order_by("id")]
        assert len(answers) == item.review_count == (2 if answers[0] == answers[1] else 3)


def test_one_reviewer_in_several_tabs_holds_one_item(team):
    team.add_items(5)
    assert len({hold.pk for hold in together(*[partial(team.take, "ann")] * 4)}) == 1


def test_the_database_itself_refuses(team):
    team.add_items()
    team.answer("ann", "ok")
    held = team.take("bob")
    item, now, label = team.item(), timezone.now(), team.project.classes[0]

    def review(name, kind, **rest):
        member = team.member(name)
        Review.objects.create(
            item=item, member=member, label=label, kind=kind, created_at=now, **rest
        )

    def hold(name, slot):
        times = {"handed_at": now, "expires_at": now}
        Assignment.objects.create(
            project=item.project,
            item=item,
            member=team.member(name),
            queue="review",
            slot=slot,
            **times,
        )

    for breach in (
        lambda: review("ann", "review", assignment=held),
        lambda: review("ann", "import"),
        lambda: review("cat", "review"),
        lambda: review("cat", "review", assignment=Assignment.objects.get(member__name="ann")),
        lambda: hold("cat", slot=1),
        lambda: hold("cat", slot=2),
        lambda: hold("cat", slot=None),
        lambda: hold("ann", slot=3),
        lambda: Item.objects.update(hold_count=F("hold_count") + 1),
        lambda: Item.objects.update(review_count=F("review_count") + 1),
    ):
        with pytest.raises(IntegrityError):
            breach()


def test_imported_reviews_are_all_kept_and_experts_take_no_slot(team):
    team.add_items()
    votes = ["ok", "scam", "ok", "scam"]
    team.import_reviews(
        *(("i0", f"r{n}", vote) for n, vote in enumerate(votes)), ("i0", "r0", "scam")
    )
    assert Review.objects.count() == 5
    assert team.standing() == ("expert", None, "", 4)
    team.answer("eve", "ok", "expert")
    assert team.standing() == ("final", "ok", "expert", 4)
