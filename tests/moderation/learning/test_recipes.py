"""The papers' recipes, from the page and the command to a live post's score."""

import json
import subprocess
import sys

import pytest
from django.core.management import CommandError

from classifiers.recipes import RECIPES
from classifiers.text.normalize import fingerprints
from moderation.jobs import services as jobs
from moderation.jobs.models import Job
from moderation.learning import dataset
from moderation.learning.models import ModelVersion, Prediction
from moderation.learning.versions import classifier_of, live_version
from moderation.posts.models import Post
from moderation.posts.services import update_source
from tests import tiny
from tests.moderation.helpers import add_post, command, work
from tests.support import sample_rows

SEARCH = {"search_minutes": 0, "search_trials": 30}


@pytest.fixture
def feed(tmp_path):
    file = tmp_path / "posts.tsv"
    file.write_text("".join(f"{row['text']}\t{row['offensive']}\n" for row in sample_rows()))
    command("import_posts", file, "--source", "feed", "--columns", "text,offensive")


def choose(client, recipe, **settings):
    fields = {f"{recipe}-{name}": value for name, value in (SEARCH | settings).items()}
    return client.post("/model/recipes/", {"recipe": recipe, **fields}, follow=True)


def arrive(text, **fields):
    post = add_post(text, **fields)
    jobs.enqueue(Job.Kind.SCORE)
    work()
    return Prediction.objects.get(post=post)


@pytest.mark.parametrize(
    ("recipe", "shown"),
    [
        ("esotp", ["The networks and their stack", "BLSTM+CNN", "Trained on your posts"]),
        ("chba", ["Word vectors"]),
        ("svm", ["Features kept"]),
        ("isotropy", ["As the encoder gives them", "Made isotropic", "<circle"]),
        ("ialo", ["The search for settings", 'class="line"']),
    ],
)
def test_a_recipe_trains_goes_live_and_scores(feed, signed_in, admin, encoder, recipe, shown):
    settings = tiny.settings(RECIPES[recipe].members[recipe].model, encoder)
    settings |= {"search_trials": 2, "epochs": 1} if recipe == "ialo" else {}
    command("train", "--recipe", recipe, *(f"--set={k}={v}" for k, v in settings.items()))
    assert live_version().recipe == recipe
    assert set(arrive("اسكت يا حمار يا غبي").votes) == {recipe}
    page = signed_in(admin).get("/model/").text
    assert all(text in page for text in shown)


def test_the_page_offers_every_recipe_and_keeps_the_choice(feed, signed_in, admin):
    client = signed_in(admin)
    assert all(f'value="{name}"' in client.get("/model/recipes/").text for name in RECIPES)
    assert "Waiting for a worker" in choose(client, "lr", search_minutes=5, search_trials=2).text
    assert "only one runs at a time" in choose(client, "nb").text
    work()
    add_post("منشور جديد", split="train", labels={"offensive": "no"})
    client.post("/model/retrain/")
    work()
    chosen = ("lr", {"search_minutes": 5, "search_trials": 2})
    assert list(ModelVersion.objects.values_list("recipe", "settings")) == [chosen, chosen]
    page = client.get("/model/recipes/").text
    assert 'value="lr" checked' in page and 'name="lr-search_trials" value="2"' in page


@pytest.mark.parametrize(("recipe", "typed"), [("esotp", {"scale": 2}), ("mine", {})])
def test_the_page_refuses_a_bad_choice(feed, signed_in, admin, recipe, typed):
    assert "correct the settings" in choose(signed_in(admin), recipe, **typed).text
    assert not Job.objects.filter(kind="train")


def test_a_missing_encoder_fails_the_job_and_keeps_the_live_model(version, signed_in, admin):
    client = signed_in(admin)
    choose(client, "isotropy", encoder="/no/such/<b>folder", isotropic="on")
    work()
    page = client.get("/model/").text
    assert "Change the setting encoder" in page and "<b>folder" not in page
    assert 'value="/no/such/&lt;b&gt;folder"' in client.get("/model/recipes/").text
    assert live_version() == version


@pytest.mark.parametrize(
    ("setting", "cause"), [("cost", "NAME=VALUE"), ("cost=-1", "at least"), ("x=1", "no setting x")]
)
def test_the_command_refuses_a_bad_setting_before_it_stores_a_job(feed, setting, cause):
    with pytest.raises(CommandError, match=cause):
        command("train", "--recipe", "lr", "--set", setting)
    assert not Job.objects.filter(kind="train")


def test_no_held_out_text_reaches_the_weights_or_the_vectors(feed):
    held_out = add_post("زرافة طويلة", split="test")
    add_post("زرافه طويله", source="copies", split="train")
    add_post("فيل كبير", source="probe", use="test_only", split="train")
    add_post("نمر سريع", source="raw", use="auxiliary", split="train")
    texts = list(dataset.gather().unlabelled)
    outside = set(Post.objects.exclude(split="train").values_list("fingerprint", flat=True))
    assert "نمر سريع" in texts and "فيل كبير" not in texts
    assert held_out.fingerprint in outside and not outside & set(fingerprints(texts))

    command("train", "--recipe", "lr")
    classifier = classifier_of(live_version())
    tests = set(Post.objects.filter(split="test").values_list("fingerprint", flat=True))
    assert not outside & set(classifier.trained_on) and not tests & set(classifier.tuned_on)


def test_another_sources_dev_does_not_tune_our_model(feed):
    add_post(
        "نص من مصدر آخر", source="aux", use="auxiliary", split="dev", labels={"offensive": "no"}
    )
    assert (
        len(dataset.gather().dev.texts)
        == Post.objects.filter(source__name="feed", split="dev").count()
    )


def test_training_posts_that_join_a_small_dev_are_counted(version, signed_in, admin):
    output = command("train", "--recipe", "lr")
    live = live_version()
    moved = live.data["posts"] - len(classifier_of(live).trained_on)
    assert moved and f"so {moved} of those posts joined it" in output
    assert "Used for tuning instead" in signed_in(admin).get("/model/").text


def test_a_figure_on_the_posts_that_tuned_it_is_marked(feed):
    command("train", "--recipe", "lr")
    output = command("evaluate", "--source", "feed", "--split", "dev", "--json")
    found = json.loads(output)["tasks"]["offensive"]
    assert (found["trained_on"], found["tuned_on"]) == (0, found["n"])
    assert "was tuned on" in command("evaluate", "--source", "feed", "--split", "dev")


def test_the_fast_model_scores_a_source_while_it_only_helps_training(feed):
    command("train", "--recipe", "lr")
    prediction = arrive("نص مساعد", source="raw", use="auxiliary")
    assert set(prediction.votes) == {"fast"}
    update_source(source=prediction.post.source, use="own", reviewed=True)
    arrive("نص آخر")
    assert set(Prediction.objects.get(pk=prediction.pk).votes) == {"lr"}


def test_the_pages_load_no_models_libraries(home):
    code = (
        "import sys, django; django.setup(); import moderation.site.urls;"
        "from moderation.learning.forms import RECIPES, SettingsForm;"
        "[str(SettingsForm(None, name, {})) for name in RECIPES];"
        "print({'torch', 'transformers', 'gensim', 'sklearn'} & set(sys.modules))"
    )
    environment = home.environment | {"DJANGO_SETTINGS_MODULE": "moderation.site.settings"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment) == b"set()\n"
