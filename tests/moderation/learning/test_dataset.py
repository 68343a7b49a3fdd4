import pytest
from django.core.management import CommandError

from classifiers.data import Task
from classifiers.text.normalize import fingerprints
from moderation.jobs.models import Job
from moderation.labels.models import Annotation, Label
from moderation.learning.dataset import gather
from moderation.learning.models import ModelVersion
from moderation.learning.versions import classifier_of, live_version
from moderation.posts.models import Post, Source
from tests.moderation.helpers import add_post, choose, command, retrain
from tests.support import SAMPLE, sample_rows

YES = {"offensive": "yes"}


@pytest.fixture
def feed():
    command("import_posts", SAMPLE, "--source", "feed")


@pytest.mark.parametrize("labels", [None, YES], ids=["no labels", "one class"])
def test_too_few_labels_are_refused_and_nothing_changes(signed_in, admin, tmp_path, labels):
    for row in sample_rows()[:30]:
        add_post(row["text"], split="train", labels=labels)
    cause = "Offensive: No 0 · Yes 30" if labels else "no labelled posts"
    with pytest.raises(CommandError, match=cause):
        retrain()
    assert cause in signed_in(admin).post("/model/retrain/", follow=True).text
    assert not (Job.objects.exists() or ModelVersion.objects.exists())
    assert not (tmp_path / "models").exists()


def test_no_held_out_post_or_duplicate_of_one_reaches_the_model(feed):
    held_out = Post.objects.exclude(split="train")
    for split in ("dev", "test"):
        text = held_out.filter(split=split).first().text
        add_post(f"@someone {text}..", source="other", split="train", labels=YES)
    add_post("نص للاختبار فقط", source="suite", use="test_only", labels=YES)
    retrain()
    version = live_version()
    forbidden = set(fingerprints(list(held_out.values_list("text", flat=True))))
    assert not forbidden & set(classifier_of(version).trained_on.tolist())
    assert (version.data["left_out"], list(version.data["sources"])) == (2, ["feed"])


def test_reviewed_posts_train_but_do_not_tune(feed, moderator):
    post = add_post("منشور جديد مسيء", split="train")
    choose(post, moderator, "offensive")
    data = gather()
    assert data.dataset.texts[-1] == post.text
    assert data.tune_on[Task("offensive")].tolist() == [True] * (len(data.dataset.texts) - 1) + [
        False
    ]


def test_reviewed_posts_tune_as_a_last_resort_and_the_page_says_so(signed_in, moderator):
    for row in sample_rows()[:60]:
        choice = "offensive" if row["offensive"] == "yes" else "wrong"
        choose(add_post(row["text"], split="train"), moderator, choice)
    retrain()
    assert "so it is biased" in signed_in(moderator).get("/model/").text


def test_own_sources_tune_unless_another_target_is_named():
    for row in sample_rows()[:300]:
        name, use = ("own", "own") if int(row["id"]) <= 100 else ("extra", "auxiliary")
        add_post(
            row["text"], source=name, use=use, split="train", labels={"offensive": row["offensive"]}
        )
    targets = [None, Source.objects.get(name="extra")]
    assert [gather(target=t).tune_on[Task("offensive")].sum() for t in targets] == [100, 200]


@pytest.mark.parametrize(
    ("target", "cause"), [("nope", "no source named"), ("suite", "only for testing")]
)
def test_a_bad_target_is_refused(feed, target, cause):
    add_post("نص", source="suite", use="test_only")
    with pytest.raises(CommandError, match=cause):
        command("train", "--target", target)


def test_the_models_own_output_never_becomes_a_label(version):
    before = Annotation.objects.count(), Label.objects.count()
    post = add_post("اسكت يا حمار يا غبي")
    retrain()
    assert post.prediction.flagged
    assert (Annotation.objects.count(), Label.objects.count()) == before
