"""The form that chooses a recipe, and the settings that people change most."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from classifiers.recipes import RECIPES
from moderation.accounts import audit
from moderation.jobs.models import Job
from moderation.learning.models import RetrainPlan
from moderation.learning.retraining import workers_recipe
from moderation.posts.models import Source

ABOUT = {
    "ensemble": _("Linear models and a network, stacked. It needs no download and no GPU."),
    "full": _("The ensemble, the four papers' models and a transformer. It is meant for a GPU."),
    "fast": _("A linear model of words and letters. It trains in seconds, and scores fastest."),
    "esotp": _("Saeed et al.: many small networks vote, and a second model weighs the votes."),
    "chba": _("WideBot: one network that reads both words and their spelling."),
    "svm": _("WideBot: a linear model of long runs of words and letters."),
    "isotropy": _("Elkaref and Abu-Elkheir: a network on top of a pretrained encoder."),
    "ialo": _("Motwakel et al.: a cascade of LSTMs that searches for its own settings."),
    "nb": _("Baseline: naive Bayes on words."),
    "lr": _("Baseline: logistic regression on words."),
    "rf": _("Baseline: a random forest on words."),
    "word-svm": _("Baseline: a linear SVM on words."),
    "bow": _("Baseline: logistic regression on counts of words."),
}


def targets() -> QuerySet[Source]:
    return Source.objects.filter(use=Source.Use.OWN).exclude(kind=Source.Kind.SAMPLE)


def _place(label: Any, help_text: Any, *, required: bool = False) -> forms.CharField:
    example = "" if required else "hf://owner/repository/file"
    widget = forms.TextInput({"dir": "ltr", "spellcheck": "false", "placeholder": example})
    return forms.CharField(
        label=label, help_text=help_text, required=required, max_length=1000, widget=widget
    )


_VECTORS = _("A file on the server or on the hub. Left empty, vectors are trained on your posts.")


class SettingsForm(forms.Form):
    """It keeps the fields that its recipe states."""

    scale = forms.FloatField(
        label=_("Scale"),
        min_value=0.001,
        max_value=1,
        help_text=_("The share of the paper's 550 networks for each task. 0.036 gives 20."),
    )
    fasttext = _place(_("fastText vectors"), _VECTORS)
    word2vec = _place(_("word2vec vectors"), _VECTORS)
    encoder = _place(
        _("Encoder"),
        _(
            "A name on the Hugging Face hub, or a folder on the server. "
            "CAMeLBERT is under the Apache-2.0 licence. "
            "MARBERT (UBC-NLP/MARBERT) may be stronger, but its authors "
            "ask to be contacted before commercial use."
        ),
        required=True,
    )
    isotropic = forms.BooleanField(label=_("Make the encoder's vectors isotropic"), required=False)
    drop_members = forms.BooleanField(label=_("Drop members that add nothing"), required=False)
    search_minutes = forms.FloatField(
        label=_("Minutes to search for better settings"),
        min_value=0,
        max_value=7 * 24 * 60,
        help_text=_("0 skips the search."),
    )
    search_trials = forms.IntegerField(
        label=_("Most trials in the search"), min_value=1, max_value=10_000
    )

    def __init__(self, data: QueryDict | None, recipe: str, last: dict[str, Any]) -> None:
        self._stated = RECIPES[recipe].stated
        super().__init__(data, prefix=recipe, initial=self._stated | last)
        self.fields["transformer.epochs"] = forms.IntegerField(
            label=_("Most epochs for the transformer"), min_value=1, max_value=1000
        )
        if len(RECIPES[recipe].members) == 1:
            del self.fields["drop_members"]
        self.fields = {name: field for name, field in self.fields.items() if name in self._stated}
        self.order_fields(["encoder", "transformer.epochs"])

    @property
    def changes(self) -> dict[str, Any]:
        return {k: value for k, value in self.cleaned_data.items() if value != self._stated[k]}


@dataclass(frozen=True)
class Option:
    name: str
    about: Any
    chosen: bool
    settings: SettingsForm


class RetrainForm(forms.Form):
    """It starts from what was last asked for, so that a failed run is easy to correct."""

    recipe = forms.ChoiceField(choices=[(name, name) for name in RECIPES])
    target = forms.ChoiceField(label=_("Tune for"), required=False)
    force = forms.BooleanField(label=_("Train even if nothing has changed"), required=False)

    def __init__(self, data: QueryDict | None) -> None:
        runs = Job.objects.filter(kind=Job.Kind.TRAIN).order_by("-pk")
        earlier = list(runs.values_list("params", flat=True)[:200])
        earlier = [params for params in earlier if params.get("recipe") and "stopgap" not in params]
        initial = {"recipe": workers_recipe()} | next(iter(earlier), {}) | {"force": False}
        super().__init__(data, initial=initial)
        own = [(source.name, source.name) for source in targets()]
        self.fields["target"].choices = [("", _("All our sources")), *own]  # type: ignore[attr-defined]
        self.has_targets = len(own) > 1
        last = {params.get("recipe"): params.get("settings", {}) for params in reversed(earlier)}
        self.options = []
        for name in RECIPES:
            chosen = name == self["recipe"].value()
            settings = SettingsForm(data if chosen else None, name, last.get(name, {}))
            self.options.append(Option(name, ABOUT[name], chosen, settings))

    def clean(self) -> dict[str, Any]:
        for option in self.options:
            if option.settings.is_valid():
                return self.cleaned_data | {"settings": option.settings.changes}
        raise forms.ValidationError(_("Choose a recipe, and correct the settings that are marked."))


class PlanForm(forms.ModelForm):  # type: ignore[type-arg]
    hour = forms.TypedChoiceField(
        label=_("Hour"), coerce=int, choices=[(hour, f"{hour:02}:00") for hour in range(24)]
    )
    after_labels = forms.IntegerField(
        label=_("Also after this many newly labelled posts"),
        help_text=_("Leave it empty for never."),
        min_value=1,
        max_value=10**9,
        required=False,
    )
    keep = forms.IntegerField(
        label=_("Versions that keep their files"),
        help_text=_(
            "Older ones are pruned after each retrain, but for the live one and the one before "
            "it. Their figures stay."
        ),
        min_value=1,
        max_value=10_000,
    )

    class Meta:
        model = RetrainPlan
        fields = ["every", "weekday", "hour", "after_labels", "keep"]
        labels = {"every": _("Retrain"), "weekday": _("Day")}

    def apply(self) -> None:
        """A new schedule starts from now. The count of labels is a training's to change."""
        changed = list(self.changed_data)
        if {"every", "weekday", "hour"} & set(changed):
            self.instance.counted_from = timezone.now()
            changed.append("counted_from")
        self.instance.save(update_fields=changed)
        audit.record(gettext_noop("Changed the schedule"), **self.cleaned_data)
