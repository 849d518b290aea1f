import csv

import numpy as np
import pytest

from labels.actions.jobs.dispatch import run_job
from labels.actions.people.members import add_member
from labels.actions.people.voiding import void_reviews
from labels.actions.projects.projects import update_project
from labels.actions.reviewing.answering import set_label, submit_answer
from labels.errors import Invalid
from labels.models import Import, Item, Job, Prediction
from labels.queries.reports.verification import findings_of, rankings_of
from labels.rules.enums import Choice
from labels.rules.flows.verify import decide_panel
from pruning import compare_rankings
from tests.samples import separable
from tests.shared import read_rows, shared_path

PANEL = ["ann", "bob", "cat", "dan", "fay"]
STAFF = dict.fromkeys(PANEL, "reviewer") | {"lea": "lead"}
CLASSES = ["ok", "scam", "other"]


def truth(key):
    return CLASSES[int(key[1:]) % 2]


def flagged_team(new_team, staff=STAFF, **settings):
    """The first ten labels are wrong, and the model is surest about the very first."""
    team = new_team("verify", classes=CLASSES, staff=staff, **settings)
    rows = []
    for n, row in enumerate(separable(100, flipped=10)):
        sure = 0.99 - n / 1000
        scam = sure if n % 2 else 1 - sure
        rows.append(
            {"id": row["id"], "label": row["label"], "p_ok": 1 - scam, "p_scam": scam, "p_other": 0}
        )
    team.import_items(rows, label_column="label", probabilities="p_")
    team.retrain()
    return team


def with_panel():
    return {int(each.external_id[1:]) for each in Item.objects.filter(reason="with_panel")}


@pytest.mark.parametrize(
    ("ballots", "is_closed", "verdict", "label"),
    [
        ("given given given proposed both", False, "non_error", 1),
        ("proposed proposed proposed given given", False, "correctable", 2),
        ("both both both given neither", False, "multi_label", None),
        ("neither neither neither given both", False, "neither", None),
        ("given given proposed proposed both", False, "non_agreement", None),
        ("proposed proposed proposed", True, "correctable", 2),
        ("proposed proposed given", True, None, 1),
    ],
)
def test_a_verdict_needs_a_majority_of_the_whole_panel(ballots, is_closed, verdict, label):
    votes = [Choice(each) for each in ballots.split()]
    outcome = decide_panel(1, 2, votes, size=5, others=0, is_closed=is_closed)
    assert (outcome.verdict, outcome.label) == (verdict, label)


def test_the_worst_flags_go_first_up_to_a_cap_that_can_move(new_team):
    team = flagged_team(new_team, panel_cap=4)
    assert with_panel() == {0, 1, 2, 3}
    assert [team.answer("ann", "ok") for _ in range(2)] == ["i0", "i1"]
    update_project(team.project, panel_cap=1)
    assert with_panel() == {0, 1}
    update_project(team.project, panel_cap=6)
    team.retrain()
    assert with_panel() == set(range(6))
    assert team.standing("i0") == ("final", "scam", "import", 1)


def test_the_panel_sees_two_unmarked_choices_in_random_order(new_team):
    team = flagged_team(new_team)
    given_first = []
    for name in PANEL:
        api = team.api(name)
        first = api.next("?ahead=5").json()
        assert api.next("?ahead=5").json() == first
        for n, task in enumerate([first, *first.pop("ahead")]):
            assert (task["data"], sorted(task["choices"]), task["verdicts"]) == (
                {},
                ["ok", "scam"],
                ["both", "neither"],
            )
            given_first.append(task["choices"][0] != truth(f"i{n}"))
    assert 7 < sum(given_first) < 23
    number = first["assignment"]
    bodies = [
        {"label": "other"},
        {},
        {"verdict": "given"},
        {"verdict": "both"},
        {"verdict": "both"},
        {"verdict": "neither"},
    ]
    assert [api.review(number, **body).status_code for body in bodies] == [
        400,
        400,
        400,
        201,
        200,
        409,
    ]


def test_only_a_panel_gives_verdicts(team):
    team.add_items()
    with pytest.raises(Invalid, match="Only a panel"):
        submit_answer(team.take("ann"), None, verdict=Choice.BOTH)


def test_a_random_sample_estimates_the_flags_beyond_the_cap(new_team):
    team = flagged_team(new_team, panel_cap=2, panel_sample=4, panel_size=1)
    assert len(with_panel()) == 6
    team.work(lambda name, key: truth(key), ["ann"])
    team.retrain()
    findings = findings_of(team.project)
    assert (findings.errors, findings.unchecked, findings.waiting) == (6, 4, 0)
    assert findings.error_rate == 0.06 < findings.estimate.low < findings.estimate.value == 0.1


def test_a_small_team_reaches_a_majority_or_hands_over_to_the_experts(new_team):
    team = flagged_team(
        new_team, dict.fromkeys(PANEL[:3], "reviewer") | {"lea": "lead"}, panel_cap=2, check_size=0
    )
    team.work(lambda name, key: "ok" if name == "ann" else truth(key))
    assert (team.standing("i0"), team.standing("i1")) == (
        ("final", "ok", "panel", 3),
        ("final", "ok", "import", 3),
    )
    assert team.answer("lea", "scam", "expert") == "i1"
    findings = findings_of(team.project)
    assert (findings.errors, findings.by_experts, findings.unchecked) == (2, 1, 8)


def test_a_panel_that_ran_out_of_people_goes_on_when_more_join(new_team):
    team = flagged_team(new_team, {"ann": "reviewer", "lea": "lead"}, panel_cap=1, panel_size=3)
    team.answer("ann", "ok")
    assert team.item().is_referred
    for name in ("bob", "cat"):
        add_member(team.project, name, "reviewer")
    assert team.work(lambda name, key: "ok") == 2
    assert (team.item().verdict, team.item().is_referred) == ("correctable", False)


