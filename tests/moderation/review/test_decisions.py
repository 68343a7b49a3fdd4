import pytest

from moderation.common.errors import Refused
from moderation.review.decisions import undo
from moderation.review.models import Decision, QueueItem
from tests.moderation.helpers import add_post, choose, flagged, give_scores, labels_of, state_of


@pytest.fixture
def post():
    return flagged("نص")


@pytest.mark.parametrize(
    ("choice", "state", "labels"),
    [
        ("keep", "kept", {}),
        ("wrong", "kept", {"offensive": "no", "hate": "no"}),
        ("offensive", "removed", {"offensive": "yes"}),
        ("hate", "removed", {"offensive": "yes", "hate": "yes"}),
        ("threat", "removed", {"violent": "yes"}),
        ("spam", "removed", {}),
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
    assert state_of(post) == ("removed", "remove")
    for _ in range(2):
        undo(decision=decision, user=moderator)
    assert state_of(post) == ("waiting", "publish")
    assert (Decision.objects.count(), Decision.objects.standing().count()) == (2, 0)
    assert labels_of(post) == {}


def test_undo_goes_back_one_step_and_only_for_its_author(post, moderator, lead):
    escalation, removal = choose(post, moderator, "escalate"), choose(post, lead, "other")
    for decision in (escalation, removal):
        with pytest.raises(Refused):
            undo(decision=decision, user=moderator)
    undo(decision=removal, user=lead)
    assert state_of(post) == ("escalated", "publish")


def test_only_a_lead_decides_what_is_escalated(post, moderator, colleague, lead):
    choose(post, moderator, "escalate")
    for user, choice in ((colleague, "keep"), (lead, "escalate")):
        with pytest.raises(Refused):
            choose(post, user, choice)


def test_undoing_on_a_browsed_post_does_not_queue_it(moderator):
    post = add_post("نص")
    undo(decision=choose(post, moderator, "spam"), user=moderator)
    assert state_of(post) == (None, "publish")


def test_harmless_denies_every_flag_that_was_shown(signed_in, moderator):
    post, client = give_scores(add_post("نص"), violent=0.6, vulgar=0.1), signed_in(moderator)
    shown = client.get("/review/").context["turns"][0]["shown"]
    client.post("/review/", {"shown": shown, "choice": "wrong"})
    assert labels_of(post) == {"offensive": "no", "hate": "no", "violent": "no"}
