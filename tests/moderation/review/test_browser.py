import pytest

from moderation.posts.models import Post
from tests.moderation.helpers import add_post, choose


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
    with django_assert_max_num_queries(12):
        first = found(flagged="yes", order="score")
    both = first + found(flagged="yes", order="score", page=2)
    flagged = Post.objects.filter(prediction__flagged=True)
    assert both == list(flagged.order_by("-prediction__top_score", "-pk")[:100])
