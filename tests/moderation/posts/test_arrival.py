from collections import Counter

import pytest

from moderation.common.errors import Refused
from moderation.jobs import services as jobs
from moderation.jobs.models import Job
from moderation.posts.models import Post, Source
from moderation.posts.services import Incoming, receive, update_source
from tests.moderation.helpers import add_post, labels_of
from tests.support import sample_rows


def test_the_text_is_kept_exactly():
    text = "  أَهلاً\r\n@someone  😀 "
    assert add_post(text).text == text


def test_an_edit_is_a_revision_and_labels_stay_with_the_old_text():
    old = add_post("يا غبي", id="1", split="dev", labels={"offensive": "yes"})
    new = add_post("يا صديقي", id="1")
    old.refresh_from_db()
    assert (new.revision, new.is_current, new.split, labels_of(new)) == (2, True, "dev", {})
    assert (old.is_current, labels_of(old)) == (False, {"offensive": "yes"})


def test_a_files_earlier_or_respaced_text_adds_nothing():
    first, _edit = add_post("يا غبي", id="1"), add_post("يا صديقي", id="1")
    job = jobs.create(Job.Kind.IMPORT)
    [again] = receive(source=first.source, posts=[Incoming(" يا\xa0غبي ", "1")], job=job)
    assert (again.post_id, Post.objects.count()) == (first.pk, 2)


def test_about_one_post_in_ten_goes_to_dev_and_one_to_test():
    source = Source.objects.create(name="feed")
    posts = [Incoming(row["text"], row["id"]) for row in sample_rows()]
    splits = Counter(arrival.split for arrival in receive(source=source, posts=posts))
    assert 40 < splits["dev"] < 80 and 40 < splits["test"] < 80


@pytest.mark.parametrize("split", ["train", "dev", "test"])
def test_a_duplicate_in_another_source_shares_the_split(split):
    add_post("صباح الخير", split=split)
    assert add_post("@someone صبااااح الخير.", source="other").split == split


def test_a_test_only_source_stays_so():
    post = add_post("نص", use="test_only", split="train")
    assert post.split == "test"
    with pytest.raises(Refused):
        update_source(source=post.source, use="own", reviewed=True)


def test_an_arabic_reply_reads_right_to_left():
    assert [Post(text=text).direction for text in ("@someone أهلا", "hello")] == ["rtl", "auto"]
