from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.views import PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse_lazy
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from moderation.accounts import services
from moderation.accounts.access import Can, Request, allow
from moderation.accounts.forms import ComfortForm, EditPersonForm, NewPersonForm
from moderation.accounts.models import User
from moderation.common.forms import refusal_shown_on


class ChangePassword(SuccessMessageMixin, PasswordChangeView):  # type: ignore[type-arg]
    template_name = "accounts/password.html"
    success_url = reverse_lazy("home")
    success_message = gettext_lazy("Your password is changed.")


@allow(Can.BROWSE)
def comfort(request: Request) -> HttpResponse:
    form = ComfortForm(request.POST or None, instance=request.user)
    if form.is_valid():
        request.user.save(update_fields=list(form.fields))
        messages.success(request, _("Saved."))
        return redirect("comfort")
    return render(request, "accounts/comfort.html", {"form": form})


@allow(Can.ADMINISTER)
def people(request: Request) -> HttpResponse:
    form = NewPersonForm(request.POST or None)
    if form.is_valid():
        with refusal_shown_on(form):
            services.create_user(**form.cleaned_data)
            messages.success(request, _("The person was added."))
            return redirect("people")
    everyone = User.objects.order_by("-is_active", "username")
    return render(request, "accounts/people.html", {"people": everyone, "form": form})


@allow(Can.ADMINISTER)
def person(request: Request, pk: int) -> HttpResponse:
    user = get_object_or_404(User, pk=pk)
    initial = {"roles": user.roles, "is_active": user.is_active}
    form = EditPersonForm(request.POST or None, initial=initial)
    if form.is_valid():
        with refusal_shown_on(form):
            services.update_user(user=user, **form.cleaned_data)
            messages.success(request, _("Saved."))
            if user != request.user:
                return redirect("people")
            update_session_auth_hash(request, user)
            return redirect("people" if user.is_admin else "home")
    return render(request, "accounts/person.html", {"person": user, "form": form})