def test_voiding_a_vote_withdraws_the_verdict_and_leaving_the_flow_stops_the_panel(new_team):
    team = flagged_team(new_team, panel_cap=2, panel_size=1)
    team.answer("ann", "ok")
    team.answer("bob", "scam")
    void_reviews(team.member("lea"), team.member("ann"))
    assert (team.standing("i0"), team.export()["i0"]["verdict"]) == (
        ("final", "scam", "import", 0),
        None,
    )
    update_project(team.project, flow="single")
    assert team.take("cat") is None
    assert team.export()["i1"]["verdict"] == "correctable"
    update_project(team.project, flow="verify")
    run_job(team.pk, Job.Kind.RETRAIN)
    assert team.answer("cat", "ok") == "i0"


def test_the_panels_cost_is_its_votes_whatever_its_size_is_now(new_team):
    team = flagged_team(new_team, panel_cap=3, panel_size=1)
    team.work(lambda name, key: truth(key), ["ann"], most=2)
    update_project(team.project, panel_size=5)
    findings = findings_of(team.project)
    assert (findings.reviews, findings.reviews_for_all) == (2 + 5, 2 + 5 * 8)
    assert team.work(lambda name, key: truth(key), PANEL) == 5
    assert findings_of(team.project).reviews == 7


def test_an_item_whose_given_label_an_expert_restores_stays_among_the_verdicts(new_team):
    team = flagged_team(new_team, panel_cap=3, panel_size=1)
    team.work(lambda name, key: truth(key), ["ann"])
    set_label(team.member("lea"), team.item("i0"), "scam")
    reply = team.api("lea").call("GET", "verification/")
    assert (reply["verdicts"]["correctable"], reply["confirmed_by_experts"]) == (2, 1)
    assert reply["wrong"] == 2
    assert "Confirmed by an expert" in team.browser("lea").get("/p/p/verify/").text


def test_a_model_is_removed_with_all_of_its_uploads_on_the_page_or_by_the_api(new_team):
    team = flagged_team(new_team, panel_size=1)
    team.work(lambda name, key: truth(key), ["ann"])
    rows = [
        {"id": row["id"], "a": row["label"], "b": truth(row["id"]), "c": "ok"}
        for row in separable(100, flipped=10)
    ]
    for _ in range(2):
        team._import(Import.Kind.PREDICTIONS, rows, {})
    api, lea = team.api("lea"), team.browser("lea")
    assert "up from 2nd" in lea.get("/p/p/verify/").text
    ids = {each["name"]: each["id"] for each in api.call("GET", "verification/")["models"]}
    for status in (204, 404):
        api.call("DELETE", f"verification/models/{ids['a']}/", expect=status)
        page = lea.post("/p/p/verify/", {"remove": ids["b"]}, follow=True)
        assert [row[0].name for row in page.context["ranking"]] == ["c"]
    assert Prediction.objects.count() == 200
    assert team.project.changes.filter(text__startswith="Removed the predictions").count() == 2


def test_models_are_ranked_as_the_library_ranks_them(new_team):
    team = flagged_team(new_team, panel_size=1)
    team.work(lambda name, key: truth(key), ["ann"])
    guesses = {
        name: np.random.default_rng(seed).integers(2, size=100) for seed, name in enumerate("ab")
    }
    rows = [
        {"id": f"i{n}"} | {name: CLASSES[own[n]] for name, own in guesses.items()}
        for n in range(100)
    ]
    with pytest.raises(Invalid, match="the project has no item"):
        team._import(Import.Kind.PREDICTIONS, [*rows, rows[0] | {"id": "zz"}], {})
    assert rankings_of(team.project)[0] == []
    for _ in range(2):
        team._import(Import.Kind.PREDICTIONS, rows, {})
    right = np.arange(100) % 2
    expected = compare_rankings(guesses, right ^ (np.arange(100) < 10), right)
    models, rankings = rankings_of(team.project)
    assert rankings == expected
    assert [(each.name, each.missing) for each in models] == [("a", 0), ("b", 0)]


@pytest.mark.one_database
def test_cifar10_through_the_api_gives_the_studys_findings(new_team):
    folder = shared_path("data/label_errors/cifar10")
    team = new_team("verify", classes=(), staff=STAFF, show_ids=True)
    team.import_items(folder / "items.csv.gz", label_column="given_label", probabilities="p")
    team.retrain()
    study = {row["item_id"]: row for row in read_rows(folder / "review_counts.csv")}
    proposals = {key: row["proposed"] for key, row in team.export().items() if row["flagged"]}
    assert proposals == {key: row["guessed_label"] for key, row in study.items()}

    for seat, name in enumerate(PANEL):
        api = team.api(name)
        task = api.next().json()
        while task:
            row = study[task["data"]["id"]]
            kinds = {
                "given": {"label": row["given_label"]},
                "guessed": {"label": row["guessed_label"]},
            }
            kinds |= {verdict: {"verdict": verdict} for verdict in task["verdicts"]}
            votes = [body for kind, body in kinds.items() for _ in range(int(row[f"n_{kind}"]))]
            task = api.review(task["assignment"], **votes[seat], next=True).json()["next"]

    findings = findings_of(team.project)
    assert (findings.flags, findings.errors, dict(findings.verdicts)["correctable"]) == (
        275,
        54,
        18,
    )
    corrected = team.browser("lea").get("/p/p/corrected.csv").getvalue().decode().splitlines()
    rows = list(csv.DictReader(corrected))
    assert (len(rows), sum(row["label"] != row["given"] for row in rows)) == (10_000 - 36, 18)
