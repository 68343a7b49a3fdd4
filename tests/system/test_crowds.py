"""Many people at once, through a real server, as the desks' script drives it."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import pytest

from benchmarks.harness import Visitor, wait_for
from tests.support import PASSWORD

pytestmark = pytest.mark.slow

PEOPLE = """
from moderation.accounts.services import create_user
for n in range(8):
    create_user(username=f"p{n}", roles=["moderator", "annotator"], password=%r)
"""


@pytest.fixture
def server(stack):
    stack.run("add_user", "admin", "--role=admin")
    stack.run("shell", "--command", PEOPLE % PASSWORD)
    with stack.serve("--sample") as server:
        yield server
        assert "Traceback" not in server.output


def add_posts(home, count):
    words = ["".join(letters) for letters in permutations("بتثجحخدذرزسشصض", 3)]
    lines = [f"يا حمار يا غبي {word}ك {word}ل {word}م" for word in words[:count]]
    (file := home.path.with_name("posts.txt")).write_text("\n".join(lines))
    home.run("import_posts", file, "--source", "crowd")


def at_once(server, count, path, field, **answer):
    """Each person answers until nothing is left. Returns how many answers each gave."""

    def shift(number):
        visitor, hand, given = Visitor(server, f"p{number}", PASSWORD), [], 0
        reply = visitor.deck(path, [])
        while True:
            assert "was not saved" not in reply
            hand += re.findall(
                rf'data-subject="(\d+)".*?name="{field}" value="([^"]+)"', reply, re.S
            )
            if hand:
                value, given = hand.pop(0)[1], given + 1
                reply = visitor.deck(path, [s for s, _ in hand], **{field: value}, **answer)
            elif "hold the rest" in reply:
                reply = visitor.deck(path, [])
            else:
                return given

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(shift, range(count)))


def test_eight_moderators_decide_each_of_2000_posts_once(stack, server):
    add_posts(stack, 2000)
    wait_for(lambda: not stack.ask("Post.objects.filter(awaits_scoring=True).values_list('pk')"))
    queued = stack.ask("QueueItem.objects.filter(post__source=2).values_list('pk', flat=True)")
    assert len(queued) == 2000
    given = at_once(server, 8, "/review/?source=2", "shown", choice="offensive")
    decided = stack.ask("Decision.objects.values_list('post', flat=True)")
    assert sorted(decided) == sorted(queued) and min(given) > 100
    assert [sum(given)] == stack.ask("[Decision.objects.filter(lead=None).count()]")


def test_six_annotators_give_each_post_three_labels_from_three_people(stack, server):
    add_posts(stack, 150)
    options = ["--overlap=3", "--picking=random", "--source=crowd", "--tasks=offensive"]
    stack.run("add_batch", "crowd", *options, "--people", *(f"p{n}" for n in range(6)))
    given = at_once(server, 6, "/label/batch/1/", "post", **{"task-offensive": "yes"})
    labels = stack.ask("Annotation.objects.filter(basis='annotator').values_list('post', 'user')")
    assert sum(given) == len(labels) == len(set(map(tuple, labels))) == 450
    assert set(Counter(post for post, _user in labels).values()) == {3}
