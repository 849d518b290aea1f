"""The Celery app. Job state lives in the database, so no result or retry is kept here."""

from celery import Celery

app = Celery("reviewflow")
app.config_from_object("django.conf:settings", namespace="CELERY")
