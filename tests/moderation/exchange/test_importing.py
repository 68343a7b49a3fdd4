import json
import os
from contextlib import nullcontext

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from moderation.exchange.uploads import discard_abandoned
from moderation.jobs.models import Job
from moderation.labels.models import Annotation, GoldSet
from moderation.posts.models import Post, Source
from moderation.review.models import QueueItem
from tests.moderation.helpers import choose, command, labels_of, work


def upload(client, content, **fields):
    file = SimpleUploadedFile("posts.csv", content.encode())
    return client.post("/sources/import/", {"upload": file, "source": "feed", **fields}).url


def confirm(client, preview, **answers):
    work()
    return client.post(preview, {"import": "", **answers})


def test_importing_again_adds_nothing_though_equal_posts_stay_separate(tmp_path):
    file = tmp_path / "posts.csv"
    file.write_text("text,offensive\nشكرا لكم,no\nشكرا لكم,no\n,no\n")
    output = command("import_posts", file, "--source", "feed")
    assert "2 posts added" in output and "no text: 1" in output
    file.write_text("text;offensive\nشكرا  لكم ;0\nشكرا لكم;0\n", encoding="utf-16")
    assert "0 posts added, 0 edited, 2 there already" in command(
        "import_posts", file, "--source", "feed"
    )
    assert (Post.objects.count(), Annotation.objects.count()) == (2, 2)


def test_a_labelled_test_split_is_a_gold_set_and_follows_its_file(tmp_path):
    file = tmp_path / "posts.csv"
    for label in ("no", "yes"):
        file.write_text(f"id,text,offensive\n1,أول,{label}\n2,ثان,\n")
        command("import_posts", file, "--source", "feed", "--split", "test")
    gold = GoldSet.objects.get()
    assert (gold.revision, list(gold.labels.values_list("value", flat=True))) == (2, ["yes"])


@pytest.mark.parametrize(
    "content", [None, "text,offensive\n" + "نص,no\n" * 2000 + "نص,maybe\n"], ids=["missing", "bad"]
)
def test_an_unreadable_file_changes_nothing(tmp_path, content):
    file = tmp_path / "posts.csv"
    if content:
        file.write_text(content)
    with pytest.raises(CommandError, match="line 2002" if content else "No such file"):
        command("import_posts", file, "--source", "feed")
    assert not (Source.objects.exists() or Job.objects.exists())


def test_an_upload_is_imported_scored_and_queued(signed_in, admin, version, tmp_path):
    client = signed_in(admin)
    preview = upload(client, "text\nاسكت يا حمار يا غبي\nصباح الخير\n", reviewed="on")
    page = client.get(preview).text
    assert "Waiting for a worker" in page and "No worker is running" in page
    job_page = confirm(client, preview).url
    work()
    assert "<dt>Posts added</dt><dd>2</dd>" in client.get(job_page).text
    assert QueueItem.objects.filter(post__source__name="feed").count() == 1
    assert not any((tmp_path / "uploads").iterdir())


def test_a_bad_upload_is_explained_in_its_owners_language(signed_in, admin):
    client = signed_in(admin)
    client.cookies["django_language"] = "ar"
    job_page = upload(client, 'text,offensive\nنص,no\n"ربما,no\n')
    work()
    assert "posts.csv، السطر 3" in client.get(job_page).text
    assert not Source.objects.exists()


def test_only_a_cancelled_uploads_file_is_discarded(signed_in, admin, tmp_path):
    client = signed_in(admin)
    client.post(upload(client, "text\nأول\n").replace("sources/import", "jobs") + "cancel/")
    upload(client, "text\nثان\n")
    for path in (tmp_path / "uploads").iterdir():
        os.utime(path, (0, 0))
    discard_abandoned()
    assert [path.read_text() for path in (tmp_path / "uploads").iterdir()] == ["text\nثان\n"]


def test_an_oversized_upload_is_refused_unread(signed_in, admin):
    response = signed_in(admin).post("/sources/import/", CONTENT_LENGTH=str(2**30))
    assert (response.status_code, response.text) == (
        413,
        "The file is larger than 256 MB. Split it.",
    )


