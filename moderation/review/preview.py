"""What a change of policy would have done to recent posts. It stores nothing."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from django.utils.translation import gettext as _

from moderation.learning import thresholds
from moderation.learning.versions import live_version
from moderation.posts.models import Post
from moderation.review import policy, routing
from moderation.review.models import Decision, QueueItem
from moderation.review.policy import Facts, Terms

RECENT = 5000
_EXAMPLES = 10


@dataclass(frozen=True)
class Preview:
    posts: int
    rows: list[tuple[str, int, int]]  # a name, and its count now and after the change
    changed: int
    examples: list[tuple[Post, str, str]]


def preview(terms: Terms, review_at: Mapping[str, float | None]) -> Preview:
    policy.check(terms)
    newest = routing.reviewed().filter(prediction__isnull=False).order_by("-pk")
    facts = routing.facts_of(list(newest.values_list("pk", flat=True)[:RECENT]))
    decided = QueueItem.objects.filter(pk__in=facts, decision__user__isnull=False)
    people = dict(decided.values_list("pk", "decision__action"))
    before = _fates(facts, policy.current(), thresholds.operating())
    after = _fates(facts, terms, {task: at for task, at in review_at.items() if at})
    names = {
        "pass": _("Published without review"),
        "review": _("Published, and sent to review"),
        "hold": _("Held for review"),
        "alert": _("Raised as a likely threat"),
        "remove": _("Removed automatically"),
    }
    mistakes = {
        ("remove", Decision.Action.KEEP): _("Removed automatically, though a moderator kept them"),
        ("pass", Decision.Action.REMOVE): _("Not reviewed, though a moderator removed them"),
    }
    now, then = (
        Counter([*fates.values(), *((fate, people.get(pk)) for pk, fate in fates.items())])
        for fates in (before, after)
    )
    changed = [pk for pk in reversed(facts) if before[pk] != after[pk]]
    posts = Post.objects.select_related("prediction").in_bulk(changed[:_EXAMPLES])
    return Preview(
        len(facts),
        [(name, now[key], then[key]) for key, name in [*names.items(), *mistakes.items()]],
        len(changed),
        [(post, names[before[pk]], names[after[pk]]) for pk, post in posts.items()],
    )


def _fates(
    facts: Mapping[int, Facts], terms: Terms, operating: Mapping[str, float]
) -> dict[int, str]:
    live, rules = live_version(), policy.active_rules()
    usual, special = (
        {**(live.thresholds if live else {}), **operating},
        terms.thresholds_by_source(),
    )
    found = {}
    for pk, own in facts.items():
        at = usual | special.get(own.source, {})
        flags = {task: score >= at.get(task, 1) for task, score in own.scores.items()}
        verdict = terms.judge(own._replace(flags=flags))
        fates = {
            "remove": verdict.remove and policy.rule_for(verdict, rules),
            "alert": verdict.alert,
            "hold": verdict.hold,
            "review": verdict.causes,
        }
        found[pk] = next((fate for fate, applies in fates.items() if applies), "pass")
    return found
