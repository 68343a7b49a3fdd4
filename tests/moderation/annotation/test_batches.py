import pytest

from moderation.accounts.services import create_user
from moderation.annotation import adjudication, answers, batches, quality
from moderation.annotation.models import Answer, Batch
from moderation.common.errors import Refused
from moderation.labels.models import Annotation, Dispute, GoldSet, Task
from moderation.labels.services import add_gold, import_labels
from moderation.posts.models import Lease, Post
from tests.moderation.helpers import add_post, command, flagged, labels_of, on_desk, retrain, work
from tests.support import PASSWORD

YES, NO, UNSURE = ({"offensive": value} for value in ("yes", "no", ""))


@pytest.fixture
def team():
    return [create_user(username=name, roles=["annotator"], password=PASSWORD) for name in "abc"]


def make(people, tasks=("offensive",), **options):
    options = {"name": "week", "picking": "random", "size": 50} | options
    batch = batches.create(people=people, tasks=Task.objects.filter(key__in=tasks), **options)
    batches.request_picking(batch)
    work()
    return Batch.objects.get(pk=batch.pk)


def say(batch, post, user, values, **more):
    item = batch.items.get(post=post)
    answers.give_in_batch(item_id=item.pk, user=user, values=values, **more)


def test_nobody_sees_a_label_before_giving_their_own(team, signed_in, moderator):
    post = add_post("نص", labels={"vulgar": "yes"})
    batch = make(team, overlap=2)
    say(batch, post, team[0], YES)
    assert labels_of(post) == {"vulgar": "yes"} and Annotation.objects.count() == 1
    client = signed_in(team[1])
    for path in ("/posts/", f"/posts/{post.pk}/", f"/label/{post.pk}/", "/label/"):
        assert 'tag">Vulgar: Yes' not in (text := client.get(path, follow=True).text)
        assert "<dt>Vulgar" not in text and " checked" not in text and "Vulgar: Yes\n" not in text
    assert not client.get("/posts/", {"label": "vulgar:yes"}).context["rows"]
    say(batch, post, team[1], YES)
    assert labels_of(post) == {"vulgar": "yes", **YES}
    assert "<dt>Offensive" in client.get(f"/posts/{post.pk}/").text


def test_a_post_is_dealt_to_as_many_as_its_overlap(team, signed_in):
    post, path = add_post("نص"), f"/label/batch/{(batch := make(team, overlap=2)).pk}/"
    pages = [signed_in(person).get(path) for person in team]
    assert list(map(on_desk, pages)) == [[post], [post], []] and "hold the rest" in pages[2].text
    Lease.objects.all().delete()
    for person in team[1:]:
        say(batch, post, person, NO)
    with pytest.raises(Refused, match="finished this post"):
        say(batch, post, team[0], NO)


def test_every_question_needs_a_consistent_answer_from_a_member(team):
    post = add_post("نص")
    batch = make(team[:2], tasks=["offensive", "hate_target"])
    hate = {"offensive": "yes", "hate": "yes"}
    for values in (YES, hate, hate | NO, {**YES, "hate": "no", "hate_target": "race"}):
        with pytest.raises(Refused):
            say(batch, post, team[0], values)
    with pytest.raises(Refused, match="no longer open"):
        say(batch, post, team[2], hate | {"hate_target": ""})
    say(batch, post, team[0], hate | {"hate_target": ""})
    assert labels_of(post) == hate


def test_suggestions_are_filled_in_and_recorded(team, signed_in):
    post = flagged("نص", split="train")
    batch = make(team, picking="informative", blind=False)
    assert 'value="yes" checked' in signed_in(team[0]).get(f"/label/batch/{batch.pk}/").text
    say(batch, post, team[0], YES)
    assert not Annotation.objects.get().blind and not post.labels.get().representative
    with pytest.raises(Refused, match="labelled blind"):
        make(team, name="gold", blind=False)


def test_an_answer_can_be_found_and_revised_and_its_history_stays(team, signed_in):
    post, other = add_post("مدرسة"), add_post("بيت")
    batch, client = make(team), signed_in(team[0])
    for each, values in ((post, UNSURE), (post, UNSURE), (other, NO)):
        say(batch, each, team[0], values, note="؟")
    for query in ({"q": "مدرسه"}, {"unsure": "on"}):
        [(answer, _named)] = client.get("/label/mine/", query).context["rows"]
    client.post(f"/label/mine/{answer.pk}/", {"task-offensive": "yes"})
    assert labels_of(post) == YES and not Dispute.objects.exists()
    assert len(client.get(f"/label/mine/{answer.pk}/").context["history"]) == 2
    assert signed_in(team[1]).get(f"/label/mine/{answer.pk}/").status_code == 404


def test_closing_releases_unfinished_answers(team):
    post = add_post("نص")
    say(batch := make(team, overlap=3), post, team[0], YES)
    batches.close(batch=batch)
    assert labels_of(post) == YES and not batches.open_to(team[1])


def test_a_disagreement_is_adjudicated_and_made_gold(team, adjudicator, signed_in):
    agreed, split = add_post("أول"), add_post("ثان")
    batch = make(team, overlap=3)
    for person, values in zip(team, (YES, YES, NO), strict=True):
        say(batch, agreed, person, NO)
        say(batch, split, person, values, note=f"note of {person}")
    assert batches.make_gold(batch=batch) == 1
    client = signed_in(adjudicator)
    page = client.get("/adjudicate/")
    assert on_desk(page) == [split] and "note of c" in page.text
    assert page.context["turns"][0]["rows"][0][1:] == (["Yes", "Yes", "No"], True)
    client.post("/adjudicate/", {"post": split.pk, "task-offensive": "no", "gold": "on"})
    assert (labels_of(split), Dispute.objects.count()) == (NO, 0)
    gold = GoldSet.objects.get()
    assert gold.is_fair and set(gold.labels.values_list("post", "value")) == {
        (agreed.pk, "no"),
        (split.pk, "no"),
    }


