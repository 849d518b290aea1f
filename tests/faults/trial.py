"""One trial: the load, the faults, and then the checks. Whatever is wrong fails an assertion."""

import json
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.faults.clients import Lead, Ledger, Reviewer
from tests.faults.installation import installation
from tests.receivers import local_receiver
from tests.services import wait_for

FLOWS = ("two_then_tiebreak", "gated", "adaptive")
CLIENTS = 32


def run_trial(setup, folder, *, reviews, faults, seed, say=print):
    started, ledger, has_ended = time.monotonic(), Ledger(), threading.Event()
    people = [(f"r{n}", FLOWS[n % 3], "expert" if n < 3 else "reviewer") for n in range(CLIENTS)]
    teams = {flow: {f"{flow}-lead": "lead"} for flow in FLOWS}
    for name, flow, role in people:
        teams[flow][name] = role
    with (
        installation(setup, folder) as app,
        local_receiver() as receiver,
        ThreadPoolExecutor(CLIENTS + 3) as pool,
    ):
        tokens = json.loads(app.inside("set_up", json.dumps(teams)))
        app.start()
        leads = [
            Lead(app.port, tokens[f"{flow}-lead"], flow, ledger, f"{seed} {flow}") for flow in FLOWS
        ]
        for lead in leads:
            hook = {"url": f"http://127.0.0.1:{receiver.server_port}/"}
            lead.call("POST", f"{lead.project}webhooks/", hook, expect=(201,))
            lead.call(
                "POST", f"{lead.project}items/", lead.new_rows(reviews // 3), expect=(201, 202)
            )
        ledger.troubles.clear()
        workers = [pool.submit(lead.work, has_ended) for lead in leads]
        for name, flow, role in people:
            client = Reviewer(app.port, tokens[name], flow, ledger, f"{seed} {name}")
            workers.append(
                pool.submit(
                    client.work, name, "expert" if role == "expert" else "review", has_ended
                )
            )
        try:
            done = _inflict(app, ledger, workers, reviews, faults, random.Random(seed), say)
        finally:
            has_ended.set()
        for worker in workers:
            worker.result()

        say("Waiting for the imports, runs and webhooks to finish by themselves.")
        ended = time.monotonic()
        wait_for(lambda: _is_idle(app.site), "the background work", seconds=600)
        events = _check_background(leads, receiver)
        assert not ledger.surprises
        assert all(count == 1 for (_, status), count in ledger.created.items() if status == 201)
        (folder / "ledger.json").write_text(json.dumps(ledger.answers))
        app.inside("check", folder / "ledger.json")
        return {
            "reviews": len(ledger.answers),
            "faults": dict(done),
            "retryable errors and extra requests": dict(ledger.troubles),
            "imports": app.site.count("import"),
            "runs": dict(app.site.query("SELECT state, count(*) FROM labels_run GROUP BY state")),
            "events delivered": events,
            "seconds under load": round(ended - started),
            "seconds to finish and check": round(time.monotonic() - ended),
        }


def _inflict(app, ledger, workers, reviews, faults, rng, say):
    """Each kind in turn, in shuffled order, spread evenly over the reviews."""

    def reach(count):
        for worker in workers:
            if worker.done():
                worker.result()
        return len(ledger.answers) >= count

    kinds, order, done = app.faults(), [], Counter()
    for number in range(1, faults + 1):
        # Some new reviews must get through between any two faults.
        goal = max(number * reviews // (faults + 1), len(ledger.answers) + 5)
        wait_for(lambda goal=goal: reach(goal), "more reviews", seconds=300)
        order = order or rng.sample(sorted(kinds), len(kinds))
        name, before = order.pop(), len(ledger.answers)
        say(f"Fault {number}, after {before:,} reviews: {name}.")
        if name == "stop Redis":
            kinds[name](
                lambda before=before: wait_for(lambda: reach(before + 40), "reviews without Redis")
            )
        else:
            kinds[name](rng)
        done[name] += 1
    wait_for(lambda: reach(reviews), "the last reviews", seconds=300)
    return done


def _is_idle(site):
    time.sleep(0.4)
    cursor = "SELECT cursor FROM labels_webhook WHERE project_id = labels_announcement.project_id"
    unsent = f"position IS NULL OR position > ({cursor})"
    return not (
        site.count("job", "due_at IS NOT NULL OR lease_until IS NOT NULL")
        or site.count("import", "state NOT IN ('done', 'failed', 'draft')")
        or site.count("run", "finished_at IS NULL")
        or site.count("announcement", unsent)
        or site.count("delivery", "state <> 'delivered'")
    )


def _check_background(leads, receiver):
    def key(event):
        return tuple(event["data"].get(name) for name in ("project", "id", "sequence", "label"))

    expected = set()
    for lead in leads:
        imports = {each["id"]: each for each in lead.all("imports/")}
        assert {imports[number]["state"] for number in lead.imports} <= {"done"}, imports
        assert lead.get("summary/")["items"] == lead.made
        assert [each["state"] for each in lead.all("runs/")][-1:] != ["failed"]
        expected.update(map(key, lead.all("feed/")))
    # An allocation round may still make labels final.
    wait_for(
        lambda: expected <= {key(json.loads(body)) for body, *_ in list(receiver.requests)},
        "each event",
    )
    return len(expected)
