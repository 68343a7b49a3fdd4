from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("learning", "0005_digests"),
        ("posts", "0004_search"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="prediction",
            index=models.Index(
                condition=models.Q(("cannot_judge", True)), fields=["post"], name="unjudged"
            ),
        ),
        migrations.AddIndex(
            model_name="prediction",
            index=models.Index(
                condition=models.Q(("flagged", False)), fields=["top_score"], name="unflagged"
            ),
        ),
    ]
