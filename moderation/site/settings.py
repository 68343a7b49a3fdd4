"""Settings. `docs/deploying.md` lists the environment variables."""

import os
from datetime import timedelta
from pathlib import Path
from typing import Any

import dj_database_url

from moderation.site.home import open_home, private_file, secret_key, storage_at

PACKAGE = Path(__file__).resolve().parent.parent
HOME = open_home()
CORPUS_MIRROR = os.environ.get("GHIRBAL_CORPUS_MIRROR") or "https://raw.githubusercontent.com"
PRIVATE_WEBHOOKS = os.environ.get("GHIRBAL_PRIVATE_WEBHOOKS") == "1"

SECRET_KEY = os.environ.get("GHIRBAL_SECRET_KEY") or secret_key(HOME)
DEBUG = False
_HOSTS = [h.strip() for h in os.environ.get("GHIRBAL_HOSTS", "").split(",") if h.strip()]
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *_HOSTS]
CSRF_TRUSTED_ORIGINS = [f"https://{host}" for host in _HOSTS]

# A server that other machines may use is taken to be behind a TLS proxy.
BEHIND_TLS = bool(_HOSTS) and os.environ.get("GHIRBAL_PLAIN_HTTP") != "1"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = BEHIND_TLS
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = BEHIND_TLS
SECURE_HSTS_SECONDS = 365 * 24 * 3600 * BEHIND_TLS
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if BEHIND_TLS else None
SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]  # probes come from beside the server

SHARED_STORAGE = os.environ.get("GHIRBAL_STORAGE", "")
STORAGES = {
    "default": storage_at(SHARED_STORAGE, HOME),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

INSTALLED_APPS = [
    "moderation.site",
    "moderation.exchange",
    "moderation.annotation",
    "moderation.review",
    "moderation.learning",
    "moderation.labels",
    "moderation.posts",
    "moderation.jobs",
    "moderation.accounts",
    "moderation.common",
    "axes",
    "drf_spectacular",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "moderation.site.middleware.page_headers",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "moderation.site.middleware.size_limit",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "moderation.accounts.access.AccessMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",  # late, since it reads the request's body
    "axes.middleware.AxesMiddleware",
]

DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20  # a body other than an uploaded file
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000  # the preview has one for each label value
ROOT_URLCONF = "moderation.site.urls"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [PACKAGE / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "moderation.site.status.banners",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "moderation.common.templatetags.figures",
                "moderation.learning.templatetags.scores",
                "moderation.site.templatetags.navigation",
            ],
        },
    }
]

FORM_RENDERER = "django.forms.renderers.Jinja2"  # only for widgets, which it draws much faster

DATABASES: dict[str, Any]
if os.environ.get("DATABASE_URL"):
    DATABASES = {"default": dj_database_url.config(conn_max_age=600, conn_health_checks=True)}
    if "postgresql" in DATABASES["default"]["ENGINE"]:
        DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
else:
    _FILE = private_file(HOME / "ghirbal.sqlite3")
    DATABASES = {
        "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": _FILE, "CONN_MAX_AGE": 600}
    }
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA cache_size=-32000",
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# The broker has a file of its own, so that polling it never takes the database's write lock.
BROKER_FILE = None if os.environ.get("REDIS_URL") else HOME / "broker.sqlite3"
CELERY_BROKER_URL = os.environ.get("REDIS_URL") or f"sqla+sqlite:///{BROKER_FILE}"
CELERY_BROKER_TRANSPORT_OPTIONS = (
    {"connect_args": {"timeout": 30}}
    if BROKER_FILE
    else {"socket_connect_timeout": 1, "socket_timeout": 5}
)
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_DEFAULT_QUEUE = "scoring"
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BEAT_SCHEDULE = {
    "sweep": {"task": "moderation.jobs.tasks.sweep", "schedule": 10},
    "catch_up": {"task": "moderation.review.tasks.catch_up", "schedule": 10},
    "retrain": {"task": "moderation.learning.tasks.retrain_if_due", "schedule": 30},
    "tidy_uploads": {"task": "moderation.exchange.tasks.tidy_uploads", "schedule": 600},
    "expire": {"task": "moderation.exchange.tasks.expire_if_due", "schedule": 600},
    "sessions": {"task": "moderation.accounts.tasks.clear_sessions", "schedule": 3600},
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["moderation.api.base.BearerKey"],
    "DEFAULT_PERMISSION_CLASSES": ["moderation.api.base.HasScope"],
    "DEFAULT_PAGINATION_CLASS": "moderation.api.base.NewestFirst",
    "DEFAULT_PARSER_CLASSES": ["moderation.api.base.BoundedJson"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_THROTTLE_CLASSES": ["moderation.api.base.PerKey"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_SCHEMA_CLASS": "moderation.api.schema.Schema",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "moderation.api.base.AlwaysJson",
    "EXCEPTION_HANDLER": "moderation.api.base.one_shape",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Ghirbal",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SORT_OPERATIONS": False,
    "COMPONENT_SPLIT_PATCH": False,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "POSTPROCESSING_HOOKS": [],  # choices stay in place, so that they need no names
}

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
# By name and address together, so that a stranger cannot lock someone out from elsewhere.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = AXES_ENABLE_ADMIN = AXES_VERBOSE = False
AXES_USERNAME_CALLABLE = "moderation.accounts.sign_ins.username"
AXES_CLIENT_IP_CALLABLE = "moderation.accounts.sign_ins.address"
AXES_LOCKOUT_CALLABLE = "moderation.accounts.sign_ins.locked_out"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign_in"
LOGIN_REDIRECT_URL = "home"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("ar", "العربية")]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LOCALE_PATHS = [PACKAGE / "locale"]
TIME_ZONE = os.environ.get("GHIRBAL_TIME_ZONE") or "UTC"

STATIC_URL = "/static/"
STATICFILES_DIRS = [PACKAGE / "static"]
WHITENOISE_USE_FINDERS = True  # served from the package, so there is nothing to collect

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "moderation.site.logs.Formatter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"level": "WARNING"}, "django.request": {"level": "ERROR"}},
}
