"""A database of the first release's shape opens, whole, in this one."""

import json

OLD = """
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

executor = MigrationExecutor(connection)
first = [(app, "0001_initial") for app in ("accounts", "jobs", "learning", "posts", "review")]
apps = executor.migrate([*first, ("labels", "0002_built_in_tasks")]).apps
def add(name, /, **fields):
    return apps.get_model(name).objects.create(**fields)

one, other = (add("accounts.User", username=n, is_moderator=True, is_annotator=True) for n in "ab")
source = add("posts.Source", name="feed", kind="upload")
version = add("learning.ModelVersion", recipe="fast", seed=0, data={}, thresholds={}, metrics={})
for n, state in enumerate(["removed", "waiting"]):
    post = add("posts.Post", source=source, external_id=n, text="المدرسة", plain="المدرسه",
               fingerprint=n, author="sami")
    add("learning.Prediction", post=post, version=version, scores={"hate": 0.9}, classes={},
        flags={"hate": True}, votes={}, flagged=True, top_score=0.9, scored_at=timezone.now())
    add("review.QueueItem", post=post, state=state, priority=0.9)
add("review.Decision", post_id=1, action="remove", reason="hate", user=one, picked="flagged")
add("posts.Lease", post=post, purpose="review", user=one, expires_at=timezone.now())
for user, value in ((one, "yes"), (other, "no")):
    add("labels.Annotation", post=post, task_id="hate", value=value, basis="annotator", user=user)
"""
NEW = """
import json
from moderation.posts import search
from moderation.review import surroundings

removed, waiting = Post.objects.filter(search.matching("مدرسة")).order_by("pk")
print(json.dumps([
    removed.outcome, str(removed.queue_item.decision), waiting.queue_item.causes,
    surroundings.of(waiting).author.removed, Tally.objects.get().flagged,
    User.objects.get(username="a").is_lead, Dispute.objects.get().post_id,
    [answer.values for answer in waiting.answers.order_by("pk")],
]))
"""


def test_decisions_labels_and_search_survive_an_upgrade(home):
    home.run("shell", "--verbosity=0", "--command", OLD)
    home.run("add_key", "any")
    assert json.loads(home.run("shell", "--verbosity=0", "--command", NEW)) == [
        *("remove", "Removed · Hate speech", {"model": {"hate": 0.9}}, 1, 2, True, 2),
        [{"hate": "yes"}, {"hate": "no"}],
    ]
