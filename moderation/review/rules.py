"""The admins' list of rules."""

from collections.abc import Mapping
from string import ascii_uppercase

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from moderation.accounts import audit
from moderation.common.errors import Refused
from moderation.common.naming import unused_key
from moderation.labels.models import Task
from moderation.review.decisions import RESERVED
from moderation.review.models import Rule

# The desk has its own use for the other letters.
SHORTCUTS = [key for key in ascii_uppercase + "123456789" if key not in "CEKMNSU"]


@transaction.atomic
def save(
    *,
    rule: Rule | None,
    names: Mapping[str, str],
    texts: Mapping[str, str],
    task: Task | None,
    shortcut: str = "",
    is_retired: bool = False,
) -> Rule:
    """Earlier decisions keep the wording that they were made under."""
    if rule is None:
        taken = set(Rule.objects.values_list("key", flat=True))
        rule = Rule(key=unused_key(names["en"], "rule", taken | RESERVED), position=len(taken))
    others = Rule.objects.filter(is_retired=False).exclude(pk=rule.pk)
    if shortcut and not is_retired and (rival := others.filter(shortcut=shortcut).first()):
        raise Refused(_("The rule “%(rule)s” has that key already.") % {"rule": rival})
    if is_retired and not others.exists():
        raise Refused(_("Moderators need at least one rule to remove a post under."))
    rule.names, rule.texts, rule.task = names, texts, task
    rule.shortcut, rule.is_retired = shortcut, is_retired
    rule.save()
    detail = {"names": names, "texts": texts, "task": rule.task_id, "retired": is_retired}
    audit.record(gettext_noop("Saved a rule"), rule.key, **detail)
    return rule
