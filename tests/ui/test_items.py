import pytest

from labels.actions.reviewing.answering import set_label, skip
from tests.samples import separable


@pytest.fixture
def team(team):
    texts = {
        "agreed": 'Say "Grüße" 100%',
        "split": "back\\slash",
        "lone": "plain",
        "new": "plain too",
    }
    team.import_items([{"id": key, "text": text} for key, text in texts.items()])
    team.import_reviews(
        *[("agreed", "ann", "ok"), ("agreed", "bob", "ok"), ("lone", "bob", "ok")],
        *[("split", "ann", "ok"), ("split", "bob", "scam"), ("split", "eve", "scam")],
    )
    return team


def found(team, **query):
    return [row.id for row in team.browser("lea").get("/p/p/items/", query).context["rows"]]


def send(team, where, name="lea", **query):
    browser = team.browser(name)
    page = browser.get("/p/p/items/", query)
    form = {"send": where, "count": page.context["count"]}
    return browser.post(page.wsgi_request.get_full_path(), form, follow=True)


def test_the_filters(team):
    assert found(team, q='"grüße" 100%') == ["agreed"]
    assert found(team, q="k\\s") == found(team, q="SPLI") == ["split"]
    assert found(team, q="%") == ["agreed"]
    assert found(team, label=team.project.classes[1].pk) == ["split"]
    assert found(team, state="open") == ["lone", "new"]
    assert found(team, source="majority", reviewer=team.member("eve").pk) == ["split"]
    assert (found(team, agreement="split"), found(team, agreement="unanimous")) == (
        ["split"],
        ["agreed"],
    )
    assert found(team, label="nonsense") == found(team, page="9") == []


def test_flagged_items_come_worst_first(new_team):
    team = new_team(slug="q")
    team.import_labeled(separable(80, flipped=5))
    team.retrain()
    rows = team.browser("lea").get("/p/q/items/", {"suspicion": "0.5"}).context["rows"]
    assert {row.id for row in rows} == {f"i{n}" for n in range(5)}
    assert [row.suspicion for row in rows] == sorted((row.suspicion for row in rows), reverse=True)


def test_a_set_goes_to_the_experts_and_final_labels_stand_meanwhile(team):
    assert send(team, "experts", "eve", q="a").status_code == 403
    assert "Sent 4 items" in send(team, "experts").text
    assert [team.standing(key)[:2] for key in ("agreed", "lone")] == [
        ("final", "ok"),
        ("expert", None),
    ]
    assert team.take("cat") is None
    assert team.work(lambda name, key: "scam", ["lea"], "expert") == 4
    assert {(row["label"], row["source"]) for row in team.export().values()} == {("scam", "expert")}


def test_nothing_is_sent_if_the_set_has_changed_since_it_was_shown(team):
    page = team.browser("lea").post(
        "/p/p/items/?state=open", {"send": "experts", "count": 1}, follow=True
    )
    assert "Look again" in page.text
    assert team.take("lea", "expert") is None


def test_another_review_can_confirm_or_unsettle_a_label(team):
    assert "Sent 2 items for another review. The other 2" in send(team, "review").text
    assert team.standing("split") == ("final", "scam", "majority", 3)
    team.work(lambda name, key: "ok", ["cat"])
    assert team.standing("agreed") == ("final", "ok", "majority", 3)
    assert team.standing("split") == ("expert", None, "", 4)


def test_a_review_that_disputes_an_imported_label_or_cannot_be_had_goes_to_the_experts(team):
    team.import_labeled([{"id": key, "text": "given", "label": "ok"} for key in ("g1", "g2")])
    set_label(team.member("eve"), team.item("lone"), "ok")
    set_label(team.member("eve"), team.item("new"), "ok")
    send(team, "review", source="import")
    team.work(lambda name, key: "scam" if key == "g1" else "ok", ["cat"])
    send(team, "review", q="agreed")
    skip(team.take("cat"))
    assert [team.item(key).is_referred for key in ("g1", "g2", "agreed")] == [True, False, True]
    assert (team.standing("g1")[1], team.standing("agreed")[1]) == ("ok", "ok")


def test_a_request_for_an_expert_lets_a_colleague_finish(team):
    team.work(lambda name, key: "ok", ["cat"], most=1)
    asking, reading = team.take("ann"), team.take("bob")
    assert (
        team.api("ann")
        .post(f"/api/v1/assignments/{asking.pk}/skip/", {"ask_expert": True, "note": "hm"})
        .status_code
        == 200
    )
    assert team.api("bob").review(reading.pk, label="ok").status_code == 201
    assert team.standing("new") == ("expert", None, "", 1)
    assert team.take("cat") is None


def test_the_items_that_were_sent_to_the_experts_can_be_listed(team):
    team.import_labeled([{"id": key, "text": f"about {key}", "label": "ok"} for key in "abc"])
    lea = team.api("lea")
    team.browser("lea").post("/p/p/item/?id=b", {"send": "experts"})
    rows = team.browser("eve").get("/p/p/items/?with_experts=on").context["rows"]
    assert [(row.id, row.state) for row in rows] == [("b", "final")]
    assert [each["id"] for each in lea.all("labels/?with_experts=true")] == ["b"]
    others = {each["id"] for each in lea.all("labels/?with_experts=false")}
    assert others == team.export().keys() - {"b"}
