# Loaded with the settings, so that every process sends its tasks to this app's broker.
from moderation.site.celery import app as celery_app

__all__ = ["celery_app"]
