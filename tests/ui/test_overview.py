from datetime import timedelta

import pytest
from django.utils import timezone

from labels.actions.jobs import run_job
from labels.models import Job, Review
from labels.rules.agreement import krippendorff_alpha
from tests.samples import separable


def overview(team):
    return team.browser("lea").get("/p/p/").context


def test_alpha_matches_krippendorffs_own_example():
    """Four observers with gaps, from "Computing Krippendorff's Alpha-Reliability" (2011)."""
    units = [
        "111",
        "2232",
        "3333",
        "3333",
        "2222",
        "1234",
        "4444",
        "1121",
        "2222",
        "555",
        "11",
        "3",
    ]
    assert krippendorff_alpha([list(map(int, each)) for each in units]) == pytest.approx(
        0.743, abs=5e-4
    )
    assert krippendorff_alpha([[1, 1], [2]]) is None


def test_agreement_leaves_out_the_tie_breaks(team):
    team.add_items(12)
    team.work(
        lambda name, key: "scam" if (int(key[1:]) % 2) ^ (name == "ann" and key < "i2") else "ok"
    )
    first_two = [
        list(team.item(f"i{n}").reviews.order_by("id").values_list("label", flat=True))[:2]
        for n in range(12)
    ]
    assert Review.objects.count() > 24
    assert overview(team)["agreement"] == (krippendorff_alpha(first_two), 12, True)


def test_time_left_follows_the_teams_pace_without_its_breaks(new_team):
    team = new_team("single")
    team.add_items(50)
    team.work(lambda name, key: "ok", most=20)
    for number, review in enumerate(Review.objects.order_by("id")):
        at = timezone.now() + timedelta(seconds=10 * number, hours=number >= 10)
        Review.objects.filter(pk=review.pk).update(created_at=at)
    page = overview(team)
    assert (page["reviews_left"], page["time_left"].total_seconds()) == (
        30,
        pytest.approx(300, abs=30),
    )


def test_the_label_error_is_the_runs_until_experts_have_checked_a_sample(new_team):
    team = new_team(flag_cap=0)
    team.import_labeled(separable(600, flipped=60))
    team.retrain()
    estimate = overview(team)["error"]
    assert (estimate.checks, estimate.share.value) == (0, pytest.approx(0.1, abs=0.02))
    team.work(lambda name, key: ("ok", "scam")[int(key[1:]) % 2], ["eve"], "expert")
    measured = overview(team)["error"]
    assert measured.checks == 36
    assert measured.share.low < 0.1 < measured.share.high


def test_a_runs_page_compares_trainings_on_both_kinds_of_held_out_items(team):
    rows = separable(200)
    team.import_items([{"id": row["id"], "x": row["x"]} for row in rows])
    other = {"ok": "scam", "scam": "ok"}
    for name, every in [("ann", 4), ("bob", 1000), ("cat", 1000)]:
        answers = [
            other[row["label"]] if (n // 2 + 1) % every == 0 else row["label"]
            for n, row in enumerate(rows)
        ]
        team.import_reviews(
            *((row["id"], name, label) for row, label in zip(rows, answers, strict=True))
        )
    address, lea = f"/p/p/runs/{team.retrain().pk}/", team.browser("lea")
    assert "A worker is making the comparison" in lea.get(address).text
    run_job(team.pk, Job.Kind.COMPARE)
    page = lea.get(address).context
    (_, single), (_, multi) = page["panels"]
    assert list(multi) == ["First labels", "Multi-review labels", "With pruning"]
    assert multi["Multi-review labels"]["recall_90"] > 0.95
    assert single["Multi-review labels"]["auc"] < 0.9
    assert page["matrix"].rows[0][1] == pytest.approx([11 / 12, 1 / 12], abs=0.03)
