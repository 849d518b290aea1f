import re
import subprocess
import sys
from datetime import timedelta

import pytest
from django.db import connection

from labels.actions.reviewing import assigning
from labels.actions.sweeping import rewind_searches, sweep
from labels.models import Item, Member
from labels.queries.reviewing.posteriors import weights_of
from labels.queries.reviewing.queues import started
from reviewflow.celery import app
from tests.plans import analyze, recorded_statements
from tests.samples import separable

LARGE_TABLES = "labels_(item|review|assignment|score|flag|announcement|decision|check|record)"


def one_cycle(client, query=""):
    with recorded_statements() as statements:
        number = client.next(query).json()["assignment"]
        assert client.review(number, label="ok").status_code == 201
    return statements


def grow(team, count, start):
    """Add items: a third untouched, a third reviewed by bob alone, and a third labeled."""
    rows = separable(count, flipped=count // 20, start=start)
    team.import_labeled([row if n % 3 == 0 else row | {"label": ""} for n, row in enumerate(rows)])
    team.import_reviews(*((row["id"], "bob", "ok") for row in rows[1::3]))
    team.set_draw(0.5)


@pytest.mark.parametrize(
    ("flow", "most"), [("two_then_tiebreak", 31), ("gated", 31), ("single", 29), ("adaptive", 36)]
)
def test_the_number_of_queries_does_not_grow_with_the_project(new_team, flow, most):
    team = new_team(flow, gold_share=0)
    counts = []
    for count, start in [(9, 0), (3000, 9)]:
        grow(team, count, start)
        team.open_gate({})
        weights_of(team.project.run)
        Member.objects.update(seen_until=None)
        counts.append([len(one_cycle(team.api(name))) for name in ("ann", "bob")])
    assert counts[0] == counts[1]
    assert max(counts[0]) <= most


def test_no_query_scans_or_sorts_a_large_table(new_team):
    """PostgreSQL plans a prepared statement anew for a few runs, and then keeps one plan."""
    team = new_team("gated")
    grow(team, 9000, 0)
    team.retrain()
    analyze()
    turns = [(team.api("ann"), ""), (team.api("bob"), ""), (team.api("eve"), "?queue=expert")]
    plans = {
        (each.sql, each.plan)
        for turn in turns * 10
        for each in one_cycle(*turn)
        if each.sql.startswith("SELECT") and re.search(LARGE_TABLES, each.sql)
    }
    assert [sql for sql, plan in plans if not plan] == []
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            kept = cursor.execute("SELECT sum(generic_plans) FROM pg_prepared_statements")
            assert kept.fetchone()[0] > 0

    everything = "\n".join(plan for _, plan in plans)
    for index in ["item_started", "item_unstarted", "item_escalated", "score_worst_first"]:
        assert index in everything
    for sql, plan in plans:
        # PostgreSQL rightly scans the tables that are still tiny here.
        assert not re.search(r"SCAN |Seq Scan on labels_(item|review|score)", plan), (sql, plan)
        assert "item_by_project" not in plan, (sql, plan)
        assert "review_by_day (member_id=?)" not in plan, (sql, plan)
        # The open flags and the experts' sample have caps, so sorting them is a fixed cost.
        is_capped = "labels_flag" in sql or "labels_check" in sql
        if "LIMIT 1" in sql and 'FROM "labels_item"' in sql and not is_capped:
            assert not re.search("TEMP B-TREE|Sort", plan), (sql, plan)


def test_a_reviewers_search_starts_after_the_items_they_have_seen(team, monkeypatch):
    monkeypatch.setattr(assigning, "COMMIT_LAG", timedelta(0))
    grow(team, 300, 0)
    team.take("bob")
    bob = team.member("bob")
    assert Item.objects.filter(queued_at__gte=bob.seen_until).count() == 1

    # An item that commits too late for the search is found once the search is rewound.
    late = team.item(team.answer("ann", "scam"))
    team.import_labeled([row | {"label": ""} for row in separable(1, start=900)])
    team.import_reviews(("i900", "cat", "ok"))
    Item.objects.filter(external_id="i900").update(queued_at=late.queued_at - timedelta(hours=1))
    assert not started(bob.pk, team.pk, bob.seen_until, False).exists()
    rewind_searches()
    bob = team.member("bob")
    assert started(bob.pk, team.pk, bob.seen_until, False).get().external_id == "i900"


def test_a_reviewers_request_never_calls_the_broker(new_team, monkeypatch):
    team = new_team("gated")
    grow(team, 300, 0)
    team.retrain()
    sweep()
    calls = []
    monkeypatch.setattr(app, "send_task", lambda *args, **kwargs: calls.append(args))
    for name, query in [("ann", ""), ("bob", ""), ("eve", "?queue=expert")]:
        one_cycle(team.api(name), query)
    assert calls == []
    team.browser("lea").post("/p/p/runs/")
    assert calls == [("labels.run_job",)]


def test_a_web_worker_loads_no_numeric_library(site):
    program = (
        "import sys, reviewflow.wsgi, reviewflow.urls, labels.tasks;"
        "print(sorted({'numpy', 'scipy', 'sklearn', 'xgboost', 'pyarrow', 'PIL'} & {*sys.modules}))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], env=site.environment)
    assert loaded.strip() == b"[]"


def test_postgresql_compiles_no_query_however_costly_it_looks(team):
    with connection.cursor() as cursor:
        has_jit = connection.vendor == "postgresql" and cursor.execute("SHOW jit").fetchone()
    assert has_jit in (False, ("off",))
