"""The admins' forms for the policy and its rules. Scores are typed as percentages."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from moderation.common.forms import Bilingual, text_area
from moderation.labels.models import Task
from moderation.learning import thresholds
from moderation.learning.versions import live_version
from moderation.posts.models import Source
from moderation.review import policy, rules
from moderation.review.policy import Line, Terms, WordList


class Percent(forms.FloatField):
    def __init__(self, label: Any, *, least: float = 0.1, most: float = 99.99, **options: Any):
        super().__init__(label=label, required=False, min_value=least, max_value=most, **options)

    def prepare_value(self, value: Any) -> Any:
        return f"{value * 100:.10g}" if isinstance(value, float) else value

    def clean(self, value: Any) -> float | None:
        typed = super().clean(value)
        return None if typed is None else round(typed / 100, 10)


class GeneralForm(Bilingual):
    hold = forms.BooleanField(
        label=_("Hold flagged posts until they are decided"),
        required=False,
        help_text=_("Otherwise they stay up meanwhile. A reader's report never holds a post."),
    )
    review_unjudged = forms.BooleanField(
        label=_("Review the posts that the model cannot judge"),
        required=False,
        help_text=_("Such as Arabizi. Otherwise they are published unread."),
    )
    hurry = forms.BooleanField(
        label=_("Score faster in a backlog"),
        required=False,
        help_text=_("From 1,000 waiting posts, clearly harmless ones skip the slow models."),
    )
    alert_at = Percent(
        _("Alert for threats from"), help_text=_("The score for “Violent”. Empty turns it off.")
    )
    audit_share = Percent(
        _("Random sample, in percent"),
        least=0,
        most=100,
        help_text=_("Of all new posts. It tells the dashboard what the model misses."),
    )
    reports = forms.IntegerField(label=_("Reports that send a post to review"), min_value=1)
    appeal_texts_en = text_area(_("How to appeal, in English"), 1000)
    appeal_texts_ar = text_area(_("How to appeal, in Arabic"), 1000)
    bilingual = ["appeal_texts"]


class TaskForm(forms.Form):
    severity = forms.TypedChoiceField(
        label=_("Severity"),
        coerce=int,
        choices=list(enumerate([_("Not reviewed"), _("Low"), _("Medium"), _("High")])),
    )
    review_at = Percent(_("Review from"))
    remove_at = Percent(_("Remove from"), widget=forms.NumberInput({"placeholder": _("Off")}))


class LineForm(forms.Form):
    signal = forms.ChoiceField(
        label=_("Task"), required=False, choices=lambda: [("", "—"), *policy.signals().items()]
    )
    source = forms.ModelChoiceField(
        Source.objects.order_by("name"), label=_("Source"), required=False, empty_label=_("Any")
    )
    review_at = Percent(_("Review from"))
    remove_at = TaskForm.base_fields["remove_at"]

    def clean(self) -> dict[str, Any]:
        said = self.cleaned_data
        if not said.get("signal") and not self.initial and any(said.values()):
            self.add_error("signal", _("Choose a task."))
        return said


def _actions() -> list[tuple[str, Any]]:
    removals = [(key, f"{_('Remove')}: {rule}") for key, rule in policy.active_rules().items()]
    return [(policy.REVIEW, _("Send to review")), (policy.ALERT, _("Raise an alert")), *removals]


class WordListForm(forms.Form):
    name = forms.CharField(
        label=_("Name"), required=False, max_length=60, widget=forms.TextInput({"dir": "auto"})
    )
    action = forms.ChoiceField(
        label=_("When one is found"), choices=_actions, initial=policy.REVIEW
    )
    words = text_area(_("Words or phrases, one a line"), 500_000, rows=3)

    def clean_words(self) -> list[str]:
        typed = self.cleaned_data["words"].translate(dict.fromkeys(map(ord, ",،;؛"), "\n"))
        return list(dict.fromkeys(filter(None, map(str.strip, typed.splitlines()))))

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("words") and not self.cleaned_data.get("name"):
            self.add_error("name", _("Give the list a name."))
        return self.cleaned_data


class PolicyForms:
    """The parts of the one policy page."""

    def __init__(self, data: QueryDict | None) -> None:
        terms, operating, live = policy.current(), thresholds.operating(), live_version()
        self.general = GeneralForm(data, initial=asdict(terms))
        own = {line.signal: line for line in terms.lines if line.source is None}
        self.tasks: list[tuple[Task, TaskForm]] = []
        for task in (task for task in Task.objects.all() if task.is_binary):
            initial = {
                "severity": terms.severity_of(task.key),
                "review_at": operating.get(task.key),
                "remove_at": own.get(task.key, Line("")).remove_at,
            }
            form = TaskForm(data, initial=initial, prefix=f"task-{task.key}")
            tuned = live.thresholds.get(task.key) if live else None
            hint = f"{tuned * 100:.0f}" if tuned else _("Untrained")
            form.fields["review_at"].widget.attrs |= {"placeholder": hint, "readonly": not tuned}
            self.tasks.append((task, form))
        sources = set(Source.objects.values_list("pk", flat=True))
        special = [
            e for e in terms.lines if e.source in sources or (":" in e.signal and not e.source)
        ]
        lists = [{**asdict(each), "words": "\n".join(each.words)} for each in terms.word_lists]
        self.lines = _formset(LineForm, data, "line", [asdict(line) for line in special])
        self.word_lists = _formset(WordListForm, data, "list", lists)

    def is_valid(self) -> bool:
        parts: list[Any] = [self.general, self.lines, self.word_lists, *dict(self.tasks).values()]
        return all([part.is_valid() for part in parts])  # noqa: C419 (each finds its own errors)

    def proposal(self) -> dict[str, Any]:
        """The arguments of `policy.save`, and of the preview."""
        tasks = {task.key: form.cleaned_data for task, form in self.tasks}
        lines = [
            Line(key, remove_at=own["remove_at"]) for key, own in tasks.items() if own["remove_at"]
        ]
        for own in (own for own in self.lines.cleaned_data if own.get("signal")):
            lines.append(Line(**{**own, "source": own["source"] and own["source"].pk}))
        general = self.general.cleaned_data
        terms = Terms(
            **{**general, "audit_share": general["audit_share"] or 0.0},
            severity={
                key: own["severity"]
                for key, own in tasks.items()
                if own["severity"] != Terms().severity_of(key)
            },
            lines=lines,
            word_lists=[
                WordList(**own) for own in self.word_lists.cleaned_data if own.get("words")
            ],
        )
        return {"terms": terms, "review_at": {key: own["review_at"] for key, own in tasks.items()}}


def _formset(form: type[forms.Form], data: Any, prefix: str, initial: list[dict[str, Any]]) -> Any:
    return forms.formset_factory(form, extra=1, max_num=100)(data, prefix=prefix, initial=initial)


class RuleForm(Bilingual):
    names_en = forms.CharField(label=_("Name in English"), max_length=40)
    names_ar = forms.CharField(label=_("Name in Arabic"), max_length=40)
    texts_en = text_area(_("What it forbids, in English"), 1000)
    texts_ar = text_area(_("What it forbids, in Arabic"), 1000)
    task = forms.ModelChoiceField(
        Task.objects.all(),
        label=_("A removal under it teaches"),
        required=False,
        empty_label=_("Nothing"),
        help_text=_("Choose a task only if every post that breaks this rule is a “yes” for it."),
    )
    shortcut = forms.ChoiceField(
        label=_("Key"), required=False, choices=[("", "—"), *((k, k) for k in rules.SHORTCUTS)]
    )
    is_retired = forms.BooleanField(label=_("Retired: moderators no longer see it"), required=False)
    bilingual = ["names", "texts"]


class PeriodForm(forms.Form):
    first = forms.DateField(label=_("From"), widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    last = forms.DateField(label=_("To"), widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
