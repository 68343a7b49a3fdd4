from moderation.posts import leases
from moderation.posts.models import Lease, Post
from tests.moderation.helpers import add_post


def test_those_who_lose_a_post_to_a_colleague_spread_over_the_next_few(
    moderator, colleague, monkeypatch
):
    first, *rest = (add_post(f"نص {n}") for n in range(20))
    line, lock, dealt = leases.Line(Post.objects.order_by("pk"), moderator, "x"), leases.lock, set()

    def after_a_colleague(*post_ids):
        leases.hold(subject=first.pk, user=colleague, purpose="x")
        lock(*post_ids)

    monkeypatch.setattr(leases, "lock", after_a_colleague)
    for _ in range(20):
        Lease.objects.all().delete()
        hand, lost = line.deal([], [])
        assert (len(set(hand)), lost) == (2, [])
        dealt |= set(hand)
    assert len(dealt) > 2 and dealt <= set(rest[:10])
