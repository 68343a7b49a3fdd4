from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.forms import Form
from django.http import HttpRequest

from moderation.common.errors import Refused


@contextmanager
def refusal_shown_on(form: Form) -> Iterator[None]:
    """A refusal ends the block and becomes the form's error."""
    try:
        yield
    except Refused as error:
        form.add_error(None, str(error))


def text_area(label: Any, most: int, rows: int = 2) -> forms.CharField:
    widget = forms.Textarea({"dir": "auto", "rows": rows})
    return forms.CharField(label=label, required=False, max_length=most, widget=widget)


class Bilingual(Form):
    """For each name in `bilingual`, the fields NAME_en and NAME_ar hold one {language: text}."""

    bilingual: list[str] = []

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for name in self.bilingual:
            for language, _name in settings.LANGUAGES:
                field = self.fields[f"{name}_{language}"]
                field.initial = self.initial.get(name, {}).get(language)
                field.widget.attrs |= {
                    "dir": "rtl" if language == "ar" else "ltr",
                    "lang": language,
                }

    def clean(self) -> dict[str, Any]:
        said = self.cleaned_data
        for name in self.bilingual:
            texts = {code: said.pop(f"{name}_{code}", "") for code, _name in settings.LANGUAGES}
            said[name] = {code: text for code, text in texts.items() if text}
        return said


@contextmanager
def refusal_shown(request: HttpRequest) -> Iterator[None]:
    """A refusal ends the block and becomes a message on the next page."""
    try:
        yield
    except Refused as error:
        messages.error(request, str(error))
