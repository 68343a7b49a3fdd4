"""The page for retention and erasure. Each asks again, with the number of posts at stake."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from moderation.accounts.access import Can, Request, allow
from moderation.common.forms import refusal_shown_on
from moderation.exchange import erasure
from moderation.exchange.models import Retention
from moderation.posts.models import Source


class RetentionForm(forms.Form):
    days = forms.IntegerField(
        label=_("Days to keep your own posts"),
        required=False,
        min_value=1,
        max_value=36_500,
        help_text=_("Empty keeps them for ever. Posts that wait for a decision stay."),
    )
    spares_labelled = forms.BooleanField(label=_("Keep those that have a label"), required=False)


class ErasureForm(forms.Form):
    source = forms.ModelChoiceField(Source.objects.order_by("name"), label=_("Source"))
    external_id = forms.CharField(label=_("Id in its source"), required=False)
    author = forms.CharField(label=_("Or every post of this author"), required=False)


@allow(Can.ADMINISTER)
def privacy(request: Request) -> HttpResponse:
    card, confirmed, count = request.POST.get("card"), request.POST.get("confirmed", ""), 0
    keeping = RetentionForm(
        request.POST if card == "keep" else None, initial=vars(Retention.current())
    )
    erasing = ErasureForm(request.POST if card == "erase" else None)
    if keeping.is_valid():
        count = erasure.expired(Retention(**keeping.cleaned_data)).count()
        # More posts age while someone reads the question, but a changed form asks again.
        if confirmed.isdecimal() and count <= 1.1 * int(confirmed[:18]):
            erasure.set_retention(**keeping.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("privacy")
    if erasing.is_valid():
        with refusal_shown_on(erasing):
            count = erasure.posts_of(**erasing.cleaned_data).count()
            if confirmed == str(count):
                erased = erasure.erase_on_request(**erasing.cleaned_data)
                messages.success(request, _("Posts erased: %(count)s.") % {"count": erased})
                return redirect("privacy")
    cards = [("keep", _("Retention"), keeping), ("erase", _("Erasure"), erasing)]
    return render(request, "exchange/privacy.html", {"cards": cards, "count": count})
