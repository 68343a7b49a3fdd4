"""The real settings, in a throwaway home. Never the developer's own database or broker."""

import atexit
import os
import shutil
import tempfile

os.environ["GHIRBAL_HOME"] = tempfile.mkdtemp(prefix="ghirbal-tests-")
os.environ["DATABASE_URL"] = os.environ.get("GHIRBAL_TEST_DATABASE_URL", "")
os.environ["REDIS_URL"] = ""
atexit.register(shutil.rmtree, os.environ["GHIRBAL_HOME"], ignore_errors=True)

from moderation.site.settings import *  # noqa: E402, F403

CACHES = {"default": {"BACKEND": "django.core.cache.backends.dummy.DummyCache"}}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
