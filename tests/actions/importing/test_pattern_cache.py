import random
from collections import Counter

import pytest
from django.db.models import F

from labels.actions.importing import applying
from labels.models import Decision, Item, OutboxEvent
from labels.queries.items.export import review_rows
from labels.rules.flows import Flow
from tests.invariants import check_project

PEOPLE = ["ann", "bob", "cat", "old", "older"]


@pytest.mark.parametrize("flow", list(Flow))
def test_copying_outcomes_gives_what_deciding_each_item_gives(new_team, monkeypatch, flow):
    monkeypatch.setattr(applying, "ANSWERS_PER_STEP", 200)
    monkeypatch.setattr(applying, "ITEMS_PER_STEP", 30)
    rng = random.Random(0)
    reviews = [
        (f"i{n}", name, rng.choice("aab" if n % 9 else "abc"))
        for n in range(200)
        for name in rng.choices(PEOPLE, k=rng.randint(0, 3))
    ]
    rng.shuffle(reviews)
    copied, copy = Counter(), applying.copy_outcomes
    monkeypatch.setattr(
        applying, "copy_outcomes", lambda *given: copied.update(list(given[2])) or copy(*given)
    )

    def outcome(slug):
        team = new_team(
            flow, slug=slug, classes=list("abc"), staff=dict.fromkeys(PEOPLE[:2], "reviewer")
        )
        team.add_items(200)
        for item in Item.objects.filter(project=team.pk, external_id__endswith="7"):
            Item.objects.filter(pk=item.pk).update(draw=0.01)
        Item.objects.filter(project=team.pk).exclude(external_id__endswith="7").update(draw=0.5)
        team.import_reviews(*reviews)
        check_project(team.project)
        steps = Decision.objects.filter(project=team.pk).order_by("item", "id")
        assert not steps.filter(item__reviews__created_at__gt=F("created_at")).exists()
        return (
            list(
                Item.objects.filter(project=team.pk)
                .order_by("id")
                .values_list("reason", "route", "slots", "is_split")
            ),
            list(
                steps.values_list(
                    "item__external_id", "reason", "label__name", "review_count", "changes_label"
                )
            ),
            list(
                OutboxEvent.objects.filter(project=team.pk)
                .order_by("item", "id")
                .values_list("item__external_id", "topic", "sequence", "label__name", "source")
            ),
            [row[:5] for row in review_rows(team.project)],
        )

    quick = outcome("quick")
    assert len(copied) > 15
    monkeypatch.setattr(applying, "find_repeated_patterns", lambda *given: {})
    assert quick == outcome("slow")
