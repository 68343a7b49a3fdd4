from collections import defaultdict
from typing import Any

from django.db import migrations


def carry_over(apps: Any, schema_editor: Any) -> None:
    """Give each annotator's earlier work on a post an answer, and find the disputes among them."""
    annotations = apps.get_model("labels", "Annotation").objects
    answer = apps.get_model("annotation", "Answer")
    answers: dict[tuple[int, int], Any] = {}
    for row in annotations.filter(basis="annotator", retracts=None, retraction=None).order_by("pk"):
        own = answers.setdefault(
            (row.post_id, row.user_id), answer(post_id=row.post_id, user_id=row.user_id, values={})
        )
        own.values[row.task_id] = row.value
        own.picked, own.blind, own.created_at = row.picked, row.blind, row.created_at
        own.is_unsure = "" in own.values.values()
    answer.objects.bulk_create(answers.values(), 500)

    said = defaultdict(set)
    for own in answers.values():
        for task, value in own.values.items():
            said[own.post_id, task].add(value)
    labels = apps.get_model("labels", "Label").objects
    hateful = set(labels.filter(task="hate", value="yes").values_list("post", flat=True))
    disputed = {
        post
        for (post, task), values in said.items()
        if len(values - {""}) != 1 and (task != "hate_target" or post in hateful)
    }
    dispute = apps.get_model("labels", "Dispute")
    dispute.objects.bulk_create([dispute(post_id=post) for post in disputed], 500)


class Migration(migrations.Migration):
    dependencies = [("annotation", "0001_initial"), ("labels", "0004_disputes")]
    operations = [migrations.RunPython(carry_over)]
