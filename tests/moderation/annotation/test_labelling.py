from moderation.annotation import streams
from moderation.labels.models import Annotation
from moderation.posts.models import Post
from tests.moderation.helpers import add_post, choose, labels_of, on_desk, retrain


def test_a_correction_wins_and_the_history_stays(signed_in, annotator):
    post = add_post("نص", labels={"offensive": "no"})
    form = {
        "task-offensive": "yes",
        "task-hate": "yes",
        "task-hate_target": "gender",
        "task-vulgar": "",
    }
    page = signed_in(annotator).post(f"/label/{post.pk}/", form, follow=True).text
    assert labels_of(post) == {"offensive": "yes", "hate": "yes", "hate_target": "gender"}
    assert "Offensive: No" in page and "Vulgar: Unsure" in page


def test_a_contradiction_stays_on_the_screen(signed_in, annotator):
    form = {"task-offensive": "no", "task-hate": "yes"}
    page = signed_in(annotator).post(f"/label/{add_post('نص').pk}/", form).text
    assert "needs a yes" in page and 'name="task-hate" value="yes" checked' in page
    assert not Annotation.objects.exists()


def test_disputed_posts_are_those_the_model_contradicts(signed_in, annotator, version):
    wrong = add_post("اسكت يا حمار يا غبي", split="dev", labels={"offensive": "no"})
    right = add_post("انت حمار وغبي", split="dev", labels={"offensive": "yes"})
    retrain()
    client = signed_in(annotator)
    assert on_desk(client.get("/label/", follow=True))[0] == wrong
    client.post("/label/disputed/", {"post": wrong.pk, "task-offensive": "no"})
    assert not {wrong, right, *Post.objects.filter(split="test")} & set(streams.disputed())


def test_random_posts_are_blind_and_include_reviewed_ones(signed_in, annotator, moderator, version):
    post = add_post("اسكت يا حمار يا غبي")
    retrain()
    choose(post, moderator, "offensive")
    client = signed_in(annotator)
    desk = client.get("/label/random/")
    assert on_desk(desk) == [post]
    assert "likely" not in desk.text and " checked" not in desk.text and "Details" not in desk.text
    form = {"post": post.pk, "task-offensive": "yes"}
    assert "No unlabelled posts" in client.post("/label/random/", form, follow=True).text
    assert post.labels.get().representative and post.annotations.last().blind


def test_a_reload_keeps_the_post_and_a_skip_moves_on(signed_in, annotator):
    for number in range(20):
        add_post(f"نص {number}")
    client = signed_in(annotator)
    [(post, following)] = {tuple(on_desk(client.get("/label/random/"))) for _ in range(5)}
    after = client.post("/label/random/", {"post": post.pk, "choice": "skip"}, follow=True)
    assert on_desk(after)[0] == following and post not in on_desk(after)
