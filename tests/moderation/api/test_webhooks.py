from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from benchmarks.harness import free_port
from moderation.common.errors import Refused
from moderation.jobs import addresses, outbox, sender
from moderation.jobs.models import Delivery, Endpoint
from moderation.review import appeals
from moderation.review.decisions import undo
from tests.moderation.helpers import add_post, choose, flagged, give_scores, set_policy
from tests.receiver import receiving


@pytest.fixture
def platform(settings):
    settings.PRIVATE_WEBHOOKS, port = True, free_port()
    secret = outbox.add_endpoint(f"http://127.0.0.1:{port}/hook?to=us").secret
    return lambda **options: receiving(port, secret, **options)


def send(*, later=False):
    if later:
        Delivery.objects.update(due_at=timezone.now())
        Endpoint.objects.update(resting_until=timezone.now())
    while sender.send_due():
        pass


def test_holds_decisions_undos_and_appeals_arrive_signed_and_in_order(
    platform, moderator, colleague
):
    set_policy(hold=True)
    post = give_scores(add_post("نص"), violent=0.9)
    undo(decision=choose(post, moderator, "keep"), user=moderator)
    choose(post, moderator, "threat")
    appeal = appeals.file(post_id=post.pk, text="", by=moderator)[0]
    appeals.rule(appeal=appeal, user=colleague, choice="keep")
    with platform() as events:
        send()
    assert [(each["type"], each["data"]["post"]["outcome"]) for each in events] == [
        ("outcome.changed", "hold"),
        ("post.alert", "hold"),
        ("decision.made", "publish"),
        ("decision.undone", "hold"),
        ("decision.made", "remove"),
        ("decision.made", "publish"),
    ]
    assert "“Threat”" in events[4]["data"]["decision"]["statement"]["en"]
    assert (events[5]["data"]["decision"]["appeal"], events[5]["path"]) == (
        appeal.pk,
        "/hook?to=us",
    )


def test_an_event_is_written_with_its_decision_or_not_at_all(platform, moderator):
    post = flagged("نص")
    with transaction.atomic():
        choose(post, moderator, "keep")
        assert Delivery.objects.count() == 1
        transaction.set_rollback(True)
    assert not Delivery.objects.exists()


def test_a_refused_event_holds_back_only_its_own_post(platform, moderator):
    stuck, free = flagged("أول"), flagged("ثان")
    undo(decision=choose(stuck, moderator, "keep"), user=moderator)
    choose(free, moderator, "keep")
    with platform(
        status=lambda event: 307 if event["data"]["post"]["id"] == stuck.pk else 200
    ) as events:
        send()
    first = Delivery.objects.order_by("pk").first()
    assert [each["data"]["post"]["id"] for each in events] == [free.pk]
    assert [each["result"] for each in first.log] == ["307"] and first.due_at > timezone.now()
    with platform() as events:
        send(later=True)
    assert [each["type"] for each in events] == ["decision.made", "decision.undone"]


def test_it_gives_up_after_a_week_and_can_be_replayed(platform, moderator, admin, signed_in):
    choose(flagged("نص"), moderator, "keep")
    Delivery.objects.update(queued_at=timezone.now() - timedelta(days=8))
    send()
    path, client = f"/webhooks/{Endpoint.objects.get().pk}/", signed_in(admin)
    assert Delivery.objects.get().state == "failed" and "Not answering" in client.get(path).text
    client.post(path, {"replay": ""})
    with platform() as events:
        send()
    assert [each["id"] for each in events] == [
        str(Delivery.objects.get(state="delivered").event_id)
    ]


def test_by_default_nothing_is_sent_to_a_private_address(platform, moderator, settings):
    settings.PRIVATE_WEBHOOKS, url = False, Endpoint.objects.get().url
    with pytest.raises(Refused, match="private"):
        outbox.add_endpoint(url)
    Endpoint.objects.update(url=url.replace("127.0.0.1", "localhost"))
    choose(flagged("نص"), moderator, "keep")
    with platform() as events:
        send()
    assert events == [] and "private" in Delivery.objects.get().log[0]["result"]


def test_which_addresses_are_public():
    """It only classifies them: nothing connects."""
    private = "10.0.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 fd00::1 fe80::1"
    wrapped = "::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::"
    assert not any(map(addresses.is_public, f"{private} {wrapped}".split()))
    assert all(map(addresses.is_public, ["93.184.216.34", "2606:2800:220:1::1"]))


@pytest.mark.parametrize(
    "url", ["ftp://a.example/", "https://me:pw@a.example/", "a.example", "http://"]
)
def test_an_address_must_be_plain_http(url):
    with pytest.raises(Refused):
        outbox.add_endpoint(url)
