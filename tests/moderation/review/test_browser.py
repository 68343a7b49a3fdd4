from uuid import uuid4

import pytest
from django.db import connection

from moderation.posts import search
from moderation.posts.models import Post
from moderation.posts.services import Incoming, receive
from moderation.review.models import Decision
from tests.moderation.helpers import add_post, choose, labels_of, state_of


@pytest.fixture
def found(signed_in, annotator):
    client = signed_in(annotator)
    return lambda **query: [row[0] for row in client.get("/posts/", query).context["rows"]]


def test_search_ignores_spelling_and_order(found):
    post = add_post("إلى المَدرسةِ يا @someone")
    add_post("الى البيت")
    assert found(q="مدرسه الي") == found(q="@someone") == [post]
    assert found(q="%") == []


def test_filters(found, moderator):
    first = add_post("أول", source="a", split="dev", labels={"offensive": "no", "hate": "no"})
    second, third = add_post("ثان", split="train"), add_post("ثالث", split="train")
    choose(second, moderator, "offensive")
    assert found(source=first.source_id) == found(split="dev") == [first]
    assert found(label="offensive:yes") == found(state="removed") == [second]
    assert found(label="none") == [third]
    assert found(source="x") == []


def test_pages_of_flagged_posts_by_score(found, version, django_assert_max_num_queries):
    with django_assert_max_num_queries(14):
        first = found(flagged="yes", order="score")
    both = first + found(flagged="yes", order="score", page=2)
    flagged = Post.objects.filter(prediction__flagged=True)
    assert both == list(flagged.order_by("-prediction__top_score", "-pk")[:100])


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("مدرسة", "ذهبت وبالمدرسة بقيت"),
        ("المدرسة", "للمدرسة باب"),
        ("لعنة", "عليه اللعنة"),
        ("معلم", "المعلمون هنا"),
        ("🐕", "يا 🐕🐕!"),
        ("HELLO", "hello, world"),
        ("'مدرسة\" OR (*", "مدرسة or"),
        ("اب" * 100, "قال " + "اب" * 3000),
    ],
)
def test_search_knows_prefixes_endings_and_odd_words(found, typed, text):
    add_post("شيء آخر من البيت")
    post = add_post(text)
    assert found(q=typed) == [post]


@pytest.mark.parametrize("typed", ["مدرسة", "المدرسة", "باب مدرسة", "اب" * 100])
def test_a_common_word_finds_the_same_posts_without_the_index(db, typed):
    source = add_post("بابمدرسة فيها الحروف وحدها ق" + "اب" * 100).source
    texts = [f"للمدرسة باب {n} و" + "اب" * 200 for n in range(500)]
    posts = receive(source=source, posts=[Incoming(text, text[:20]) for text in texts])
    ways = [Post.objects.filter(search.matching(typed, among_few=few)) for few in (False, True)]
    assert [{post.pk for post in way} for way in ways] == [{each.post_id for each in posts}] * 2
    assert ("strpos" in str(ways[0].query)) == (connection.vendor == "postgresql")


def test_search_uses_the_full_text_index_and_forgets_erased_posts(found):
    add_post("مدرسة").delete()
    post = add_post("مدرسة كبيرة")
    assert found(q="مدرسة") == [post]
    if connection.vendor == "postgresql":
        connection.cursor().execute(
            "SET LOCAL enable_seqscan = off; SET LOCAL enable_indexscan = off"
        )
    assert "posts_search" in Post.objects.filter(search.matching("مدرسة")).explain()


def test_a_bulk_decision_spares_decided_posts_and_has_one_undo(signed_in, moderator, colleague):
    posts = [add_post(text) for text in ("أول", "أوّل", "ثان", "ثالث")]
    choose(posts[3], colleague, "keep")
    client = signed_in(moderator)
    form = {"post": [post.pk for post in posts], "choice": "offensive", "token": uuid4()}
    page = [client.post("/posts/decide/", form, follow=True) for _ in range(2)][-1]
    assert [state_of(post)[0] for post in posts] == ["removed"] * 3 + ["kept"]
    assert [bool(labels_of(post)) for post in posts] == [True, False, True, False]
    client.post(f"/decisions/{page.context['last'].pk}/undo/")
    assert [decision.user for decision in Decision.objects.standing()] == [colleague]
