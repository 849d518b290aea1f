"""Three small projects with something of every kind in them. Their reviewers are simulated."""

import random

import httpx

from labels.formats.images import pictures
from tests.samples import picture, separable, write_csv
from tests.services import wait_for

PASSWORD = "a password from the release"
PEOPLE = {"lea": "lead", "eve": "expert", "ann": "reviewer", "bob": "reviewer", "cat": "reviewer"}
WORDS = {"ok": "is the bike still for sale", "scam": "send the fee first and I ship"}
OTHER = {"ok": "scam", "scam": "ok"}


def fill(site, receiver):
    """Gives the secrets, cursors and open assignments that people would have kept."""
    site.run("create_project", "p", "--classes", "ok,scam,spam", "--flow", "gated")
    site.run("create_project", "adaptive", "--classes", "ok,scam", "--flow", "adaptive")
    site.run("create_project", "verify", "--flow", "verify")
    site.serve()
    tokens = {}
    for name, role in PEOPLE.items():
        tokens[name] = site.run("add_user", name, "--project", "p", "--role", role, "--token")
        for slug in ("adaptive", "verify"):
            site.run("add_user", name, "--project", slug, "--role", role)
    _set_password(site.run("add_user", "lea", "--project", "p", "--role", "lead"))
    team = {name: site.client_with(token) for name, token in tokens.items()}
    lea = team["lea"]
    nightly = {"after_changes": 5000, "nightly_at": "01:30", "time_zone": "Europe/Berlin"}
    _call(lea, "PATCH", "p/schedule/", nightly)
    for slug in ("adaptive", "verify"):
        _call(lea, "PATCH", f"{slug}/schedule/", {"enabled": False})

    facts = {"tokens": tokens, **_gated(site, team, receiver)}
    _adaptive(site, team)
    _verify(site, team)
    _wait_until_idle(site)
    site.stop()
    site.serve("--only", "web")
    return facts


def _gated(site, team, receiver):
    lea = team["lea"]
    _call(lea, "PATCH", "p/", {"guidelines": "Be **fair**.", "hold_minutes": 7 * 24 * 60})
    rows = separable(110)
    for at, row in enumerate(rows):
        row |= {"text": f"{WORDS[row['label']]} Zoë {at}", "country": ["DE", "FR", ""][at % 3]}
        # A large image goes to the storage, and a small one stays in the database.
        row["photo"] = pictures.as_data_uri(picture(at, 60 if at == 0 else 4)) if at < 4 else ""
    _import(site, "p", [row | {"label": ""} for row in rows], "--label-column", "label")
    _import_reviews(site, "p", rows[:80])
    site.run("retrain", "p")

    address = f"http://127.0.0.1:{receiver.server_port}/hook"
    webhook = _call(lea, "POST", "p/webhooks/", {"url": address})
    for name in ["ann", "bob", "cat"] * 5:
        _answer(team[name], "p")
    wait_for(lambda: site.count("delivery", "state = 'delivered'"), "a delivery")
    _wait_until_idle(site)
    _call(lea, "PATCH", f"p/webhooks/{webhook['id']}/", {"active": False})
    cursor = _call(lea, "GET", "p/feed/?limit=1000")["cursor"]

    skipped = _call(team["bob"], "POST", "p/next/")["assignment"]
    body = {"note": "Is this a fee?", "ask_expert": True}
    team["bob"].post(f"assignments/{skipped}/skip/", json=body).raise_for_status()
    _call(lea, "PATCH", "p/items/i2/", {"label": "spam", "note": "An advert."})
    _call(lea, "PATCH", "p/items/i5/", {"label": "scam", "gold": True})
    _call(lea, "DELETE", "p/items/i7/")
    spam = _call(lea, "GET", "p/classes/")["results"][-1]
    _call(lea, "POST", f"p/classes/{spam['id']}/merge/", {"into": "scam"})
    (cat,) = _call(lea, "GET", "p/members/?name=cat")["results"]
    _call(lea, "POST", f"p/members/{cat['id']}/void/")
    _wait_until_idle(site)
    site.run("retrain", "p")
    _answer(team["eve"], "p", "?queue=expert")
    return {
        "webhook": webhook,
        "cursor": cursor,
        "held": _call(team["ann"], "POST", "p/next/")["assignment"],
    }


def _adaptive(site, team):
    rows = separable(30)
    _import(site, "adaptive", [{"id": row["id"], "x": row["x"]} for row in rows])
    _import_reviews(site, "adaptive", rows[:12])
    for name in ["ann", "bob"] * 5:
        _answer(team[name], "adaptive")


def _verify(site, team):
    _call(team["lea"], "PATCH", "verify/", {"panel_size": 3})
    _import(site, "verify", separable(60, flipped=6), "--label-column", "label")
    site.run("retrain", "verify")
    _wait_until_idle(site)
    for name in ["ann", "bob", "cat"] * 2 + ["ann"]:
        _answer(team[name], "verify")


def _call(client, method, address, body=None):
    reply = client.request(method, f"projects/{address}", json=body)
    assert reply.is_success, reply.text
    return reply.json() if reply.content else None


def _answer(client, slug, query=""):
    task = _call(client, "POST", f"{slug}/next/{query}")
    label = "scam" if task["data"]["x"] > 0 else "ok"
    reply = client.post(f"assignments/{task['assignment']}/review/", json={"label": label})
    assert reply.status_code == 201, reply.text


def _import(site, slug, rows, *options):
    site.run("import_items", slug, write_csv(site.folder / "items.csv", rows), *options)


def _import_reviews(site, slug, rows):
    chance = random.Random(0)
    reviews = [
        {"item_id": row["id"], "reviewer": name, "label": label}
        for row in rows
        for name in ("r1", "r2", "r3")
        for label in [OTHER[row["label"]] if chance.random() < 0.15 else row["label"]]
    ]
    site.run("import_reviews", slug, write_csv(site.folder / "reviews.csv", reviews))


def _set_password(link):
    with httpx.Client(follow_redirects=True, trust_env=False) as browser:
        address = browser.get(link).url
        form = dict.fromkeys(("new_password1", "new_password2"), PASSWORD)
        form["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
        assert browser.post(address, data=form).history


def _wait_until_idle(site):
    pending = "due_at IS NOT NULL OR lease_until IS NOT NULL"
    wait_for(lambda: not site.count("job", pending), "the jobs to end")
