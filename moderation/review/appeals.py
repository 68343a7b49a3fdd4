"""Appeals. A second person decides each, and that ruling is final."""

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from moderation.accounts import audit
from moderation.accounts.models import ApiKey, User
from moderation.common.errors import Refused
from moderation.posts import leases
from moderation.posts.models import Post
from moderation.review import decisions
from moderation.review.models import Appeal, Decision, QueueItem

MAX_TEXT = 5000


def appealable(post_id: int) -> Decision | None:
    item = QueueItem.objects.filter(pk=post_id, decision__ruled=None).first()
    return item.decision if item else None


@transaction.atomic
def file(*, post_id: int, text: str, by: User | ApiKey) -> tuple[Appeal, bool]:
    """Returns the appeal against the post's decision, and whether it is new."""
    leases.lock(post_id)
    if not (decision := appealable(post_id)):
        raise Refused(_("This post has no decision to appeal, or its appeal has been decided."))
    fields = {"text": text, "user" if isinstance(by, User) else "key": by}
    appeal, is_new = Appeal.objects.get_or_create(decision=decision, defaults=fields)
    if is_new and decision.user_id is None:  # it may be waiting for the audit too
        QueueItem.objects.filter(pk=post_id).update(state=QueueItem.State.REMOVED)
    return appeal, is_new


@transaction.atomic
def rule(*, appeal: Appeal, user: User, choice: str, response: str = "") -> Appeal:
    """The same action as the first decision upholds it, under whichever rule."""
    first, chosen = appeal.decision, decisions.choice_named(choice)
    leases.lock(first.post_id)
    appeal.refresh_from_db()
    if appeal.ruling:
        if (appeal.ruling.user_id, appeal.ruling.reason) == (user.pk, chosen.reason):
            return appeal  # sent twice
        raise Refused(_("This appeal was decided in the meantime, so your choice was not saved."))
    if user.pk == first.user_id:
        raise Refused(_("You made this decision, so someone else must decide its appeal."))
    if chosen.action == Decision.Action.ESCALATE:
        raise Refused(_("An appeal ends with the post kept or removed."))
    if (chosen.action, chosen.reason) != (first.action, first.reason):
        decisions.retract_labels([first], user)
    is_upheld = chosen.action == first.action
    appeal.state = Appeal.State.UPHELD if is_upheld else Appeal.State.OVERTURNED
    appeal.response = response
    decisions.record([Post.objects.get(pk=first.post_id)], user, chosen, None, appeal=appeal)
    audit.record(gettext_noop("Decided an appeal"), appeal.pk, state=appeal.state)
    return appeal
