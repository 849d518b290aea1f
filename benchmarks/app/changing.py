"""What experts and leads change."""

from collections.abc import Callable
from itertools import count, islice

import httpx

from benchmarks.app.inputs import Texts
from benchmarks.app.load import PROJECT, Client
from benchmarks.app.measuring import Figures, seconds_of, wait_for_rest
from tests.receivers import local_receiver
from tests.services import wait_for
from tests.sites import Site


def time_changes(
    site: Site, lead: Client, browser: httpx.Client, texts: Texts, figures: Figures
) -> None:
    """Those that a request does by itself."""
    ids = (f"t{n}" for n in count(11))
    lead.close()
    (site.folder / "model.skops").write_bytes(lead.send("GET", f"{PROJECT}runs/1/model/"))

    def api(name: str, method: str, address: Callable[[], str], body: Callable[[], object]) -> None:
        figures.time(f"API {name}", lambda: lead.send(method, PROJECT + address(), body()))

    def as_expert() -> None:
        number = lead.call("POST", f"{PROJECT}next/?queue=expert")["assignment"]
        lead.send("POST", f"/api/v1/assignments/{number}/review/", {"label": "ok"})

    def some(size: int) -> list[str]:
        return list(islice(ids, size))

    def new_rows() -> list[dict[str, str]]:
        return [{"id": f"new-{key}", "text": texts.item()[0]} for key in some(20)]

    def new_reviews() -> list[dict[str, str]]:
        return [{"item_id": key, "reviewer": "simulated-late", "label": "ok"} for key in some(20)]

    def upload() -> None:
        lines = "".join(f"{row['id']},{row['text']}\n" for row in new_rows())
        files = {"file": ("new.csv", f"id,text\n{lines}")}
        browser.post("/p/p/data/", data={"kind": "items"}, files=files, follow_redirects=True)

    figures.time("API next + submit as an expert", as_expert)
    api("set a label", "PATCH", lambda: f"items/{next(ids)}/", lambda: {"label": "ok"})
    api("make gold", "PATCH", lambda: f"items/{next(ids)}/", lambda: {"label": "ok", "gold": True})
    api("refer 20", "POST", lambda: "referrals/", lambda: {"ids": some(20), "to": "experts"})
    api("erase 20", "POST", lambda: "erasures/", lambda: {"ids": some(20)})
    api("add 20 items", "POST", lambda: "items/", new_rows)
    api("add a member", "POST", lambda: "members/", lambda: {"name": next(ids), "role": "expert"})
    api("add 20 reviews", "POST", lambda: "reviews/", new_reviews)
    api("invite", "POST", lambda: "invitations/", lambda: {"role": "reviewer"})
    api("rename a class", "PATCH", lambda: "classes/2/", lambda: {"name": next(ids)})
    api("change the guidelines", "PATCH", lambda: "", lambda: {"guidelines": next(ids)})
    figures.time(
        "page /p/p/item/, set a label",
        lambda: browser.post(
            f"/p/p/item/?id={next(ids)}", data={"label": "ok"}, follow_redirects=True
        ).raise_for_status(),
    )
    figures.time("page /p/p/data/, upload and preview 20 items", upload)


def time_rewrites(site: Site, lead: Client, figures: Figures) -> None:
    """Those that a worker does, each until it and the run that it asks for have ended."""

    def until_rest(name: str, method: str, address: str, body: object = None) -> None:
        def change() -> None:
            lead.close()
            lead.send(method, PROJECT + address, body)
            wait_for_rest(site)

        wait_for_rest(site)
        figures.add(f"{name}, and retrain", seconds_of(change), "s")

    lead.close()
    (member,) = lead.call("GET", f"{PROJECT}members/?name=simulated-3")["results"]
    lead.send("POST", f"{PROJECT}classes/", {"name": "fraud"})
    until_rest("change the flow", "PATCH", "", {"flow": "single"})
    until_rest("change it back", "PATCH", "", {"flow": "two_then_tiebreak"})
    with local_receiver() as receiver:
        lead.close()
        url = f"http://127.0.0.1:{receiver.server_port}/"
        added = lead.call("POST", f"{PROJECT}webhooks/", {"url": url})
        hook = f"webhooks/{added['id']}/"
        lead.send("PATCH", PROJECT + hook, {"active": False})
        until_rest("void a twentieth of the reviews", "POST", f"members/{member['id']}/void/")
        lead.close()
        lead.send("PATCH", PROJECT + hook, {"active": True})
        # The sweep starts the deliveries, up to five seconds later.
        wait_for(lambda: receiver.requests, "the first webhook")
        before, seconds = len(receiver.requests), seconds_of(lambda: wait_for_rest(site))
        figures.add("webhooks", (len(receiver.requests) - before) / seconds, "a second")
        lead.close()
        lead.send("DELETE", PROJECT + hook)
    until_rest("merge the class of a third", "POST", "classes/2/merge/", {"into": "fraud"})
