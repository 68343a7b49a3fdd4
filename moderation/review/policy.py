"""The admins' policy, and what it makes of one post. Routing and the preview both ask it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Self, TypedDict

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from classifiers.text.normalize import STORED_PROFILE, normalize
from classifiers.text.prefixes import forms
from moderation.accounts import audit
from moderation.common.errors import Refused
from moderation.labels.models import Task
from moderation.learning import thresholds, versions
from moderation.posts.models import Source
from moderation.review.models import Policy, Rule

REVIEW, ALERT = "review", "alert"  # what a word list does, unless it names a rule to remove under
THREAT = "violent"
MAX_SEVERITY = 3
MAX_WORDS = 10_000
# A post's head start in the queue, in hours. It stands as if it had waited that much longer.
HOURS_A_SEVERITY = 24
_HOURS_A_DOUBLING_OF_REPORTS = 12
_HOURS_OF_AN_ALERT = 24 * 365 * 10
_SEVERITY = {"hate": 2, THREAT: 3}


class Causes(TypedDict, total=False):
    """Why a post needs a decision."""

    model: dict[str, float]  # signal: its score
    words: dict[str, str]  # list: the entry found
    reports: int
    unjudged: bool
    edited: bool  # after it was removed or reported


@dataclass(frozen=True)
class Line:
    signal: str  # a binary task's key, or "task:class"
    source: int | None = None  # or every source that has no line of its own
    review_at: float | None = None
    remove_at: float | None = None


@dataclass(frozen=True)
class WordList:
    name: str
    words: list[str]
    action: str = REVIEW


class Facts(NamedTuple):
    source: int
    plain: str
    scores: Mapping[str, float]
    flags: Mapping[str, bool]
    classes: Mapping[str, Mapping[str, float]]
    cannot_judge: bool
    reports: int = 0
    edited: bool = False

    @property
    def signals(self) -> dict[str, float]:
        named = {f"{t}:{c}": p for t, own in self.classes.items() for c, p in own.items()}
        return {**self.scores, **named}


@dataclass
class Verdict:
    causes: Causes
    head_start: float = 0
    alert: bool = False
    hold: bool = False
    remove: bool = False
    rule: str = ""  # the one that a word list removes under; otherwise that of `task`
    task: str = ""


@dataclass(frozen=True)
class Terms:
    hold: bool = False
    review_unjudged: bool = True
    hurry: bool = False  # in a backlog; see `classifiers.cascade`
    alert_at: float | None = 0.8
    audit_share: float = 0.01
    reports: int = 1  # that send a post to review
    severity: dict[str, int] = field(default_factory=dict)  # by task; 0 sends none to review
    lines: list[Line] = field(default_factory=list)
    word_lists: list[WordList] = field(default_factory=list)
    appeal_texts: dict[str, str] = field(default_factory=dict)  # by language: how to appeal

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> Self:
        lines = [Line(**each) for each in stored.get("lines", [])]
        word_lists = [WordList(**each) for each in stored.get("word_lists", [])]
        return cls(**{**stored, "lines": lines, "word_lists": word_lists})

    def severity_of(self, signal: str) -> int:
        task = signal.partition(":")[0]
        return self.severity.get(task, _SEVERITY.get(task, 1))

    def thresholds_by_source(self) -> dict[int, dict[str, float]]:
        found: dict[int, dict[str, float]] = defaultdict(dict)
        for line in self.lines:
            if line.source and line.review_at:
                found[line.source][line.signal] = line.review_at
        return dict(found)

    def _lines_for(self, source: int) -> dict[str, Line]:
        """A source's line takes an empty `review_at` from the general one, but never a removal."""
        found = {line.signal: line for line in self.lines if line.source is None}
        for line in (line for line in self.lines if line.source == source):
            usual = found.get(line.signal, line).review_at
            found[line.signal] = Line(line.signal, source, line.review_at or usual, line.remove_at)
        return found

    def judge(self, facts: Facts) -> Verdict:
        verdict = Verdict({})
        if not facts.cannot_judge:
            self._by_scores(facts, verdict)
        elif self.review_unjudged:
            verdict.causes["unjudged"] = True
        for word_list, entry in self._listed(facts.plain):
            verdict.causes.setdefault("words", {}).setdefault(word_list.name, entry)
            verdict.head_start = max(verdict.head_start, HOURS_A_SEVERITY)
            verdict.alert |= word_list.action == ALERT
            if word_list.action not in (REVIEW, ALERT):
                verdict.remove, verdict.rule = True, word_list.action
        # Reports alone hide nothing, or any reader could take a post down.
        verdict.hold = self.hold and bool(verdict.causes)
        if facts.reports >= (1 if verdict.causes else self.reports):
            verdict.causes["reports"] = facts.reports
            verdict.head_start += _HOURS_A_DOUBLING_OF_REPORTS * math.log2(1 + facts.reports)
        if facts.edited:
            verdict.causes["edited"] = True
        verdict.head_start += _HOURS_OF_AN_ALERT * verdict.alert
        return verdict

    def _by_scores(self, facts: Facts, verdict: Verdict) -> None:
        flagged = {key: facts.scores[key] for key, flag in facts.flags.items() if flag}
        flagged = {key: score for key, score in flagged.items() if self.severity_of(key)}
        for signal, line in self._lines_for(facts.source).items():
            score = facts.signals.get(signal, 0)
            if line.remove_at and score >= line.remove_at:
                flagged[signal], verdict.remove = score, True
                verdict.task = max(verdict.task or signal, signal, key=self.severity_of)
            elif ":" in signal and line.review_at and score >= line.review_at:
                flagged[signal] = score
        if self.alert_at and facts.scores.get(THREAT, 0) >= self.alert_at:
            flagged[THREAT], verdict.alert = facts.scores[THREAT], True
        if flagged:
            verdict.causes["model"] = flagged
            worst = max(self.severity_of(signal) * score for signal, score in flagged.items())
            verdict.head_start = HOURS_A_SEVERITY * worst

    @cached_property
    def _entries(self) -> dict[str, list[tuple[list[str], WordList, str]]]:
        """By each form of an entry's first word: its other words, its list, and itself."""
        found = defaultdict(list)
        for word_list in self.word_lists:
            plains = normalize(word_list.words, STORED_PROFILE)
            for entry, (first, *rest) in zip(word_list.words, map(str.split, plains), strict=True):
                for form in forms(first):
                    found[form].append((rest, word_list, entry))
        return dict(found)

    def _listed(self, plain: str) -> Iterator[tuple[WordList, str]]:
        words = plain.split() if self.word_lists else []
        for after, word in enumerate(words, 1):
            for rest, word_list, entry in self._entries.get(word, ()):
                if words[after : after + len(rest)] == rest:
                    yield word_list, entry


