import re

from labels.actions.importing import indexing
from labels.actions.jobs.dispatch import run_job
from labels.models import Job
from labels.queries.items import text_search
from labels.ui import items
from tests.plans import analyze, recorded_statements


def test_a_search_or_a_rare_filter_does_not_read_the_whole_project(team, monkeypatch):
    monkeypatch.setattr(indexing, "FEWEST_TO_INDEX", 1)
    monkeypatch.setattr(text_search, "MOST_CANDIDATES", 100)
    monkeypatch.setattr(items, "MOST_COUNTED", 50)
    texts = ["a rarity", *(f"{n} {'common' if n % 2 else 'other'}" for n in range(6000))]
    team.import_items([{"id": f"i{n}", "text": text} for n, text in enumerate(texts)])
    team.import_reviews(*((f"i{n}", "bob", "ok") for n in range(3000)))
    run_job(team.pk, Job.Kind.INDEX)
    analyze()
    page, api = team.browser("lea"), team.api("lea")

    def plan(request, address, mark):
        with recorded_statements() as statements:
            request(address)
        (own,) = (each for each in statements if mark in f"{each.sql} {each.parameters}")
        assert own.plan
        return own.plan

    assert not re.search("Sort|TEMP B-TREE", plan(page.get, "/p/p/items/?q=common", "[Cc][Oo]"))
    by_key = r"\b(row)?id=\?|Index Cond: .*ANY"
    assert re.search(by_key, plan(api.all, "labels/?q=rarity", "[Rr][Aa]"))
    assert "review_of_a_rare_kind" in plan(api.all, "reviews/?kind=expert", "'expert'")
