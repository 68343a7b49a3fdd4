from io import StringIO
from uuid import uuid4

from django.core.management import call_command

from moderation.jobs import runner
from moderation.jobs.models import Job
from moderation.labels.services import import_labels
from moderation.posts.models import Post, Source
from moderation.posts.services import Incoming, receive
from moderation.review.decisions import Shown, decide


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
    [arrival] = receive(source=source, posts=[Incoming(text, id or uuid4().hex, split, **fields)])
    import_labels(labels={arrival.post_id: labels or {}})
    return Post.objects.get(pk=arrival.post_id)


def labels_of(post):
    return dict(post.labels.values_list("task", "value"))


def choose(post, user, choice):
    return decide(post=post, user=user, choice=choice, shown=Shown(uuid4()))
