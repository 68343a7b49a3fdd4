from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from moderation.accounts.access import Can, Request, allow
from moderation.common.paging import page_of
from moderation.jobs import services
from moderation.jobs.models import Job


@allow(Can.ADMINISTER)
@require_safe
def job_list(request: Request) -> HttpResponse:
    page = page_of(request, Job.objects.select_related("created_by").order_by("-pk"))
    return render(request, "jobs/list.html", {"page": page})


@allow(Can.ADMINISTER)
@require_safe
def job_detail(request: Request, pk: int) -> HttpResponse:
    return render(request, "jobs/detail.html", {"job": get_object_or_404(Job, pk=pk)})


@allow(Can.ADMINISTER)
@require_POST
def cancel(request: Request, pk: int) -> HttpResponse:
    services.cancel(job=get_object_or_404(Job, pk=pk))
    return redirect("job", pk)
