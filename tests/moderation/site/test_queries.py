"""Each hot page asks the database a fixed number of questions, however many rows there are."""

import re
from itertools import permutations

from django.db import connection
from django.test.utils import CaptureQueriesContext

from moderation.accounts.services import create_user
from moderation.annotation.models import Batch
from moderation.posts.models import Post
from tests.moderation.helpers import caller, choose, command, flagged, on_desk, set_policy
from tests.support import PASSWORD

PAGES = {
    "/": 22,
    "/review/": 39,
    "/posts/": 15,
    "/posts/?q=نص": 15,
    "/posts/{post}/": 30,
    "/label/random/": 14,
    "/label/batch/{batch}/": 20,
    "/dashboard/": 23,
    "/log/?of=decisions": 9,
}
LISTS = {"posts": 3, "labels": 2, "decisions": 3}
DECIDING = 41
# Savepoints are the tests' own. Only PostgreSQL locks rows, logs COPY, or samples for a search.
UNCOUNTED = re.compile("SAVEPOINT| FOR NO KEY|^COPY|generate_series")


def asked(work, *arguments, **options):
    with CaptureQueriesContext(connection) as queries:
        work(*arguments, **options)
    return sum(not UNCOUNTED.search(each["sql"]) for each in queries)


def test_queries_do_not_grow_with_the_rows(signed_in):
    set_policy()
    roles = ["admin", "lead", "annotator"]
    user = create_user(username="all", roles=roles, password=PASSWORD)
    client, call = signed_in(user), caller("reader")
    words = permutations("بتثجحخد", 3)
    for size in (12, 120):
        for n in range(size):
            post = flagged(
                f"نص {''.join(next(words))}", author="سامي", thread="1", labels={"hate": "no"}
            )
            if n % 2:
                choose(post, user, "offensive")
        Batch.objects.update(state="closed")
        command("add_batch", size, "--picking=random", "--size=3", "--tasks=hate", "--people=all")
        # The page of a post that waits in one's batch leaves out its labels.
        post = Post.objects.filter(outcome="remove", batch_items=None).earliest("pk")
        names = {"post": post.pk, "batch": Batch.objects.latest("pk").pk}
        found = {}
        for path in PAGES:
            address = path.format(**names)
            assert client.get(address).status_code == 200
            found[path] = asked(client.get, address)
        call("get", "posts")  # takes the key's share of its rate
        found |= {path: asked(call, "get", path) for path in LISTS}
        hand = client.get("/review/")
        form = {"shown": hand.context["turns"][0]["shown"], "choice": "offensive"}
        holding = {"X-Holding": str(on_desk(hand)[1].pk)}
        found["deciding"] = asked(client.post, "/review/", form, headers=holding)
        assert found == PAGES | LISTS | {"deciding": DECIDING}
