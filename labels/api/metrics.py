"""Prometheus's view of the installation. It is read from the database, so any host gives all."""

from collections.abc import Iterable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_GET
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.metrics_core import Metric
from prometheus_client.registry import Collector

from labels.errors import Forbidden
from labels.queries.access import user_with_token
from labels.queries.reports.metrics import MEANINGS, samples
from labels.web.throttle import admit_stranger


class _Figures(Collector):
    def collect(self) -> Iterable[Metric]:
        gauges = {key: Metric(f"reviewflow_{key}", text, "gauge") for key, text in MEANINGS.items()}
        for name, labels, value in samples():
            gauges[name].add_sample(gauges[name].name, labels, value)
        return gauges.values()


@require_GET
def metrics(request: HttpRequest) -> HttpResponse:
    admit_stranger(request)
    secret = request.headers.get("Authorization", "").partition(" ")[2]
    is_scraper = secret and constant_time_compare(secret, settings.METRICS_TOKEN)
    if not (is_scraper or ((user := user_with_token(secret)) and user.is_superuser)):
        raise Forbidden("Send REVIEWFLOW_METRICS_TOKEN, or an admin's token, as a bearer token.")
    return HttpResponse(generate_latest(_Figures()), content_type=CONTENT_TYPE_LATEST)
