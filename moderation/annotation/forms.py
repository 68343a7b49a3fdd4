from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from moderation.accounts.models import User
from moderation.annotation import batches
from moderation.annotation.models import Batch
from moderation.common.forms import Bilingual, text_area
from moderation.labels.models import GoldSet, Task


class StaffForm(forms.Form):
    people = forms.ModelMultipleChoiceField(
        User.objects.filter(is_annotator=True, is_active=True).order_by("username"),
        label=_("People"),
        widget=forms.CheckboxSelectMultiple,
    )
    guidelines = text_area(_("Guidelines"), batches.MAX_GUIDELINES, rows=5)


class BatchForm(StaffForm):
    field_order = ["name", "picking", "size", "tasks", "people", "overlap", "blind", "check_set"]

    name = forms.CharField(label=_("Name"), max_length=100, widget=forms.TextInput({"dir": "auto"}))
    picking = forms.ChoiceField(
        label=_("How posts are picked"),
        choices=Batch.Picking.choices,
        initial=Batch.Picking.INFORMATIVE,
        widget=forms.RadioSelect,
        help_text=_(
            "Informative posts teach the model most. Probably mislabelled ones mend what it "
            "learned. Random ones tune its thresholds, or become a gold set."
        ),
    )
    size = forms.IntegerField(
        label=_("Posts"), min_value=1, max_value=batches.MAX_SIZE, initial=250
    )
    tasks = forms.ModelMultipleChoiceField(
        Task.objects.all(),
        label=_("Tasks"),
        initial=["offensive", "hate", "hate_target"],
        widget=forms.CheckboxSelectMultiple,
    )
    overlap = forms.IntegerField(
        label=_("People for each post"), min_value=1, max_value=batches.MAX_OVERLAP, initial=1
    )
    blind = forms.BooleanField(
        label=_("Label blind"),
        required=False,
        initial=True,
        help_text=_(
            "Otherwise the model's answers are filled in, which is quicker but sways people."
        ),
    )
    check_set = forms.ModelChoiceField(
        GoldSet.objects.order_by("name"),
        label=_("Check posts from"),
        required=False,
        empty_label=_("No check posts"),
        help_text=_("About one post in ten comes from this gold set, unmarked."),
    )


class RenameForm(Bilingual):
    names_en = forms.CharField(label=_("Name in English"), max_length=40)
    names_ar = forms.CharField(label=_("Name in Arabic"), max_length=40)
    bilingual = ["names"]


class TaskForm(RenameForm):
    classes = text_area(_("Classes"), 5000, rows=4)
    classes.help_text = _("One a line, as: English name | Arabic name. Empty for yes or no.")
    within = forms.ModelChoiceField(
        Task.objects.filter(classes=[]),
        label=_("Is a kind of"),
        required=False,
        empty_label=_("Nothing"),
        help_text=_("As hate is a kind of offensive. Its answers then need a yes for that task."),
    )

    def clean_classes(self) -> list[dict[str, Any]]:
        return class_names(self.cleaned_data["classes"].splitlines())


def class_names(lines: list[str]) -> list[dict[str, str]]:
    """Each line has a class's names, in either order. The script tells which is which."""
    found = []
    for line in lines:
        names = [name.strip()[:40] for name in line.split("|") if name.strip()]
        found.append({"ar" if any("ء" <= c <= "ي" for c in name) else "en": name for name in names})
    return [names for names in found if names]