def test_labels_that_were_not_blind_cannot_become_gold(team, adjudicator):
    post = add_post("نص")
    for person, values in zip(team, (YES, NO), strict=False):
        answers.give(post_id=post.pk, user=person, values=values, picked="browsed", blind=False)
    assert Dispute.objects.get().post == post and labels_of(post) == {}
    with pytest.raises(Refused, match="blind"):
        adjudication.settle(post=post, user=adjudicator, values=YES, as_gold=True)


def test_check_posts_are_unseen_and_give_a_matrix_but_no_label(team, signed_in, admin):
    gold = add_post("ذهب", source="golden", split="test", use="auxiliary")
    add_gold(source=gold.source, labels={gold.pk: YES})
    add_post("نص")
    batch = make(team, check_set=GoldSet.objects.get())
    page = signed_in(team[0]).get(f"/label/batch/{batch.pk}/")
    assert gold in on_desk(page) and "golden" not in page.text
    for person, values in zip(team, (YES, NO), strict=False):
        say(batch, gold, person, values)
    people = signed_in(admin).get(f"/batches/{batch.pk}/").context["quality"].people
    matrices = [list(person.checks.values()) for person in people]
    assert (
        matrices == [[[[0, 0], [0, 1]]], [[[0, 0], [1, 0]]], []] and not gold.annotations.exists()
    )


def test_agreement_progress_and_setting_someone_aside(team, signed_in, admin):
    posts = [add_post(f"نص {n}") for n in range(5)]
    batch = make(team, overlap=3)
    said = [(YES, YES, NO), (NO, NO, YES), (NO, NO, UNSURE), (YES, NO, NO)]
    for post, row in zip(posts, said, strict=False):
        for person, values in zip(team, row, strict=True):
            say(batch, post, person, values)
    done = quality.progress(batch)
    assert done == quality.Progress(posts=5, finished=4, answers_left=3, disputed=3)
    found = quality.quality(batch, done)
    assert [pair[2:] for pair in found.agreement[0].pairs] == [(0.5, 4), (-0.8, 3), (-0.5, 3)]
    assert found.seconds_left > 0

    client = signed_in(admin)
    client.post(f"/labellers/{team[2].pk}/", {"aside": ""})
    work()
    assert [labels_of(post) for post in posts[:4]] == [YES, NO, NO, {}]
    assert quality.progress(batch).disputed == 1
    assert quality.quality(batch, done).agreement[0].alpha == pytest.approx(8 / 15)
    client.post(f"/labellers/{team[2].pk}/")
    work()
    assert labels_of(posts[3]) == NO and Answer.objects.count() == 12


def test_a_batch_that_finds_nothing_says_so(team, signed_in, admin):
    form = {"name": "x", "picking": "random", "size": 5, "overlap": 1, "blind": "on", "q": "غائب"}
    client = signed_in(admin)
    path = client.post("/batches/new/", form | {"tasks": "hate", "people": team[0].pk}).url
    work()
    assert "No post fits" in client.get(path).text
    client.post(f"{path}close/")
    assert not Batch.objects.exists()


def test_informative_and_suspect_posts_with_a_real_model(team, version):
    texts = ["اسكت يا حمار يا غبي", "يا غبي يا تافه يا حمار", "صباح الخير يا أصدقاء"]
    borderline = "هذا كلام سخيف عن مباراة أمس بين الفريقين في الملعب"
    for text in [*texts, borderline, borderline, f"{borderline} الكبير"]:
        add_post(text, split="train")
    add_post(borderline[4:], split="test")
    insults = Post.objects.filter(split="train", labels__task="offensive", labels__value="yes")
    flipped = insults.order_by("-prediction__top_score").first()
    import_labels(labels={flipped.pk: NO | {"hate": "no"}})
    retrain()
    picked = [item.post for item in make(team, picking="informative").items.order_by("position")]
    assert len(picked) == 4 and picked[0].text.startswith(borderline) and picked[0].split == "train"
    number = command("add_batch", "wrong", "--people=a", "--picking=suspect", "--tasks=offensive")
    suspects = Batch.objects.get(pk=number).items.order_by("position")[:15]
    assert flipped in [item.post for item in suspects]


def test_an_admins_task_is_trained_scored_and_routed(signed_in, admin, version):
    client = signed_in(admin)
    form = {"names_en": "Text", "names_ar": "الموضوع", "classes": "Sport | رياضة\nطبخ|Food\n"}
    client.post("/tasks/", form)
    assert "is in use" in client.post("/tasks/", form).text
    assert Task.objects.get(key="text_2").spec.classes == ("sport", "food")
    for number in range(40):
        word, value = [("مباراة الفريق", "sport"), ("طبخة الأرز", "food")][number % 2]
        split = "test" if number < 4 else "train"
        post = add_post(f"{word} {number + 100}", split=split, labels={"text_2": value})
        add_gold(source=post.source, labels={post.pk: {"text_2": value}} if number < 4 else {})
    retrain()
    assert 'value="text_2:sport"' in client.get("/policy/").text
    gold = GoldSet.objects.get(name="feed")
    assert gold.evaluation_set.get().report["confusion"] == [[2, 0], [0, 2]]
