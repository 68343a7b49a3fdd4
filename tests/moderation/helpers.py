from dataclasses import asdict
from io import StringIO
from uuid import uuid4

from django.core.management import call_command
from django.test import Client

from moderation.accounts.models import ApiKey
from moderation.jobs import runner
from moderation.jobs.models import Job
from moderation.labels.services import import_labels
from moderation.learning import predictions
from moderation.learning.models import ModelVersion
from moderation.learning.versions import live_version
from moderation.posts.models import Post, Source
from moderation.posts.services import Incoming, receive
from moderation.review import policy, routing
from moderation.review.decisions import Shown, decide
from moderation.review.models import Policy
from moderation.review.policy import Terms


def quiet(text):
    pass


def command(*arguments):
    output = StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=StringIO())
    return output.getvalue()


def retrain(*arguments):
    """A new `fast` version, live whatever the gate says."""
    return command("train", "--recipe=fast", "--force", "--promote", *arguments)


def work():
    """Do what the workers would."""
    while job := Job.objects.filter(state="queued").order_by("pk").first():
        runner.run_queued(job.pk)


def add_post(text, *, source="feed", use="own", split="", id="", labels=None, **fields):
    source, _ = Source.objects.get_or_create(name=source, defaults={"kind": "upload", "use": use})
    [arrival] = receive(
        source=source, posts=[Incoming(text, id or f"t{Post.objects.count()}", split, **fields)]
    )
    import_labels(labels={arrival.post_id: labels or {}})
    return Post.objects.get(pk=arrival.post_id)


def labels_of(post):
    return dict(post.labels.values_list("task", "value"))


def choose(post, user, choice):
    return decide(post_id=post.pk, user=user, choice=choice, shown=Shown(uuid4()))


def set_policy(**terms):
    """The random sample is off unless it is asked for."""
    Policy.objects.create(terms=asdict(Terms(**{"audit_share": 0} | terms)))


def give_scores(post, *, spans=(), classes=None, cannot_judge=False, **scores):
    """Store and route scores as the worker does, so that a test can choose them. 0.5 flags."""
    version = live_version() or ModelVersion.objects.create(
        recipe="fast",
        seed=0,
        data={"posts": 1, "sample_posts": 0},
        thresholds=dict.fromkeys(["offensive", "hate", "violent"], 0.5),
        metrics={},
        is_live=True,
    )
    record = {
        "scores": scores,
        "flags": {task: score >= 0.5 for task, score in scores.items()},
        "classes": classes or {},
        "votes": {"fast": scores},
        "cannot_judge": cannot_judge,
        "spans": {"offensive": list(spans)},
    }
    first = predictions.store(version=version, records={post.pk: record})
    routing.route(post_ids=[post.pk], first=first, terms=policy.current())
    return Post.objects.get(pk=post.pk)


def flagged(text, score=0.9, **fields):
    return give_scores(add_post(text, **fields), offensive=score)


def state_of(post):
    """Its place in the queue, if any, and what the platform should do with it."""
    return Post.objects.values_list("queue_item__state", "outcome").get(pk=post.pk)


def on_desk(page):
    return [turn["post"] for turn in page.context["turns"]]


def caller(name, *scopes, prefix="/api/v1/"):
    key = command("add_key", name, *(f"--scope={scope}" for scope in scopes)).strip()
    assert key not in str(list(ApiKey.objects.values()))
    client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {key}"})

    def call(method, path, body=""):
        response = getattr(client, method)(prefix + path, body, content_type="application/json")
        return response.status_code, response.json()

    return call
