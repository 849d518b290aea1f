"""A command's start and a web process's memory, beside those of bare Django and DRF."""

import sys
from statistics import median

from benchmarks.app.measuring import Figures, cost_of
from tests.sites import Site

BARE = """
import django
from django.conf import settings
apps = ["admin", "auth", "contenttypes", "sessions", "messages", "staticfiles"]
settings.configure(
    SECRET_KEY="unused", ROOT_URLCONF=__name__, ALLOWED_HOSTS=["*"],
    SILENCED_SYSTEM_CHECKS=[f"admin.E{number}" for number in range(403, 412)],
    INSTALLED_APPS=[*(f"django.contrib.{each}" for each in apps), "rest_framework"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "bare.sqlite3"}},
)
django.setup()
"""
BARE_WEB = f"""{BARE}
from django.core.wsgi import get_wsgi_application
from django.urls import path
from rest_framework.views import APIView
urlpatterns = [path("api/v1/projects/", APIView.as_view())]
application = get_wsgi_application()
"""
BARE_COMMAND = f"""{BARE_WEB}
from django.core.management import execute_from_command_line
execute_from_command_line(["manage.py", "check"])
"""
A_REQUEST = """
from wsgiref.util import setup_testing_defaults
setup_testing_defaults(request := {"PATH_INFO": "/api/v1/projects/"})
list(application(request, lambda *_: None))
"""


def time_footprint(site: Site, figures: Figures) -> None:
    site.run("create_project", "p")
    python = [sys.executable, "-P", "-c"]
    ours = "from reviewflow.wsgi import application"
    for figures.column, command, web in (
        ("reviewflow", [site.command, "set_field", "p"], ours),
        ("bare Django and DRF", [*python, BARE_COMMAND], BARE_WEB),
    ):
        figures.add(
            "a command's start", 1000 * median(cost_of(command, site)[0] for _ in range(9)), "ms"
        )
        figures.add(
            "a web process after a request", cost_of([*python, web + A_REQUEST], site)[1], "MB"
        )
