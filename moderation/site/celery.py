import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "moderation.site.settings")

app = Celery("ghirbal")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
