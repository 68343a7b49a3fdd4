"""What people say about a post: readers' reports, and colleagues' notes."""

from django.db import transaction

from moderation.accounts.models import User
from moderation.posts import leases
from moderation.review import policy, routing
from moderation.review.models import Note, Report

MAX_TEXT = 2000


@transaction.atomic
def report(*, post_id: int, reporter: str = "", reason: str = "") -> tuple[Report, bool]:
    """A named reader counts once. A decided post stays decided."""
    leases.lock(post_id)
    if reporter and (known := Report.objects.filter(post=post_id, reporter=reporter).first()):
        return known, False
    row = Report.objects.create(post_id=post_id, reporter=reporter, reason=reason)
    routing.route(post_ids=[post_id], terms=policy.current())
    return row, True


@transaction.atomic
def note(*, post_id: int, user: User, text: str) -> None:
    """Sending it again adds nothing."""
    leases.lock(post_id)
    if text := text.replace("\0", "").strip()[:MAX_TEXT]:
        Note.objects.get_or_create(post_id=post_id, user=user, text=text)
