import random
import shutil

import pytest
from django.conf import settings
from django.db import connections

from labels.web import throttle
from tests.services import postgres_server, redis_server
from tests.sites import Site
from tests.teams import Team


def pytest_collection_modifyitems(items):
    """The longest test starts first, so that the other worker does the rest meanwhile."""
    items.sort(key=lambda item: item.path.name != "test_real_votes.py")


@pytest.fixture(autouse=True)
def _fresh_rate_limits(monkeypatch):
    monkeypatch.setattr(throttle, "_counts", throttle._Counts())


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
def new_team(transactional_db, tmp_path, settings):
    """Projects in the test database. Commits are real, as the actions rely on them."""
    random.seed(0)
    settings.MEDIA_ROOT = tmp_path / "files"
    return lambda *arguments, **options: Team(tmp_path, *arguments, **options)


@pytest.fixture
def team(new_team):
    """Three reviewers, an expert and a lead, under two then tie-break, with no items."""
    return new_team()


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
