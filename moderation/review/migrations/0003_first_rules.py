from collections import Counter
from typing import Any

from django.db import migrations
from django.db.models import F, OuterRef, Subquery
from django.utils import timezone

# Key, shortcut, task, then the name and the text in English and in Arabic.
RULES = [
    (
        ("offensive", "R", "offensive"),
        ("Offensive", "مسيء"),
        ("Do not insult or demean other people.", "لا تشتم الآخرين ولا تحقّرهم."),
    ),
    (
        ("hate", "H", "hate"),
        ("Hate speech", "خطاب كراهية"),
        (
            "Do not attack people for their origin, religion, views, disability, class or gender.",
            "لا تهاجم أحدًا بسبب أصله أو دينه أو فكره أو إعاقته أو طبقته أو جنسه.",
        ),
    ),
    (
        ("threat", "T", "violent"),
        ("Threat", "تهديد"),
        ("Do not threaten violence, or call for it.", "لا تهدّد بالعنف ولا تدعُ إليه."),
    ),
    (
        ("spam", "P", None),
        ("Spam", "إزعاج"),
        (
            "Do not advertise, or post the same thing over and over.",
            "لا تنشر إعلانات ولا تكرّر المنشور نفسه.",
        ),
    ),
    (
        ("other", "O", None),
        ("Other reason", "سبب آخر"),
        ("Posts must keep to our terms of use.", "يجب أن تلتزم المنشورات بشروط الاستخدام."),
    ),
]


def add_rules(apps: Any, schema_editor: Any) -> None:
    decisions = apps.get_model("review", "Decision").objects
    for position, ((key, shortcut, task), *worded) in enumerate(RULES):
        names, texts = ({"en": en, "ar": ar} for en, ar in worded)
        apps.get_model("review", "Rule").objects.create(
            key=key, names=names, texts=texts, task_id=task, shortcut=shortcut, position=position
        )
        grounds = {"names": names, "texts": texts, "task": task}
        decisions.filter(reason=key).update(grounds=grounds)


def carry_over(apps: Any, schema_editor: Any) -> None:
    """Fill in what earlier decisions and queue items did not record."""
    decisions = apps.get_model("review", "Decision").objects
    items = apps.get_model("review", "QueueItem").objects
    standing = decisions.filter(retracts=None, retraction=None).exclude(action="escalate")
    final = standing.filter(post=OuterRef("pk")).order_by("-pk").values("pk")[:1]
    items.update(group=F("post"), decision=Subquery(final))
    for item in items.select_related("post__prediction").iterator():
        prediction = getattr(item.post, "prediction", None)
        if item.picked == "flagged" and prediction:
            flagged = {
                key: prediction.scores[key] for key, flag in prediction.flags.items() if flag
            }
            item.causes = {"unjudged": True} if prediction.cannot_judge else {"model": flagged}
        item.priority = 24 * item.priority - item.created_at.timestamp() / 3600
        item.save(update_fields=["causes", "priority"])
        for pk, at in decisions.filter(post=item.pk, picked="flagged").values_list(
            "pk", "created_at"
        ):
            waited = (at - item.created_at).total_seconds()
            decisions.filter(pk=pk).update(causes=item.causes, waited=waited)
    posts = apps.get_model("posts", "Post").objects
    posts.filter(queue_item__state="removed").update(outcome="remove")

    reviewed = posts.filter(source__use="own", source__reviewed=True, prediction__isnull=False)
    rows = reviewed.values_list("received_at", "prediction__flagged").iterator()
    counts = Counter((timezone.localdate(at), flagged) for at, flagged in rows)
    for day in {day for day, _flagged in counts}:
        hits = counts[day, True]
        apps.get_model("review", "Tally").objects.create(
            day=day, scored=hits + counts[day, False], flagged=hits
        )


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0002_policy_and_appeals"),
        ("learning", "0004_earlier_versions"),
        ("posts", "0004_search"),
    ]
    operations = [migrations.RunPython(add_rules), migrations.RunPython(carry_over)]
