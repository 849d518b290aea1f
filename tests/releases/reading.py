"""Everything that a lead can read of an installation, through the exports and the API."""

from pathlib import Path

FIXTURES = Path(__file__).parent
LOOPBACK = {"REVIEWFLOW_WEBHOOK_NETWORKS": "127.0.0.1"}
EXPORTS = {
    f"{slug}-{what}.{ending}": (f"export_{what}", slug)
    for slug in ("p", "adaptive", "verify")
    for what in ("labels", "reviews")
    for ending in ("jsonl", "csv")
}
_LISTS = ("classes", "fields", "members", "items", "reviews", "runs", "flags", "log", "imports")


def replies_of(lead):
    """The reply at each address."""
    replies = {}

    def read(address):
        reply = lead.get(address).raise_for_status().json()
        assert not reply.get("next")
        replies[address] = reply
        return reply

    read("tokens/")
    for project in read("projects/")["results"]:
        root = f"projects/{project['slug']}/"
        for name in ("", "schedule/", "summary/", "feed/?limit=1000", "verification/"):
            read(root + name)
        lists = {name: read(f"{root}{name}/?limit=1000")["results"] for name in _LISTS}
        for item in lists["items"]:
            read(f"{root}items/{item['id']}/")
        for webhook in read(f"{root}webhooks/")["results"]:
            read(f"{root}webhooks/{webhook['id']}/deliveries/?limit=1000")
    return replies
