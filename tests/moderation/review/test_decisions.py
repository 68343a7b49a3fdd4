import pytest

from moderation.common.errors import Refused
from moderation.review.decisions import undo
from moderation.review.models import Decision, QueueItem
from tests.moderation.helpers import add_post, choose, labels_of


@pytest.fixture
def post():
    return add_post("نص")


@pytest.mark.parametrize(
    ("choice", "state", "labels"),
    [
        ("keep", "kept", {}),
        ("wrong", "kept", {"offensive": "no", "hate": "no"}),
        ("offensive", "removed", {"offensive": "yes"}),
        ("hate", "removed", {"offensive": "yes", "hate": "yes"}),
        ("other", "removed", {}),
        ("escalate", "escalated", {}),
    ],
)
def test_a_choice_labels_only_what_it_implies(post, moderator, choice, state, labels):
    choose(post, moderator, choice)
    assert (QueueItem.objects.get().state, labels_of(post)) == (state, labels)


def test_a_post_is_decided_once(post, moderator, colleague):
    choose(post, moderator, "keep")
    with pytest.raises(Refused, match="in the meantime"):
        choose(post, colleague, "hate")
    assert (Decision.objects.count(), labels_of(post)) == (1, {})


def test_undo_adds_one_row_and_takes_back_the_labels(post, moderator):
    decision = choose(post, moderator, "hate")
    assert [undo(decision=decision, user=moderator) for _ in range(2)] == ["waiting"] * 2
    assert (Decision.objects.count(), Decision.objects.standing().count()) == (2, 0)
    assert labels_of(post) == {}


def test_undo_goes_back_one_step_and_only_for_its_author(post, moderator, colleague):
    escalation, removal = choose(post, moderator, "escalate"), choose(post, colleague, "other")
    for decision in (escalation, removal):
        with pytest.raises(Refused):
            undo(decision=decision, user=moderator)
    assert undo(decision=removal, user=colleague) == "escalated"
