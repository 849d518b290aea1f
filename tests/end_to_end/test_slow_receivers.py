import pytest

from tests.receivers import local_receiver
from tests.services import wait_for

PROJECTS = 10


@pytest.mark.one_database
def test_receivers_that_hang_hold_up_no_other_receiver_and_no_job(site):
    site.environment["REVIEWFLOW_WEBHOOK_NETWORKS"] = "127.0.0.1"
    site.run("create_project", "p")
    site.serve("--workers", 1)
    lea = site.client("lea", "lead")
    rows = [{"id": label, "text": "some words", "label": label} for label in ("ok", "scam")]
    with local_receiver() as hanging, local_receiver() as healthy:
        hanging.may_answer.clear()
        for slug in [f"q{n}" for n in range(PROJECTS)]:
            lea.post("projects/", json={"slug": slug}).raise_for_status()
            for receiver in (hanging, healthy):
                hook = {"url": f"http://127.0.0.1:{receiver.server_port}/"}
                lea.post(f"projects/{slug}/webhooks/", json=hook).raise_for_status()
            lea.post(f"projects/{slug}/items/?label_column=label", json=rows).raise_for_status()
        wait_for(lambda: len(hanging.requests) >= 2 * PROJECTS, "the first events")
        wait_for(lambda: len(healthy.requests) == 2 * PROJECTS, "the healthy receiver's events")
        lea.post("projects/p/imports/", files={"file": ("a.csv", "id,text\na,some words\n")})
        wait_for(lambda: site.count("import", "state = 'done'") == PROJECTS + 1, "the import")
        # All of that happened while each of the first requests was still waiting.
        assert site.count("delivery", "attempts > 0 AND state <> 'delivered'") == 0
