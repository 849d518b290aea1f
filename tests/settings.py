"""The product's settings, in a throwaway home, whatever the developer's own environment says."""

import atexit
import os
import shutil
import tempfile
import tomllib
from pathlib import Path

ON_POSTGRESQL = os.environ.get("TEST_DATABASE", "sqlite") == "postgresql"

for name in list(os.environ):
    if name.startswith(("REVIEWFLOW_", "CELERY_")) or name in ("DATABASE_URL", "REDIS_URL"):
        del os.environ[name]
os.environ["REVIEWFLOW_HOME"] = tempfile.mkdtemp(prefix="reviewflow-tests-")
atexit.register(shutil.rmtree, os.environ["REVIEWFLOW_HOME"], ignore_errors=True)
# The tests keep every core busy, so a library's own threads would only wait for each other.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
# The processes that the tests start treat a deprecation as pytest does.
_project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())
os.environ["PYTHONWARNINGS"] = ",".join(_project["tool"]["pytest"]["ini_options"]["filterwarnings"])
if ON_POSTGRESQL:
    # conftest.py starts a server and fills in its port.
    os.environ["DATABASE_URL"] = "postgresql://postgres@127.0.0.1:1/reviewflow"

from reviewflow.settings import *  # noqa: E402, F403
from reviewflow.settings import DATABASES, HOME  # noqa: E402

if not ON_POSTGRESQL:
    # A file, as in use: SQLite locks a database in memory differently.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
    # Only for the tests' own process. The servers that tests start and kill do sync.
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
