"""schemathesis against a local server: no 500, and no reply outside the schema."""

import json
import os
import subprocess
import sys
from pathlib import Path

from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema

from labels.actions.delivery import outbound
from labels.actions.delivery.webhook_settings import add_webhook
from labels.actions.people.members import issue_token
from labels.models import Delivery, OutboxEvent
from tests.samples import separable

CHECKS = "not_a_server_error," + ",".join(
    f"{part}_conformance" for part in ("status_code", "content_type", "response_schema")
)


def test_the_schema_is_valid_and_was_made_with_no_guess(client):
    validate_schema(client.get("/api/v1/schema/").json())
    assert not GENERATOR_STATS


def test_generated_requests_get_only_described_replies(
    new_team, live_server, monkeypatch, tmp_path
):
    # No worker runs here, so nothing is ever sent to this address.
    monkeypatch.setattr(outbound, "resolve", lambda host: ["93.184.216.34"])
    team = new_team(classes=["ok", "scam", "rare"])
    entry = team.import_labeled(
        [row | {"label": ""} if n > 49 else row for n, row in enumerate(separable(60, 2))]
    )
    team.import_reviews(("i3", "bob", "ok"))
    lea, run = team.member("lea"), team.retrain()
    webhook = add_webhook(lea, "https://hooks.test/")
    delivery = Delivery.objects.create(webhook=webhook, announcement=OutboxEvent.objects.first())
    known = {
        "slug": "p", "item_id": "i0", "run_id": run.pk, "import_id": entry.pk,
        "member_id": team.member("bob").pk, "class_id": team.project.classes[2].pk,
        "field_id": team.project.fields[1].pk, "assignment_id": team.take("lea").pk,
        "webhook_id": webhook.pk, "delivery_id": delivery.pk, "token_id": 0,
    }  # fmt: skip
    lines = [f'"path.{name}" = {json.dumps(value)}' for name, value in known.items()]
    (tmp_path / "schemathesis.toml").write_text("\n".join(["[parameters]", *lines]))
    result = subprocess.run(
        [
            *(
                Path(sys.executable).with_name("schemathesis"),
                "run",
                f"{live_server}/api/v1/schema/",
            ),
            *("--header", f"Authorization: Token {issue_token(lea.user)}", "--checks", CHECKS),
            *("--phases", os.environ.get("FUZZ_PHASES", "fuzzing"), "--no-shrink"),
            # After either, the other requests would reach nothing.
            *("--exclude-operation-id-regex", "^(archive|delete)_project$"),
            *("--max-examples", os.environ.get("FUZZ_EXAMPLES", "6")),
            *("--seed", os.environ.get("FUZZ_SEED", "0"), "--suppress-health-check", "all"),
        ],
        cwd=tmp_path,
        env={**os.environ, "NO_PROXY": "*"},
        capture_output=True,
        text=True,
    )
    print(result.stdout, result.stderr)
    assert result.returncode == 0
