import json

import pytest
from django.core.management import CommandError

from moderation.jobs import services as jobs
from moderation.jobs.models import Job
from moderation.labels.models import GoldCorrection, GoldLabel
from moderation.learning.models import Evaluation, Prediction
from moderation.learning.versions import live_version
from moderation.posts.models import Post, Source
from moderation.review.models import QueueItem
from tests.moderation.helpers import add_post, command, retrain, work


def result_of(version, task="offensive"):
    return version.evaluations.get(task=task)


def evaluated(*arguments):
    output = command("evaluate", "--source", "feed", "--json", *arguments)
    return json.loads(output)["tasks"]["offensive"]


def test_the_page_and_the_command_give_the_same_figures(first, signed_in, moderator):
    page = signed_in(moderator).get(f"/evaluations/{result_of(first).pk}/")
    figures = evaluated()["figures"]
    assert len(figures) == 8 and page.text.count("<svg") == 3
    assert all(f"<b>{100 * own['value']:.1f}</b>" in page.text for own in figures.values())
    assert [row["name"] for row in page.context["sources"]] == ["feed"]


def test_every_task_has_a_page_even_from_before_breakdowns(version, signed_in, moderator):
    Evaluation.objects.update(breakdown={})
    pages = [
        signed_in(moderator).get(f"/evaluations/{e.pk}/").text for e in Evaluation.objects.all()
    ]
    assert all("By source" in page for page in pages) and any("By class" in page for page in pages)


def test_a_gold_label_is_corrected_from_its_cell(first, signed_in, annotator, admin, tmp_path):
    result = result_of(first)
    hateful = set(GoldLabel.objects.filter(task="hate", value="yes").values_list("post", flat=True))
    post = next(post for post, _ in result.cells[1][1] if post in hateful)
    url = f"/evaluations/{result.pk}/1/1/{post}/"
    assert "cannot take" in signed_in(annotator).post(url, {"value": "x"}, follow=True).text
    page = signed_in(annotator).post(url, {"value": "no"}, follow=True).text
    assert "Gold was corrected since" in page
    audit = GoldCorrection.objects.values_list("task", "was", "value", "user")
    assert set(audit) == {(task, "yes", "no", annotator.pk) for task in ("offensive", "hate")}
    assert "has changed since this was measured" in signed_in(admin).get("/model/").text

    columns = "--columns=text,offensive,hate"
    command("import_posts", tmp_path / "test.tsv", "--source=feed", "--split=test", columns)
    assert set(GoldLabel.objects.filter(post=post).values_list("value", flat=True)) == {"no"}
    signed_in(admin).post(f"/model/{first.pk}/measure/")
    work()
    assert post in dict(result_of(first).cells[0][1]) and result_of(first).is_current


def test_two_versions_side_by_side(first, signed_in, moderator):
    command("train", "--recipe=nb", "--promote")
    before, after, client = result_of(first), result_of(live_version()), signed_in(moderator)
    right = [{post for i in (0, 1) for post, _ in e.cells[i][i]} for e in (before, after)]
    assert right[0] != right[1]
    for show, expected in (("fixed", right[1] - right[0]), ("broken", right[0] - right[1])):
        page = client.get(f"/evaluations/{after.pk}/beside/{before.pk}/?show={show}")
        assert {row["post"].pk for row in page.context["rows"]} == expected
    other_task = result_of(first, "hate")
    assert client.get(f"/evaluations/{after.pk}/beside/{other_task.pk}/").status_code == 404
    assert "Across versions" in client.get("/model/").text
    assert evaluated("--model", first.pk)["confusion"] == before.report["confusion"]


def test_the_model_card_keeps_names_as_text(first, signed_in, moderator):
    Source.objects.update(name="a|b <i>[x](y)\n# z")
    retrain()
    response = signed_in(moderator).get(f"/model/{live_version().pk}/card/")
    assert r"| a\|b \<i\>\[x\](y) # z | " in response.text
    assert f"{100 * result_of(live_version()).report['macro_f1']:.1f} (" in response.text
    assert response["Content-Disposition"].startswith("attachment")


def test_the_slider_counts_dev_posts_and_flags_a_day(first, signed_in, moderator):
    page = signed_in(moderator).get(f"/model/{first.pk}/thresholds/offensive/?at=70")
    flagged = Post.objects.filter(prediction__scores__offensive__gte=0.7)
    confusion = page.context["tried"].confusion
    assert sum(map(sum, confusion)) == Post.objects.filter(split="dev").count()
    assert confusion[0][1] + confusion[1][1] == flagged.filter(split="dev").count()
    assert page.context["a_day"] == pytest.approx(flagged.count() / 7)
    assert "Flag live posts" not in page.text


def test_the_slider_reaches_a_precision_with_the_most_recall(first, signed_in, admin):
    def tried(**query):
        return signed_in(admin).get(f"/model/{first.pk}/thresholds/offensive/", query)

    found = tried(precision=90).context["tried"]
    below = tried(at=found.percent - 1).context["tried"]
    assert below.figures["precision"].value < 0.9 <= found.figures["precision"].value
    assert all('role="alert"' in tried(**bad).text for bad in ({"at": 0}, {"precision": "nan"}))
    Post.objects.filter(split="dev").delete()
    retrain()
    page = signed_in(admin).get(f"/model/{live_version().pk}/thresholds/offensive/")
    assert "No development posts" in page.text


def test_an_admins_threshold_flags_live_posts_until_it_is_reset(first, signed_in, admin):
    def flagged():
        return Prediction.objects.filter(flags__offensive=True).count()

    before = flagged()
    signed_in(admin).post(f"/model/{first.pk}/thresholds/offensive/save/", {"at": 2})
    work()
    retrain()
    assert flagged() == Prediction.objects.filter(scores__offensive__gte=0.02).count() > before
    assert "An admin has set" in signed_in(admin).get("/model/").text
    command("threshold", "offensive", "--reset")
    assert flagged() == before
    with pytest.raises(CommandError, match="is a share"):
        command("threshold", "offensive", "--precision=95")


def test_the_desk_marks_the_words_and_queues_what_it_cannot_judge(first, signed_in, moderator):
    insult, latin = add_post("<b>أنت</b> غ.ب.ي يا حمار يا تافه"), add_post("enta 7mar")
    jobs.enqueue(Job.Kind.SCORE)
    work()
    client = signed_in(moderator)
    page = client.get(f"/posts/{insult.pk}/").text
    assert "<mark>غ.ب.ي</mark>" in page and "<b>أنت" not in page
    assert QueueItem.objects.get(post=latin).causes == {"unjudged": True}
    assert "cannot judge this post" in client.get(f"/review/{latin.pk}/").text
    for asked, listed in (("cannot_judge", True), ("no", False)):
        rows = client.get("/posts/", {"flagged": asked}).context["rows"]
        assert (latin in [row[0] for row in rows]) == listed


def test_score_explains_when_asked(first, tmp_path):
    (file := tmp_path / "posts.txt").write_text(text := "والله أنت غبي")
    start, end, _ = json.loads(command("score", file, "--explain"))["spans"]["offensive"][0]
    assert text[start:end] == "غبي"
