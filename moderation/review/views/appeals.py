from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from moderation.accounts.access import Can, Request, allow
from moderation.common.errors import Refused
from moderation.common.paging import page_of
from moderation.labels.models import Task
from moderation.posts.models import Post
from moderation.review import appeals, policy, queue
from moderation.review.models import Appeal
from moderation.review.views.desk import turn


class Words(forms.Form):
    note = forms.CharField(max_length=appeals.MAX_TEXT, required=False)


def _words(request: Request) -> str:
    if not (form := Words(request.POST)).is_valid():
        raise Refused(" ".join(map(str, form.errors["note"])))
    return str(form.cleaned_data["note"])


@allow(Can.REVIEW)
@require_safe
def appeal_list(request: Request) -> HttpResponse:
    every = Appeal.objects.select_related("decision__post__prediction", "decision__user")
    is_closed = "decided" in request.GET
    opened = every.filter(state=Appeal.State.OPEN).order_by("pk")
    page = page_of(request, every.exclude(ruling=None).order_by("-ruling") if is_closed else opened)
    context = {"page": page, "is_closed": is_closed, "counts": queue.sizes(request.user)}
    return render(request, "review/appeals.html", context | {"state": "appeals"})


@allow(Can.REVIEW)
def appeal_detail(request: Request, pk: int) -> HttpResponse:
    appeal = get_object_or_404(Appeal, pk=pk)
    if request.method == "POST":
        try:
            choice, response = request.POST.get("choice", ""), _words(request)
            appeal = appeals.rule(
                appeal=appeal, user=request.user, choice=choice, response=response
            )
        except Refused as error:
            messages.error(request, str(error))
            return redirect("appeal", pk)
        messages.success(request, appeal.get_state_display())
        return redirect("appeals")
    context = {
        "appeal": appeal,
        "turn": turn(appeal.decision.post, list(Task.objects.all())),
        "rules": policy.active_rules().values(),
        "closed": appeal.ruling_id or appeal.decision.user_id == request.user.pk,
    }
    return render(request, "review/appeal.html", context)


@allow(Can.REVIEW)
@require_POST
def file_appeal(request: Request, pk: int) -> HttpResponse:
    post = get_object_or_404(Post, pk=pk)
    try:
        appeals.file(post_id=post.pk, text=_words(request), by=request.user)
        messages.success(request, _("The appeal is filed."))
    except Refused as error:
        messages.error(request, str(error))
    return redirect("post", pk)