@pytest.mark.parametrize(
    ("rows", "options", "is_edit"),
    [
        ("1,صباح الخير لكم\n2,مساء النور لكم\n3,ليلة سعيدة لكم\n", [], True),
        ("1,كلام آخر\n", [], True),
        ("1,كلام آخر\n", ["--split", "test"], False),
        ("1,كلام آخر\n2,خبر جديد\n3,رأي مختلف\n", [], False),
    ],
)
def test_a_file_that_reuses_ids_is_not_taken_for_edits(tmp_path, rows, options, is_edit):
    file = tmp_path / "posts.csv"
    file.write_text("id,text\n1,صباح الخير\n2,مساء النور\n3,ليلة سعيدة\n")
    command("import_posts", file, "--source", "feed", "--split", "train")
    file.write_text("id,text\n" + rows)
    with (
        nullcontext()
        if is_edit
        else pytest.raises(CommandError, match="line 2: The id “1” belongs")
    ):
        command("import_posts", file, "--source", "feed", *options)
    assert Post.objects.filter(revision=2).exists() == is_edit


def test_the_preview_asks_what_it_cannot_know(signed_in, admin):
    client = signed_in(admin)
    preview = upload(client, "words;kind\nأول;rude\nثان;no\nثالث;odd\nرابع;no;x\n")
    assert set(confirm(client, preview).context["form"].errors) == {"column-0", "column-1"}
    assert client.get(preview).context["form"]["header"].value()
    answers = {"header": "on", "column-0": "text", "column-1": "offensive"}
    form = confirm(client, preview, **answers).context["form"]
    assert [(value, field.value()) for value, _n, field in form.questions[0][2]] == [
        ("no", "offensive=no"),
        ("rude", ""),
        ("odd", ""),
    ]
    assert not Post.objects.exists()
    answers |= {"value-1-offensive-1": "hate=no,offensive=yes", "value-1-offensive-2": "reject"}
    job = confirm(client, preview, **answers).url.split("/")[2]
    work()
    assert [labels_of(post) for post in Post.objects.order_by("pk")] == [
        {"offensive": "yes", "hate": "no"},
        {"offensive": "no"},
    ]
    assert [row.line for row in client.get(f"/sources/import/{job}/rejected/").context["page"]] == [
        4,
        5,
    ]
    lines = client.get(f"/sources/import/{job}/rejected/?csv").getvalue().decode().splitlines()
    assert lines[0] == "\ufeffline,cause,words,kind" and lines[1].endswith(",ثالث,odd")


def test_the_command_takes_label_values_and_lists_rejected_rows(tmp_path):
    file, rejected = tmp_path / "posts.jsonl", tmp_path / "rejected.csv"
    rows = [{"id": 1, "text": "أول", "offensive": "rude"}, {"id": 1, "text": "=ثان"}]
    file.write_text(
        "\n".join([*map(json.dumps, rows), "{broken", '{"text": "ثالث", "offensive": "x"}'])
    )
    values = ["--value", "offensive", "rude", "yes,hate=no"]
    assert "rejected: 3" in command(
        "import_posts", file, "--source=a", *values, "--rejected", rejected
    )
    assert labels_of(Post.objects.get()) == {"offensive": "yes", "hate": "no"}
    assert [line[0] for line in rejected.read_text().splitlines()[1:]] == ["2", "3", "4"]
    with pytest.raises(CommandError, match="not an answer"):
        command("import_posts", file, "--source=a", "--value", "offensive", "rude", "maybe")


def test_undoing_an_import_keeps_peoples_work_and_restores_what_it_replaced(
    tmp_path, signed_in, admin, moderator
):
    file = tmp_path / "posts.csv"
    for rows in (
        "1,صباح الخير,no\n2,ثان,no\n",
        "1,صباح الخير لكم,no\n2,ثان,yes\n3,ثالث,no\n4,رابع,no\n",
    ):
        file.write_text("id,text,offensive\n" + rows)
        command("import_posts", file, "--source=feed", "--split=test")
    choose(Post.objects.get(external_id="4"), moderator, "hate")
    first, second = Job.objects.order_by("pk")
    assert "Undo this import" in signed_in(admin).get(f"/jobs/{second.pk}/").text
    signed_in(admin).post(f"/sources/import/{second.pk}/undo/")
    work()
    assert {post.text: labels_of(post) for post in Post.objects.filter(is_current=True)} == {
        "صباح الخير": {"offensive": "no"},
        "ثان": {"offensive": "no"},
        "رابع": {"offensive": "yes", "hate": "yes"},
    }
    gold = GoldSet.objects.get().labels.values_list("post__external_id", "value")
    assert sorted(gold) == [("1", "no"), ("2", "no")]
    assert command("undo_import", first.pk) == "2 posts deleted, 0 kept.\n"
