"""The statement of reasons for a removal, for the platform to pass on to the post's author."""

from django.conf import settings
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from moderation.common.languages import in_current_language
from moderation.review import policy
from moderation.review.models import Decision

METHODS = ("model", "words", "reports", "staff")


def method_of(causes: policy.Causes) -> str:
    """How a post first came to anyone's notice."""
    return next((method for method in METHODS if method in causes), "staff")


def statement(decision: Decision, terms: policy.Terms, *, is_final: bool) -> dict[str, str]:
    """By language. It names no moderator, reporter, score or listed word."""
    found = {}
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            found[language] = "\n".join(filter(None, _sentences(decision, terms, is_final)))
    return found


def _sentences(decision: Decision, terms: policy.Terms, is_final: bool) -> list[str]:
    noticed = {
        "model": _("An automated classifier brought it to our notice."),
        "words": _("An automated word filter brought it to our notice."),
        "reports": _("A reader's report brought it to our notice."),
        "staff": _("It came to our notice in our own checks."),
    }
    facts = {
        "date": timezone.localdate(decision.created_at).isoformat(),
        "rule": in_current_language(decision.grounds["names"]),
    }
    by_a_person = _("A person read it and made the decision.")
    appeal = _("You can appeal. A person who had no part in this decision will then review it.")
    return [
        _("Your post was removed on %(date)s because it breaks our rule “%(rule)s”.") % facts,
        in_current_language(decision.grounds["texts"]),
        noticed[method_of(decision.causes)],
        by_a_person if decision.user_id else _("The decision was made automatically."),
        _("This decision was made on appeal.") if is_final else appeal,
        "" if is_final else in_current_language(terms.appeal_texts),
    ]
