"""Settings, from the environment. docs/running.md lists the variables."""

import json
import os
from datetime import timedelta
from ipaddress import ip_network
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured
from django.utils.csp import CSP

from reviewflow.home import open_home, read_secret

env = environ.Env()


def _whole_number(name: str, default: int) -> int:
    text = os.environ.get(name) or str(default)
    if not text.isdecimal():
        raise ImproperlyConfigured(f"{name} must be a whole number, such as {default}.")
    return int(text)


# Training shares its cores with the web server. There, OpenMP threads that spin while they wait
# for each other make a run of one second take minutes.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

HOME = open_home()
SECRET_FILE = HOME / "secret"
SECRET_KEY = os.environ.get("REVIEWFLOW_SECRET_KEY") or read_secret(SECRET_FILE)
DEBUG = False

# Where people reach the app. `serve` leaves its address in the home, for the links that other
# commands print.
ADDRESS_FILE = HOME / "address"
CONFIGURED_URL = env.str("REVIEWFLOW_URL", default="").rstrip("/")
PUBLIC_URL = CONFIGURED_URL or (
    ADDRESS_FILE.read_text() if ADDRESS_FILE.exists() else "http://127.0.0.1:8000"
)
_address = urlsplit(PUBLIC_URL)
if _address.scheme not in ("http", "https") or not _address.hostname or _address.path:
    raise ImproperlyConfigured("REVIEWFLOW_URL must look like https://labels.example.com.")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", _address.hostname]
ALLOWED_HOSTS += env.list("REVIEWFLOW_ALLOWED_HOSTS", default=[])
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
CSRF_FAILURE_VIEW = "labels.web.refusals.stale_form"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _address.scheme == "https"
if SECURE_SSL_REDIRECT:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
# Both would bind other sites of the operator's domain, which is not this app's to decide.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
PROXIES = _whole_number("REVIEWFLOW_PROXIES", int(SECURE_SSL_REDIRECT))
REQUESTS_A_MINUTE = _whole_number("REVIEWFLOW_REQUESTS_A_MINUTE", 30_000)
MAX_UPLOAD_BYTES = _whole_number("REVIEWFLOW_MAX_UPLOAD_MB", 2000) * 10**6
METRICS_TOKEN = os.environ.get("REVIEWFLOW_METRICS_TOKEN", "")

_database: dict[str, Any]
_database_url = env.str("DATABASE_URL", default="")
if not _database_url:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "reviewflow.sqlite3"}
elif urlsplit(_database_url).scheme in ("postgres", "postgresql", "sqlite"):
    _database = env.db_url_config(_database_url)
else:
    raise ImproperlyConfigured("DATABASE_URL must start with postgresql:// or sqlite://.")
if _database["ENGINE"].endswith("sqlite3"):
    _database["ENGINE"] = "reviewflow.sqlite"
    _database["OPTIONS"] = {
        # SQLite has no row locks: taking its one write lock up front is what orders writers.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": (
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON;"
            # A plain sync on macOS stops at the drive's cache.
            "PRAGMA fullfsync=ON; PRAGMA checkpoint_fullfsync=ON"
        ),
    }
else:
    _database["OPTIONS"] = {
        "connect_timeout": 10,
        "prepare_threshold": 2,
        **_database.get("OPTIONS", {}),
    }
