"""The Celery app. Job state lives in the database, so no result or retry is kept here."""

import os
import sqlite3
from contextlib import closing

from celery import Celery
from django.conf import settings

os.environ["DJANGO_SETTINGS_MODULE"] = "reviewflow.settings"

app = Celery("reviewflow")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks(["labels"])


@app.task(name="reviewflow.purge_broker")
def purge_broker() -> None:
    """The SQL transport marks a message as delivered, and never deletes it."""
    if settings.REDIS_URL:
        return
    with closing(sqlite3.connect(settings.BROKER_FILE, timeout=30)) as broker, broker:
        broker.execute("DELETE FROM kombu_message WHERE NOT visible")
