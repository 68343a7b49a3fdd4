from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0004_webhooks"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="job",
            name="one_job_a_queue",
        ),
        migrations.AddField(
            model_name="job",
            name="claimed",
            field=models.JSONField(default=list),
        ),
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[
                    ("import", "Import a file"),
                    ("survey", "Read a file"),
                    ("undo", "Undo an import"),
                    ("expire", "Erase old posts"),
                    ("corpus", "Add public corpora"),
                    ("train", "Train a model"),
                    ("score", "Score posts"),
                    ("measure", "Compare a model with gold"),
                    ("batch", "Pick a batch"),
                    ("relabel", "Resolve labels again"),
                ],
                max_length=20,
            ),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    ("state", "running"), models.Q(("queue", "scoring"), _negated=True)
                ),
                fields=("queue",),
                name="one_job_a_queue",
            ),
        ),
    ]