DATABASES = {"default": {**_database, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}

REDIS_URL = env.str("REDIS_URL", default="")
if REDIS_URL and urlsplit(REDIS_URL).scheme not in ("redis", "rediss"):
    raise ImproperlyConfigured("REDIS_URL must start with redis:// or rediss://.")
try:
    WEBHOOK_NETWORKS = [
        ip_network(each.strip(), strict=False)
        for each in env.list("REVIEWFLOW_WEBHOOK_NETWORKS", default=[])
    ]
except ValueError:
    raise ImproperlyConfigured(
        "REVIEWFLOW_WEBHOOK_NETWORKS must list addresses or networks, such as 127.0.0.1,10.0.0.0/8."
    ) from None
BROKER_FILE = HOME / "broker.sqlite3"

CELERY_BROKER_URL = REDIS_URL or f"sqla+sqlite:///{quote(str(BROKER_FILE))}"
CELERY_BROKER_PASSWORD = os.environ.get("REDIS_PASSWORD") or None
if REDIS_URL.startswith("rediss:"):
    # Left to itself, Celery would take any certificate.
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": "required", "ssl_check_hostname": True}
CELERY_BROKER_TRANSPORT_OPTIONS = (
    # Without these, publishing to a silent Redis blocks a lead's request for many seconds.
    {"socket_timeout": 3, "socket_connect_timeout": 2, "max_retries": 0}
    if REDIS_URL
    else {"connect_args": {"timeout": 30}}
)
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_QUEUES: dict[str, dict[str, str]] = {
    name: {"exchange": name, "routing_key": name} for name in ("quick", "training")
}
CELERY_TASK_DEFAULT_QUEUE = "quick"
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_RESULT_EXPIRES = None
# Beat keeps nothing. The projects' own schedules are in the database, where the sweep reads them.
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"
CELERY_BEAT_SCHEDULE = {
    "sweep": {"task": "labels.sweep", "schedule": 5, "options": {"expires": 15}},
    "rewind searches": {"task": "labels.rewind_searches", "schedule": 600},
    "flush old pages": {"task": "labels.flush_old_pages", "schedule": 600},
    "purge broker": {"task": "reviewflow.purge_broker", "schedule": 600},
}

INSTALLED_APPS = [
    # First, so that its admin pages and commands take precedence.
    "labels",
    "axes",
    "drf_spectacular_sidecar",
    # The addresses load its pages, which no command needs.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
]
MIDDLEWARE = [
    "reviewflow.middleware.front",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "labels.ui.middleware.Guard",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "labels.ui.repeats.OnceOnly",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
# Should an item's text ever reach a page as markup, it can neither run nor call out.
SECURE_CSP = {
    "default-src": [CSP.SELF],
    "img-src": [CSP.SELF, "data:"],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
}
ROOT_URLCONF = "reviewflow.urls"
WSGI_APPLICATION = "reviewflow.wsgi.application"

_package = Path(__file__).resolve().parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # The first is where a wheel has them, the second where a checkout does.
        "DIRS": [_package / "templates", _package.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "libraries": {
                name: f"labels.ui.tags.{name}" for name in ("content", "figures", "navigation")
            },
        },
    }
]
STATIC_URL = "/static/"
# Served straight from the installed packages, so there is no collectstatic step to forget.
WHITENOISE_USE_FINDERS = True
MEDIA_ROOT = HOME / "files"
try:
    _storage = {
        "BACKEND": env.str("REVIEWFLOW_STORAGE", default="") or "reviewflow.storage.DurableStorage",
        "OPTIONS": dict(json.loads(os.environ.get("REVIEWFLOW_STORAGE_OPTIONS") or "{}")),
    }
except ValueError, TypeError:
    raise ImproperlyConfigured("REVIEWFLOW_STORAGE_OPTIONS must be a JSON object.") from None
STORAGES = {
    "default": _storage,
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
FILE_UPLOAD_PERMISSIONS = 0o600
# The fields page posts six values for each field.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 70_000

AUTH_USER_MODEL = "labels.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
# By name and address together, so that nobody can lock another person out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = AXES_VERBOSE = False
AXES_CLIENT_IP_CALLABLE = "labels.web.throttle.client_address"
AXES_USERNAME_CALLABLE = "labels.web.throttle.name_tried"
AXES_LOCKOUT_CALLABLE = "labels.web.refusals.locked_out"
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
PASSWORD_RESET_TIMEOUT = 7 * 24 * 3600

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["labels.api.authentication.HashedTokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["labels.api.replies.ExactJSONRenderer"],
    "EXCEPTION_HANDLER": "labels.api.replies.error_reply",
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "labels.api.replies.OneRenderer",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_METADATA_CLASS": None,
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "reviewflow",
    "DESCRIPTION": "Lists come in pages: follow `next`. An error has a `code` and a `detail`.",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    # The hook that names enumerations makes up names for all the different kinds of state.
    "POSTPROCESSING_HOOKS": [],
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
}

TIME_ZONE = "UTC"
USE_I18N = False

_log_level = (env.str("REVIEWFLOW_LOG_LEVEL", default="") or "warning").upper()
if _log_level not in ("INFO", "WARNING", "ERROR"):
    raise ImproperlyConfigured("REVIEWFLOW_LOG_LEVEL must be info, warning or error.")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"class": "reviewflow.logs.JsonLines"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "ERROR" if _log_level == "ERROR" else "WARNING"},
    "loggers": {
        **{name: {"level": _log_level} for name in ("labels", "reviewflow")},
        # Refused requests are the client's business, and axes would log the names that were tried.
        **{name: {"level": "ERROR"} for name in ("django.request", "django.security.csrf", "axes")},
        "gunicorn.error": {"handlers": [], "propagate": True},
    },
}
