from django import forms
from django.utils.translation import gettext_lazy as _

from moderation.accounts.models import Role, User


class PersonForm(forms.Form):
    roles = forms.MultipleChoiceField(
        label=_("Roles"),
        choices=Role.choices,
        widget=forms.CheckboxSelectMultiple,
        help_text=_(
            "Moderators review flagged posts, and leads also decide escalated ones. Annotators "
            "label, and adjudicators also settle their disagreements. Admins manage the rest."
        ),
    )


class NewPersonForm(PersonForm):
    field_order = ["username", "password", "roles"]

    username = forms.CharField(
        label=_("Username"),
        max_length=150,
        widget=forms.TextInput({"dir": "auto", "autocomplete": "off"}),
    )
    password = forms.CharField(
        label=_("Password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("At least 8 characters. They can change it after signing in."),
    )


class EditPersonForm(PersonForm):
    is_active = forms.BooleanField(label=_("Can sign in"), required=False)
    password = forms.CharField(
        label=_("New password"),
        required=False,
        empty_value=None,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("Leave it empty to keep the current one."),
    )


class ComfortForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["text_size", "theme", "masks"]
        labels = {
            "text_size": _("Size of posts"),
            "theme": _("Colours"),
            "masks": _("Mask the marked words until I reveal them"),
        }
        help_texts = {"masks": _("Click a masked word, or press M at a desk.")}
