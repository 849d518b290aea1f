import random

import pytest

from labels.actions.projects.projects import update_project
from labels.actions.reviewing.answering import set_label
from labels.actions.reviewing.gold import set_gold
from labels.models import SpotCheck
from labels.queries.reports.reviewer_stats import precision_by_class
from labels.rules.sampling import sample_key, share_with_interval
from tests.samples import separable


def import_blank(team, labels, start=0):
    """Labeled items that no model can learn from, so that none is flagged."""
    team.import_labeled(
        [{"id": f"i{n}", "note": "same", "label": label} for n, label in enumerate(labels, start)]
    )


def precisions(team):
    measured = precision_by_class(team.project)
    return {each.name: measured[each.pk] for each in team.project.classes}


def test_the_experts_sample_measures_each_classs_precision(team):
    import_blank(team, ["ok"] * 2500 + ["scam"] * 900)
    team.retrain()
    assert {name: each.waiting for name, each in precisions(team).items()} == {"ok": 50, "scam": 30}
    # A third of the "scam" labels are wrong, and all of them come early in the file.
    team.work(lambda name, key: "scam" if int(key[1:]) >= 2800 else "ok", ["eve"], "expert")
    for _ in range(2):
        ok, scam = precisions(team).values()
        assert (ok.hits, ok.cases, scam.cases, scam.waiting) == (50, 50, 30, 0)
        assert scam.share.low < 2 / 3 < scam.share.high < 0.95
        team.retrain()


@pytest.mark.one_database
def test_the_sample_follows_the_labels_as_they_grow(team):
    import_blank(team, ["ok", "scam"] * 50)
    team.retrain()
    import_blank(team, ["ok", "scam"] * 450, start=100)
    team.retrain()
    current = SpotCheck.objects.filter(is_current=True).values_list("item__external_id", flat=True)
    assert len(current) == 46
    assert sum(int(key[1:]) < 100 for key in current) < 12


@pytest.mark.one_database
def test_labels_that_experts_corrected_out_of_turn_do_not_skew_an_unfinished_sample(team):
    import_blank(team, ["ok", "scam"] * 100)
    team.retrain()
    last = SpotCheck.objects.filter(label__name="ok").latest("key")
    set_label(team.member("eve"), last.item, "scam")
    team.work(lambda name, key: ("ok", "scam")[int(key[1:]) % 2], ["eve"], "expert", most=6)
    assert 0 < precisions(team)["ok"].hits == precisions(team)["ok"].cases
    team.work(lambda name, key: ("ok", "scam")[int(key[1:]) % 2], ["eve"], "expert")
    assert (precisions(team)["ok"].hits, precisions(team)["ok"].cases) == (9, 10)


def sampled_ids():
    return set(
        SpotCheck.objects.filter(is_current=True).values_list("item__external_id", flat=True)
    )


def test_gold_stays_out_of_the_sample_when_an_expert_settles_it(team):
    team.import_items(separable(30), label_column="label", gold=True)
    team.import_labeled(separable(2, start=30))
    eve = team.member("eve")
    set_gold(eve, team.item("i0"), False)
    for number in range(31):
        set_label(eve, team.item(f"i{number}"), ("ok", "scam")[number % 2])
    # These two were ordinary labels when the expert came to them.
    set_gold(eve, team.item("i0"), True)
    set_gold(eve, team.item("i30"), True)
    team.retrain()
    assert sampled_ids() == {"i0", "i30", "i31"}
    set_gold(eve, team.item("i31"), True)
    assert team.take("eve", "expert") is None


def test_a_provisional_label_stays_out_of_the_sample_when_an_expert_settles_it(new_team):
    team = new_team("adaptive")
    team.add_items(2)
    item = team.item(team.answer("ann", "ok"))
    assert item.state == "provisional"
    set_label(team.member("eve"), item, "scam")
    team.retrain()
    assert not sampled_ids()


@pytest.mark.one_database
def test_flags_cannot_crowd_out_the_sample(team):
    team.import_labeled(separable(300, flipped=30))
    team.retrain()
    team.work(lambda name, key: "ok", ["eve"], "expert", most=15)
    assert SpotCheck.objects.filter(was_asked=True).count() == 3


def test_the_sample_can_be_switched_off(team):
    import_blank(team, ["ok", "scam"] * 20)
    team.retrain()
    update_project(team.project, check_size=0)
    team.retrain()
    assert team.take("eve", "expert") is None


def test_the_sample_is_no_likelier_to_hold_an_audited_item():
    chance = random.Random(0)
    sampled = [draw for _ in range(40_000) if sample_key(draw := chance.random()) < 0.1]
    assert sum(draw < 0.05 for draw in sampled) / len(sampled) == pytest.approx(0.05, abs=0.012)


def test_the_interval_is_wilsons():
    assert share_with_interval(0.9, 50)[1:] == pytest.approx((0.7864, 0.9565), abs=1e-4)
    assert share_with_interval(0.7, 0)[1:] == pytest.approx((0, 1))
