import json
import re

import pytest
from django.core.management import CommandError

from classifiers.recipes import RECIPES
from moderation.jobs.models import Job
from moderation.labels.services import annotate
from moderation.learning.models import Prediction
from moderation.learning.versions import live_version
from moderation.posts.models import Post
from tests.moderation.helpers import command, retrain, work
from tests.support import sample_rows


def evaluate(*arguments):
    return json.loads(command("evaluate", "--json", *arguments))["tasks"]["offensive"]


def scored_by():
    return set(Prediction.objects.values_list("version", flat=True))


def test_the_retrain_button_trains_the_ensemble_once_and_rescores(signed_in, admin, version):
    client = signed_in(admin)
    client.post("/model/retrain/")
    assert "Waiting for a worker" in client.post("/model/retrain/", follow=True).text
    assert Job.objects.active().count() == 1
    work()
    new = live_version()
    assert (new.pk, new.created_by, scored_by()) == (version.pk + 1, admin, {new.pk})
    assert (new.recipe, new.data_fingerprint) == ("ensemble", version.data_fingerprint)
    assert set(new.contributions) == set(RECIPES["ensemble"].members)
    assert "What each member adds" in client.get("/model/").text
    assert "bilstm" in client.get(f"/jobs/{Job.objects.filter(kind='train').last().pk}/").text


def test_an_earlier_version_can_be_made_live(signed_in, admin, version):
    retrain("--seed", "1")
    signed_in(admin).post(f"/model/{version.pk}/promote/")
    work()
    assert (live_version(), scored_by()) == (version, {version.pk})


def test_a_damaged_version_cannot(signed_in, admin, version):
    retrain()
    (version.path / "arrays.safetensors").write_bytes(b"")
    assert "damaged" in signed_in(admin).post(f"/model/{version.pk}/promote/", follow=True).text
    assert live_version() != version


def test_each_cell_opens_exactly_its_posts(signed_in, moderator, version):
    client = signed_in(moderator)
    cells = re.findall(r'href="(/evaluations/[\d/]+)"', client.get("/model/").text)[:4]
    confusion = evaluate("--source", "sample")["confusion"]
    for url, (truth, verdict) in zip(cells, [(0, 0), (0, 1), (1, 0), (1, 1)], strict=True):
        expected = Post.objects.filter(
            gold_labels__task="offensive",
            gold_labels__value=["no", "yes"][truth],
            prediction__flags__offensive=bool(verdict),
        )
        assert {post for post, *_ in client.get(url).context["rows"]} == set(expected)
        assert expected.count() == confusion[truth][verdict]
    assert client.get(cells[0].removesuffix("0/") + "2/").status_code == 404


def test_daily_corrections_do_not_move_gold(annotator, version):
    before = evaluate("--source", "sample")
    for post in Post.objects.filter(split="test"):
        answers = {"offensive": "yes"}
        annotate(post=post, user=annotator, basis="annotator", answers=answers, picked="browsed")
    assert evaluate("--source", "sample") == before


def test_a_figure_on_training_posts_is_marked(version):
    assert evaluate("--source", "sample")["trained_on"] == 0
    assert "flatters" in command("evaluate", "--source", "sample", "--split", "train")


def test_a_later_gold_set_is_measured_and_marked_too(signed_in, admin, version, tmp_path):
    file = tmp_path / "gold.csv"
    trained = Post.objects.filter(split="train").first().text
    file.write_text(f'text,offensive\n"{trained}",yes\nنص جديد,no\n')
    command("import_posts", file, "--source", "check", "--split", "test")
    assert "It trained on 1 of them" in signed_in(admin).get("/model/").text


def test_an_untrained_task_says_so(signed_in, admin, tmp_path):
    file = tmp_path / "posts.tsv"
    file.write_text("".join(f"{row['text']}\t{row['offensive']}\n" for row in sample_rows()))
    command("import_posts", file, "--source", "feed", "--columns", "text,offensive")
    assert "hate: not trained" in retrain()
    assert signed_in(admin).get("/model/").text.count("Not trained") == 4


def test_evaluate_needs_a_model():
    with pytest.raises(CommandError, match="no model yet"):
        command("evaluate", "--source", "sample")


def test_score_prints_a_line_a_post_and_stores_nothing(version, tmp_path):
    file = tmp_path / "posts.csv"
    file.write_text("id,text,offensive\n007,اسكت يا حمار يا غبي,what\n8,,\n9,صباح الخير,\n")
    lines = [json.loads(line) for line in command("score", file).splitlines()]
    found = [(line["id"], line["flags"]["offensive"]) for line in lines]
    assert found == [("007", True), ("8", False), ("9", False)]
    assert Post.objects.count() == 600
