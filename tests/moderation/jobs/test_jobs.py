import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from django.conf import settings
from django.utils import timezone

from moderation.common.errors import Refused
from moderation.jobs import runner, services
from moderation.jobs.models import Job
from tests.moderation.helpers import quiet

SCORE, TRAIN = Job.Kind.SCORE, Job.Kind.TRAIN


def state_of(job):
    job.refresh_from_db()
    return job.state


def let_die(job):
    Job.objects.filter(pk=job.pk).update(heartbeat_at=timezone.now() - timedelta(minutes=5))
    services.recover_stale()


def test_the_same_request_waits_once():
    assert services.enqueue(SCORE) == services.enqueue(SCORE)


def test_a_job_is_claimed_once():
    job = services.enqueue(SCORE)
    assert runner.claim(job.pk) == job
    assert runner.claim(job.pk) is None


def test_a_queue_runs_one_job_and_holds_up_no_other():
    runner.claim(services.enqueue(TRAIN).pk)
    assert runner.claim(services.enqueue(TRAIN).pk) is None
    assert runner.claim(services.enqueue(SCORE).pk)


def test_a_dead_job_is_retried_and_then_failed():
    job, states = services.enqueue(SCORE), []
    for _ in range(3):
        let_die(runner.claim(job.pk))
        states.append(state_of(job))
    assert states == ["queued", "queued", "failed"]


def test_a_job_given_up_for_dead_stops_when_it_wakes():
    first = runner.Run(runner.claim(services.enqueue(SCORE).pk))
    let_die(first.job)
    runner.claim(first.job.pk)
    with pytest.raises(runner.Cancelled):
        first.report("step", 0.5)


def test_a_dead_command_is_not_resumed_by_a_worker():
    job = services.create(TRAIN, attached=True)
    let_die(job)
    assert state_of(job) == "failed"


def test_a_cancelled_job_never_starts(signed_in, admin):
    job = services.enqueue(SCORE)
    signed_in(admin).post(f"/jobs/{job.pk}/cancel/")
    runner.run_queued(job.pk)
    assert (state_of(job), job.attempts) == ("cancelled", 0)


def test_a_running_job_shows_progress_and_stops_when_cancelled(signed_in, admin):
    def work(run):
        run.report("Training", 0.42)
        assert 'value="42"' in signed_in(admin).get(f"/jobs/{run.job.pk}/").text
        services.cancel(job=run.job)
        run.report("Saving", 0.9)

    with pytest.raises(Refused, match="cancelled"):
        runner.run_here(TRAIN, work=work, watch=quiet)
    assert Job.objects.get().state == "cancelled"


def test_a_failure_is_shown_with_its_cause(signed_in, admin):
    job = services.enqueue(TRAIN)
    runner.run_queued(job.pk)
    assert state_of(job) == "failed"
    assert "no labelled posts" in signed_in(admin).get(f"/jobs/{job.pk}/").text


def test_the_sweep_sends_an_undelivered_job_once_and_prunes_the_broker():
    def broker(sql):
        with closing(sqlite3.connect(settings.BROKER_FILE)) as file, file:
            return file.execute(sql).fetchall()

    services.sweep()
    broker("UPDATE kombu_message SET visible = 0")
    services.enqueue(SCORE)  # the test's transaction never commits, so this sends nothing
    services.sweep()
    services.sweep()
    assert broker("SELECT visible FROM kombu_message") == [(1,)]
