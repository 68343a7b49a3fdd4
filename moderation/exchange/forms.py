from django import forms
from django.utils.functional import lazy
from django.utils.translation import gettext_lazy as _

from moderation.exchange.files import MAX_BYTES, too_large
from moderation.posts.models import Source, Split
from moderation.posts.services import MAX_NAME


class ImportForm(forms.Form):
    upload = forms.FileField(
        label=_("File"),
        widget=forms.FileInput({"data-limit": MAX_BYTES, "data-too-large": lazy(too_large, str)()}),
        help_text=_(
            "CSV, TSV, Excel, JSON, plain lines or gzip, "
            "or an export from X, Label Studio or doccano."
        ),
    )
    source = forms.CharField(
        label=_("Source"),
        max_length=MAX_NAME,
        widget=forms.TextInput({"list": "source-names", "dir": "auto", "autocomplete": "off"}),
        help_text=_("A new name, or an existing source to add to. No post is added twice."),
    )
    reviewed = forms.BooleanField(
        label=_("Send a new source's flagged posts to moderators"), required=False, initial=True
    )
    auxiliary = forms.BooleanField(
        label=_("These are not our posts: use the source only to help training"), required=False
    )
    split = forms.ChoiceField(
        label=_("Split"),
        required=False,
        choices=[("", _("Automatic")), *Split.choices],
        help_text=_("Labelled test posts become a gold set. Automatic holds out 2 posts in 10."),
    )


class SourceForm(forms.Form):
    use = forms.ChoiceField(
        label=_("Use"), choices=[c for c in Source.Use.choices if c[0] != Source.Use.TEST_ONLY]
    )
    reviewed = forms.BooleanField(
        label=_("Send its flagged posts to moderators"),
        required=False,
        help_text=_("Only your own posts ever go to moderators."),
    )
