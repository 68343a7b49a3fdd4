import pytest

from moderation.common.errors import Refused
from moderation.labels.models import Annotation, Task
from moderation.labels.resolution import Answer, resolve
from moderation.labels.services import annotate, import_labels, retract
from tests.moderation.helpers import add_post, labels_of

BASES = {"i": "imported", "m": "moderator", "a": "annotator", "j": "adjudicator"}


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ("i0:no i0:yes", "yes"),
        ("m1:yes i0:no", "yes"),
        ("m1:yes m2:no", "no"),
        ("a1:no m2:yes i0:yes", "no"),
        ("a1:yes a2:yes a3:no", "yes"),
        ("a1:yes a2:no m3:yes i0:yes", None),
        ("a1:yes a1:yes a1:no", "no"),
        ("a1:yes a2:", "yes"),
        ("a1:yes a1: i0:no", "no"),
        ("a1:", None),
        ("j1:no a1:yes a2:yes", "no"),
    ],
)
def test_precedence(answers, expected):
    """An answer is its basis, its person and its value; an empty value is "unsure"."""
    given = [Answer("offensive", a[3:], BASES[a[0]], int(a[1]), "flagged") for a in answers.split()]
    label = resolve(given, list(Task.objects.all())).get("offensive")
    assert (label and label.value) == expected


@pytest.mark.parametrize(
    ("given", "resolved"),
    [
        ({"hate": "yes"}, {"hate": "yes", "offensive": "yes"}),
        ({"hate": "yes", "offensive": "no"}, {"hate": "yes", "offensive": "yes"}),
        ({"offensive": "no"}, {"offensive": "no"}),
        ({"hate": "no", "hate_target": "gender"}, {"hate": "no"}),
    ],
)
def test_hate_implies_offensive_and_unknown_stays_unknown(given, resolved):
    assert labels_of(add_post("نص", labels=given)) == resolved


def test_a_retraction_is_a_row_and_restores_the_label(annotator):
    post = add_post("نص", labels={"offensive": "no"})
    rows = annotate(
        post=post, user=annotator, basis="annotator", answers={"offensive": "yes"}, picked="browsed"
    )
    assert labels_of(post) == {"offensive": "yes"}
    retract(annotations=rows, user=annotator)
    assert (labels_of(post), Annotation.objects.count()) == ({"offensive": "no"}, 3)


def test_importing_again_adds_only_changed_labels():
    post = add_post("نص", labels={"offensive": "no", "hate": "no"})
    assert import_labels(labels={post.pk: {"offensive": "yes", "hate": "no"}}) == 1
    assert labels_of(post) == {"offensive": "yes", "hate": "no"}


@pytest.mark.parametrize(
    "answers",
    [
        {},
        {"offensive": "maybe"},
        {"spam": "yes"},
        {"offensive": "no", "hate": "yes"},
        {"hate": "no", "hate_target": "race"},
    ],
)
def test_impossible_answers_are_refused(annotator, answers):
    with pytest.raises(Refused):
        annotate(
            post=add_post("نص"), user=annotator, basis="annotator", answers=answers, picked="random"
        )
    assert not Annotation.objects.exists()
