from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.html import strip_tags

from labels.actions.jobs.dispatch import run_job
from labels.actions.projects.classes import merge_classes
from labels.actions.reviewing.answering import set_label
from labels.actions.reviewing.referring import ask_for_another_review, send_to_experts
from labels.models import Item, Job, Review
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


def truth(key):
    return ("ok", "scam")[int(key[1:]) % 2]


def wrong_share(team):
    rows = team.export().values()
    return sum(row["label"] != truth(row["id"]) for row in rows) / len(rows)


def test_the_label_error_follows_the_experts_corrections_with_or_without_a_new_run(new_team):
    team = new_team()
    team.import_labeled(separable(240, flipped=24))
    team.retrain()
    assert not overview(team)["error"].has_checks
    while True:
        share = overview(team)["error"].share
        assert share.low <= wrong_share(team) <= share.high
        # The sample meets the one wrong label that has no flag, and that adds 0.04.
        assert share.value == pytest.approx(wrong_share(team), abs=0.045)
        if not team.work(lambda name, key: truth(key), ["eve"], "expert", most=8):
            break
    team.retrain()
    assert wrong_share(team) == 0
    # The new run would have flagged that one, so it no longer stands for the labels that are left.
    assert overview(team)["error"].share.value < 0.005

    # Nobody has cleaned these, and no run has seen them.
    team.import_labeled(separable(240, flipped=24, start=240))
    assert overview(team)["error"].share.value == pytest.approx(0.05, abs=0.01)


@pytest.mark.one_database
def test_the_sample_finds_the_errors_that_the_model_has_learned(team):
    team.import_labeled(separable(600))
    team.retrain()
    assert overview(team)["error"].share.high < 0.03
    # The experts differ from every label, and so from the model.
    team.work(lambda name, key: truth(f"i{int(key[1:]) + 1}"), ["eve"], "expert")
    share = overview(team)["error"].share
    assert 0.7 < share.value < 564 / 600 <= share.high


@pytest.mark.one_database
def test_with_more_flags_than_the_page_reads_the_estimate_still_falls(team, monkeypatch):
    monkeypatch.setattr("labels.queries.reports.label_error.MOST_ROWS", 5)
    team.import_labeled(separable(240, flipped=24))
    team.retrain()
    for number in range(12):
        set_label(team.member("eve"), team.item(f"i{number}"), truth(f"i{number}"))
    assert overview(team)["error"].share.value == pytest.approx(wrong_share(team), abs=0.01)


def test_labels_that_are_all_settled_have_no_error(team):
    team.import_items(separable(3), label_column="label", gold=True)
    assert overview(team)["error"].share == (0, 0, 0)
    team.import_labeled(separable(1, start=3))
    assert overview(team)["error"] is None
    set_label(team.member("eve"), team.item("i3"), "ok")
    assert overview(team)["error"].share == (0, 0, 0)


def test_an_item_with_several_reasons_to_wait_for_an_expert_counts_once(team):
    team.import_labeled(separable(60, flipped=8))
    team.retrain()
    sampled = Item.objects.filter(checks__is_current=True).order_by("-id")
    send_to_experts(team.member("lea"), Item.objects.filter(external_id__in=["i0", "i1"]))
    send_to_experts(team.member("lea"), sampled[:2])
    # This one leaves the sample, which is of the labels as they were drawn.
    team.import_labeled(
        [{"id": sampled[2].external_id, "label": truth(f"i{int(sampled[2].external_id[1:]) + 1}")}]
    )
    totals = overview(team)["totals"]
    assert totals.expert_reasons >= totals.for_experts + 4
    assert team.api("lea").call("GET", "summary/")["for_experts"] == totals.for_experts
    assert team.work(lambda name, key: "ok", ["eve"], "expert") == totals.for_experts


def test_the_gates_saving_outlasts_an_experts_answer_but_not_a_second_review(new_team):
    team = new_team("gated")
    team.add_items(3)
    team.set_draw(0.5)
    team.open_gate({f"i{n}": 0.99 for n in range(3)})
    team.work(lambda name, key: "scam", ["ann"])
    set_label(team.member("eve"), team.item("i0"), "scam")
    assert overview(team)["totals"].saved_by_gate == 3
    ask_for_another_review(team.member("lea"), Item.objects.filter(external_id="i1"))
    assert overview(team)["totals"].saved_by_gate == 2


def test_reviewers_who_can_take_as_many_started_items_are_named_together(team):
    team.add_items(5)
    team.import_reviews(*((f"i{n}", "cat" if n < 2 else "zed", "ok") for n in range(5)))
    text = strip_tags(team.browser("lea").get("/p/p/").text)
    assert "Of the started items, ann and bob can take 5 each; cat 3." in text


def test_a_reviewers_mistakes_are_those_that_they_made(team):
    team.add_items(30)
    for name, count, wrong in [("ann", 30, 0), ("bob", 30, 0), ("cat", 20, 5), ("zed", 1, 0)]:
        answers = [(f"i{n}", name, truth(f"i{n + (n < wrong)}")) for n in range(count)]
        team.import_reviews(*answers)
    team.retrain()
    rows = team.browser("lea").get("/p/p/team/").context["rows"]
    assert {row.member.name: row.mistakes for row in rows if row.mistakes} == {
        "cat": [("ok", "scam", 3, 10), ("scam", "ok", 2, 10)]
    }
    assert "3 of 10" in team.browser("lea").get(f"/p/p/team/{team.member('cat').pk}/").text


def compared(team):
    address, lea = f"/p/p/runs/{team.retrain().pk}/", team.browser("lea")
    lea.get(address)
    run_job(team.pk, Job.Kind.COMPARE)
    return strip_tags(lea.get(address).text)


@pytest.mark.one_database
def test_a_comparison_on_a_handful_of_the_rare_class_says_that_they_are_too_few(team):
    team.import_labeled([row for n, row in enumerate(separable(340)) if n % 2 == 0 or n < 40])
    text = compared(team)
    assert "too few test items" in text
    assert "AUC" not in text


@pytest.mark.one_database
def test_the_positive_class_is_never_one_that_was_merged_away(new_team):
    team = new_team(classes=["ok", "fine", "scam"])
    team.import_labeled(separable(200))
    ok, fine, _ = team.project.classes
    merge_classes(fine, ok)
    assert "The figures are for the class “scam”" in compared(team)


@pytest.mark.one_database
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
    assert list(multi) == ["First answers", "Labels from several reviews", "With pruning"]
    assert multi["Labels from several reviews"]["recall_90"] > 0.95
    assert single["Labels from several reviews"]["auc"] < 0.9
    assert page["matrix"].rows[0][1] == pytest.approx([11 / 12, 1 / 12], abs=0.03)
