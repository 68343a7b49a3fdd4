"""Setting one person's labels aside. They stay in the history, and can be taken back in."""

from django.db import transaction
from django.utils.translation import gettext_noop

from moderation.accounts import audit
from moderation.accounts.models import User
from moderation.common.batches import BATCH, batches
from moderation.jobs import services as jobs
from moderation.jobs.models import Job
from moderation.jobs.runner import Result, Run
from moderation.labels import resolution
from moderation.labels.models import Annotation, SetAside
from moderation.posts import leases


@transaction.atomic
def set_aside(*, person: User, aside: bool) -> Job:
    if aside:
        SetAside.objects.get_or_create(user=person)
        audit.record(gettext_noop("Set a person's labels aside"), person.username)
    else:
        SetAside.objects.filter(user=person).delete()
        audit.record(gettext_noop("Took a person's labels back in"), person.username)
    return jobs.enqueue(Job.Kind.RELABEL, params={"user": person.pk}, user=audit.person())


def run_relabel(run: Run) -> Result:
    posts = Annotation.objects.filter(user=run.job.params["user"]).values_list("post", flat=True)
    post_ids = sorted(set(posts))
    for index, batch in enumerate(batches(post_ids, BATCH // 2)):
        with transaction.atomic():
            leases.lock(*batch)
            resolution.refresh(batch)
        run.report(gettext_noop("Resolving labels"), index * (BATCH // 2) / len(post_ids))
        run.make_way()
    return {"relabelled": len(post_ids)}
