from typing import Any

from django.db import migrations, models

from classifiers.text.normalize import fingerprint_of


def fill_keys(apps: Any, schema_editor: Any) -> None:
    posts = apps.get_model("posts", "Post").objects.exclude(author="", thread="")
    rows = [
        [*(fingerprint_of(f"{source} {name}") if name else None for name in names), pk]
        for pk, source, *names in posts.values_list("pk", "source", "author", "thread").iterator()
    ]
    with schema_editor.connection.cursor() as cursor:
        cursor.executemany(
            "UPDATE posts_post SET author_key = %s, thread_key = %s WHERE id = %s", rows
        )


class Migration(migrations.Migration):
    dependencies = [("posts", "0001_initial")]
    operations = [
        migrations.AddField("post", "author_key", models.BigIntegerField(null=True)),
        migrations.AddField("post", "thread_key", models.BigIntegerField(null=True)),
        migrations.AddField(
            "post",
            "outcome",
            models.CharField(
                choices=[("publish", "Published"), ("hold", "Held"), ("remove", "Removed")],
                default="publish",
                max_length=7,
            ),
        ),
        migrations.DeleteModel("Lease"),  # a lease lasts minutes
        migrations.RunPython(fill_keys),
    ]
