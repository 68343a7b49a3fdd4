from typing import Any

from django.contrib import messages
from django.db.models import Count
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from moderation.accounts.access import Can, Request, allow
from moderation.common.downloads import download
from moderation.common.forms import refusal_shown, refusal_shown_on
from moderation.common.paging import page_of
from moderation.common.remembering import remembered
from moderation.exchange import corpus_import, exporting, importing, sample, undoing, uploads
from moderation.exchange.corpora import CORPORA, STARTER
from moderation.exchange.forms import ImportForm, SourceForm
from moderation.exchange.mapping import MappingForm
from moderation.jobs import services as jobs
from moderation.jobs.models import Job
from moderation.labels.models import Label, Task
from moderation.posts import services as posts
from moderation.posts.models import Post, Source, Split
from moderation.review.filters import PostFilter


def _sizes() -> dict[int, int]:
    return dict(Post.objects.filter(is_current=True).values_list("source").annotate(Count("pk")))


def _contents(source: int) -> list[tuple[str, list[int]]]:
    """Its posts and each label, by split."""
    sizes = dict(
        Post.objects.filter(source=source, is_current=True)
        .values_list("split")
        .annotate(Count("pk"))
    )
    labels = Label.objects.filter(post__source=source, post__is_current=True)
    found = labels.values_list("task", "value", "post__split").annotate(Count("pk"))
    counts = {(key, value, split): n for key, value, split, n in found}
    return [(_("Posts"), [sizes.get(split, 0) for split in Split.values])] + [
        (
            f"{task}: {task.class_name(value)}",
            [counts.get((task.key, value, s), 0) for s in Split.values],
        )
        for task in Task.objects.all()
        for value in reversed(task.spec.classes)
    ]


@allow(Can.ADMINISTER)
@require_safe
def source_list(request: Request) -> HttpResponse:
    sources, sizes = Source.objects.all(), remembered(_sizes)
    added = set(sources.filter(kind=Source.Kind.CORPUS).values_list("name", flat=True))
    context = {
        "sources": [(each, sizes.get(each.pk, 0)) for each in sources.order_by("name")],
        "corpora": CORPORA.values(),
        "added": added,
    }
    return render(request, "exchange/sources.html", context)


@allow(Can.ADMINISTER)
def source_detail(request: Request, pk: int) -> HttpResponse:
    source = get_object_or_404(Source, pk=pk)
    form = SourceForm(request.POST or None, initial=vars(source))
    if form.is_valid():
        with refusal_shown_on(form):
            posts.update_source(source=source, **form.cleaned_data)
            jobs.enqueue(Job.Kind.SCORE)
            messages.success(request, _("Saved."))
            return redirect("source", pk)
    rows = remembered(_contents, pk)
    context = {
        "source": source,
        "form": form,
        "splits": Split.labels,
        "rows": [row for row in rows if any(row[1])],
    }
    return render(request, "exchange/source.html", context)


@allow(Can.ADMINISTER)
def import_file(request: Request) -> HttpResponse:
    form = ImportForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with refusal_shown_on(form):
            job = uploads.request_survey(user=request.user, **form.cleaned_data)
            return redirect("import_preview", job.pk)
    sources = Source.objects.filter(kind=Source.Kind.UPLOAD).order_by("name")
    return render(request, "exchange/import.html", {"form": form, "sources": sources})


@allow(Can.ADMINISTER)
def preview(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk, kind=Job.Kind.SURVEY)
    context: dict[str, Any] = {"job": job, "is_gone": not uploads.is_waiting(job)}
    if (found := job.result.get("survey")) and not context["is_gone"]:
        form = MappingForm(found, request.POST)
        if form.is_valid():
            with refusal_shown_on(form):
                asked = uploads.request_import(
                    surveyed=job, user=request.user, layout=form.layout()
                )
                return redirect("job", asked.pk)
        context |= {"form": form, "survey": found}
    return render(request, "exchange/preview.html", context)


@allow(Can.ADMINISTER)
@require_safe
def rejected(request: Request, pk: int) -> HttpResponseBase:
    job = get_object_or_404(Job, pk=pk)
    if "csv" in request.GET:
        return download(f"rejected-{pk}.csv", importing.rejected_as_csv(job))
    page = page_of(request, job.rejections.order_by("line"))
    return render(request, "exchange/rejected.html", {"job": job, "page": page})


@allow(Can.ADMINISTER)
@require_POST
def undo_import(request: Request, pk: int) -> HttpResponse:
    with refusal_shown(request):
        return redirect("job", undoing.request_undo(pk).pk)
    return redirect("jobs")


@allow(Can.ADMINISTER)
@require_safe
def export(request: Request) -> HttpResponseBase:
    name = f"posts-{timezone.localdate()}.{request.GET.get('format', 'csv')[:5]}"
    with refusal_shown(request):
        return download(name, exporting.export(PostFilter(request.GET).required(), name))
    return redirect("posts")


@allow(Can.ADMINISTER)
@require_POST
def add_corpus(request: Request) -> HttpResponse:
    corpus = CORPORA.get(request.POST.get("name", ""))
    if corpus is None or corpus.download is None:
        raise Http404
    job = corpus_import.request_corpora(corpora=[corpus], user=request.user, then_train=False)
    return redirect("job", job.pk)


@allow(Can.ADMINISTER)
@require_POST
def starter(request: Request) -> HttpResponse:
    job = corpus_import.request_corpora(corpora=STARTER, user=request.user, then_train=True)
    return redirect("job", job.pk)


@allow(Can.ADMINISTER)
@require_POST
def remove_sample(request: Request) -> HttpResponse:
    sample.remove()
    messages.success(request, _("The sample is removed."))
    return redirect("home")
