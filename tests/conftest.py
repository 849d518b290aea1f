import gc
import os
import random
import shutil

import pytest
from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import Permission
from django.contrib.contenttypes.models import ContentType
from django.db import connection, connections, transaction

from labels.db import search_index
from labels.models import Item
from labels.web import throttle
from pruning import RobustClassifier
from pruning.robust.linear import Linear
from pruning.robust.splits import Splits
from tests.services import postgres_server, redis_server
from tests.shared import ROOT
from tests.sites import Site
from tests.teams import Team


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"transactional_db", "blank_site"} & set(item.fixturenames):
            item.add_marker("database")
    # The long tests start first, so that no worker is left alone with one at the end.
    items.sort(key=lambda item: item.path.parent.name not in ("end_to_end", "replay", "releases"))
    # What is loaded by now stays, and walking through it took a tenth of the tests' time.
    gc.freeze()


@pytest.fixture(autouse=True)
def _fresh_rate_limits(monkeypatch):
    monkeypatch.setattr(throttle, "_counts", throttle._Counts())


@pytest.fixture(autouse=True)
def _light_model(request, monkeypatch):
    """Logistic regression alone trains ten times as fast as the real model."""
    is_about_the_model = request.path.parent.name in ("pruning", "training")
    marker = request.node.get_closest_marker("model")
    if (marker.args[0] if marker else "real" if is_about_the_model else "light") == "light":
        monkeypatch.setattr(RobustClassifier, "_candidates", lambda self, X: [Linear])
        monkeypatch.setattr(Splits, "suits", lambda data: False)
        monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests/light_model"), prepend=os.pathsep)


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture
def redis_url():
    with redis_server() as server:
        yield server.url


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    if settings.ON_POSTGRESQL:
        connections["default"].settings_dict["PORT"] = request.getfixturevalue("postgres").port


@pytest.fixture
def transactional_db(django_db_setup, django_db_blocker):
    """With real commits, like pytest-django's. That one takes far longer to empty the tables."""
    with django_db_blocker.unblock():
        yield
        connection.close()
        _empty_tables()


def _empty_tables():
    made = (ContentType, Permission)
    models = apps.get_models(include_auto_created=True)
    tables = [search_index.TABLE, *(each._meta.db_table for each in models if each not in made)]
    with transaction.atomic(), connection.cursor() as cursor:
        if settings.ON_POSTGRESQL and Item.objects.count() > 500:
            # Many dead rows would mislead the next test's plans. For few, this is the slower way.
            cursor.execute(f"TRUNCATE {', '.join(tables)}")
        else:
            for table in tables:
                cursor.execute(f"DELETE FROM {table}")


@pytest.fixture
def new_team(transactional_db, tmp_path, settings):
    """Projects in the test database."""
    random.seed(0)
    settings.MEDIA_ROOT = tmp_path / "files"
    return lambda *arguments, **options: Team(tmp_path, *arguments, **options)


@pytest.fixture
def team(new_team):
    """Three reviewers, an expert and a lead, under two then tie-break, with no items."""
    return new_team()


@pytest.fixture
def blank(new_team):
    """A project with no classes yet."""
    return new_team(classes=[], staff={"lea": "lead"})


@pytest.fixture
def blank_site(request, tmp_path):
    """An installation of its own, run by real commands, on the suite's database and broker."""
    environment = {}
    if settings.ON_POSTGRESQL:
        environment["DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
        environment["REDIS_URL"] = request.getfixturevalue("redis_url")
    with Site(tmp_path, environment) as site:
        yield site


@pytest.fixture(scope="session")
def migrated_site(request, tmp_path_factory):
    environment = {}
    if settings.ON_POSTGRESQL:
        environment["DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
    (site := Site(tmp_path_factory.mktemp("migrated"), environment)).run("migrate")
    return site


@pytest.fixture
def site(request, blank_site, migrated_site):
    """With its tables made, which takes longer than many of these tests do."""
    own, made = blank_site.environment, migrated_site.environment
    if settings.ON_POSTGRESQL:
        own["DATABASE_URL"] = request.getfixturevalue("postgres").new_database(made["DATABASE_URL"])
    else:
        shutil.copytree(made["REVIEWFLOW_HOME"], own["REVIEWFLOW_HOME"])
    return blank_site
