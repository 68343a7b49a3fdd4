import psutil
import pytest

from moderation.posts import leases, pacing


@pytest.mark.parametrize(
    ("at_desk", "load", "rests"), [(True, 100, True), (True, 40, False), (False, 100, False)]
)
def test_bulk_work_rests_only_when_it_crowds_someone(moderator, monkeypatch, at_desk, load, rests):
    alone, slept = pacing.bulk_size(), []
    monkeypatch.setattr(psutil, "cpu_percent", lambda: load)
    monkeypatch.setattr(pacing.time, "sleep", slept.append)
    if at_desk:
        leases.hold(subject=1, user=moderator, purpose="review")
    with pacing.giving_way():
        pass
    assert (bool(slept), pacing.bulk_size() < alone) == (rests, at_desk)