def current() -> Terms:
    newest = Policy.objects.order_by("-pk").values_list("pk", "created_at").first()
    return _stored(*newest) if newest else Terms()


@lru_cache(maxsize=1)
def _stored(pk: int, created_at: object) -> Terms:
    return Terms.of(Policy.objects.get(pk=pk).terms)


def signals() -> dict[str, str]:
    """What a line can be about, with its name."""
    found: dict[str, str] = {}
    for task in Task.objects.all():
        named = {f"{task.key}:{c}": f"{task}: {task.class_name(c)}" for c in task.spec.classes}
        # The classes of a task with a parent are scored as if the parent were a yes.
        found |= {task.key: str(task)} if task.is_binary else {} if task.parent_id else named
    return found


def rule_for(verdict: Verdict, rules: Mapping[str, Rule]) -> Rule | None:
    """That of an automatic removal. With none, as when it is retired, the post goes to review."""
    task = verdict.task.partition(":")[0]
    by_task = (rule for rule in rules.values() if task and rule.task_id == task)
    return rules.get(verdict.rule) or next(by_task, None)


def active_rules() -> dict[str, Rule]:
    return {rule.key: rule for rule in Rule.objects.filter(is_retired=False).select_related("task")}


def _sources() -> set[int | None]:
    """Those that a line can be for."""
    return {None, *Source.objects.values_list("pk", flat=True)}


def check(terms: Terms) -> None:
    known, rules, sources = signals(), active_rules(), _sources()
    if len({(line.signal, line.source) for line in terms.lines}) < len(terms.lines):
        raise Refused(_("Two lines are for the same task and source. Keep one."))
    if terms.severity.keys() - known.keys():
        raise Refused(_("A line names a task or a source that does not exist."))
    for line in terms.lines:
        if line.signal not in known or line.source not in sources:
            raise Refused(_("A line names a task or a source that does not exist."))
        if line.review_at and line.source is None and ":" not in line.signal:
            raise Refused(_("A task's score for review in every source is set in its own row."))
        if line.remove_at and not rule_for(Verdict({}, task=line.signal), rules):
            message = _("Removing “%(task)s” automatically needs a rule that teaches that task.")
            raise Refused(message % {"task": known[line.signal]})
        if line.remove_at and line.remove_at < max(line.review_at or 0, 0.5):
            raise Refused(_("A score for removal must be at least 50, and that for review."))
    if sum(len(each.words) for each in terms.word_lists) > MAX_WORDS:
        raise Refused(_("The word lists hold over %(most)s entries.") % {"most": MAX_WORDS})
    for word_list in terms.word_lists:
        if word_list.action not in (REVIEW, ALERT, *rules):
            raise Refused(_("A word list names a rule that is not in use."))
        for entry, plain in zip(word_list.words, normalize(word_list.words), strict=True):
            if not plain:
                raise Refused(_("“%(entry)s” holds no word to look for.") % {"entry": entry[:40]})


@transaction.atomic
def save(*, terms: Terms, review_at: Mapping[str, float | None]) -> None:
    """`review_at` is by task; None follows the live version. Undecided posts are routed again."""
    gone = {line.source for line in current().lines} - _sources()
    terms = replace(terms, lines=[line for line in terms.lines if line.source not in gone])
    check(terms)
    before, after, operating = asdict(current()), asdict(terms), thresholds.operating()
    moved = {task: at for task, at in review_at.items() if at != operating.get(task)}
    for task, at in moved.items():
        thresholds.set_threshold(task=task, value=at)
    if changes := {name: value for name, value in after.items() if value != before[name]}:
        Policy.objects.create(terms=after)
        if "word_lists" in changes:
            changes["word_lists"] = {each.name: len(each.words) for each in terms.word_lists}
        audit.record(gettext_noop("Changed the policy"), **changes)
    if (changes or moved) and versions.live_version():
        versions.request_rescoring()
