"""The transparency report: the same rows for the page, the CSV, the API and the command."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Count, F
from django.utils.translation import gettext as _

from classifiers.evaluation import Estimate
from moderation.common.sheets import csv_chunks
from moderation.review import figures, statements
from moderation.review.figures import Period
from moderation.review.models import Appeal, Decision, Report, Rule


class Row(NamedTuple):
    section: str
    key: str  # the same in every language
    measure: str
    value: float | None  # None where there was nothing to measure
    low: float | None = None
    high: float | None = None


def rows(period: Period) -> list[Row]:
    parts = (_volume, _removals, _appeals, _accuracy)
    return [row for part in parts for row in part(period)]


def as_csv(period: Period) -> Iterator[bytes]:
    days = [day.isoformat() for day in period]
    return csv_chunks([["from", "to", *Row._fields], *([*days, *row] for row in rows(period))])


def _volume(period: Period) -> Iterator[Row]:
    section, (scored, flagged) = _("Posts"), figures.scored(period)
    made = figures.first_decisions(period)
    actions = Counter(dict(made.values_list("action").annotate(Count("pk"))))
    waited = figures.middle(made, "waited")
    yield Row(section, "scored", _("Scored"), scored)
    yield Row(section, "flagged", _("Flagged by the model"), flagged)
    yield Row(
        section, "reports", _("Readers' reports"), Report.objects.filter(period.holds()).count()
    )
    yield Row(section, "kept", _("Decisions to keep"), actions[Decision.Action.KEEP])
    yield Row(section, "removed", _("Decisions to remove"), actions[Decision.Action.REMOVE])
    yield Row(section, "decision_hours", _("Median hours to a decision"), _hours(waited))


def _hours(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds / 3600, 2)


def _removals(period: Period) -> Iterator[Row]:
    removals = figures.first_decisions(period).filter(action=Decision.Action.REMOVE)
    by_rule = Counter(dict(removals.values_list("reason").annotate(Count("pk"))))
    for rule in Rule.objects.all():
        if by_rule[rule.key] or not rule.is_retired:
            yield Row(_("Removals by rule"), f"rule:{rule.key}", str(rule), by_rule[rule.key])
    causes = removals.values_list("causes", flat=True).iterator()
    by_method = Counter(map(statements.method_of, causes))
    names = (_("The model"), _("A word list"), _("A reader's report"), _("Staff"))
    for method, name in zip(statements.METHODS, names, strict=True):
        yield Row(
            _("Removals by how they were noticed"), f"noticed:{method}", name, by_method[method]
        )
    section, automatic = _("Removals by who decided"), removals.filter(user=None).count()
    yield Row(section, "decided:person", _("A person"), by_rule.total() - automatic)
    yield Row(section, "decided:automatic", _("Automatic"), automatic)


def _appeals(period: Period) -> Iterator[Row]:
    section = _("Appeals and reversals")
    ruled = Appeal.objects.filter(period.holds("ruling__created_at"))
    took = figures.middle(ruled.annotate(took=F("ruling__created_at") - F("created_at")), "took")
    undone = Decision.objects.filter(period.holds(), retracts__isnull=False)
    yield Row(section, "appeals", _("Appeals filed"), Appeal.objects.filter(period.holds()).count())
    for state in (Appeal.State.UPHELD, Appeal.State.OVERTURNED):
        yield Row(section, state.value, str(state.label), ruled.filter(state=state).count())
    hours = _hours(None if took is None else took.total_seconds())
    yield Row(section, "appeal_hours", _("Median hours to decide an appeal"), hours)
    yield Row(section, "undone", _("Undone by their moderator"), undone.count())
    restored = figures.overturned_removals(period)
    yield Row(section, "restored", _("Automatic removals that a person reversed"), restored)


def _accuracy(period: Period) -> Iterator[Row]:
    section, audit = _("Accuracy of the model, from the random sample"), figures.audit(period)

    def percent(key: str, measure: str, found: Estimate | None) -> Row:
        value, low, high = (round(100 * each, 1) for each in found) if found else (None,) * 3
        return Row(section, key, measure, value, low, high)

    yield Row(section, "sampled_flagged", _("Flagged posts checked"), audit.flagged)
    yield percent("precision", _("Percentage of them that people removed"), audit.precision)
    yield Row(section, "sampled_passed", _("Unflagged posts checked"), audit.passed)
    yield percent("missed", _("Percentage of them that people removed"), audit.missed)
