import csv
import io
import json
from datetime import UTC, datetime

import openpyxl
import pytest
from django.core.management import CommandError
from hypothesis import example, given, settings
from hypothesis import strategies as st

from moderation.labels import custom
from moderation.labels.models import Task
from moderation.posts.models import Post, Source
from moderation.posts.services import Incoming, receive
from tests.moderation.helpers import add_post, choose, command, flagged, labels_of

FORMATS = ["csv", "xlsx", "jsonl"]


def stored():
    fields = ("text", "split", "author", "posted_at", "metadata")
    return [
        (*(getattr(p, name) for name in fields), labels_of(p)) for p in Post.objects.order_by("pk")
    ]


def empty_the_home():
    Post.objects.all().delete()
    Source.objects.all().delete()


TEXTS = (
    st.lists(
        st.sampled_from(
            [
                *"اب a,;'\"=+-@\t\r\n#😀\x01\x0b\x85\u2028\ufeff",
                "_x0041_",
                "<r>",
                "</r>",
                "NA",
                "007",
            ]
        )
        | st.characters(exclude_categories=["Cs"], min_codepoint=32),
        min_size=1,
        max_size=8,
    )
    .map("".join)
    .filter(str.strip)
)
LABELS = st.fixed_dictionaries(
    {}, optional={"offensive": st.sampled_from(["yes", "no"]), "vulgar": st.just("no")}
)


@pytest.mark.parametrize("extension", FORMATS)
@settings(max_examples=30)
@given(
    st.lists(
        st.tuples(TEXTS, st.sampled_from(["train", "dev", "test"]), LABELS), min_size=1, max_size=3
    )
)
@example([("<r>أ</r>", "dev", {}), ("'=1+1\r\nب\r", "test", {}), ("😀 " * 25_000, "dev", {})])
def test_an_export_imports_into_an_empty_home_unchanged(tmp_path, extension, posts):
    empty_the_home()
    for text, split, labels in posts:
        add_post(text, split=split, labels=labels, metadata={"note": text})
    before, file = stored(), tmp_path / f"posts.{extension}"
    command("export_posts", file)
    empty_the_home()
    command("import_posts", file, "--source", "feed")
    assert stored() == before


@pytest.mark.parametrize("extension", FORMATS)
def test_it_brings_its_own_tasks_and_keeps_sources_ids_apart(tmp_path, extension):
    classes = [{"en": "Sport"}, {"ar": "طبخ"}]
    custom.add_task(names={"en": "Topic"}, classes=classes, within=Task.objects.get(key="hate"))
    at = datetime(2024, 2, 1, 10, 30, tzinfo=UTC)
    add_post("أول", id="1", source="a", labels={"hate": "yes", "topic": "class"}, posted_at=at)
    add_post("ثان", id="1", source="b", author="@sami")
    before, file = stored(), tmp_path / f"posts.{extension}"
    command("export_posts", file)
    empty_the_home()
    Task.objects.filter(key="topic").delete()
    command("import_posts", file, "--source", "all")
    assert stored() == before and Task.objects.get(key="topic").class_names == ["Sport", "طبخ"]


def test_a_filtered_download_has_scores_and_decisions_and_no_formula(signed_in, admin, moderator):
    choose(
        flagged("=HYPERLINK(1) غبي", author="@x", id="0012345678901234567890"), moderator, "hate"
    )
    flagged("آخر")

    def download(extension):
        return (
            signed_in(admin)
            .get("/posts/export/", {"state": "removed", "format": extension})
            .getvalue()
        )

    assert download("csv").startswith(b"\xef\xbb\xbf")
    [row] = csv.DictReader(io.StringIO(download("csv").decode("utf-8-sig")))
    assert (row["text"], row["author"], row["hate"]) == ("'=HYPERLINK(1) غبي", "'@x", "yes")
    row = json.loads(download("jsonl"))
    assert (row["score.offensive"], row["review.reason"], row["review.outcome"]) == (
        0.9,
        "hate",
        "remove",
    )
    cells = openpyxl.load_workbook(io.BytesIO(download("xlsx"))).active[2][2:4]
    assert [(c.value, c.data_type) for c in cells] == [(row["id"], "s"), (row["text"], "s")]


def test_more_rows_than_sqlite_has_variables(tmp_path):
    source = add_post("نص").source
    for start in range(0, 3000, 1000):
        receive(
            source=source, posts=[Incoming(f"نص {n}", str(n)) for n in range(start, start + 1000)]
        )
    command("export_posts", file := tmp_path / "posts.jsonl", "--source", "feed")
    assert len(file.read_text().splitlines()) == 3001


@pytest.mark.parametrize("arguments", [["posts.pdf"], ["posts.csv", "--state=gone"]])
def test_a_wrong_request_leaves_the_old_file_alone(tmp_path, arguments):
    (file := tmp_path / arguments[0]).write_text("old")
    with pytest.raises(CommandError):
        command("export_posts", file, *arguments[1:])
    assert file.read_text() == "old"
