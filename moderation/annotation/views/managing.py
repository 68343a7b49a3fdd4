"""The admins' pages: batches, people's labels, and tasks."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from moderation.accounts.access import Can, Request, allow
from moderation.accounts.models import User
from moderation.annotation import batches, quality
from moderation.annotation.forms import BatchForm, RenameForm, StaffForm, TaskForm
from moderation.annotation.models import Batch
from moderation.common.forms import refusal_shown, refusal_shown_on
from moderation.common.paging import page_of
from moderation.labels import aside, custom
from moderation.labels.models import Annotation, Task
from moderation.learning import evaluation, reports
from moderation.learning.versions import live_version
from moderation.review.filters import PostFilter


@allow(Can.ADMINISTER)
@require_safe
def batch_list(request: Request) -> HttpResponse:
    real = Q(items__is_check=False)
    counted = Batch.objects.annotate(
        posts=Count("items", filter=real), finished=Count("items", filter=real & Q(items__needed=0))
    )
    return render(
        request, "annotation/batches.html", {"page": page_of(request, counted.order_by("-pk"))}
    )


@allow(Can.ADMINISTER)
def new_batch(request: Request) -> HttpResponse:
    form, which = BatchForm(request.POST or None), PostFilter(request.POST or request.GET)
    del which.fields["order"]
    if form.is_valid():
        with refusal_shown_on(form), transaction.atomic():
            asked = {name: request.POST.get(name, "") for name in which.fields}
            batch = batches.create(**form.cleaned_data, filter=asked)
            batches.request_picking(batch)
            return redirect("batch", batch.pk)
    return render(request, "annotation/new_batch.html", {"form": form, "which": which})


@allow(Can.ADMINISTER)
def batch_detail(request: Request, pk: int) -> HttpResponse:
    batch = get_object_or_404(Batch, pk=pk)
    initial = {"people": batch.people.all(), "guidelines": batch.guidelines}
    form = StaffForm(request.POST or None, initial=initial)
    if form.is_valid():
        with refusal_shown_on(form):
            batches.update(batch=batch, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("batch", pk)
    done = quality.progress(batch)
    found = quality.quality(batch, done)
    checked = [
        (person.user, [(task, reports.matrix(task, own)) for task, own in person.checks.items()])
        for person in found.people
        if person.checks
    ]
    context = {"batch": batch, "form": form, "done": done, "quality": found, "checked": checked}
    return render(request, "annotation/batch.html", context)


@allow(Can.ADMINISTER)
@require_POST
def close_batch(request: Request, pk: int) -> HttpResponse:
    batches.close(batch=get_object_or_404(Batch, pk=pk))
    messages.success(request, _("The batch is closed."))
    return redirect("batches")


@allow(Can.ADMINISTER)
@require_POST
def make_gold(request: Request, pk: int) -> HttpResponse:
    with refusal_shown(request):
        count = batches.make_gold(batch=get_object_or_404(Batch, pk=pk))
        if live := live_version():
            evaluation.request_measuring(version=live, user=request.user)
        messages.success(request, _("Posts in its gold set: %(count)s.") % {"count": count})
    return redirect("batch", pk)


@allow(Can.ADMINISTER)
@require_safe
def labellers(request: Request) -> HttpResponse:
    given = Annotation.objects.standing().filter(user__isnull=False)
    counts = dict(given.values_list("user").annotate(Count("post", distinct=True)))
    people = (
        User.objects.filter(pk__in=list(counts)).select_related("set_aside").order_by("username")
    )
    return render(
        request, "annotation/labellers.html", {"rows": [(p, counts[p.pk]) for p in people]}
    )


@allow(Can.ADMINISTER)
@require_POST
def set_aside(request: Request, pk: int) -> HttpResponse:
    aside.set_aside(person=get_object_or_404(User, pk=pk), aside="aside" in request.POST)
    messages.success(request, _("Saved. The labels of their posts are being resolved again."))
    return redirect("labellers")


@allow(Can.ADMINISTER)
def edit_task(request: Request, name: str = "") -> HttpResponse:
    task = get_object_or_404(Task, key=name) if name else None
    form = (
        RenameForm(request.POST or None, initial=vars(task))
        if task
        else TaskForm(request.POST or None)
    )
    if form.is_valid():
        with refusal_shown_on(form):
            if task:
                custom.rename_task(task=task, **form.cleaned_data)
            else:
                custom.add_task(**form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("tasks")
    live = live_version()
    context: dict[str, Any] = {"task": task, "form": form, "trained": live.metrics if live else {}}
    return render(request, "annotation/tasks.html", context | {"tasks": Task.objects.all()})
