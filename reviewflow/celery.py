"""What the workers and beat start from."""

import os
import sqlite3
from contextlib import closing

from celery.signals import beat_init
from django.conf import settings

os.environ["DJANGO_SETTINGS_MODULE"] = "reviewflow.settings"

# Celery sets Django up only if the settings are named before the app is made.
from labels.broker import app

app.autodiscover_tasks(["labels"])


@beat_init.connect
def sweep_at_once(**_: object) -> None:
    """Sweep as beat starts, or the pages would warn of a missing worker for one interval."""
    app.send_task("labels.sweep", expires=15)


@app.task(name="reviewflow.purge_broker")
def purge_broker() -> None:
    """Delete delivered messages, which the SQL transport only marks."""
    if settings.REDIS_URL:
        return
    with closing(sqlite3.connect(settings.BROKER_FILE, timeout=30)) as broker, broker:
        broker.execute("DELETE FROM kombu_message WHERE NOT visible")
